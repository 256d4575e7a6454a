"""Training the models that are compiled into xel, and those for each fold. Every step is seeded."""

import json
import shutil

from . import linking, spotting, text
from .kit import FOLDS, ROOT, Bench, Word


def train_fold(bench: Bench, fold: int) -> None:
    """Trains those of its models that are missing, each with the ones before it. Fold 0 holds nothing out."""
    recogniser, lattice, spotter, linker = (bench.work / f"{kind}-{fold}.json" for kind in linking.MODEL_KINDS)
    if not recogniser.exists():
        text.train_recogniser(bench, recogniser, linking.LEFT_OUT[fold])
        trained = json.loads(recogniser.read_bytes())
        trained["ner"]["is_advisory"] = True
        recogniser.write_text(json.dumps(trained, separators=(",", ":")))
    if not lattice.exists():
        linking.train_lattice(bench, lattice, fold)
    models: list[Word] = ["--model", recogniser, "--model", lattice]
    if not spotter.exists():
        spotting.train(bench, spotter, fold, models)
    if not linker.exists():
        linking.train_linker(bench, linker, fold, [*models, "--model", spotter])


def train_folds(bench: Bench) -> None:
    for fold in range(1, FOLDS + 1):
        train_fold(bench, fold)


def retrain(bench: Bench) -> None:
    """Trains every model anew, and puts those of fold 0 into the source tree."""
    for kind in linking.MODEL_KINDS:
        for stale in bench.work.glob(f"{kind}-?.json"):
            stale.unlink()
    train_fold(bench, 0)
    install_models(bench)
    train_folds(bench)


def install_models(bench: Bench) -> None:
    shutil.copyfile(bench.work / "recogniser-0.json", ROOT / "src/annotate/ner/model.json")
    shutil.copyfile(bench.work / "lattice-0.json", ROOT / "src/candidates/lattice/weights.json")
    shutil.copyfile(bench.work / "linker-0.json", ROOT / "src/rank/model.json")
    shutil.copyfile(bench.work / "spotter-0.json", ROOT / "src/annotate/spot/model.json")
