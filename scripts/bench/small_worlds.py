"""Small parts of the world as homes of their own, each with some kinds of its data, and gold for the linker there."""

import gzip
import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from make_name_model import sitelinks

from . import cases
from .kit import Bench
from .names import RESOURCE, title_of
from .tagged import Record

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
# How many paragraphs each home has the entities of.
PARAGRAPHS = (1,) * 40 + (3,) * 16 + (10,) * 6 + (40,) * 2
# Each of these files goes into a home with this probability.
PARTS = {"more_types": 0.7, "more_objects": 0.6, "short_abstracts": 0.5, "redirects": 0.6, "anchor_text": 0.2}
KEPT_SHARE = 0.85
MAX_TRIPLES = 40


def uri(title: str) -> str:
    return RESOURCE + title.replace(" ", "_")


def triples(bench: Bench, titles: set[str]) -> dict[tuple[str, str], list[str]]:
    """By file and entity."""
    found = defaultdict[tuple[str, str], list[str]](list)
    for part in PARTS:
        with gzip.open(bench.data / f"world/{part}_en.ttl.gz", "rt", encoding="utf-8") as lines:
            for line in (line for line in lines if line.startswith("<")):
                title = title_of(line.split(" ", 3)[2 if part == "redirects" else 0])
                if title in titles and len(found[part, title]) < MAX_TRIPLES:
                    found[part, title].append(line)
    return found


def write(bench: Bench, folder: Path) -> None:
    chance, names = random.Random(0), dict(sitelinks(bench.kit / "data/world/names.tsv.xz"))
    lines = lzma.decompress((bench.kit / "data/world/english/wikipedia-train.jsonl.xz").read_bytes()).splitlines()
    homes = [[json.loads(line) for line in chance.sample(lines, count)] for count in PARAGRAPHS]
    known = [title for title, others in names.items() if len(others) > 15]
    titles = [
        sorted(
            {
                *(title_of(each["uri"]) for text in texts for each in text["mentions"] if each["uri"]),
                *chance.sample(known, 6 * len(texts)),
            }
        )
        for texts in homes
    ]
    donors = [cases.bare(title) for title in known if " " in title]
    facts = triples(bench, {title for some in titles for title in some})
    for number, (texts, some) in enumerate(zip(homes, titles, strict=True)):
        parts = [part for part, share in PARTS.items() if chance.random() < share]
        codes = chance.sample(sorted(set(cases.SCRIPTS)), chance.choice([0, 1, 3, 8]))
        source, gold = [], list(texts)
        for title in some:
            own = {"en": title} | {code: name for code, name in names.get(title, {}).items() if code in codes}
            if chance.random() < KEPT_SHARE:
                source += [f"<{uri(title)}> {LABEL} {json.dumps(name)}@{code} .\n" for code, name in own.items()]
                source += [line for part in parts for line in facts.get((part, title), [])]
            foreign = [(code, name) for code, name in names.get(title, {}).items() if code in cases.SCRIPTS]
            for code, name in [
                ("en", title),
                chance.choice(list(own.items())),
                *chance.sample(foreign, min(len(foreign), 1)),
            ]:
                thing = cases.Thing(cases.bare(name))
                written = chance.choice([thing.label] * 4 + [cases.typo(thing, chance), thing.label.lower()])
                gold.append({"keywords": [written], "uris": [uri(title)], "lang": chance.choice([code, None])})
            if (other := cases.near_miss(cases.bare(title), donors, str, chance)) not in map(cases.bare, some):
                gold.append({"keywords": [other], "uris": []})
        (folder / f"{number}.nt").write_text("".join(source), encoding="utf-8")
        (folder / f"{number}.json").write_text(json.dumps(gold))


def homes(bench: Bench) -> Iterator[tuple[Path, Path]]:
    """Each with its gold."""
    if not (folder := bench.work / "small-worlds").exists():
        folder.mkdir()
        write(bench, folder)
    for source in sorted(folder.glob("*.nt")):
        if not (home := source.with_suffix("")).exists():
            bench.xel(home, "build-index", source)
        yield home, source.with_suffix(".json")


def list_namesake_homes(titles: list[str], chance: random.Random) -> Iterator[tuple[str, list[Record]]]:
    """The triples of tiny homes with a few random links, which say little about which namesake is meant."""
    groups = [same for same in cases.group_namesakes(titles, r", | \(").values() if len(same) > 1]
    for size in (2, 3, 4, 8, 16) * 5:
        own = [chance.sample(same, min(len(same), chance.choice([1, 2, 2, 3]))) for same in chance.sample(groups, size)]
        namesakes = [title for same in own for title in same]
        entities = [*namesakes, *chance.sample(titles, 2 * size)]
        lines = [f"<{uri(title)}> {LABEL} {json.dumps(title)}@en .\n" for title in entities]
        for _ in range(chance.randint(1, 2 * size)):
            source, target = chance.sample([chance.choice(entities), chance.choice(namesakes)], 2)
            lines.append(f"<{uri(source)}> <http://dbpedia.org/ontology/wikiPageWikiLink> <{uri(target)}> .\n")
        records = [
            {"keywords": [re.split(r", | \(", title)[0]], "uris": [uri(title)]} for same in own for title in same
        ]
        yield "".join(lines), records * (72 // size + 1)
