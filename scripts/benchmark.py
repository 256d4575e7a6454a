#!/usr/bin/env python3
"""Measures everything in docs/benchmarks.md, and prints its tables.

Run it with the Python that has the peer's requirements, after `cargo build --release`. Homes and
models are kept under DATA/xel; delete that folder to make them again.
"""

import argparse
from pathlib import Path

from bench import (
    building,
    interfaces,
    linking,
    profile,
    relations,
    retrieval,
    speed,
    spotting,
    text,
    training,
    wikipedia,
    world,
)
from bench.kit import ROOT, Bench

MEASURES = (
    training.train_folds,
    speed.speed,
    speed.jobs,
    speed.large_table,
    profile.profile,
    retrieval.paper,
    retrieval.labels,
    retrieval.missing_names,
    retrieval.questions,
    linking.linking,
    text.ner,
    text.self_training,
    spotting.spotting,
    world.news,
    world.records,
    world.untrained_tasks,
    text.text_speed,
    relations.relations,
    relations.distant,
    interfaces.interfaces,
    interfaces.large_inputs,
    interfaces.type_ahead,
    interfaces.package,
    interfaces.load,
    building.setup,
    wikipedia.links,
    wikipedia.aliases,
    wikipedia.same_names,
    wikipedia.full_size,
    building.packs,
    building.align,
    building.update,
    building.scale,
)


def main() -> None:
    steps = {step.__name__: step for step in (*MEASURES, training.retrain)}
    measures = [step.__name__ for step in MEASURES]
    steps_help = "the steps to run; retrain replaces the models that are compiled into xel"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, metavar="KIT", help="the benchmark's folder, with peer, score and data/")
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that its make-data wrote")
    parser.add_argument("--only", nargs="+", choices=steps, default=measures, help=steps_help)
    parser.add_argument("--xel", type=Path, default=ROOT / "target/release/xel", help="the binary to measure")
    parser.add_argument("--earlier", type=Path, help="another build, which the step jobs measures too")
    arguments = parser.parse_args()
    bench = Bench(arguments.kit.resolve(), arguments.data.resolve(), arguments.xel)
    bench.earlier = arguments.earlier
    for name in arguments.only:
        steps[name](bench)


if __name__ == "__main__":
    main()
