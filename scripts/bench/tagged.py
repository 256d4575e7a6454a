"""Sentences whose names are tagged, from Universal NER and WikiANN, as records for the spotter and the linker."""

import gzip
import json
import lzma
import random
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from make_name_model import sitelinks

from .kit import Bench
from .names import RESOURCE

Record = dict[str, Any]
Tagged = list[tuple[str, str]]
# A title of one word is taken for the tagged name only if so many Wikipedias have its page.
MIN_LANGUAGES = 20
PARAGRAPHS = 350
# The recogniser learns from at most so many of a treebank's sentences, and the spotter from others.
RECOGNISER_SENTENCES = 1900
SPOTTER_SENTENCES = 700


def tagged(path: Path) -> list[Tagged]:
    """The sentences of a file of Universal NER or of WikiANN."""
    blocks = gzip.decompress(path.read_bytes()).decode().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n") if "\t" in line] for block in blocks)
    return [
        [(cells[1], cells[2]) if len(cells) > 2 else (cells[0], cells[1]) for cells in some] for some in rows if some
    ]


def wikiann(bench: Bench) -> dict[str, tuple[list[Tagged], list[Tagged]]]:
    """By language, sentences for the recogniser and others for the spotter. Most of its lines are mere titles."""
    parts = {}
    for path in sorted(bench.kit.glob("data/ner/wikiann/*.tsv.gz")):
        code, sentences = path.name[:2], list[Tagged]()
        for sentence in tagged(path):
            words = [(word, tag) for word, tag in sentence if word.strip("'`#")]
            plain = [word for word, tag in words if tag == "O" and word.isalpha()]
            if len(plain) >= (10 if code == "ja" else 4) and code != "zh" and words not in sentences[-20:]:
                sentences.append(words)
        if sentences:
            parts[code] = (sentences[::2], sentences[1::2])
    return parts


def proper_nouns(bench: Bench) -> Iterator[tuple[str, list[Record], list[Record]]]:
    """For each language, records for the recogniser and others for the spotter. Typed names are preferred."""
    for path in sorted(bench.kit.glob("data/ner/proper-nouns/*.jsonl.xz")):
        code = path.name[:2]
        if "typed" in path.name or not path.with_name(f"{code}.typed.jsonl.xz").exists():
            records = [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]
            random.Random(0).shuffle(records)
            for record in records:
                spans = ((start, end, "*" if name == "NAME" else name) for start, end, name, *_ in record.pop("spans"))
                mentions = [{"start": start, "end": end, "type": name} for start, end, name in spans]
                record |= {"lang": code, "mentions": mentions}
            count = min(RECOGNISER_SENTENCES, len(records) * 3 // 4)
            yield code, records[:count], records[count : count + SPOTTER_SENTENCES]


def to_tagged(record: Record) -> Tagged:
    """A token that overlaps a mention is a part of it, with any prefix or particle."""
    text, mentions = record["text"], record["mentions"]

    def classify(index: int) -> str:
        is_joiner = (
            text[index] in "-'’\u200c" and text[index - 1 : index].isalpha() and text[index + 1 : index + 2].isalpha()
        )
        return "word" if is_joiner or unicodedata.category(text[index])[0] in "LMN" else str(index)

    cuts = {index for index in range(1, len(text)) if classify(index) != classify(index - 1)}
    if record["lang"] in ("ja", "zh", "th"):
        cuts |= {each[side] for each in mentions for side in ("start", "end")}
    tokens = []
    for start, end in pairwise(sorted({0, *cuts, len(text)})):
        own = next((each for each in mentions if each["start"] < end and start < each["end"]), None)
        tag = f"{'B' if start <= own['start'] else 'I'}-{own['type']}" if own else "O"
        tokens += [(text[start:end], tag)] if text[start:end].strip() else []
    return tokens


def as_record(sentence: Tagged, code: str, is_partial: bool) -> Record:
    text, mentions = "", list[Record]()
    for word, tag in sentence:
        is_joined = code in ("ja", "zh") or re.match(r"[.,;:!?)،]|'s$", word) or text.endswith("(")
        text += word if is_joined or not text else f" {word}"
        if tag.startswith("B") or (tag != "O" and not mentions):
            mentions.append({"start": len(text) - len(word), "type": tag[2:]})
        if tag != "O":
            mentions[-1]["end"] = len(text)
    return {"text": text, "lang": code, "mentions": mentions, "partial": is_partial}


def linked_paragraphs(bench: Bench) -> Iterator[Record]:
    """Foreign texts with several names. One gets gold if, but for its ending, it is a title in its language."""
    chance, corpora = random.Random(0), {code: [*some[0], *some[1]] for code, some in wikiann(bench).items()}
    corpora |= {path.name[:2]: tagged(path) for path in sorted(bench.kit.glob("data/ner/universal/*-train.iob2.gz"))}
    titles = {
        (code, name): title
        for title, others in sitelinks(bench.kit / "data/world/names.tsv.xz")
        for code in corpora
        if " " in (name := others.get(code, "")) or (name and len(others) >= MIN_LANGUAGES)
    }
    for code, sentences in corpora.items():
        named = [sentence for sentence in sentences if any(tag != "O" for _, tag in sentence)]
        for start in chance.sample(range(len(named)), min(len(named), PARAGRAPHS)):
            record = as_record(
                [word for sentence in named[start : start + chance.randint(1, 5)] for word in sentence], code, False
            )
            for each in record["mentions"]:
                name = record["text"][each["start"] : each["end"]]
                endings = ("", "а", "я") if code == "ru" else ("",)
                forms = [
                    name,
                    *(
                        name[:-cut] + ending
                        for cut in (1, 2)
                        for ending in endings
                        if len(name) > 4 and code in ("ru", "hr", "sk")
                    ),
                ]
                title = next((titles[code, form] for form in forms if (code, form) in titles), None)
                is_known = title and (each.pop("type") != "PER" or " " in name)
                each.pop("type", None)
                each |= {"uri": RESOURCE + str(title).replace(" ", "_")} if is_known else {}
            yield record


def linked_sentences(bench: Bench, records: list[Record]) -> Iterator[Record]:
    """Sentences with typed spans. A span gets gold if it is the title of a well-known page in its language."""
    codes = {record["lang"] for record in records}
    titles = {
        (code, name): title
        for title, others in sitelinks(bench.kit / "data/world/names.tsv.xz")
        for code in codes
        if len(others) >= 2 * MIN_LANGUAGES and (name := title if code == "en" else others.get(code))
    }
    for record in records:
        mentions = []
        for start, end, kind in record["spans"]:
            name, mention = record["text"][start:end], {"start": start, "end": end}
            title = titles.get((record["lang"], name)) if kind != "PER" or " " in name else None
            mentions.append(mention | ({"uri": RESOURCE + title.replace(" ", "_")} if title else {}))
        if any("uri" in mention for mention in mentions):
            yield {"text": record["text"], "lang": record["lang"], "mentions": mentions}
