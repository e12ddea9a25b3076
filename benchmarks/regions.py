"""What each kind of region gains on two constructed sets: python -m benchmarks.regions FOLDER

FOLDER has NAME-train.npz and NAME-test.npz for `centred` (a half-size digit in the middle of a
garment) and `wandering` (a digit anywhere on 48×48, among scraps of others).
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifiers import Dataset, Job, fit, load, region_test

HIDDEN = {"hidden": (700, 5000)}


def changed(data: Dataset, change: Callable[[np.ndarray], np.ndarray]) -> Dataset:
    X = change(data.X.reshape(-1, *data.image_shape)).reshape(data.X.shape)
    return replace(data, X=X, test=data.test and changed(data.test, change))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    centred, wandering = (
        load(options.folder / f"{name}-train.npz", test=options.folder / f"{name}-test.npz")
        for name in ("centred", "wandering")
    )
    cases = [
        ("centred", centred, "centre:14x14@2"),
        ("centred", centred, "auto"),
        ("off centre", changed(centred, lambda x: np.roll(x, (6, -5), (1, 2))), "auto"),
        ("wandering", wandering, "saliency"),
        ("wandering, swapped", changed(wandering, lambda x: 255 - x), "saliency"),
    ]
    print(
        "| Set | Region | As settled | None | Controls | With it | Gain | Verdict |\n"
        + "|---" * 8
        + "|"
    )
    for title, data, spec in cases:
        test = region_test(
            Job(title, "ml-elm", parameters=HIDDEN, regions=spec), data, options.seeds
        )
        means = (
            f"{100 * test.accuracies[a].mean():.1f}" for a in ("baseline", "control", "with_region")
        )
        gain = "{:.1f} ({:.1f} to {:.1f})".format(
            *(100 * v for v in vars(test.over_baseline).values())
        )
        cells = (title, f"`{spec}`", f"`{' '.join(test.regions)}`", *means, gain, test.verdict)
        print("| " + " | ".join(cells) + " |", flush=True)
    for title, data, spec in cases[3:]:
        for model in ("cnn", "conv-elm"):
            scores = [
                fit(Job(title, model, regions=r), data, True).result.accuracy for r in ((), spec)
            ]
            print(
                f"{title}, {model}: {100 * scores[0]:.1f} without, {100 * scores[1]:.1f} with",
                flush=True,
            )


if __name__ == "__main__":
    main()
