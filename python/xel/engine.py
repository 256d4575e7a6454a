"""The engine, on one item or many."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar, cast, overload

from . import _native
from ._frames import added_columns, extended, library_of, rows_of
from ._items import Item, PerItem, Settings, Table, is_one, languages, listed, spread, text_of, texts_of
from .errors import InputError
from .results import Candidate, Candidates, Entity, Link, Mention, link_of, mentions_of

T = TypeVar("T")
Location: TypeAlias = str | PathLike[str]
Many: TypeAlias = Iterable[str | None]
Errors: TypeAlias = Literal["raise", "warn"]


def home_or_default(home: Location | None) -> Path | None:
    """None is the demo."""
    if (folder := _native.find_home() if home is None else Path(home)) is None:
        warnings.warn("using xel's built-in demo (8,000 entities). `xel setup` makes a full home", stacklevel=3)
    return folder


class Engine:
    """Answers from a home, as it was when opened. Share one between threads: its calls release the GIL.

    Each call takes one string and gives one answer, or takes many and gives a list. Many at once use all threads.
    A missing value gets an empty answer. An item that is refused, such as a mention over 1,000 characters, raises
    `InputError`, or with `errors="warn"` gets an empty answer too. `lang` is one code, or one for each item.
    """

    def __init__(
        self,
        home: Location | None = None,
        *,
        models: Location | Iterable[Location] = (),
        threads: int | None = None,
    ) -> None:
        """Without `home`, it is the one that the `xel` command would use. `models` are files from `xel train`."""
        self.__setstate__((home_or_default(home), [Path(model) for model in listed(models)], threads or 0))

    @classmethod
    def demo(cls) -> "Engine":
        """The small home that is compiled in, of 8,000 well-known entities."""
        engine = cls.__new__(cls)
        engine.__setstate__((None, [], 0))
        return engine

    def __getstate__(self) -> tuple[Path | None, list[Path], int]:
        return self._state

    def __setstate__(self, state: tuple[Path | None, list[Path], int]) -> None:
        home, models, threads = state
        self._native = _native.Engine(home, models, threads)
        self._state = (home and home.absolute(), [model.absolute() for model in models], threads)

    def __repr__(self) -> str:
        return f"Engine({str(self._state[0])!r})" if self._state[0] else "Engine.demo()"

    @overload
    def retrieve(  # type: ignore[overload-overlap]
        self, mentions: str | None, *, lang: str | None = ..., top: int = ..., kinds: Sequence[str] | None = ...
    ) -> Sequence[Candidate]: ...
    @overload
    def retrieve(
        self,
        mentions: Many,
        *,
        lang: PerItem = ...,
        top: int = ...,
        kinds: Sequence[str] | None = ...,
        errors: Errors = ...,
    ) -> list[Sequence[Candidate]]: ...
    def retrieve(
        self,
        mentions: str | Many | None,
        *,
        lang: PerItem = None,
        top: int = 10,
        kinds: Sequence[str] | None = None,
        errors: Errors = "raise",
    ) -> Sequence[Candidate] | list[Sequence[Candidate]]:
        """The `top` entities that a mention may name, best first. `kinds` has resource, category or class."""
        texts = texts_of(mentions)
        common, own = languages(lang, len(texts))
        items = [Item(code, None, (text or "",)) for text, code in zip(texts, own, strict=True)]
        results = self._native.retrieve(items, Settings(common, top=top, kinds=kinds))
        found: list[Sequence[Candidate]] = [Candidates(each[0]) if each else [] for each in accepted(results, errors)]
        return found[0] if is_one(mentions) else found

    @overload
    def link(  # type: ignore[overload-overlap]
        self,
        mentions: str | None,
        *,
        lang: str | None = ...,
        context: str | None = ...,
        type: str | None = ...,
        kinds: Sequence[str] | None = ...,
        min_confidence: float | None = ...,
    ) -> Link | None: ...
    @overload
    def link(
        self,
        mentions: Many,
        *,
        lang: PerItem = ...,
        context: PerItem = ...,
        type: PerItem = ...,
        kinds: Sequence[str] | None = ...,
        min_confidence: float | None = ...,
        errors: Errors = ...,
    ) -> list[Link | None]: ...
    def link(
        self,
        mentions: str | Many | None,
        *,
        lang: PerItem = None,
        context: PerItem = None,
        type: PerItem = None,
        kinds: Sequence[str] | None = None,
        min_confidence: float | None = None,
        errors: Errors = "raise",
    ) -> Link | list[Link | None] | None:
        """A mention's entity, or None. Mentions that are given one `context` for all are linked together."""
        texts = [text or "" for text in texts_of(mentions)]
        common, own = languages(lang, len(texts))
        settings = Settings(common, kinds=kinds, min_confidence=min_confidence)
        contexts, types = spread("context", context, len(texts)), spread("type", type, len(texts))
        if isinstance(context, str) and len(set(own)) == len(set(types)) == 1:
            distinct = list(dict.fromkeys(texts))
            (found,) = accepted(self._native.link([Item(own[0], contexts[0], distinct, types[0])], settings), errors)
            by_text = {text: link_of(*each) for text, each in zip(distinct, found, strict=False)}
            links = [by_text.get(text) for text in texts]
        else:
            items = list(map(Item, own, contexts, ((text,) for text in texts), types))
            links = [
                link_of(*each[0]) if each else None for each in accepted(self._native.link(items, settings), errors)
            ]
        return links[0] if is_one(mentions) else links

    def link_table(
        self,
        frame: T,
        column: str,
        *,
        lang: str | None = None,
        compare: Mapping[str, str] | None = None,
        context: str | None = None,
        type: str | None = None,
        add: str | Iterable[str] = (),
        candidates: int = 0,
        min_confidence: float | None = None,
    ) -> T:
        """A copy of a pandas or Polars frame, or of a list of dicts, with the columns that `xel link` adds.

        The other columns are evidence. `compare` pairs one with a property, as in `{"Land": "country"}`.
        `context` names a column, and `type` a column or one type for all. `add` names properties to copy.
        """
        source = frame if library_of(frame) else listed(frame)
        header, rows = rows_of(source)
        # An empty table gets its columns too.
        table = Table(
            header or [column], rows or [[]], str(column), context, type, list((compare or {}).items()), listed(add)
        )
        names, cells = self._native.link_table(
            table, Settings(lang, candidates=candidates, min_confidence=min_confidence)
        )
        return cast(T, extended(source, added_columns(names, cells[: len(rows)])))

    def entity(self, id: str) -> Entity | None:
        """All that the home knows of an entity. It follows redirects, and takes ids of Wikidata and Wikipedia too."""
        fields = json.loads(self._native.entity(text_of(id) or ""))
        return None if fields is None else Entity.from_json(fields)

    def link_spans(
        self,
        text: str,
        spans: Iterable[tuple[int, int] | tuple[int, int, str | None]],
        *,
        lang: str | None = None,
        min_confidence: float | None = None,
    ) -> list[Link | None]:
        """Links the mentions that another recogniser found in a text, each as (start, end) or (start, end, type)."""
        settings = Settings(lang, min_confidence=min_confidence)
        places = [(span[0], span[1], span[2] if len(span) == 3 else None) for span in spans]
        (found,) = accepted(self._native.link([Item(text=text_of(text), spans=places)], settings), "raise")
        return [link_of(*each) for each in found]

    @overload
    def annotate(  # type: ignore[overload-overlap]
        self,
        texts: str | None,
        *,
        lang: str | None = ...,
        min_confidence: float | None = ...,
        concepts: bool = ...,
        html: bool = ...,
    ) -> list[Mention]: ...
    @overload
    def annotate(
        self,
        texts: Many,
        *,
        lang: PerItem = ...,
        min_confidence: float | None = ...,
        concepts: bool = ...,
        html: bool = ...,
        errors: Errors = ...,
    ) -> list[list[Mention]]: ...
    def annotate(
        self,
        texts: str | Many | None,
        *,
        lang: PerItem = None,
        min_confidence: float | None = None,
        concepts: bool = False,
        html: bool = False,
        errors: Errors = "raise",
    ) -> list[Mention] | list[list[Mention]]:
        """Finds a text's mentions, and links them: with `concepts` also single common nouns. `html` skips markup."""
        whole = [text or "" for text in texts_of(texts)]
        common, own = languages(lang, len(whole))
        settings = Settings(common, min_confidence=min_confidence, concepts=concepts, html=html)
        results = accepted(self._native.annotate(list(map(Item, own, whole)), settings), errors)
        found = [mentions_of(text, each[0]) if each else [] for text, each in zip(whole, results, strict=True)]
        return found[0] if is_one(texts) else found


def accepted(results: list[tuple[list[T], str | None]], errors: Errors) -> list[list[T]]:
    if errors not in ("raise", "warn"):
        raise InputError('errors must be "raise" or "warn"')
    for number, (_, refusal) in enumerate(results):
        if refusal is not None:
            message = f"item {number}: {refusal}" if len(results) > 1 else refusal
            if errors != "warn":
                raise InputError(message)
            warnings.warn(message, stacklevel=3)
    return [found for found, _ in results]
