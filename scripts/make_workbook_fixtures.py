#!/usr/bin/env python3
"""Rewrites tests/workbooks/. Needs openpyxl, and LibreOffice's `soffice` to convert the files."""

import datetime
import subprocess
import tempfile
from pathlib import Path

from openpyxl import Workbook

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "tests/workbooks"


def convert_workbook(workbook: Workbook, name: str, extensions: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as directory:
        workbook.save(source := Path(directory, f"{name}.xlsx"))
        for extension in extensions:
            command = ["soffice", "--headless", "--convert-to", extension, "--outdir", str(OUTPUT_DIRECTORY)]
            subprocess.run([*command, str(source)], check=True)


def write_cells() -> None:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.append(["id", "name", "zip", "country", "since", "amount"])
    sheet.append([42, "Paris", 2134, "France", datetime.date(2024, 2, 29), 1234.567])
    sheet.append([43, '="Ber"&"lin"', 10115, "Germany", '=""', -3])
    sheet.append([])
    sheet.append([44, "München", 80331, "Germany", None, "=0.1+0.2"])
    sheet.append([45, "Дрезден", 1067, None, None, True])
    for row in (2, 3, 5, 6):
        sheet[f"A{row}"].number_format = sheet[f"C{row}"].number_format = "00000"
    sheet["F2"].number_format = "#,##0.0"
    sheet.merge_cells("D5:D6")
    sheet.row_dimensions[5].hidden = True
    sheet["I70"] = "check  this & that"
    workbook.create_sheet("empty")
    hidden_sheet = workbook.create_sheet("hidden")
    hidden_sheet.sheet_state = "hidden"
    # These strings span several CONTINUE records of the .xls file.
    for row in range(1, 9):
        hidden_sheet[f"A{row}"] = f"{row}{'aя'[row % 2] * 3000}"
    convert_workbook(workbook, "cells", ("xlsx", "xls", "ods"))


def write_sparse() -> None:
    for cell, extensions in (("XFD1048576", ("xlsx", "ods")), ("IV65536", ("xls",))):
        workbook = Workbook()
        sheet = workbook.worksheets[0]
        sheet["A1"], sheet["A2"], sheet[cell] = "name", "Paris", "a note"
        convert_workbook(workbook, "distant", extensions)


def write_uncached() -> None:
    workbook = Workbook()
    for row in (["name", "total"], ["Paris", 1], ["Berlin", "=B2+1"]):
        workbook.worksheets[0].append(row)
    workbook.save(OUTPUT_DIRECTORY / "uncached.xlsx")


if __name__ == "__main__":
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    write_cells()
    write_sparse()
    write_uncached()
