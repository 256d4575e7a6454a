"""Linking and annotating a column of a Spark DataFrame, through Arrow batches.

Each Python worker maps the home once. A row's answer does not depend on how the rows are partitioned, so the
language is never told from other rows: without one, a mention is searched in all, and a text tells its own.
"""

import functools
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow
from pyspark import SparkFiles
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import ArrayType, AtomicType, DoubleType, IntegerType, StringType, StructField, StructType

from . import _native
from ._frames import added_columns
from ._items import Item, Settings, Table
from .engine import Location, home_or_default
from .results import Mention, mentions_of

LINK = [StructField("uri", StringType()), StructField("label", StringType()), StructField("confidence", DoubleType())]
PLACE = [StructField("start", IntegerType()), StructField("end", IntegerType())]
FURTHER = [StructField(name, StringType()) for name in ("status", "wikidata", "wikipedia")]
MENTION = StructType([*PLACE, StructField("text", StringType()), StructField("type", StringType()), *LINK, *FURTHER])
ERROR = StructField("error", StringType())

Rows = Iterable[Sequence[str | None]]
Answer = Callable[[_native.Engine, Rows], list[tuple[Any, ...]]]


def link(
    frame: DataFrame,
    column: str,
    *,
    home: Location | None = None,
    lang: str | None = None,
    lang_column: str | None = None,
    context_column: str | None = None,
    type_column: str | None = None,
    evidence: Sequence[str] | None = None,
    compare: Mapping[str, str] | None = None,
    min_confidence: float | None = None,
) -> DataFrame:
    """Adds `xel_uri`, `xel_label`, `xel_confidence`, `xel_status`, `xel_wikidata`, `xel_wikipedia` and `xel_error`.

    The `evidence` columns, by default all that are not nested, say which entity is meant, as in `Engine.link_table`.
    """
    settings = Settings(lang, detect=False, min_confidence=min_confidence)
    roles = {"mention": column, "lang": lang_column, "context": context_column, "type": type_column}
    plain = [field.name for field in frame.schema if isinstance(field.dataType, AtomicType)]
    pairs = dict(compare or {})
    others = [name for name in (plain if evidence is None else evidence) if name not in roles.values()]
    others = list(dict.fromkeys([*others, *pairs]))
    fields = [*LINK, *FURTHER, ERROR]

    def answer(engine: _native.Engine, rows: Rows) -> list[tuple[Any, ...]]:
        texts = [[cell or "" for cell in row] for row in rows]
        table = Table([*roles, *others], texts, "mention", pairs=list(pairs.items()))
        columns = added_columns(*engine.link_table(table, settings))
        return list(zip(*(columns.get(f"xel_{field.name}", [None] * len(texts)) for field in fields), strict=True))

    return _with_answers(frame, [*roles.values(), *others], fields, home, answer)


def annotate(
    frame: DataFrame,
    column: str,
    *,
    home: Location | None = None,
    lang: str | None = None,
    lang_column: str | None = None,
    min_confidence: float | None = None,
) -> DataFrame:
    """Adds `xel_mentions`, a list of structs like `xel.Mention`, for the text in `column`, and `xel_error`."""
    settings = Settings(lang, detect=False, min_confidence=min_confidence)

    def structs(mentions: list[Mention]) -> list[tuple[Any, ...]]:
        return [(*each, each.status, each.wikidata, each.wikipedia) for each in mentions]

    def answer(engine: _native.Engine, rows: Rows) -> list[tuple[Any, ...]]:
        items = [Item(code, text) for text, code in rows]
        results = zip(items, engine.annotate(items, settings), strict=True)
        return [
            (structs(mentions_of(item.text or "", found[0])) if found else None, error)
            for item, (found, error) in results
        ]

    return _with_answers(
        frame, [column, lang_column], [StructField("mentions", ArrayType(MENTION)), ERROR], home, answer
    )


def _with_answers(
    frame: DataFrame, columns: list[str | None], fields: list[StructField], home: Location | None, answer: Answer
) -> DataFrame:
    # The driver chooses, so that a worker without the home fails and does not answer from the demo.
    folder, job = home_or_default(home), uuid.uuid4()
    added = StructType([StructField(f"xel_{field.name}", field.dataType) for field in fields])
    inputs = {
        f"xel_input_{place}": (frame[f"`{name.replace('`', '``')}`"] if name else functions.lit(None)).cast("string")
        for place, name in enumerate(columns)
    }
    prepared = frame.withColumns(inputs).drop(*added.names)
    kept = prepared.schema.fields[: -len(inputs)]
    schema, count = to_arrow_schema(added), len(kept)

    def add(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            rows = answer(_engine(folder, job), zip(*(each.to_pylist() for each in batch.columns[count:]), strict=True))
            arrays = [pyarrow.array([row[place] for row in rows], field.type) for place, field in enumerate(schema)]
            yield pyarrow.RecordBatch.from_arrays(
                batch.columns[:count] + arrays, batch.schema.names[:count] + schema.names
            )

    return prepared.mapInArrow(add, StructType([*kept, *added]))


@functools.lru_cache(maxsize=2)
def _engine(home: Path | None, job: uuid.UUID) -> _native.Engine:
    """Workers outlive a job, and the next one must see the home's updates. Spark runs a worker for each core."""
    if home is not None and (shipped := Path(SparkFiles.get(str(home)))).exists():
        home = shipped
    return _native.Engine(home, [], 1)
