"""The recogniser and `xel annotate`: accuracy, speed, and the training of the built-in recogniser."""

import gzip
import json
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import silver
from .kit import ROOT, Bench, Word, heading, row, run
from .linking import corpus
from .tagged import proper_nouns, tagged, to_tagged, wikiann

XLIME = ("xlime-de", "xlime-es", "xlime-it")
SETS = (*XLIME, "wnut17")
GROUPS = ("vector-clusters", "text-clusters", "case", "knowledge")
FEW_TWEETS = 1000
# The built-in recogniser has xLiMe's four types.
WNUT_TYPES = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
BUILT_IN_WORDS = "65000"
# With so few sentences, a language shares its features with all others.
SHARED_SENTENCES = 1500


def split(bench: Bench, name: str, part: str) -> Path:
    return bench.kit / f"data/ner/{name}.{part}.conll.gz"


def content(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def trained(bench: Bench, name: str, label: str, *arguments: Word) -> Path:
    if not (model := bench.work / f"ner-{name}-{label}.json").exists():
        bench.xel(bench.home("train"), "train", "ner", *arguments, "--dev", split(bench, name, "dev"), "-o", model)
    return model


def f1(bench: Bench, file: Path, model: Path) -> float:
    return float(bench.xel(bench.home("train"), "eval", "ner", file, "--model", model).json()["mean"]["f1"])


def models_without(bench: Bench, group: str) -> list[Path]:
    """A training takes one core."""
    options = ["--without", group] if group else []
    with ThreadPoolExecutor(2) as pool:
        return list(
            pool.map(lambda name: trained(bench, name, group or "all", split(bench, name, "train"), *options), SETS)
        )


def ner_row(bench: Bench, name: str, files: Sequence[Path], models: Sequence[Path]) -> None:
    scores = [f1(bench, file, model) for file, model in zip(files, models, strict=True)]
    row(name, *scores[:3], statistics.mean(scores[:3]), scores[3])


def ner(bench: Bench) -> None:
    heading("Entity F1", "xLiMe de", "es", "it", "mean", "WNUT-17")
    tests, models = [split(bench, name, "test") for name in SETS], models_without(bench, "")
    ner_row(bench, "all features", tests, models)
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        lowered = [Path(folder, f"{name}.conll") for name in SETS]
        for test, path in zip(tests, lowered, strict=True):
            path.write_text(re.sub(r"(?m)^\S+", lambda word: word[0].lower(), content(test)), encoding="utf-8")
        ner_row(bench, "the same, on lower-cased text", lowered, models)
    for group in GROUPS:
        ner_row(bench, f"without {group.replace('-', ' ')}", tests, models_without(bench, group))


def self_training(bench: Bench) -> None:
    """The first tweets of the training file are labelled, and the others are not."""
    heading("Entity F1", "xLiMe de", "es", "it", "mean", "WNUT-17")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder, ThreadPoolExecutor(2) as pool:
        for name in SETS:
            tweets = re.split(r"\n\s*\n", content(split(bench, name, "train")))
            Path(folder, f"{name}.few.conll").write_text("\n\n".join(tweets[:FEW_TWEETS]), encoding="utf-8")
            Path(folder, f"{name}.rest.conll").write_text("\n\n".join(tweets[FEW_TWEETS:]), encoding="utf-8")
        rows = (("1,000 tweets", "few"), ("+ clusters and case from the rest", "lexicon"), ("+ self-training", "self"))
        for title, label in rows:

            def train(name: str, label: str = label) -> Path:
                rest = [f"--unlabelled={folder}/{name}.rest.conll", "--no-self-training"]
                return trained(
                    bench, name, label, Path(folder, f"{name}.few.conll"), *rest[: {"few": 0, "self": 1}.get(label, 2)]
                )

            ner_row(bench, title, [split(bench, name, "test") for name in SETS], list(pool.map(train, SETS)))


def text_speed(bench: Bench) -> None:
    """Whole processes of xel, on text that has no sentence twice."""
    heading("", "tokens", "tokens/s", "times python-crfsuite")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        tweets = Path(folder, "xlime-it.conll")
        tweets.write_text(
            "\n".join(content(split(bench, "xlime-it", part)) for part in ("train", "dev", "test")), encoding="utf-8"
        )
        peer = run(
            sys.executable, ROOT / "scripts/crfsuite_baseline.py", split(bench, "xlime-it", "train"), tweets
        ).json()
        row("python-crfsuite, Italian tweets", f"{peer['tokens']:,}", f"{peer['tokens_per_s']:,.0f}", "")
        model = trained(bench, "xlime-it", "all", split(bench, "xlime-it", "train"))
        seconds = statistics.median(
            bench.xel(bench.home("train"), "eval", "ner", tweets, "--model", model).seconds for _ in range(5)
        )
        row(
            "`xel eval ner`, the same",
            f"{peer['tokens']:,}",
            f"{peer['tokens'] / seconds:,.0f}",
            peer["tokens"] / seconds / peer["tokens_per_s"],
        )
        abstracts = Path(folder, "abstracts_en.txt")
        abstracts.write_text("\n\n".join(silver.abstracts(bench.data / "kb").values()), encoding="utf-8")
        inputs = (
            ("News-100", corpus(bench, "news-100")),
            ("RSS-500", corpus(bench, "rss-500")),
            ("abstracts as one text", abstracts),
        )
        for name, file in inputs:
            made = bench.xel(bench.home("world"), "annotate", file)
            tokens = sum(len(re.findall(r"\w+|[^\w\s]", record["text"])) for record in json.loads(made.stdout))
            row(f"`xel annotate`, {name}", f"{tokens:,}", f"{tokens / made.seconds:,.0f}", "")


def train_recogniser(bench: Bench, model: Path, left_out: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        arguments: list[Word] = ["--max-words", BUILT_IN_WORDS]
        for part, option in (("train", ""), ("dev", "--dev=")):
            english = Path(folder, f"wnut_en.{part}.conll")
            tags = content(split(bench, "wnut17", part))
            english.write_text(
                re.sub(r"(?m)(?<=\t[BI]-)\S+$", lambda tag: WNUT_TYPES.get(tag[0], "MISC"), tags), encoding="utf-8"
            )
            arguments += [f"{option}{file}" for file in (*(split(bench, name, part) for name in XLIME), english)]
        others = {path.name[:2]: tagged(path) for path in sorted(bench.kit.glob("data/ner/universal/*-train.iob2.gz"))}
        others = {code: some if code == "zh" else some[:SHARED_SENTENCES] for code, some in others.items()}
        others |= {code: some[0][:SHARED_SENTENCES] for code, some in wikiann(bench).items()}
        # Universal NER has the same Chinese sentences, and the tweets cover Spanish.
        treebanks = (each for each in proper_nouns(bench) if each[0] not in ("zh", "es"))
        others |= {f"names_{code}": [*map(to_tagged, records)] for code, records, _ in treebanks}
        for code, sentences in (each for each in others.items() if each[0][-2:] not in left_out):
            blocks = (
                "".join(f"{word}\t{tag.replace('OTH', 'MISC')}\n" for word, tag in sentence) for sentence in sentences
            )
            (file := Path(folder, f"{code}.conll")).write_text("\n".join(blocks), encoding="utf-8")
            arguments.append(file)
        bench.xel(bench.home("world"), "train", "ner", *arguments, "-o", model)
