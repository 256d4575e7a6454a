"""Where the time of a process goes, by the symbols of a flat profile. It needs `perf`."""

import os
import re
import tempfile
from pathlib import Path

from .kit import Bench, Word, heading, row, run
from .speed import write_texts

# Each part, with the pattern of its symbols, its floor, and the pattern of that. A symbol counts for the first match.
PARTS = (
    ("the kernel, the allocator and copying", r"^\[k\]|^\[\.\] (_?mi_|__mem)", "", ""),
    ("mention detection", r"annotate::", "looking spans up, and the models", r"known_names|::crf::|network::"),
    ("context and coherence", r"features::(context|coherence|short_forms)", "comparing terms", r"Overlap|coherence"),
    (
        "ranking",
        r"rank::|analyzed::|similarity::|rapidfuzz",
        "alignment and the network",
        r"alignment|network::",
    ),
    ("formatting the output", r"formats::", "", ""),
    ("the name model's search", r"embed::names|nibbles", "comparing vectors", r"nibbles"),
    ("translating words", r"lattice::|translate::|spelling::|sound::|fst::", "finding spellings", r"spelling::"),
    ("the lattice's search", r"index::(search|top|query)|tantivy|bitpacking", "decoding postings", r"tantivy|bitpack"),
    ("the rest: text analysis and reading tables", r"", "", ""),
)


def measure_shares(*command: Word) -> list[list[float]]:
    """For each of `PARTS`, its percentage of the samples and that of its floor."""
    with tempfile.TemporaryDirectory() as directory:
        samples, shares = Path(directory, "perf.data"), [[0.0, 0.0] for _ in PARTS]
        run("perf", "record", "--quiet", "--freq=1000", "--output", samples, *command, "-o", os.devnull)
        report = run("perf", "report", "--input", samples, "--stdio", "--sort=symbol").stdout
    for percentage, symbol in re.findall(r"^ *([\d.]+)% +(.*)", report, re.MULTILINE):
        index = next(index for index, part in enumerate(PARTS) if re.search(part[1], symbol))
        shares[index][0] += float(percentage)
        shares[index][1] += float(percentage) * bool(PARTS[index][3] and re.search(PARTS[index][3], symbol))
    return shares


def profile(bench: Bench) -> None:
    inputs = {
        "retrieve": bench.kit / "data/titles/speed_de.json",
        "annotate": write_texts(bench, "wned", "english/wned-wiki.jsonl"),
    }
    columns = [measure_shares(bench.binary, *call, "--home", bench.home("world")) for call in inputs.items()]
    heading("Part", "Its floor", *(f"`{command}`" for command in inputs))
    for (part, _, floor, _), *shares in zip(PARTS, *columns, strict=True):
        row(part, floor, *(f"{whole:.0f}% ({least:.0f}%)" if floor else f"{whole:.0f}%" for whole, least in shares))
