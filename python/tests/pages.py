"""Driving the web page, in any browser."""

import shutil

from conftest import until
from selenium.webdriver import ActionChains, Keys

TIMEOUT_SECONDS = 60


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, url, width=1100):
        if self.browser.name == "firefox":
            self.browser.set_window_size(width, 800)
        else:
            metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            self.browser.get_log("browser")
        self.browser.get("about:blank")
        self.browser.get(url)
        until(lambda: self.text("#home"), TIMEOUT_SECONDS)

    def reload(self):
        self.browser.refresh()
        until(lambda: self.text("#home"), TIMEOUT_SECONDS)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent).join('|')"
        return self.browser.execute_script(script, selector)

    def shows(self, selector, text):
        until(lambda: text in self.text(selector), TIMEOUT_SECONDS)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def wait_for_chooser(self):
        until(
            lambda: self.browser.execute_script("return document.activeElement.className") == "chooser", TIMEOUT_SECONDS
        )

    def click(self, label):
        self.browser.find_element("xpath", f"//section[not(@hidden)]//button[starts-with(., '{label}')]").click()

    def select(self, selector, text):
        self.find(selector).find_element("xpath", f"option[. = '{text}']").click()

    def submit(self, field, text):
        self.browser.execute_script("document.getElementById(arguments[0]).value = arguments[1]", field, text)
        self.find(f"#{field}").click()
        self.find(f"#{field}").send_keys(Keys.CONTROL, Keys.ENTER)

    def upload(self, path):
        self.find("#file").send_keys(str(path))

    def download(self, label, name):
        shutil.rmtree(self.browser.downloads, ignore_errors=True)
        self.browser.downloads.mkdir()
        self.click(label)
        path = self.browser.downloads / name
        until(lambda: path.exists() and path.stat().st_size and len(list(path.parent.iterdir())) == 1, TIMEOUT_SECONDS)
        return path

    def fits(self, width):
        return self.browser.execute_script("return document.documentElement.scrollWidth") <= width

    def is_in_view(self, selector):
        script = "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
        return self.browser.execute_script(f"{script} return box.top >= 0 && box.bottom <= innerHeight + 1", selector)
