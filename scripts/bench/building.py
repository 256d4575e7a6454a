"""Making and changing a home: set-up, alignment, updates, and builds at ten times the usual size."""

import bz2
import contextlib
import itertools
import json
import random
import subprocess
import tempfile
from pathlib import Path

from . import mirror
from .kit import CUTS, ROOT, Bench, Word, heading, link_copy, row, run

KILL_AFTER_SECONDS = (14, 25, 40)
UPDATED = {"added": 6000, "changed": 3000, "deleted": 1000}
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def setup(bench: Bench) -> None:
    """Sets up German from a bad server, is killed three times, and compares the home with one built by hand."""
    files = {f"/2016-10/core-i18n/en/{file.name}": file for file in (bench.data / "kb").glob("*.bz2")}
    files["/2016-10/dbpedia_2016-10.nt"] = bench.data / "kb/ontology.nt"
    files |= {f"/fasttext/vectors-aligned/{file.name}": file for file in (bench.data / "vectors").iterdir()}
    files["/arrival/dictionaries/de-en.txt"] = bench.dictionary("de", "train")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder, mirror.serve(files) as url:
        home = Path(folder, "home")
        command: list[Word] = [bench.binary, "setup", "de", "--release", "2016-10", "--dictionaries"]
        command += ["--mirror", url, "--home", home]
        for seconds in KILL_AFTER_SECONDS:
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(command, timeout=seconds, check=True)
        run(*command)
        heading("German QALD", "R@1", "R@10", "R@100", "R@1000")
        for name, where in (("built by hand", bench.home("train")), ("`xel setup`", home)):
            scores = bench.xel(where, "eval", "retrieval", bench.qald[0]).json()["mean"]
            row(name, *(scores[cut] for cut in CUTS))


def align(bench: Bench) -> None:
    heading("", "P@1", "P@5", "P@10", "seconds")
    english = bench.data / "vectors/wiki.en.align.vec"
    for code, supervised in itertools.product(("de", "ru"), (True, False)):
        with tempfile.TemporaryDirectory(dir=bench.work) as folder:
            out = Path(folder, "out.vec")
            options: list[Word] = ["--dictionary", bench.dictionary(code, "train")] if supervised else []
            made = run(bench.binary, "align", bench.data / f"unaligned/{code}.vec", english, *options, "-o", out)
            vectors: list[Word] = ["--vectors", out, "--target-vectors", english]
            scores = run(bench.binary, "eval", "translation", bench.dictionary(code, "test"), *vectors).json()["mean"]
            name = f"{code}, {'`train`' if supervised else 'no'} dictionary"
            row(name, scores["p@1"], scores["p@5"], scores["p@10"], f"{made.seconds:.0f}")


def packs(bench: Bench) -> None:
    """Making the German pack, with each search for neighbors."""
    heading("Words a side", "`--search`", "recall@10", "seconds", "peak MB")
    for word_count, search in ((200_000, "exact"), (50_000, "exact"), (50_000, "hnsw")):
        with tempfile.TemporaryDirectory(dir=bench.work) as directory:
            link_copy(bench.home("train"), home := Path(directory, "home"))
            options = ["--max-words", str(word_count), "--search", search]
            made = bench.xel(home, "add-language", "de", *bench.vectors("de"), *options)
            recall = made.json()["neighbour_recall"]
            row(f"{word_count:,}", search, f"{recall:.3f}", made.seconds, f"{made.megabytes:,.0f}")


def update(bench: Bench) -> None:
    """Adds, renames and deletes entities, and compares the answers with those of a fresh build."""
    chance = random.Random(0)
    with bz2.open(bench.data / "kb/labels_en.ttl.bz2", "rt", encoding="utf-8") as file:
        lines = {line.split(" ", 1)[0]: line for line in file if line.startswith("<")}
    with bz2.open(bench.data / "kb/redirects_en.ttl.bz2", "rt", encoding="utf-8") as file:
        redirects = {line.split(" ", 1)[0] for line in file}
    gold = sorted({record["uris"][0] for record in json.loads(bench.titles[0].read_bytes())} & set(lines) - redirects)
    others = chance.sample(sorted(set(lines) - redirects - set(gold)), sum(UPDATED.values()))
    # The entities that are added include those that the queries ask for.
    deleted, changed, rest = others[:1000], others[1000:4000], others[4000:]
    added = (gold + rest)[: UPDATED["added"]]
    renamed = {
        uri: f'{uri} {LABEL} "{lines[other].split(chr(34))[1].rstrip(chr(92))} II"@en .\n'
        for uri, other in zip(changed, rest, strict=False)
    }
    with tempfile.TemporaryDirectory(dir=bench.work) as name:
        folder = Path(name)
        other_dumps = [file for file in (bench.data / "kb").iterdir() if file.name != "labels_en.ttl.bz2"]

        def build(home: str, labels: dict[str, str]) -> Path:
            (folder / "labels.nt").write_text("".join(labels.values()), encoding="utf-8")
            link_copy(bench.home("world"), folder / home)
            bench.xel(folder / home, "build-index", folder / "labels.nt", *other_dumps)
            return folder / home

        updated, fresh = (
            build("updated", lines | dict.fromkeys(added, "")),
            build("fresh", lines | renamed | dict.fromkeys(deleted, "")),
        )
        # An entity comes with its own facts.
        facts, wanted = [lines[uri] for uri in added] + list(renamed.values()), set(added)
        for dump in (file for file in other_dumps if file.suffix == ".bz2"):
            with bz2.open(dump, "rt", encoding="utf-8") as file:
                ends = (0, 2) if dump.name.startswith("redirects") else (0,)
                facts += [line for line in file if line[0] == "<" and any(line.split(" ")[n] in wanted for n in ends)]
        (folder / "update.nt").write_text("".join(facts), encoding="utf-8")
        (folder / "deleted.txt").write_text("\n".join(deleted), encoding="utf-8")
        heading("German titles", "R@1", "R@10", "R@100", "R@1000", "mentions/s")

        def measure(name: str, home: Path) -> None:
            scores = bench.xel(home, "eval", "retrieval", bench.titles[0]).json()["mean"]
            row(name, *(scores[cut] for cut in CUTS), f"{bench.rate(home):,.0f}")

        measure("before the update", updated)
        made = bench.xel(updated, "update", folder / "update.nt", "--delete", folder / "deleted.txt")
        measure("after it", updated)
        measure("fresh build", fresh)
        print(f"\nupdate: {made.seconds:.1f} s, {made.megabytes:,.0f} MB, {made.json()}")


def scale(bench: Bench) -> None:
    """Builds generated knowledge bases, which come through a pipe, and queries them with their own names."""
    subprocess.run(["cargo", "build", "--release", "--example", "generate_kb"], cwd=ROOT, check=True)
    generate = ROOT / "target/release/examples/generate_kb"
    heading("names", "links", "abstracts", "seconds", "peak MB", "home MB", "mentions/s")
    for millions in ("6", "60"):
        with tempfile.TemporaryDirectory(dir=bench.work) as folder:
            home, mentions = Path(folder, "home"), Path(folder, "mentions.txt")
            with subprocess.Popen([generate, millions], stdout=subprocess.PIPE) as source:
                built = run(bench.binary, "build-index", "-", "--home", home, stdin=source.stdout)
            with subprocess.Popen([generate, millions], stdout=subprocess.PIPE, text=True) as source:
                labels = (line.split('"')[1] for line in source.stdout or () if LABEL in line)
                mentions.write_text("\n".join(itertools.islice(labels, 0, 100_000, 20)))
                source.kill()
            asked = [
                bench.xel(home, "retrieve", mentions, "--lang", "en", "-o", Path(folder, "out.json")) for _ in "12"
            ]
            size = bench.xel(home, "info").json()["bytes"] / 1e6
            figures = [
                *(built.json()[count] for count in ("names", "links", "abstracts")),
                built.seconds,
                built.megabytes,
            ]
            row(*(f"{value:,.0f}" for value in (*figures, size, 5000 / asked[-1].seconds)))
