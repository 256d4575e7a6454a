"""What the engine answers with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, overload

from . import _native

# The URI, the label, the status, and the ids in Wikidata and Wikipedia.
Names: TypeAlias = tuple[str | None, str | None, str, str | None, str | None]


class Candidate(NamedTuple):
    """An entity that a mention may name. The score orders one mention's candidates, and is no probability."""

    uri: str
    label: str
    score: float
    description: str | None


class Candidates(Sequence[Candidate]):
    """Best first. It acts as a list, but reads each from the home only when that is asked for."""

    def __init__(self, native: _native.Candidates) -> None:
        self._native = native

    def __len__(self) -> int:
        return len(self._native)

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> list[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | list[Candidate]:
        ranks = range(len(self))[index]
        return Candidate(*self._native.fields(ranks)) if isinstance(ranks, int) else [self[rank] for rank in ranks]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self[:] == list(other)

    def __repr__(self) -> str:
        return repr(self[:])

    def __reduce__(self) -> tuple[type, tuple[list[Candidate]]]:
        return list, (self[:],)


class _LinkFields(NamedTuple):
    uri: str
    label: str
    confidence: float


class Link(_LinkFields):
    """A mention's entity. The confidence is the chance that it is right. It unpacks into its first three fields."""

    wikidata: str | None = None
    wikipedia: str | None = None


class _MentionFields(NamedTuple):
    start: int
    end: int
    text: str
    type: str | None
    uri: str | None
    label: str | None
    confidence: float


class Mention(_MentionFields):
    """A mention that is `text[start:end]`. One with no entity has no `uri`, and the status "ambiguous" or "none"."""

    status: str = "none"
    wikidata: str | None = None
    wikipedia: str | None = None


class Related(NamedTuple):
    """A class or a neighbour of an entity. A neighbour may have the property that leads to it."""

    uri: str
    label: str
    property: str | None = None


@dataclass(frozen=True)
class Entity:
    """All that a home knows of an entity. Its names are by language."""

    uri: str
    label: str
    description: str | None
    kind: str
    types: list[Related]
    names: dict[str, list[str]]
    properties: dict[str, list[str]]
    neighbours: list[Related]
    wikidata: str | None = None
    wikipedia: str | None = None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Entity":
        for name in ("types", "neighbours"):
            fields[name] = [Related(each["uri"], each["label"], each.get("property")) for each in fields[name]]
        return cls(**fields)


def link_of(names: Names, confidence: float) -> Link | None:
    if names[0] is None:
        return None
    link = Link(names[0], names[1] or "", round(confidence, 3))
    link.wikidata, link.wikipedia = names[3:]
    return link


def mentions_of(text: str, found: Iterable[tuple[tuple[int, int, str | None], Names, float]]) -> list[Mention]:
    mentions = []
    for (start, end, kind), names, confidence in found:
        mentions.append(mention := Mention(start, end, text[start:end], kind, names[0], names[1], round(confidence, 3)))
        mention.status, mention.wikidata, mention.wikipedia = names[2:]
    return mentions
