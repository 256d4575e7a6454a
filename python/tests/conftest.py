"""These tests need the wheel, the release binary, Java, OpenRefine, LibreOffice and two browsers. See `.ci/run`."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "target/release/xel"
RESOURCE = "http://dbpedia.org/resource/"
DEMO = ROOT / "demo"


def cli(*arguments, records=None, home=DEMO):
    done = subprocess.run(
        [BINARY, *arguments, "--home", home], input=json.dumps(records), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


@contextmanager
def serving(*options, home=DEMO):
    command = [BINARY, "serve", "--port", "0", "--home", home, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.terminate()


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


@pytest.fixture(scope="session", autouse=True)
def no_proxy():
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1,localhost"


@pytest.fixture
def cities(tmp_path):
    cli("build-index", ROOT / "toydata/cities.csv", home=tmp_path / "cities")
    return tmp_path / "cities"


@pytest.fixture(scope="session")
def server():
    with serving() as url:
        yield url


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    options, downloads = webdriver.ChromeOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    # OpenRefine's page would call Wikidata.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.implicitly_wait(60)
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
        driver.downloads = downloads
        yield driver


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    # Without name resolution, the browser reaches only the test's server.
    preferences |= {"browser.download.alwaysOpenPanel": False, "network.dns.disabled": True, "network.proxy.type": 0}
    for name, value in preferences.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        driver.implicitly_wait(60)
        driver.downloads = downloads
        yield driver
