"""The kit's `score-world` tasks, with each item scored by the fold that left it out."""

import importlib.machinery
import importlib.util
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from .kit import FOLDS, Bench, heading, mean, row
from .linking import LEFT_OUT, RECORD_SETS, fold_models, fold_of, read
from .tagged import Record


def load_kit_scorer(bench: Bench) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader("score_world", str(bench.kit / "score-world"))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec is not None
    loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def create_scorer(bench: Bench, fold: int, home: Path | None = None) -> Any:  # noqa: ANN401
    """The kit's scorer, which gives xel the models of `fold`."""
    scorer = load_kit_scorer(bench).Scorer(bench.binary, home or bench.home("world"))
    run = scorer.run

    def run_with_models(*arguments: object, home: Path | None = None) -> str:
        return str(run(*arguments, *([] if arguments[0] == "build-index" else fold_models(bench, fold)), home=home))

    scorer.run = run_with_models
    return scorer


def score_articles(bench: Bench, articles: list[Record], answers: list[Record]) -> list[float]:
    """Precision, recall, F1, and the gap between the links' mean confidence and their precision."""
    scorer = create_scorer(bench, 0)
    scorer.annotated = lambda _: answers
    verdicts = []
    for article, answer in zip(articles, answers, strict=True):
        named = [name for groups in article["entities"] for group in groups for name in group]
        allowed = set(map(unquote, [*named, *article["optional"]]))
        links = (mention for mention in answer["mentions"] if mention["uri"])
        verdicts += [each["confidence"] - (unquote(each["uri"].split("/resource/")[-1]) in allowed) for each in links]
    return [*scorer.news(articles).values(), 100 * abs(statistics.mean(verdicts))]


def score_news(bench: Bench, home: Path) -> dict[str, list[float]]:
    """By language. Each article is annotated by the fold that left it out."""
    scorers, scores = {fold: create_scorer(bench, fold, home) for fold in range(1, FOLDS + 1)}, {}
    for path in sorted(bench.kit.glob("data/world/news/*.jsonl")):
        by_fold = {fold: [each for each in read(path) if fold_of(each["id"]) == fold] for fold in scorers}
        answers = [answer for fold, own in by_fold.items() for answer in scorers[fold].annotated(own)]
        scores[path.stem] = score_articles(bench, [each for own in by_fold.values() for each in own], answers)
    return scores


def news(bench: Bench, folds: Iterable[int] = range(1, FOLDS + 1)) -> None:
    articles = [each for path in sorted(bench.kit.glob("data/world/news/*.jsonl")) for each in read(path)]
    pairs = defaultdict[tuple[str, int], list[tuple[Record, Record]]](list)
    for fold in (folds := list(folds)):
        # A language that the fold left out is also scored on the other folds' articles.
        own = [each for each in articles if fold_of(each["id"]) == fold or each["lang"] in LEFT_OUT[fold]]
        for article, answer in zip(own, create_scorer(bench, fold).annotated(own), strict=True):
            pairs[article["lang"], 0] += [(article, answer)] * (fold_of(article["id"]) == fold)
            pairs[article["lang"], fold] += [(article, answer)]

    def score(selected: list[tuple[Record, Record]]) -> list[float]:
        return score_articles(bench, [pair[0] for pair in selected], [pair[1] for pair in selected])

    heading("News", "precision", "recall", "F1", "confidence gap")
    scores = {code: score(selected) for (code, fold), selected in pairs.items() if fold == 0}
    for code, values in (*scores.items(), ("mean", mean(list(scores.values())))):
        row(code, *values)
    heading("The same articles, F1", "language in training", "left out")
    for fold, code in ((number, name) for number in folds for name in LEFT_OUT[number] if len(folds) > 1):
        both = ([pair for pair in pairs[code, source] if fold_of(pair[0]["id"]) != fold] for source in (0, fold))
        row(code, *(score(selected)[2] for selected in both))


def records(bench: Bench) -> None:
    module = load_kit_scorer(bench)
    heading("Records", "precision", "recall", "F1", "R@5")
    for number, name in enumerate(RECORD_SETS):
        reference, queries = (bench.kit / f"data/own/records/{name}.{part}.csv.gz" for part in ("reference", "queries"))
        row(name, *create_scorer(bench, number % FOLDS + 1).records(reference, module.read_table(queries)).values())


def untrained_tasks(bench: Bench) -> None:
    """No built-in model trains on these."""
    module = load_kit_scorer(bench)
    for task in ("columns", "vocabulary", "faults", "own-faults"):
        figures = module.mean(dict(module.figures(module.Scorer(bench.binary, bench.home("world")), task)).values())
        heading("", *figures)
        row(task, *figures.values())
