#!/usr/bin/env python3
"""Learns src/text/inflections.tsv, the endings of inflected names, from the lemmas of proper nouns in treebanks."""

import argparse
import json
import lzma
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "src/text/inflections.tsv"
# Their names are inflected by suffixes. The other languages of the data inflect names seldom, or not by suffixes.
INFLECTING = ("de", "fi", "ka", "ko", "ru", "uk")
MIN_COUNT = 2
# In these scripts, any frequent ending may stand for any frequent ending of a lemma.
SMOOTHED_SCRIPTS = ("CYRILLIC", "GEORGIAN")
SMOOTHED_LEMMA_ENDINGS = 8

# The Korean treebank marks few names with these particles, though they are among the commonest.
KOREAN_PARTICLES = (
    "에 에서 에게 한테 로 으로 와 과 도 만 부터 까지 보다 처럼 에도 에서도 로부터 으로부터 와의 라는 이라는"
)
PARTICLE_SHARE = 0.05

Rule = tuple[str, str]


def read_rules(path: Path) -> Iterator[Rule]:
    """For each inflected word, its ending and that of its lemma."""
    for record in map(json.loads, lzma.decompress(path.read_bytes()).splitlines()):
        for start, end, _, lemmas in record["spans"]:
            words = record["text"][start:end].lower().split()
            if len(words) != len(lemmas.split()):
                continue
            # A Korean lemma lists its particles after plus signs.
            for word, lemma in zip(words, (each.split("+")[0] for each in lemmas.lower().split()), strict=True):
                shared = next((n for n, (a, b) in enumerate(zip(word, lemma, strict=False)) if a != b), None)
                shared = min(len(word) - (word != lemma), len(lemma)) if shared is None else shared
                if word != lemma and shared >= 2 and word[shared:].isalpha() and len(lemma) - shared <= 3:
                    yield word[shared:], lemma[shared:]


def smooth(counts: Counter[Rule]) -> dict[Rule, float]:
    endings, replacements = Counter[str](), Counter[str]()
    for (ending, replacement), count in counts.items():
        endings[ending] += count
        replacements[replacement] += count
    pairs = product(endings.items(), replacements.most_common(SMOOTHED_LEMMA_ENDINGS))
    return {
        (ending, replacement): counts[ending, replacement] + 0.2 * count * other_count / counts.total()
        for (ending, count), (replacement, other_count) in pairs
        if count >= MIN_COUNT and ending != replacement
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, metavar="KIT", help="the benchmark's folder")
    directory = parser.parse_args().kit / "data/ner/proper-nouns"
    by_group = defaultdict[str, Counter[Rule]](Counter)
    for code in INFLECTING:
        for rule in read_rules(directory / f"{code}.jsonl.xz"):
            script = unicodedata.name(rule[0][0], "").split(" ")[0]
            by_group[code if script == "LATIN" else script][rule] += 1
    count = int(PARTICLE_SHARE * by_group["HANGUL"].total())
    by_group["HANGUL"].update({(particle, ""): count for particle in KOREAN_PARTICLES.split()})
    lines = [" ".join(sorted({"en", *(path.name[:2] for path in directory.iterdir())}))]
    for group, counts in sorted(by_group.items()):
        weights: dict[Rule, float] = {rule: count for rule, count in counts.items() if count >= MIN_COUNT}
        weights |= smooth(counts) if group in SMOOTHED_SCRIPTS else {}
        for (ending, replacement), weight in sorted(weights.items()):
            cost = min(1.9, 0.1 + math.log(counts.total() / weight) / 6)
            lines.append(f"{group if group.islower() else '*'}\t{ending}\t{replacement}\t{cost:.2f}")
    OUTPUT.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
