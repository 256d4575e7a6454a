"""Making and changing a home."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from ._frames import cell_text, dicts_of, library_of, texts_in
from ._items import listed
from .engine import Location
from .errors import InputError

ENTITIES = "entities.jsonl"

# A frame is Any, since neither pandas nor Polars need be installed.
Entities: TypeAlias = Location | Iterable[Location] | Iterable[Mapping[str, object]] | Any


def build(
    entities: Entities,
    home: Location,
    *,
    columns: Mapping[str, str] | None = None,
    lang: str | None = None,
    replace_index: bool = False,
    column_kinds: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Makes a home of dicts, a frame of pandas or Polars, or files, as `xel build-index` does. Returns its report.

    An entity needs an `id` and a `label`. `columns` gives your names for those and for `aliases`, `language`,
    `description`, `type` and `popularity`, as in `{"id": "SKU"}`. `lang` is the main language of the names.
    `column_kinds` sets how columns are compared, as in `{"zip": "code"}`.
    """
    with _scratch_folder() as folder:
        paths = _files_of(entities, Path(folder, ENTITIES))
        names, kinds = dict(columns or {}), list((column_kinds or {}).items())
        return dict(json.loads(_native.build_index(Path(home), paths, names, lang or "", replace_index, kinds)))


def update(
    entities: Entities | None,
    home: Location,
    *,
    delete: Iterable[str | int] = (),
    columns: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Deletes the ids in `delete`, and adds and changes `entities`, as `xel update` does. Returns its report."""
    with _scratch_folder() as folder:
        (deletions := Path(folder, "delete.json")).write_text(json.dumps([cell_text(each) for each in listed(delete)]))
        paths = [] if entities is None else _files_of(entities, Path(folder, ENTITIES))
        paths = [path for path in paths if path != Path(folder, ENTITIES) or path.stat().st_size]
        return dict(json.loads(_native.update(Path(home), paths, [deletions], dict(columns or {}))))


@contextmanager
def _scratch_folder() -> Iterator[str]:
    """An error in entities from memory names the entity's number, and not the file that the caller never saw."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield folder
        except InputError as error:
            file = Path(folder, ENTITIES)
            raise type(error)(str(error).replace(f"{file}: ", "entities: ").replace(f"{file}:", "entity ")) from None


def _files_of(entities: Entities, spare: Path) -> list[Path]:
    """Entities in memory are written to `spare`, a line each, so that one set of rules reads them all."""
    if not library_of(entities):
        items: list[Any] = [entities] if isinstance(entities, Mapping) else listed(entities)
        if items and all(isinstance(each, str | PathLike) for each in items):
            return [Path(each) for each in items]
        entities = items
    with spare.open("w", encoding="utf-8") as out:
        for row in dicts_of(entities):
            print(json.dumps({str(name): texts_in(value) for name, value in row.items()}), file=out)
    return [spare]
