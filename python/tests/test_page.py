"""The web page, in Chromium."""

import http.server
import threading

import openpyxl
import pytest
import requests
from conftest import RESOURCE, ROOT, cli, serving
from pages import Page
from selenium.webdriver import Keys


@pytest.fixture
def page(browser):
    return Page(browser)


def test_a_name_by_keyboard_at_phone_width_and_again_from_the_address(server, page):
    page.open(server, 360)
    page.press("Джон Клиз", Keys.ENTER)
    page.shows("#name-result .card h2", "John Cleese")
    assert page.text("#name-result .badge") == "Sure" and "John Cleese" in page.text("#why")
    assert page.text("#candidates .share").split("|")[0] in page.text("#name-result .verdict")
    page.find("#name-result summary:not(.card *)").click()
    page.shows("#words", "клиз")
    page.find("#candidates a").click()
    page.shows("dialog .id", f"{RESOURCE}John_Cleese")
    assert page.fits(360) and "Japanese" in page.text("#language")

    page.open(page.browser.current_url)
    page.shows("dialog h2", "John Cleese")
    page.press(Keys.ESCAPE)
    page.shows("#name-result .card h2", "John Cleese")
    page.find("#name").send_keys("ова Щъжфывп")
    assert "Sure" not in page.text("#name-result")
    page.shows("#name-result .badge", "No match")
    assert page.browser.get_log("browser") == []


def test_a_text_is_highlighted_by_type_and_corrected(server, page):
    page.open(f"{server}#view=text", 360)
    text = "😀 Albert Einstein verließ Deutschland."
    page.submit("text", text)
    page.shows(".text", text)
    assert (page.text(".text .PER"), page.text(".text .LOC")) == ("Albert Einstein", "Deutschland")
    page.find(".text .LOC").click()
    page.press("0")
    assert page.text(".text .unlinked") == "Deutschland" and page.fits(360)
    assert (
        page.download("CSV", "names.csv").read_text("utf-8-sig").splitlines()[2] == "Deutschland,26,37,LOC,decided,,,,"
    )
    assert "Einstein" not in page.browser.current_url


def test_a_workbook_is_linked_reviewed_by_keyboard_and_its_decisions_are_remembered(page, cities):
    with serving(home=cities) as url:
        page.open(f"{url}#view=sheet")
        page.find("#file").send_keys(str(ROOT / "toydata/orders.xlsx"))
        page.shows("#sheet-choices", "Link 4 rows")
        page.press(Keys.ENTER)
        page.shows("#sheet-result .filter", "Doubtful 1")
        page.click("Doubtful")
        page.shows("#sheet-result .side strong", "Lagos")
        chosen = page.text(".options .note").split("|")[1]
        page.wait_for_chooser()
        page.press("2")
        page.shows("#sheet-result .filter", "Decided 1")
        rows = list(openpyxl.load_workbook(page.download("Download", "orders-linked.xlsx")).active.values)
        lagos = "lagos-pt" if "Algarve" in chosen else "lagos-ng"
        assert [(row[0], row[3]) for row in rows] == [
            ("Order", "xel_uri"),
            (1, "paris-us"),
            (2, "munich"),
            (3, None),
            (4, lagos),
        ]
        assert cli("remember", page.download("Decisions", "decisions.xlsx"), home=cities)["stored"] == 1
        page.submit("list", "Lagos\nParis\nMünchen")
        page.shows("#sheet-result .filter", "All 3")
        page.shows("#sheet-result tr:nth-child(2)", "LagosLagosSure")


def test_a_private_home_asks_for_its_token_and_its_labels_stay_text(page, tmp_path):
    (tmp_path / "kb.csv").write_text("id,label,aliases\njavascript:alert(1),<img src=x> Acme,Acme Works\n")
    cli("build-index", tmp_path / "kb.csv", home=tmp_path / "home")
    with serving("--token", "sesame", home=tmp_path / "home") as url:
        page.open(url)
        page.press("sesam", Keys.ENTER)
        page.shows("#token-label", "wrong")
        page.press("sesame", Keys.ENTER)
        page.shows("#name-examples", "<img src=x> Acme")
        page.click("<img")
        page.shows("#name-result .card", "Acme Works")
        assert page.browser.execute_script("return document.querySelectorAll('img, [href^=javascript]').length") == 0
    page.find("#name").send_keys(Keys.ENTER)
    page.shows("#name-status", "does not answer")


def test_a_proxys_error_page_gets_a_plain_message(server, page):
    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            reply = requests.get(server + self.path)
            self.send_response(502 if "v1" in self.path else 200)
            self.send_header("Content-Type", "text/html" if "v1" in self.path else reply.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(b"<h1>Bad Gateway</h1>" if "v1" in self.path else reply.content)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        page.open(f"http://127.0.0.1:{proxy.server_port}")
        proxy.shutdown()
    assert "status 502" in page.text("#home")


def test_back_returns_to_the_previous_name_and_a_paragraph_stays_out_of_the_address(server, page):
    page.open(server)
    for name, label in (("Berlin", "Berlin"), ("Москва", "Moscow")):
        page.find("#name").clear()
        page.find("#name").send_keys(name, Keys.ENTER)
        page.shows("#name-result .card h2", label)
    assert "the Russian name of Moscow" in page.text("#why")
    page.find("#name-result summary:not(.card *)").click()
    assert "how well the names match" in page.text("#name-result details") and "_" not in page.text("details .chips")
    page.browser.back()
    page.shows("#name-result .card h2", "Berlin")

    paste = """const clipboardData = new DataTransfer();
        clipboardData.setData("text", arguments[0]);
        document.getElementById("name").dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}))"""
    page.browser.execute_script(paste, "Albert Einstein was born in Germany. He died in Princeton.")
    page.shows(".text .PER", "Albert Einstein")
    assert "Princeton" not in page.browser.current_url


def test_a_link_of_58_percent_is_not_called_sure(server, page):
    page.open(server)
    script = """const { createBadge } = await import("./review.js");
        const toItem = (confidence) => ({ status: "linked", candidates: [{ confidence }] });
        return [0.58, 0.99].map((confidence) => createBadge(toItem(confidence)).textContent)"""
    assert page.browser.execute_script(script) == ["Likely", "Sure"]


def test_the_panel_opens_in_view_at_phone_width(server, page):
    page.open(f"{server}#view=text", 360)
    page.submit("text", "Marie Curie lived in Paris. " + "It was a long and uneventful day. " * 60)
    page.shows(".text", "uneventful")
    page.find(".text .LOC").click()
    assert page.is_in_view(".side") and page.text(".side strong") == "Paris"


def test_an_own_tables_types_are_no_links_and_a_searched_entity_has_its_wikidata_id(page, tmp_path):
    (tmp_path / "kb.csv").write_text("id,label,type,wikidata\na,Ada Lovelace,Mathematician,Q7259\nb,Bern,Town,Q70\n")
    cli("build-index", tmp_path / "kb.csv", home=tmp_path / "home")

    def search_for_bern():
        page.find("section:not([hidden]) .chooser input").send_keys("Ber")
        page.find("section:not([hidden]) .found .key").click()
        page.shows("section:not([hidden]) .chosen", "Q70")

    with serving(home=tmp_path / "home") as url:
        page.open(f"{url}#name=Ada+Lovelace")
        page.shows(".card .chips", "Mathematician")
        assert page.text(".card .chips a") == ""
        page.find("#text-tab").click()
        page.submit("text", "We read about Ada Lovelace today.")
        page.shows(".text mark", "Ada Lovelace")
        search_for_bern()
        assert page.find(".text mark").get_attribute("title") == "Bern"
        page.find("#sheet-tab").click()
        page.submit("list", "Ada Lovelace")
        page.shows("#sheet-result .filter", "All 1")
        search_for_bern()
        assert ",b,Bern,1,linked,Q70," in page.download("Download", "list-linked.csv").read_text("utf-8-sig")
