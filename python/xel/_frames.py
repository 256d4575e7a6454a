"""Reading and extending tables: frames of pandas and Polars, and lists of dicts. Neither library is needed."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ._items import text_of
from .errors import InputError

Cell = str | float | None
# Their classes cannot be named here without importing the libraries.
Frame: TypeAlias = Any


def library_of(frame: object) -> str:
    names = (
        name for name in ("pandas", "polars") if isinstance(frame, getattr(sys.modules.get(name), "DataFrame", ()))
    )
    return next(names, "")


def dicts_of(frame: Frame) -> Iterator[Mapping[Any, Any]]:
    if library_of(frame) == "pandas":
        if frame.columns.has_duplicates:
            raise InputError("two columns of the frame have one name; rename one")
        yield from (dict(zip(frame.columns, row, strict=True)) for row in frame.itertuples(index=False, name=None))
        return
    for number, row in enumerate(frame.iter_rows(named=True) if library_of(frame) else frame):
        if not isinstance(row, Mapping):
            raise InputError(f"row {number} is a {type(row).__name__}; give dicts, or a frame of pandas or Polars")
        yield row


def texts_in(value: object) -> str | list[str]:
    """A cell as a spreadsheet would show it. pandas turns the whole numbers of a column with a gap into floats."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [text for each in value if (text := cell_text(each))]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str):
        return text_of(value) or ""
    return "" if value is None or str(value) in ("nan", "<NA>", "NaT") else str(value)


def cell_text(value: object) -> str:
    return texts if isinstance(texts := texts_in(value), str) else "|".join(texts)


def rows_of(frame: Frame) -> tuple[list[str], list[list[str]]]:
    """The header, and the cells as texts."""
    rows = list(dicts_of(frame))
    names = list(frame.columns if library_of(frame) else dict.fromkeys(name for row in rows for name in row))
    return [str(name) for name in names], [[cell_text(row.get(name)) for name in names] for row in rows]


def added_columns(names: Sequence[str], rows: Sequence[Sequence[str]]) -> dict[str, list[Cell]]:
    """xel's cells by column, with numbers as numbers and None for an empty one."""

    def cell(name: str, text: str) -> Cell:
        return None if not text else float(text) if name.endswith("confidence") else text

    return {f"xel_{name}": [cell(name, row[place]) for row in rows] for place, name in enumerate(names)}


def extended(frame: Frame, columns: Mapping[str, list[Cell]]) -> Frame:
    """A copy of the frame with these columns."""
    if library_of(frame) == "pandas":
        return frame.assign(**columns)
    if library_of(frame) == "polars":
        series = sys.modules["polars"].Series
        return frame.with_columns(
            series(name, cells, float if name.endswith("confidence") else str) for name, cells in columns.items()
        )
    return [{**row, **{name: cells[number] for name, cells in columns.items()}} for number, row in enumerate(frame)]
