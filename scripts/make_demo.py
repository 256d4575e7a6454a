#!/usr/bin/env python3
"""Rebuilds demo/, the home that is compiled into xel. Build xel again afterwards.

The demo has the best-known entities of each sort and those that the sample files name, with their types and the
start of their abstracts. The very best-known also have labels in a few languages. The name model finds the others.
"""

import argparse
import bz2
import gzip
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from make_name_model import sitelinks
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
RESOURCE = "<http://dbpedia.org/resource/"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
LANGUAGES = ("de", "ru")
VOCABULARY = 200_000
FREQUENT_WORDS = 3_200
REDIRECTS_PER_ENTITY = 2
MAX_BYTES = 12_000_000
# How many entities of each class, and of any.
QUOTAS = {"Country": 250, "City": 500, "Person": 1800, "Company": 300, "Work": 700, "": 3800}
LABELLED = 2100
# How many entities have a label in each language. In a text without capitals, only a label shows that words are a name.
LABELS = dict.fromkeys(("de", "es", "fr", "ru", "ar", "zh", "ja", "ko"), LABELLED)
LABELS |= dict.fromkeys(("he", "hi", "th", "tr"), 600)
# Robots have written few of these Wikipedias' articles, so being in them means being known.
TELLING_LANGUAGES = {"ar", "bn", "cs", "de", "el", "fi", "he", "hi", "ja", "ko", "lv", "ru", "ta", "th", "tr", "zh"}
DESCRIPTION_CHARS = 130

Vectors = tuple[list[str], NDArray[np.float32]]


def triples(path: Path) -> Iterator[list[str]]:
    opener: Callable[[Path, str], Any] = bz2.open if path.suffix == ".bz2" else gzip.open
    with path.open("rb") if path.suffix == ".nt" else opener(path, "rb") as data:
        lines = (line.decode().rstrip().removesuffix(" .") for line in data)
        yield from (line.split(" ", 2) for line in lines if line.startswith("<"))


def title(uri: str) -> str:
    return unquote(uri.removeprefix(RESOURCE).removesuffix(">")).replace("_", " ")


def sample_entities() -> set[str]:
    files = [*ROOT.glob("toydata/*.json"), *ROOT.glob("QALD_data/sample_*.json")]
    records = (record for file in files for record in json.loads(file.read_text(encoding="utf-8")))
    return {uri for record in records for uri in record["uris"] if uri.startswith(RESOURCE)}


def types_of(world: Path) -> dict[str, set[str]]:
    types: dict[str, set[str]] = {}
    for file in ("instance_types_en.ttl.bz2", "more_types_en.ttl.gz"):
        for uri, _, class_uri in triples(world / file):
            types.setdefault(title(uri), set()).add(class_uri)
    return types


def best_known(world: Path, links: dict[str, dict[str, str]], types: dict[str, set[str]]) -> list[str]:
    parents = {child: parent for child, link, parent in triples(world / "ontology.nt") if "subClassOf" in link}

    def is_a(uri: str | None, name: str) -> bool:
        return uri is not None and (uri.endswith(f"/{name}>") or is_a(parents.get(uri), name))

    def score(name: str) -> float:
        return len(TELLING_LANGUAGES & links[name].keys()) + len(links[name]) / 10

    # Every Wikipedia has pages on years and dates.
    ranked = sorted((name for name in links if not re.search(r"\d|^.?$", name)), key=score, reverse=True)
    chosen, counts = [], Counter[str]()
    for name in ranked[:100_000]:
        sorts = (sort for sort in QUOTAS if not sort or any(is_a(uri, sort) for uri in types.get(name, ())))
        counts[sort := next(sorts)] += 1
        if counts[sort] <= QUOTAS[sort]:
            # Places have the most unlike names, so they come early, where entities get foreign labels.
            chosen.append((counts[sort] / QUOTAS[sort] / (4 if sort in ("Country", "City") else 1), name))
    return [name for _, name in sorted(chosen)]


def description(literal: str) -> str:
    text = re.sub(r" \([^()]*\)", "", json.loads(literal.removesuffix("@en"), strict=False))
    return text if len(text) <= DESCRIPTION_CHARS else text[:DESCRIPTION_CHARS].rsplit(" ", 1)[0] + " …"


def write_kb(world: Path, names: Path, out: Path) -> set[str]:
    """Writes a table of entities. Returns the words of their titles."""
    links, types = dict(sitelinks(names)), types_of(world)
    samples = sorted(map(title, sample_entities()))
    titles = list(dict.fromkeys([*samples, *best_known(world, links, types)]))
    aliases: dict[str, list[str]] = {name: [] for name in titles}
    for source, _, target in triples(world / "redirects_en.ttl.gz"):
        aliases.get(title(target), []).append(title(source))
    abstracts = {title(uri): text for uri, _, text in triples(world / "short_abstracts_en.ttl.gz")}
    with out.open("w", encoding="utf-8") as table:
        for rank, name in enumerate(titles):
            uri, others = RESOURCE[1:] + name.replace(" ", "_"), links.get(name, {})
            entity = {
                "id": uri,
                "label": name,
                "aliases": sorted(aliases[name], key=len)[: REDIRECTS_PER_ENTITY * (rank < LABELLED)],
                "description": description(abstracts.get(name, '""')),
                "type": sorted(each.strip("<>") for each in types.get(name, ()) if "dbpedia.org/ontology" in each),
                "popularity": len(others),
            }
            codes = [code for code, count in LABELS.items() if code in others and rank < count]
            for row in [entity, *({"id": uri, "label": others[code], "language": code} for code in codes)]:
                print(json.dumps(row), file=table)
    return {word for name in titles for word in re.findall(r"\w+", name.lower())}


def read_vectors(path: Path) -> Vectors:
    with path.open(encoding="utf-8", newline="\n") as lines:
        rows = [line.split(" ", 1) for line in islice(lines, 1, VOCABULARY + 1)]
    return [word for word, _ in rows], np.loadtxt([values for _, values in rows], dtype=np.float32)


def write_vectors(path: Path, vectors: Vectors, rows: Iterable[int]) -> None:
    words, matrix = vectors
    lines = (" ".join([words[row], *(f"{value:.4f}" for value in matrix[row])]) + "\n" for row in sorted(set(rows)))
    path.write_text("".join(lines), encoding="utf-8")


def nearest_rows(queries: NDArray[np.float32], matrix: NDArray[np.float32]) -> list[int]:
    blocks = np.array_split(queries, len(queries) // 500 + 1)
    return [int(row) for block in blocks for row in (block @ matrix.T).argmax(axis=1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the benchmark's folder with world/ and vectors/")
    parser.add_argument("names", type=Path, help="names.tsv.xz: an English title, then language:title cells")
    parser.add_argument("--xel", type=Path, default=ROOT / "target/release/xel", help="the binary that builds it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)

        def xel(*words: str | Path) -> None:
            subprocess.run([arguments.xel, *words, "--home", work / "home"], check=True)

        title_words = write_kb(arguments.data / "world", arguments.names, work / "kb.jsonl")
        xel("build-index", work / "kb.jsonl", arguments.data / "world/ontology.nt")
        english = read_vectors(arguments.data / "vectors/wiki.en.align.vec")
        title_rows = [row for row, word in enumerate(english[0]) if word in title_words]
        write_vectors(work / "en.vec", english, [*range(FREQUENT_WORDS), *title_rows])
        for language in LANGUAGES:
            # Besides its frequent words, a language keeps the nearest word to each word of a title.
            source = read_vectors(arguments.data / f"vectors/wiki.{language}.align.vec")
            rows = [*range(2 * FREQUENT_WORDS), *nearest_rows(english[1][title_rows], source[1])]
            write_vectors(work / "source.vec", source, rows)
            xel("add-language", language, "--vectors", work / "source.vec", "--target-vectors", work / "en.vec")

        files = [*(work / "home").glob("*.xel"), work / "home/manifest.json"]
        if (size := sum(file.stat().st_size for file in files)) > MAX_BYTES:
            raise SystemExit(f"the demo would take {size:,} bytes, over {MAX_BYTES:,}; keep fewer words")
        for file in files:
            shutil.copyfile(file, ROOT / "demo" / file.name)


if __name__ == "__main__":
    main()
