#!/usr/bin/env python3
"""Remakes the built-in table of word frequencies. It needs `pip install wordfreq pythainlp`.

The first line lists the languages. The rest is sorted little-endian numbers of 32 bits: 22 bits of the word's CRC-32,
6 for the place of its language, and 4 for its frequency. `src/text/frequency.rs` reads them.
"""

import math
import struct
import unicodedata
import zlib
from importlib import import_module
from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "src/text/frequency.bin"
WORDS = 16_000
# Where spaces do not show the words, or a word has many forms, the table must have more of them.
MORE_WORDS = dict.fromkeys(("zh", "ja", "th", "ko", "ar", "he", "de", "en", "ru", "tr", "fi"), 40_000)
CODES = {"fil": "tl", "nb": "no"}


def frequencies() -> dict[str, dict[str, float]]:
    wordfreq = import_module("wordfreq")
    tables = {CODES.get(code, code): wordfreq.get_frequency_dict(code) for code in wordfreq.available_languages()}
    thai = dict(import_module("pythainlp.corpus.tnc").word_freqs())
    total = sum(thai.values())
    return tables | {"th": {word: count / total for word, count in thai.items()}}


def normalised(word: str) -> str:
    """As xel normalises a text."""
    folded = unicodedata.normalize("NFKD", word).upper().casefold()
    return unicodedata.normalize("NFC", folded).replace("\u0307", "")


def main() -> None:
    tables = sorted(frequencies().items())
    levels: dict[int, int] = {}
    for place, (code, table) in enumerate(tables):
        words = sorted((word for word in table if not any(map(str.isdigit, word))), key=lambda w: (-table[w], w))
        for word in words[: MORE_WORDS.get(code, WORDS)]:
            level = round(3 * (math.log10(table[word]) + 9 - 2.5))
            levels.setdefault(zlib.crc32(normalised(word).encode()) >> 10 << 6 | place, min(max(level, 1), 15))
    entries = [key << 4 | level for key, level in sorted(levels.items())]
    TABLE.write_bytes(
        " ".join(code for code, _ in tables).encode() + b"\n" + struct.pack(f"<{len(entries)}I", *entries)
    )


if __name__ == "__main__":
    main()
