"""Reviewing on the web page. What depends on the keyboard or the storage runs in Chromium and in Firefox."""

import csv
import subprocess
from contextlib import contextmanager

import openpyxl
import pytest
from conftest import BINARY, serving, until
from pages import Page
from selenium.webdriver import ActionChains, Keys
from workbooks import assert_nothing_is_lost, create_workbook

AMBIGUOUS_ROWS = "name\tcountry\tnote\nLagos\t\tharbour\nParis\t\tvisit\nLagos\t\tharbour\nMunich\tGermany\tfair\n"


@pytest.fixture(params=["browser", "firefox"])
def any_page(request):
    return Page(request.getfixturevalue(request.param))


@pytest.fixture
def page(browser):
    return Page(browser)


@contextmanager
def open_sheet_view(page, home):
    with serving(home=home) as url:
        page.open(f"{url}#view=sheet")
        yield


def link_rows(page):
    page.find("#link-rows").click()
    page.shows("#sheet-result .filter", "All")
    page.wait_for_chooser()


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def list_badges(page):
    return page.text("#sheet-result td .badge").split("|")


def wait_for_decided(page, *indices):
    until(lambda: [index for index, badge in enumerate(list_badges(page)) if badge == "Decided"] == list(indices), 60)


def test_decisions_survive_until_they_are_undone_or_cleared(any_page, cities):
    page = any_page
    with open_sheet_view(page, cities):
        page.submit("list", AMBIGUOUS_ROWS)
        link_rows(page)
        page.press("2", "0")
        wait_for_decided(page, 0, 1)

        page.reload()
        wait_for_decided(page, 0, 1)
        page.find("#name-tab").click()
        page.browser.back()
        wait_for_decided(page, 0, 1)
        page.select("#sheet-choices label:nth-child(3) select", "ignore")
        wait_for_decided(page, 0, 1)
        page.submit("list", AMBIGUOUS_ROWS.replace("note\n", "note\nGoirle\t\t\n"))
        until(lambda: "Link 5 rows" in page.text("#link-rows"), 60)
        link_rows(page)
        wait_for_decided(page, 1, 2)

        ActionChains(page.browser).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
        wait_for_decided(page, 1)
        page.find("#clear-storage").click()
        page.browser.switch_to.alert.accept()
        until(lambda: not page.text("#sheet-result") and page.text("#home"), 60)
        page.submit("list", AMBIGUOUS_ROWS)
        link_rows(page)
        wait_for_decided(page)


def test_a_decision_is_for_one_row_and_is_offered_only_for_equal_rows(page, cities):
    with open_sheet_view(page, cities):
        page.submit("list", "name\tregion\nLagos\tnorth\nLagos\tsouth\nLagos\tnorth\n")
        link_rows(page)
        page.press("1")
        wait_for_decided(page, 0)
        page.click("Apply to 1 equal row")
        wait_for_decided(page, 0, 2)


def test_namesakes_show_what_agrees_and_what_conflicts(page, cities):
    with open_sheet_view(page, cities):
        page.submit("list", "name\tcountry\nParis\tFrance\n")
        link_rows(page)
        page.shows(".options .conflicts", "country: United States")
        assert page.text(".options .agrees") == "country: France" and page.text(".options .id") == "paris-fr|paris-us"
        assert "City in Texas" in page.text(".options") and page.text("td.agrees") == "France"


def test_a_downloaded_table_goes_on_where_its_review_stopped(page, cities, tmp_path):
    with open_sheet_view(page, cities):
        page.submit("list", AMBIGUOUS_ROWS)
        link_rows(page)
        page.press("1", "0")
        wait_for_decided(page, 0, 1)
        first = page.download("Download", "list-linked.tsv").rename(tmp_path / "reviewed.tsv")
        statuses = [row["xel_status"] for row in read_rows(first)]
        assert statuses == ["linked", "none", "ambiguous", "linked"]
        assert list_badges(page) == ["Decided", "Decided", "Doubtful", "Sure"]
    with open_sheet_view(page, cities):
        page.upload(first)
        link_rows(page)
        wait_for_decided(page, 0, 1)
        assert read_rows(page.download("Download", "reviewed-linked.tsv")) == read_rows(first)


def test_stop_keeps_the_finished_rows_and_resumes_after_a_reload(any_page, cities):
    page = any_page
    # The second batch waits until the test has pressed Stop.
    stall = """const original = window.fetch;
        let count = 0;
        window.fetch = (url, options) => url.includes("review") && ++count === 2
            ? new Promise((_, reject) => options.signal.addEventListener("abort", reject))
            : original(url, options)"""
    with open_sheet_view(page, cities):
        page.browser.execute_script(stall)
        page.submit("list", "\n".join(f"Munich {number}" for number in range(1200)))
        page.shows("#sheet-status", "500 of 1,200")
        page.click("Stop")
        page.shows("#sheet-result .filter", "All 500")
        page.reload()
        page.shows("#sheet-result .filter", "All 500")
        page.click("Resume")
        page.shows("#sheet-result .filter", "All 1,200")


def test_a_correction_in_a_text_stays_and_tab_leaves_a_marked_name(any_page, server):
    page = any_page
    page.open(f"{server}#view=text")
    page.submit("text", "Isaac Newton never visited Berlin or Vienna.")
    page.shows(".text mark", "Isaac Newton|Berlin|Vienna")
    page.find(".text .PER").send_keys(Keys.TAB)
    assert page.browser.switch_to.active_element.text == "Berlin"
    page.press(Keys.ENTER, "0")
    assert page.text(".text .unlinked") == "Berlin"

    page.find("#text").send_keys(" He stayed in England.")
    page.shows(".text", "England")
    assert page.text(".text .unlinked") == "Berlin"
    page.select("#language", "German")
    page.shows("#text-result .verdict", "read as German")
    assert "Berlin" in page.text(".text .unlinked")
    page.select("#language", "Any")
    page.reload()
    page.shows(".text", "England")
    assert page.text(".text .unlinked") == "Berlin"
    page.click("Undo")
    assert page.text(".text .unlinked") == ""


def test_tables_are_read_as_the_command_reads_them(page, cities, tmp_path):
    (titled := tmp_path / "titled.csv").write_text(
        "Orders;2024\n\nnumber;City;country\n1;Paris;USA\n\n2;Munich;Germany\n"
    )
    (bare := tmp_path / "bare.csv").write_text("Munich\nGoirle\n")
    workbook = openpyxl.Workbook()
    workbook.active.append(["nothing"])
    workbook.create_sheet("Towns, large").append(["name"])
    workbook["Towns, large"].append(["Munich"])
    workbook.save(tmp_path / "sheets.xlsx")
    with open_sheet_view(page, cities):
        page.upload(titled)
        link_rows(page)
        command = [BINARY, "link", titled, "--column", "City", "--home", cities, "--format", "csv"]
        assert page.download("Download", "titled-linked.csv").read_bytes() == subprocess.check_output(command)
        page.upload(bare)
        page.shows("#sheet-result td:nth-child(2)", "Munich|Goirle")
        page.upload(tmp_path / "sheets.xlsx")
        page.shows("#sheet-choices", "several sheets")
        page.select("#sheet-choices select", "Towns, large")
        page.shows("#sheet-result .filter", "All 1")


def test_a_large_workbook_goes_from_upload_through_review_to_download_whole(page, cities, tmp_path):
    source = create_workbook(tmp_path / "orders.xlsx", 5000)
    command = [BINARY, "link", source, "--sheet", "Orders", "--column", "City", "--home", cities]
    subprocess.run([*command, "-o", tmp_path / "command.xlsx"], check=True)
    with open_sheet_view(page, cities):
        page.upload(source)
        page.shows("#sheet-choices", "several sheets")
        page.select("#sheet-choices select", "Orders")
        link_rows(page)
        assert page.download("Download", "orders-linked.xlsx").read_bytes() == (tmp_path / "command.xlsx").read_bytes()
        page.find(".chooser").send_keys("1")
        page.press("1" * 19)
        page.shows("#sheet-result .filter", "Decided 20")
        assert page.is_in_view("tr.current") and page.text("tr.current .badge") == "Doubtful"
        reviewed = page.download("Download", "orders-linked.xlsx")
    assert_nothing_is_lost(source, reviewed)
    header, *rows = openpyxl.load_workbook(reviewed)["Orders"].iter_rows(min_row=3, values_only=True)
    decisions = [row[header.index("xel_decision")] for row in rows]
    assert len(rows) == 5000 and sum(decision in ("lagos-ng", "lagos-pt") for decision in decisions) == 20
