"""20 ridge values in 5 folds, beside GridSearchCV: python -m benchmarks.ridge_path MNIST_FOLDER"""

import sys
from dataclasses import replace
from time import perf_counter

import numpy as np
from sklearn.model_selection import GridSearchCV

from classifiers import Dataset, ELMClassifier, Job, Split, load, ridge_path

RIDGES = np.geomspace(1e-6, 1, 20).tolist()


def measure(title: str, data: Dataset, hidden: int) -> None:
    folds = Split(folds=5).apply(data)
    job = Job("", "elm", parameters={"hidden": hidden})
    model = ELMClassifier(hidden=hidden, random_state=0).fit(data.X, data.y)  # Warms up.
    start = perf_counter()
    ours = ridge_path(job, data, RIDGES, folds).T
    middle = perf_counter()
    pairs = [(fold.train, fold.test) for fold in folds]
    grid = GridSearchCV(model, {"ridge": RIDGES}, cv=pairs, refit=False).fit(data.X, data.y)
    mine = middle - start
    theirs = perf_counter() - middle
    expected = np.column_stack([grid.cv_results_[f"split{n}_test_score"] for n in range(5)])
    print(
        f"| {title}, {hidden:,} units | {model.arithmetic_} | {mine:.2f} s | {theirs:.1f} s | "
        f"{theirs / mine:.1f}× | {100 * np.abs(ours - expected).max():.2f} |",
        flush=True,
    )


def main(folder: str) -> None:
    print("| Data | Precision | `ridge_path` | `GridSearchCV` | Speed-up | Largest gap, points |")
    print("|---" * 6 + "|")
    measure("digits", load("example:digits"), 500)
    mnist = load(folder)
    for count, hidden in ((10_000, 1000), (60_000, 2000)):
        part = replace(mnist, X=mnist.X[:count], y=mnist.y[:count], test=None, origins=None)
        measure(f"{count:,} of MNIST", part, hidden)


if __name__ == "__main__":
    main(sys.argv[1])
