"""The benchmark's files, the homes that are made from them, and timing a process."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parents[2]
LANGUAGES = ("de", "es", "fr", "it", "nl", "pt", "ro", "ru")
TITLE_LANGUAGES = ("de", "es", "fr")
BARE_FILES = ("labels_en.ttl.bz2", "category_labels_en.ttl.bz2", "redirects_en.ttl.bz2", "ontology.nt")
CUTS = ("recall@1", "recall@10", "recall@100", "recall@1000")
FOLDS = 3

Word = str | Path


@dataclass
class Run:
    stdout: str
    seconds: float
    megabytes: float

    def json(self) -> dict[str, Any]:
        return dict(json.loads(self.stdout))


def run(*command: Word, stdin: IO[bytes] | None = None) -> Run:
    """Times a whole process. GNU time takes its peak memory, since a direct child would inherit this process's."""
    with tempfile.TemporaryFile("w+") as out, tempfile.NamedTemporaryFile("r") as kilobytes:
        start = time.perf_counter()
        timed = ("time", "--format=%M", "--output", kilobytes.name, *command)
        status = subprocess.run(timed, stdin=stdin, stdout=out, check=False).returncode
        seconds = time.perf_counter() - start
        if status:
            raise SystemExit(f"failed: {' '.join(map(str, command))[:200]}")
        out.seek(0)
        return Run(out.read(), seconds, int(kilobytes.read()) / 1000)


def row(*cells: str | float) -> None:
    print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:,.1f}" for cell in cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def link_copy(source: Path, target: Path) -> None:
    """A home's files never change, so a copy can share them."""
    shutil.copytree(source, target, copy_function=os.link, ignore=shutil.ignore_patterns("xel.lock"))


class Bench:
    def __init__(self, kit: Path, data: Path, xel: Path, work: str = "xel") -> None:
        self.kit, self.data, self.binary, self.work = kit, data, xel, data / work
        self.earlier: Path | None = None
        self.qald = [kit / f"data/qald/qald_{language}.json" for language in LANGUAGES]
        self.titles = [kit / f"data/titles/titles_{language}.json" for language in TITLE_LANGUAGES]
        (self.work / "linking").mkdir(parents=True, exist_ok=True)

    def xel(self, home: Path, *arguments: Word) -> Run:
        return run(self.binary, *arguments, "--home", home)

    def peer(self, *arguments: Word) -> Run:
        return run("env", f"XEL_BENCH={self.data}", sys.executable, self.kit / "peer", *arguments)

    def dictionary(self, language: str, part: str) -> Path:
        return self.kit / f"data/dictionaries/{language}-en.{part}.txt.gz"

    def vectors(self, language: str) -> list[Word]:
        source, target = (self.data / f"vectors/wiki.{code}.align.vec" for code in (language, "en"))
        return ["--vectors", source, "--target-vectors", target]

    def home(self, name: str) -> Path:
        """`train` has vectors and those dictionaries; `full` adds the encoder; `bare-` has only names;
        `small` has only the entities with a link or a type."""
        home, partial = self.work / name, self.work / f"{name}.partial"
        if home.exists():
            return home
        shutil.rmtree(partial, ignore_errors=True)
        if name == "train":
            self.xel(partial, "build-index", self.data / "kb")
            for code in LANGUAGES:
                self.xel(
                    partial, "add-language", code, *self.vectors(code), "--dictionary", self.dictionary(code, name)
                )
        elif name == "full":
            link_copy(self.home("train"), partial)
            for code in LANGUAGES:
                self.xel(partial, "add-language", code, "--dictionary", self.dictionary(code, name))
            made = self.xel(partial, "add-encoder")
            print(f"add-encoder: {made.seconds:.0f} s, {made.megabytes:,.0f} MB", flush=True)
        elif name == "world":
            link_copy(self.home("train"), partial)
            self.xel(partial, "build-index", self.data / "world")
        elif name == "small":
            link_copy(self.home("train"), partial)
            self.xel(partial, "build-index", self.data / "kb", "--drop-isolated", "--replace-index")
        else:
            link_copy(self.home(name.removeprefix("bare-")), partial)
            self.xel(partial, "build-index", *(self.data / "kb" / file for file in BARE_FILES))
        return partial.rename(home)

    def rate(self, home: Path, *options: str, command: str = "retrieve") -> float:
        """Mentions a second of the whole process, on the titles that are meant for timing."""
        mentions = self.kit / "data/titles/speed_de.json"
        count = len({keyword for record in json.loads(mentions.read_bytes()) for keyword in record["keywords"]})
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            runs = [self.xel(home, command, mentions, *options, "-o", Path(folder, f"{n}.json")) for n in range(3)]
        return count / statistics.median(each.seconds for each in runs)

    def score(self, files: Iterable[Path]) -> list[float]:
        """Mean recall by the benchmark's own scorer."""
        return [float(value) for value in run(sys.executable, self.kit / "score", *files).stdout.split()[-7::2]]


def mean(rows: Sequence[Sequence[float]]) -> list[float]:
    return [statistics.mean(column) for column in zip(*rows, strict=True)]
