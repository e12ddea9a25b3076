"""Every classifier beside its fastest peer, on six shapes of data.

    python -m benchmarks.wide FASHION_MNIST_FOLDER [--only PATTERN]

It rewrites the tables and plot of docs/speed.md. --only is matched against titles such as
"150×4 elm", and renews just those lines.
"""

import argparse
import re
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import Entrant, Run, alone, machine
from benchmarks.rivals import rivals
from benchmarks.shapes import SHAPES
from classifiers import Dataset
from classifiers.models.registry import MODELS

# A peer is stopped once it has had this many times our fit, and at least this many seconds.
PATIENCE = 2.5
LEAST_SECONDS = 15.0
REPEATED_BELOW = 30.0  # Seconds. Longer fits are not run again in float32.


@dataclass(frozen=True)
class Contest:
    shape: str
    name: str
    ours: Run
    in_float32: Run  # The same run, unless it was repeated.
    peer: str
    theirs: Run | None  # None if it was stopped,
    their_seconds: float  # after this long.


def ours(name: str, shape: tuple[int, ...] | None, seed: int, **parameters: Any) -> Any:
    given = {"image_shape": shape} if MODELS[name].needs_images else {}
    return MODELS[name].estimator()(random_state=seed, **given, **parameters)


def read(path: Path, shape: tuple[int, ...] | None) -> Dataset:
    with np.load(path) as file:
        X, y, test_X, test_y = (file[name] for name in ("x_train", "y_train", "x_test", "y_test"))
    test = Dataset(test_X.reshape(len(test_X), -1), test_y, shape)
    return Dataset(X.reshape(len(X), -1), y, shape, test)


def write(data: Dataset, path: Path) -> None:
    X, test_X = (d.X.reshape(len(d.X), *data.image_shape or [-1]) for d in (data, data.test))
    np.savez(path, x_train=X, y_train=data.y, x_test=test_X, y_test=data.test.y)


def entrant(name: str, shape: tuple[int, ...] | None, **parameters: Any) -> Entrant:
    make = partial(ours, name, shape)
    quick = MODELS[name].estimator().presets["fast"].parameters
    short = {"epochs": 1} if name in ("mlp", "dbn", "cnn") else {}
    return Entrant(name, partial(make, **parameters), partial(make, **quick, **short))


def contest(title: str, name: str, data: Dataset, path: Path) -> Contest:
    source = partial(read, path, data.image_shape)
    mine = plain = alone(entrant(name, data.image_shape), 0, source)
    if re.search("int8|bfloat16", mine.precision) and mine.fit < REPEATED_BELOW:
        plain = alone(entrant(name, data.image_shape, precision="float32"), 0, source)
    limit = max(LEAST_SECONDS, PATIENCE * mine.fit, 1.3 * plain.fit)
    runs = {peer.title: alone(peer, 0, source, limit) for peer in rivals(name, mine.chosen, data)}
    seconds = {peer: run.fit if run else limit for peer, run in runs.items()}
    # A peer that is quick because it went wrong does not count.
    top = max(run.accuracy if run else 0 for run in runs.values())
    sound = [peer for peer, run in runs.items() if run is None or run.accuracy > top - 2]
    best = min(sound, key=seconds.__getitem__)
    return Contest(title, name, mine, plain, best, runs[best], seconds[best])


def main() -> None:
    from benchmarks import interfaces, wide_report

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--only", default="", help="a regular expression for the cases' titles")
    options = parser.parse_args()
    contests = []
    ways = {}
    print(wide_report.HEADER)
    for title, make in SHAPES.items():
        if not (names := [name for name in MODELS if re.search(options.only, f"{title} {name}")]):
            continue
        with tempfile.TemporaryDirectory() as folder:
            write(data := make(options.folder), path := Path(folder) / "data.npz")
            for name in names:
                if data.image_shape or not MODELS[name].needs_images:
                    contests.append(contest(title, name, data, path))
                    print(wide_report.line(contests[-1]), flush=True)
            if not options.only:
                ways[title] = interfaces.measure(str(path), "elm")
    wide_report.write(contests, ways, machine())


if __name__ == "__main__":
    from classifiers.utils.threads import share_cores

    share_cores()
    main()
