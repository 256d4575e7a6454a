"""What the native engine is given, and making it from a caller's values."""

import json
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

from . import _native
from .errors import InputError

# One value for all items, or one for each.
PerItem: TypeAlias = str | Iterable[str | None] | None


class Item(NamedTuple):
    lang: str | None = None
    text: str | None = None
    keywords: Sequence[str] = ()
    type: str | None = None
    spans: Sequence[tuple[int, int, str | None]] | None = None


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    column: str
    context: str | None = None
    type: str | None = None
    pairs: Sequence[tuple[str, str]] = ()
    added: Sequence[str] = ()


@dataclass(frozen=True)
class Settings:
    lang: str | None = None
    detect: bool = True
    top: int | None = None
    kinds: Sequence[str] | None = None
    min_confidence: float | None = None
    candidates: int = 0
    concepts: bool = False
    html: bool = False

    def __post_init__(self) -> None:
        if self.kinds is not None:
            object.__setattr__(self, "kinds", listed(self.kinds))
        # Spark would otherwise report a wrong option only when a task runs.
        _native.check(self)

    @property
    def json(self) -> str:
        """The options as the engine takes them from every interface."""
        options = vars(self) | {"kinds": None if self.kinds is None else ",".join(self.kinds)}
        # Numbers may be NumPy's. A negative top is refused as 0 is.
        options["top"] = None if self.top is None else max(operator.index(self.top), 0)
        return json.dumps(options | {"candidates": operator.index(self.candidates)}, default=float)


def is_one(value: object) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def texts_of(values: object) -> list[str | None]:
    if hasattr(values, "columns") or isinstance(values, Mapping | bytes):
        raise InputError(f"expected strings, and got a whole {type(values).__name__}; give one string, or a column")
    return [text_of(value) for value in listed(values)]


def text_of(value: object) -> str | None:
    """None for a missing value, also as pandas writes it. Half an emoji becomes one U+FFFD, which keeps the offsets."""
    if isinstance(value, str):
        return value if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value)
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return None
    if isinstance(value, Number):
        return str(value)
    raise InputError(f"expected a string, and got the {type(value).__name__} {value!r}")


def listed(values: object) -> list[Any]:
    """One value, or each of many."""
    return list(values) if isinstance(values, Iterable) and not is_one(values) else [values]


def spread(name: str, value: PerItem, count: int) -> list[str | None]:
    """The value of each of `count` items."""
    if is_one(value):
        return [text_of(value)] * count
    if len(values := texts_of(value)) != count:
        raise InputError(f"{name} has {len(values)} values for {count} items; give one, or one for each")
    return values


def languages(lang: PerItem, count: int) -> tuple[str | None, list[str | None]]:
    """The language of all items, and that of each."""
    return (lang or None, [None] * count) if isinstance(lang, str) else (None, spread("lang", lang, count))
