import json
import os
import signal
import socket
import subprocess

import pytest
import requests
from conftest import RESOURCE, cli, serving, until
from selenium.webdriver import ActionChains


class OpenRefine:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def get(self, command, **parameters):
        return requests.get(f"{self.url}/command/core/{command}", parameters).json()

    def post(self, command, **options):
        token = self.get("get-csrf-token")["token"]
        return requests.post(f"{self.url}/command/core/{command}?csrf_token={token}", **options)

    def create(self, table):
        options = json.dumps({"encoding": "UTF-8", "separator": ",", "headerLines": 1})
        fields = {"project-name": "names", "format": "text/line-based/*sv", "options": options}
        created = self.post("create-project-from-upload", data=fields, files={"project-file": ("names.csv", table)})
        return created.url.split("project=")[1]

    def matches(self, project):
        """The id that each cell of the first column is matched to, once it is reconciled."""
        rows = self.get("get-rows", project=project, start=0, limit=10)
        cells = [row["cells"][0] for row in rows["rows"]]
        # While reconciliation finishes, a cell can name a recon that the same reply's pool lacks.
        if any("r" in cell and cell["r"] not in rows["pool"]["recons"] for cell in cells):
            return []
        return [(rows["pool"]["recons"][cell["r"]].get("m") or {}).get("id") for cell in cells if "r" in cell]

    def is_up(self):
        try:
            return self.get("get-version")
        except (requests.ConnectionError, requests.JSONDecodeError):
            return False


@pytest.fixture(scope="module")
def openrefine(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("openrefine")
    command = ["openrefine", "-p", str(port), "-d", folder, "-x", "refine.headless=true"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            client = OpenRefine(port)
            until(client.is_up)
            yield client
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_column_of_russian_names_is_matched(server, openrefine):
    project = openrefine.create("name,n\nДжон Клиз,1\nАльберт Эйнштейн,2\nГермания,3\nЩъжфывп,4\n")
    service = f"{server}/ru/reconcile"
    guessed = openrefine.post(
        "guess-types-of-column", data={"project": project, "columnName": "name", "service": service}
    )
    assert guessed.json()["code"] == "ok", guessed.text

    manifest = requests.get(service).json()
    config = {"mode": "standard-service", "service": service, "autoMatch": True, "columnDetails": [], "limit": 0}
    config |= {name: manifest[name] for name in ("identifierSpace", "schemaSpace")}
    order = {"project": project, "columnName": "name", "config": json.dumps(config), "engine": '{"facets": []}'}
    assert openrefine.post("reconcile", data=order).json()["code"] in ("ok", "pending")
    matches = until(lambda: openrefine.matches(project))
    assert matches == [*(RESOURCE + page for page in ("John_Cleese", "Albert_Einstein", "Germany")), None]
    assert "John Cleese" in requests.get(manifest["preview"]["url"].replace("{{id}}", matches[0])).text


def test_a_page_of_its_origin_may_read_the_manifest_and_suggestions(server, openrefine, browser):
    browser.get(f"{openrefine.url}/command/core/get-version")
    script = """
        const manifest = await (await fetch(arguments[0])).json();
        const {service_url, service_path} = manifest.suggest.entity;
        return (await (await fetch(`${service_url}${service_path}?prefix=Albert Eins`)).json()).result[0].name;
    """
    assert browser.execute_script(script, f"{server}/ru/reconcile") == "Albert Einstein"


def test_the_dialog_sends_another_column_and_preselects_the_common_class(openrefine, browser, tmp_path):
    rows = ["id,label,type,country", "urn:x#1,Lagos,urn:Port,Nigeria", "urn:x#2,Lagos,urn:Resort,Portugal"]
    (tmp_path / "kb.csv").write_text("\n".join([*rows, "urn:x#3,Porto,urn:Port,Portugal\n"]))
    parents = [
        f"<{name}> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:Town> ."
        for name in ("urn:Port", "urn:Resort")
    ]
    (tmp_path / "classes.nt").write_text("\n".join(parents) + "\n")
    cli("build-index", tmp_path / "kb.csv", tmp_path / "classes.nt", home=tmp_path / "home")
    project = openrefine.create("name,Land\nLagos,Portugal\nLagos,Nigeria\nPorto,Portugal\n")

    def shown(path):
        return until(lambda: [each for each in browser.find_elements("xpath", path) if each.is_displayed()], 60)[-1]

    with serving(home=tmp_path / "home") as url:
        browser.set_window_size(1400, 1000)
        browser.get(f"{openrefine.url}/project?project={project}")
        shown("//th[@title='name']//*[contains(@class, 'column-header-menu')]").click()
        ActionChains(browser).move_to_element(
            shown("//a[contains(@class, 'menu-item')][contains(., 'Reconcile')]")
        ).perform()
        shown("//a[contains(@class, 'menu-item')][contains(., 'Start reconciling')]").click()
        shown("//button[contains(., 'Add standard service')]").click()
        shown("//div[contains(@class, 'dialog-frame')]//input[@bind='input']").send_keys(f"{url}/reconcile")
        shown("//button[@bind='addButton']").click()
        shown("//a[contains(@class, 'recon-dialog-service-selector')][contains(., 'xel')]").click()
        shown("//input[@name='type-choice'][@value='urn:Town']")
        assert browser.execute_script("return document.querySelector('[name=type-choice]:checked').value") == "urn:Town"
        shown("//input[@name='include'][@columnname='Land']").click()
        shown("//input[@name='property'][@columnname='Land']").send_keys("cou")
        shown("//li[contains(@class, 'fbs-item')][contains(., 'country')]").click()
        shown("//button[@bind='reconcileButton']").click()
        assert until(lambda: openrefine.matches(project)) == ["urn:x#2", "urn:x#1", "urn:x#3"]

        browser.refresh()
        browser.get(shown("//td//a[contains(., 'Porto')]").get_attribute("href"))
        shown("//h1[. = 'Porto']")
