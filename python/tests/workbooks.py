"""A workbook with the features that users' files have."""

import subprocess
import tempfile
import zipfile
from pathlib import Path

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

CITIES = [("Paris", "France"), ("München", "Germany"), ("Lagos", None), ("Paris", "USA"), ("Xqzzvy", "Peru")]
OWN_COLUMN_COUNT = 5


def convert(path, target_format):
    """Opens a file in LibreOffice, and saves it beside that in a directory of its own."""
    directory = Path(tempfile.mkdtemp(dir=path.parent))
    options = [f"-env:UserInstallation=file://{directory}/profile", "--headless", "--convert-to", target_format]
    subprocess.run(["soffice", *options, "--outdir", directory, path], check=True, capture_output=True)
    return directory / f"{path.stem}.{target_format}"


def create_workbook(path, row_count):
    workbook, last_row = openpyxl.Workbook(), row_count + 3
    summary, orders, notes = workbook.active, workbook.create_sheet("Orders"), workbook.create_sheet("Notes")
    summary.append(["Total", f"=SUM(Orders!E4:E{last_row})"])
    chart = BarChart()
    chart.add_data(Reference(orders, min_col=4, min_row=3, max_row=8))
    summary.add_chart(chart, "D2")
    notes["A1"] = "Keep <this> & that"
    orders["A1"] = "Orders of the year"
    for column, name in enumerate(["Order", "City", "Country", "Amount", "Gross"], 1):
        orders.cell(3, column, name).font = Font(bold=True)
    for number in range(row_count):
        orders.append([number, *CITIES[number % len(CITIES)], number / 4, f"=D{number + 4}*1.2"])
        orders.cell(number + 4, 4).number_format = "#,##0.00"
    orders["B4"].comment, orders["B5"].hyperlink = Comment("Check the spelling", "Review"), "https://example.org/"
    orders["C4"].fill = PatternFill("solid", fgColor="FF00FF00")
    orders.column_dimensions["B"].width = 41
    orders.auto_filter.ref, orders.freeze_panes = f"A3:E{last_row}", "A4"
    orders.conditional_formatting.add(f"D4:D{last_row}", CellIsRule("greaterThan", ["1"], font=Font(italic=True)))
    orders.add_data_validation(DataValidation("decimal", "0", operator="greaterThanOrEqual", sqref=f"D4:D{last_row}"))
    workbook.save(path)
    # That computes the formulas' values.
    return convert(path, "xlsx")


def assert_nothing_is_lost(source, copy):
    before, after = openpyxl.load_workbook(source), openpyxl.load_workbook(copy)
    assert after.sheetnames == before.sheetnames

    def describe(cell):
        looks = cell.number_format, cell.font.b, cell.fill.fgColor.rgb
        return cell.value, looks, cell.comment and cell.comment.text, cell.hyperlink and cell.hyperlink.target

    for sheet in before:
        for cell in (cell for row in sheet.iter_rows(max_col=OWN_COLUMN_COUNT) for cell in row):
            assert describe(after[sheet.title][cell.coordinate]) == describe(cell), cell
    old, new = before["Orders"], after["Orders"]
    assert (new.column_dimensions["B"].width, new.freeze_panes) == (old.column_dimensions["B"].width, old.freeze_panes)
    assert new.auto_filter.ref == f"A3:{new.cell(new.max_row, new.max_column).coordinate}"
    assert len(new.conditional_formatting) == 1
    assert [each.type for each in new.data_validations.dataValidation] == ["decimal", "list"]
    with zipfile.ZipFile(source) as first, zipfile.ZipFile(copy) as second:
        changed = {name for name in first.namelist() if first.read(name) != second.read(name)}
    assert {Path(name).name for name in changed} <= {"sheet2.xml", "sheet2.xml.rels", "styles.xml", "workbook.xml"}
