"""How often a useless region is said to help: python -m benchmarks.false_alarms [TRIALS]"""

import sys
from collections import Counter

import numpy as np

from classifiers import Dataset, Job, Split, region_test


def useless(seed: int) -> Dataset:
    """Every pixel says as little about the class as any other, so no place is better."""
    rng = np.random.default_rng(seed)
    y = np.arange(300) % 2
    X = rng.standard_normal((300, 144)) + 0.15 * y[:, None] * rng.choice([-1, 1], 144)
    return Dataset(X, y, (12, 12))


def main(trials: int) -> None:
    print("| Classifier | Region | Split | Helps | Hurts |\n" + "|---" * 5 + "|")
    for model, parameters in (("elm", {"hidden": 100}), ("least-squares", {})):
        for region, split in (
            ("rect:1,1,4,4", Split()),
            ("rect:1,1,4,4", Split(folds=5)),
            ("auto@1", Split()),
        ):
            job = Job(
                "x",
                model,
                parameters=parameters | {"scaling": "overall"},
                regions=region,
                split=split,
            )
            tests = [region_test(job, useless(seed)) for seed in range(trials)]
            counts = Counter(test.verdict for test in tests)
            shares = (f"{100 * counts[verdict] / trials:.1f} %" for verdict in ("helps", "hurts"))
            print(f"| {model} | `{region}` | {tests[0].split} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
