"""Whole processes of xel beside the peer, and beside an earlier build if one is given."""

import csv
import random
import tempfile
from itertools import product
from pathlib import Path

from make_name_model import sitelinks

from . import cases, records
from .kit import Bench, Run, Word, heading, row, run
from .linking import own_home, read, table_rows, write, write_table
from .retrieval import misspelt

REPEATS = 3
COLD_REPEATS = 15
ROW_COUNT = 100_000
EXACT_COUNT = 50_000


def median_run(repeats: int, *command: Word) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for _ in range(repeats):
            (out := Path(folder, "out.json")).unlink(missing_ok=True)
            runs.append(run(*command, "-o", out))
    return sorted(runs, key=lambda each: each.seconds)[repeats // 2]


def speed(bench: Bench) -> None:
    titles = bench.kit / "data/titles/speed_de.json"
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        peer = bench.peer("retrieve", "tantivy", "de", titles, Path(folder, "out.json"))
    count, peer_rate = peer.json()["mentions"], peer.json()["mentions_per_s"]
    heading("", "mentions/s", "times `peer`", "peak MB")
    row("`peer`", f"{peer_rate:,.0f}", "", f"{peer.megabytes:,.0f}")
    for command, home in product(("retrieve", "link"), ("train", "world")):
        made = median_run(REPEATS, bench.binary, command, titles, "--home", bench.home(home))
        rate = count / made.seconds
        row(f"`{command}`, {home}", f"{rate:,.0f}", rate / peer_rate, f"{made.megabytes:,.0f}")


def list_misspelled_rows(bench: Bench) -> list[tuple[str, str]]:
    chance, rows = random.Random(0), table_rows(bench.kit / "data/own/cities.csv.gz")[1:]
    typed = ((misspelt(cells[1], chance), cells[3]) for cells in chance.choices(rows, k=130_000) if len(cells[1]) > 3)
    return list(dict.fromkeys(typed))[:ROW_COUNT]


def write_texts(bench: Bench, name: str, pattern: str) -> Path:
    texts = (each for path in sorted((bench.kit / "data/world").glob(pattern)) for each in read(path))
    return write(bench, name, ({"text": each["text"], "lang": each.get("lang", "en")} for each in texts))


def jobs(bench: Bench) -> None:
    """An earlier build makes homes of its own format."""
    data, builds = bench.kit / "data/world", [bench]
    builds += [Bench(bench.kit, bench.data, bench.earlier, "earlier")] if bench.earlier else []

    titles = random.Random(0).sample([title for title, _ in sitelinks(data / "names.tsv.xz")], EXACT_COUNT)
    exact = write(bench, "exact", ({"keywords": [title], "lang": "en"} for title in titles))
    sheet = write_table(bench, "many-cities.csv", [("name", "country"), *list_misspelled_rows(bench)])
    calls: list[tuple[str, int, list[Word]]] = [
        ("`link`, exact names", 1, ["link", exact]),
        ("`annotate`, wned-wiki", REPEATS, ["annotate", write_texts(bench, "wned", "english/wned-wiki.jsonl")]),
        ("`annotate`, news", 1, ["annotate", write_texts(bench, "news", "news/*.jsonl")]),
        ("`link`, misspelt rows", REPEATS, ["link", sheet, "--column", "name"]),
        ("one mention", COLD_REPEATS, ["retrieve", "-m", "Die Brücke am Fluss", "--lang", "de"]),
        ("one sentence", COLD_REPEATS, ["annotate", "-t", "Albert Einstein verließ Deutschland.", "--lang", "de"]),
    ]
    heading("Seconds", *(build.work.name for build in builds))
    for build in builds:
        build.xel(build.home("world"), "verify")  # This reads the home into the page cache.
    for title, repeats, call in calls:
        cities = bench.kit / "data/own/cities.csv.gz"
        homes = (own_home(build, "cities", cities) if sheet in call else build.home("world") for build in builds)
        runs = (
            median_run(repeats, build.binary, *call, "--home", home) for build, home in zip(builds, homes, strict=True)
        )
        row(title, *(f"{each.seconds:.3g}" for each in runs))
    build_runs = []
    for build in builds:
        with tempfile.TemporaryDirectory(dir=bench.work) as folder:
            build_runs.append(build.xel(Path(folder, "home"), "build-index", bench.data / "world"))
    row("`build-index`, world", *(each.seconds for each in build_runs))
    row("its peak MB", *(f"{each.megabytes:,.0f}" for each in build_runs))


def large_table(bench: Bench) -> None:
    """Rows of six columns against a generated table that is ten times as long."""
    chance, people = random.Random(0), [thing.label.split() for thing in cases.read_pools(bench)["people"]]
    makers = records.create_makers([words[-1] for words in people[:5000]], chance)
    columns = ["born", "country", "phone", "postcode", "address"]
    reference = [
        [str(n), f"{chance.choice(people)[0]} {chance.choice(people)[-1]}", *(makers[each]() for each in columns)]
        for n in range(10 * ROW_COUNT)
    ]
    queries = [
        [
            chance.choice([cases.retyped, cases.typo, cases.person_form])(cases.Thing(name, []), chance),
            *(
                records.perturb(column, cell, makers[column], chance)
                for column, cell in zip(columns, cells, strict=True)
            ),
        ]
        for _, name, *cells in reference[:ROW_COUNT]
    ]
    home = own_home(bench, "million", write_table(bench, "million.csv", [["id", "label", *columns], *reference]))
    sheet = write_table(bench, "million-queries.csv", [["name", *columns], *queries])
    made = bench.xel(home, "link", sheet, "--column", "name", "--format", "csv")
    right = sum(each["xel_uri"] == str(n) for n, each in enumerate(csv.DictReader(made.stdout.splitlines())))
    heading("seconds", "peak MB", "right")
    row(made.seconds, f"{made.megabytes:,.0f}", 100 * right / ROW_COUNT)
