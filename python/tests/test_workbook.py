"""The workbook that `xel link` writes, as openpyxl and LibreOffice open it."""

import subprocess

import openpyxl
from conftest import BINARY, DEMO, RESOURCE, cli
from openpyxl.worksheet.table import Table
from workbooks import assert_nothing_is_lost, convert, create_workbook


def link(source, output, home, *options):
    subprocess.run([BINARY, "link", source, "-o", output, "--home", home, *options], check=True)
    return output


def list_choices(sheet, row_number):
    (validation,) = (each for each in sheet.data_validations.dataValidation if each.type == "list")
    first_row = min(cells.min_row for cells in validation.sqref.ranges)
    (cells,) = sheet[validation.formula1.replace("$", "")]
    return [choice for cell in cells if (choice := cell.offset(row_number - first_row).value)]


def test_the_copy_is_whole_and_ready_for_review_in_both_programs(cities, tmp_path):
    source = create_workbook(tmp_path / "orders.xlsx", 10)
    linked = link(source, tmp_path / "linked.xlsx", cities, "--column", "City")
    assert_nothing_is_lost(source, linked)
    for path in (linked, convert(linked, "xlsx")):
        workbook = openpyxl.load_workbook(path)
        sheet = workbook["Orders"]
        columns = {cell.value: cell.column for cell in sheet[3]}
        statuses = [sheet.cell(number, columns["xel_status"]) for number in range(4, 9)]
        assert [cell.value for cell in statuses] == ["linked", "linked", "ambiguous", "linked", "none"]
        assert [cell.fill.fill_type for cell in statuses] == [None, None, "solid", None, None]
        assert list_choices(sheet, 4)[:2] == ["ok", "Paris: Capital of France <paris-fr>"]
        assert "Lagos: Town in the Algarve <lagos-pt>" in list_choices(sheet, 6)
        assert (sheet["E4"].value, workbook.active["B1"].value) == ("=D4*1.2", "=SUM(Orders!E4:E13)")

    sheet.cell(6, columns["xel_decision"], "Lagos: Town in the Algarve <lagos-pt>")
    workbook.save(tmp_path / "reviewed.xlsx")
    reviewed = convert(tmp_path / "reviewed.xlsx", "xlsx")
    assert cli("remember", reviewed, "--column", "City", home=cities)["stored"] == 1
    again = openpyxl.load_workbook(link(reviewed, tmp_path / "again.xlsx", cities, "--column", "City"))["Orders"]
    assert [cell.value for cell in again[3]] == list(columns) and len(again.data_validations.dataValidation) == 2
    assert again.cell(6, columns["xel_uri"]).value == "lagos-pt"
    assert again.cell(6, columns["xel_status"]).fill.fill_type is None
    assert again.cell(6, columns["xel_decision"]).value.endswith("<lagos-pt>")


def test_ids_are_hyperlinks_that_follow_a_changed_name_and_a_table_grows(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["name", "note"], ["Berlin", "=1+1"], ["Wien", "x"]):
        workbook.active.append(row)
    workbook.active["B2"].data_type = "s"
    workbook.active.add_table(Table(displayName="Places", ref="A1:B3"))
    workbook.save(tmp_path / "places.xlsx")
    workbook = openpyxl.load_workbook(link(tmp_path / "places.xlsx", tmp_path / "first.xlsx", DEMO))
    sheet = workbook.active
    assert sheet.tables["Places"].column_names == [cell.value for cell in sheet[1]]
    assert (sheet["C2"].hyperlink.target, sheet["B2"].data_type) == (f"{RESOURCE}Berlin", "s")
    sheet["A2"], sheet["A3"] = "Paris", "Xqzzvy"
    workbook.save(tmp_path / "changed.xlsx")
    second = link(tmp_path / "changed.xlsx", tmp_path / "second.xlsx", DEMO)
    for sheet in (openpyxl.load_workbook(path).active for path in (second, convert(second, "xlsx"))):
        assert (sheet["C2"].hyperlink.target, sheet["C3"].hyperlink, sheet["C3"].value) == (
            f"{RESOURCE}Paris",
            None,
            None,
        )
