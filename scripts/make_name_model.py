#!/usr/bin/env python3
"""Trains the built-in name model on Wikidata's sitelinks. Build xel again afterwards, and run make_demo.py.

A tenth of the entities is left out, by the CRC-32 of the title, to measure the model on names that it has never met.
"""

import argparse
import json
import lzma
import subprocess
import tempfile
import zlib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def is_held_out(title: str) -> bool:
    return zlib.crc32(title.replace(" ", "_").encode()) % 10 == 9


@cache
def sitelinks(path: Path) -> list[tuple[str, dict[str, str]]]:
    """Each English title, with the entity's title in each other language."""
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        rows = (line.rstrip("\n").split("\t") for line in lines)
        return [(title.replace("_", " "), dict(cell.split(":", 1) for cell in cells)) for title, *cells in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path, help="names.tsv.xz: an English title, then language:title cells")
    parser.add_argument("--xel", type=Path, default=ROOT / "target/release/xel", help="the binary that trains it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table, home = Path(folder, "names.jsonl"), Path(folder, "home")
        with table.open("w", encoding="utf-8") as out:
            for number, (title, others) in enumerate(sitelinks(arguments.names)):
                if not is_held_out(title):
                    print(json.dumps({"id": number, "label": title, "aliases": list(others.values())}), file=out)
        subprocess.run([arguments.xel, "build-index", table, "--home", home], check=True)
        partial = Path(folder, "model.bin")
        subprocess.run([arguments.xel, "train", "names", "--home", home, "-o", partial], check=True)
        model = partial.read_bytes()
        if len(model) % 2:
            raise SystemExit("the model has an odd length, and its two crates need equal halves")
        for number, half in enumerate((model[: len(model) // 2], model[len(model) // 2 :]), 1):
            (ROOT / f"data/names-{number}/model.bin").write_bytes(half)


if __name__ == "__main__":
    main()
