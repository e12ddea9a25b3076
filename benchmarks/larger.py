"""From 60,000 to 600,000 images on the disk: python -m benchmarks.larger MNIST_FOLDER

The larger set holds each image ten times, moved by up to two pixels.
"""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import h5py
import numpy as np

from benchmarks.measuring import alone
from benchmarks.wide import entrant
from classifiers import Dataset, load
from classifiers.models.registry import MODELS
from classifiers.utils.threads import share_cores

MOVES = [(0, 0), *(m for m in product((-1, 0, 1), repeat=2) if any(m)), (0, 2)]
# The same sizes for both sets.
CASES = {
    "fisher": {},
    "least-squares": {},
    "naive-bayes": {},
    "elm": {"hidden": 2000},
    "ml-elm": {"hidden": (300, 1500)},
    "conv-elm": {"filters": 8, "components": 120, "hidden": 2000},
}


def write(data: Dataset, copies: int, path: Path) -> None:
    images = data.X.reshape(-1, 28, 28)
    with h5py.File(path, "w") as file:
        file["x_train"] = np.concatenate([np.roll(images, m, (1, 2)) for m in MOVES[:copies]])
        file["y_train"] = np.tile(data.y, copies)
        file["x_test"] = data.test.X.reshape(-1, 28, 28)
        file["y_test"] = data.test.y


def main(mnist: str) -> None:
    print("| Classifier | 60,000 | 600,000 | Ratio of times |\n" + "|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as folder:
        paths = {copies: Path(folder) / f"{copies}.h5" for copies in (1, len(MOVES))}
        for copies, path in paths.items():
            write(load(mnist), copies, path)
        for name, parameters in CASES.items():
            ours = entrant(name, (28, 28), **parameters)
            few, many = (alone(ours, 0, partial(load, path)) for path in paths.values())
            cells = (f"{run.fit:.2f} s, {run.growth:.0f} MiB" for run in (few, many))
            line = " | ".join([MODELS[name].title, *cells, f"{many.fit / few.fit:.1f}"])
            print(f"| {line} |", flush=True)


if __name__ == "__main__":
    share_cores()
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
