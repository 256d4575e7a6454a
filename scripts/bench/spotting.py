"""The accuracy of `xel annotate`, and the training of the built-in spotter.

Texts are cut into three folds. A fold is scored by a spotter and a linker that did not see it.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

from . import names, substitution, texts
from .kit import FOLDS, ROOT, Bench, Word, heading, mean, row
from .linking import LEFT_OUT, fold_models, fold_of, news, read, short_texts, write
from .tagged import Record, as_record, proper_nouns, tagged, wikiann

SOCIAL = ("tweeki", "reddit-posts")


def typed_spans(bench: Bench) -> Iterator[tuple[int, Record]]:
    """With its fold. The files are translations of one another, so a line's number settles that."""
    for path in sorted(bench.kit.glob("data/world/spans/*.jsonl")):
        yield from ((number % FOLDS + 1, record) for number, record in enumerate(read(path)))


def documents(bench: Bench, pattern: str) -> Iterator[tuple[int, Record]]:
    for path in sorted(bench.kit.glob(f"data/world/{pattern}.jsonl")):
        yield from ((fold_of(record["text"]), record) for record in read(path))


def gold(bench: Bench, fold: int) -> Iterator[Record]:
    chance = random.Random(0)
    for own, record in typed_spans(bench):
        if own != fold:
            record["mentions"] = [{"start": start, "end": end, "type": name} for start, end, name in record["spans"]]
            yield from (record, record, *texts.cut_fragments(record, chance))
    yield from [record | {"partial": True} for own, record in documents(bench, "sentences/*") if own != fold] * 2
    for name in SOCIAL:
        yield from [record for own, record in documents(bench, f"english/{name}") if own != fold] * 3
    for record in read(bench.kit / "data/world/english/wikipedia-train.jsonl.xz")[:500]:
        named = [each for each in record["mentions"] if each["text"][:1].isupper()]
        yield record | {"mentions": named, "partial": True}
    for path in sorted(bench.kit.glob("data/ner/universal/*-dev.iob2.gz")):
        records = [as_record(sentence, path.name[:2], False) for sentence in tagged(path)]
        yield from chain(records[:800], *(texts.cut_fragments(each, chance) for each in records[:800]))
    for code, (_, sentences) in wikiann(bench).items():
        yield from (as_record(sentence, code, True) for sentence in sentences[:700])
    yield from short_texts(bench) * 2
    yield from substitution.list_possessive_names(bench)
    yield from islice(substitution.list_surnames(bench), 0, None, 3)
    yield from (record for code, _, records in proper_nouns(bench) if code != "zh" for record in records)


def to_span(text: str, mention: Record) -> Record:
    """A Turkish suffix after an apostrophe is no part of the name, though some corpora mark it."""
    suffix = re.search(r"(?<=\w\w)['’](?!s$)[a-zçğıöşü]+$", text[mention["start"] : mention["end"]])
    end = mention["end"] - len(suffix[0] if suffix else "")
    return {"start": mention["start"], "end": end, "type": mention.get("type")}


def in_any_case(records: Iterable[Record]) -> Iterator[Record]:
    """Some texts also come in lower case, and some in capitals."""
    for number, record in enumerate(records):
        places = {"mentions": [to_span(record["text"], each) for each in record["mentions"]]}
        yield record | places
        text = record["text"].lower() if number % 8 == 0 else record["text"].upper()
        # Without capitals, an unmarked name would look like any word.
        if (
            number % 16 in (0, 1, 8)
            and text != record["text"]
            and len(text) == len(record["text"])
            and not record.get("partial")
        ):
            yield record | places | {"text": text}


def train(bench: Bench, model: Path, fold: int, models: list[Word]) -> None:
    homes = [f"--also-home={home}" for home in (bench.home("train"), ROOT / "demo", names.table_home(bench))]
    records = (record for record in gold(bench, fold) if record["lang"] not in LEFT_OUT[fold])
    file = write(bench, "spans", [*in_any_case(records), *news(bench, fold)])
    bench.xel(bench.home("world"), "train", "spotter", file, *homes, "--from-scratch", *models, "-o", model)


def spotting(bench: Bench) -> None:
    questions, spans, social = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
    for fold in range(1, FOLDS + 1):
        options = fold_models(bench, fold)

        def annotated(
            texts: Iterable[tuple[int, Record]], fold: int = fold, options: list[Word] = options
        ) -> Iterator[tuple[Record, list[Record]]]:
            own = [record for number, record in texts if number == fold]
            file = write(bench, "test", ({"text": record["text"], "lang": record["lang"]} for record in own))
            answers = json.loads(bench.xel(bench.home("world"), "annotate", file, *options).stdout)
            return zip(own, (answer["mentions"] for answer in answers), strict=True)

        for record, found in annotated(documents(bench, "sentences/*")):
            right = record["mentions"][0]
            links = (
                each for each in found if each["uri"] and each["start"] < right["end"] and each["end"] > right["start"]
            )
            verdicts = [unquote(each["uri"]) == unquote(right["uri"]) for each in links]
            questions[record["lang"]].update(all=1, found=any(verdicts), wrong=bool(verdicts) and not any(verdicts))
        for record, found in annotated(typed_spans(bench)):
            made = [
                [each["start"], each["end"], each["type"]] for each in found if each["type"] in ("PER", "LOC", "ORG")
            ]
            spans[record["lang"]].update(
                all=len(made) + len(record["spans"]), right=sum(each in made for each in record["spans"])
            )
        for name in SOCIAL:
            for record, found in annotated(documents(bench, f"english/{name}")):
                made, wanted = (
                    [[each["start"], each["end"], unquote(each["uri"])] for each in some if each["uri"]]
                    for some in (found, record["mentions"])
                )
                social[name].update(all=len(made) + len(wanted), right=sum(each in made for each in wanted))
    heading("Questions", "found", "wrong")
    shares = {
        code: [100 * counts[name] / counts["all"] for name in ("found", "wrong")] for code, counts in questions.items()
    }
    for code, values in (*shares.items(), ("mean", mean(list(shares.values())))):
        row(code, *values)
    for title, table in (("Spans and types", spans), ("Spans and links", social)):
        heading(title, "F1")
        scores = {name: [200 * counts["right"] / counts["all"]] for name, counts in table.items()}
        for name, values in (*scores.items(), ("mean", mean(list(scores.values())))):
            row(name, *values)
