"""Accuracy of the untouched defaults on small sets, and of regions on the opening example.

    python -m benchmarks.small ORL_FOLDER

Each figure is a mean over five seeds, each with its own five folds and its own weights.
"""

import sys
from statistics import mean

from classifiers import Dataset, Job, Split, load, run

SEEDS = range(5)


def score(data: Dataset, model: str, regions: str | None = None) -> str:
    if model == "re-ml-elm" and data.image_shape is None:
        return ""
    jobs = (Job("", model, regions=regions, split=Split(folds=5, seed=s), seed=s) for s in SEEDS)
    results = [run(job, data) for job in jobs]
    seconds = mean(result.fit_seconds / 5 for result in results)
    return f"{100 * mean(result.accuracy for result in results):.1f} % ({seconds:.2f} s)"


def main(orl: str) -> None:
    print("| Data | ELM | ML-ELM | RE-ML-ELM, centre |\n" + "|---" * 4 + "|")
    names = {name: f"example:{name}" for name in ("iris", "wine", "breast-cancer", "digits")}
    for name, path in (names | {"ORL": orl}).items():
        scores = (score(load(path), model) for model in ("elm", "ml-elm", "re-ml-elm"))
        print(f"| {name} | {' | '.join(scores)} |", flush=True)
    print("\n| Region | RE-ML-ELM |\n|---|---|")
    clutter = load("example:digits-in-clutter")
    for spec in ("none", "rect:0,0,8,8", "centre", "rect:8,8,8,8", "rect:8,8,8,8@2"):
        print(f"| `{spec}` | {score(clutter, 're-ml-elm', spec)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
