"""The accuracy and speed of `xel retrieve`."""

import json
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import names
from .kit import CUTS, FOLDS, LANGUAGES, Bench, Word, heading, link_copy, mean, row
from .linking import fold_models


def paper(bench: Bench) -> None:
    """The published method in xel and in the peer, and `xel eval` against the benchmark's scorer."""
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        ours, theirs = ([Path(folder, f"{who}-{code}.json") for code in LANGUAGES] for who in ("xel", "peer"))
        for code, file, our_file, their_file in zip(LANGUAGES, bench.qald, ours, theirs, strict=True):
            bench.xel(bench.home("train"), "retrieve", file, "--method", "paper", "-o", our_file)
            bench.peer("retrieve", "tantivy", code, file, their_file)
        own_scores = bench.xel(bench.home("train"), "eval", "retrieval", *bench.qald, "--method", "paper").json()
        heading("QALD", "R@1", "R@10", "R@100", "R@1000")
        row("`peer`", *bench.score(theirs))
        row("`--method paper`, by `score`", *bench.score(ours))
        row("`--method paper`, by `xel eval`", *(own_scores["mean"][cut] for cut in CUTS))


def inflected(title: str, chance: random.Random) -> str:
    words = title.split(" ")
    longest = max(range(len(words)), key=lambda n: len(words[n]) * words[n].isalpha())
    words[longest] += chance.choice(["n", "r", "s"] if words[longest].endswith("e") else ["s", "es", "en"])
    return " ".join(words)


def misspelt(title: str, chance: random.Random) -> str:
    """One letter left out, doubled, replaced, or swapped with the next."""
    places = [n for n in range(1, len(title) - 1) if title[n - 1 : n + 2].isalpha()] or [0]
    n = chance.choice(places)
    pair = title[n : n + 2]
    typed = chance.choice([pair[1:], pair[0] + pair, chance.choice("abcdefghiklmnoprstu") + pair[1:], pair[::-1]])
    return title[:n] + typed + title[n + 2 :]


def labels(bench: Bench) -> None:
    """Indexes half of the German titles as labels. Other titles go to unrelated entities, to be in the way."""
    chance = random.Random(0)
    records = json.loads(bench.titles[0].read_text(encoding="utf-8"))
    indexed, left_out = records[::2], records[1::2]
    titles, gold = {r["keywords"][0] for r in records}, {r["uris"][0] for r in records}
    others = [r["keywords"][0] for r in json.loads((bench.kit / "data/titles/speed_de.json").read_bytes())]
    hosts = sorted({r["uris"][0] for file in bench.titles[1:] for r in json.loads(file.read_bytes())} - gold)
    pairs = [(r["uris"][0], r["keywords"][0]) for r in indexed]
    pairs += [(chance.choice(hosts), title) for title in others if title not in titles]
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        home, dump, queries = Path(folder, "home"), Path(folder, "labels.nt"), Path(folder, "titles_de.json")
        lines = (f"{uri} <http://www.w3.org/2000/01/rdf-schema#label> {json.dumps(text)}@de .\n" for uri, text in pairs)
        dump.write_text("".join(lines), encoding="utf-8")
        link_copy(bench.home("train"), home)
        bench.xel(home, "build-index", bench.data / "kb", dump)
        heading("German titles", "R@1 without labels", "with", "R@1000 without", "with")
        forms: list[tuple[str, list[Any], Callable[[str, random.Random], str]]] = [
            ("indexed, as written", indexed, lambda title, _: title),
            ("indexed, inflected", indexed, inflected),
            ("indexed, misspelt", indexed, misspelt),
            ("left out", left_out, lambda title, _: title),
        ]
        for name, half, change in forms:
            queries.write_text(json.dumps([r | {"keywords": [change(r["keywords"][0], chance)]} for r in half]))
            before, after = (cross_validate(bench, where, [queries])[0] for where in (bench.home("train"), home))
            row(name, before[0], after[0], before[-1], after[-1])


def cross_validate(bench: Bench, home: Path, files: Sequence[Path], *options: str) -> list[list[float]]:
    """Each file's recall, with each gold entity scored by the models that did not train on it."""
    reports = []
    for fold in range(1, FOLDS + 1):
        held_out: list[Word] = ["--fold", f"{fold}/{FOLDS}", *fold_models(bench, fold)]
        reports.append(bench.xel(home, "eval", "retrieval", *files, *held_out, *options).json()["files"])
    return [
        [sum(part[cut] * part["gold"] for part in parts) / sum(part["gold"] for part in parts) for cut in CUTS]
        for parts in zip(*reports, strict=True)
    ]


def missing_names(bench: Bench) -> None:
    files = names.gold(bench, "missing")
    scores = cross_validate(bench, bench.home("world"), files)
    heading("Missing names", "R@1", "R@10", "R@100", "R@1000")
    for file, each in zip(files, scores, strict=True):
        row(file.stem[-2:], *each)
    row("mean", *mean(scores))
    row("entities never trained on", *mean(cross_validate(bench, bench.home("world"), names.gold(bench, "unseen"))))


def questions(bench: Bench) -> None:
    heading("", "QALD R@1", "R@10", "R@1000", "Titles R@1", "R@10", "R@1000")
    rows = [
        (home, without) for home in ("train", "world") for without in ("", "names", "spelling", "vectors,dictionary")
    ]
    for home, without in [*rows, ("bare-train", "")]:
        options = ["--without", without] if without else []
        means = [mean(cross_validate(bench, bench.home(home), files, *options)) for files in (bench.qald, bench.titles)]
        row(f"{home} {without}", *(each[cut] for each in means for cut in (0, 1, 3)))
