"""Look for an RE-ML-ELM that reaches the paper's 99.12 %: python -m benchmarks.paper_search MNIST

Each setting is fitted on the first 50,000 training images and judged on the last 10,000. One
thing changes at a time, and a change is kept if it helps. Only the winner meets the test set.
"""

import sys
from time import perf_counter
from typing import Any

from classifiers import REMLELMClassifier, load

PAPER = REMLELMClassifier.presets["paper"]
CENTRED = dict.fromkeys(("encoder_C", "input_gain", "output_gain"), "auto") | {"encoder": "centred"}
STEPS: list[list[dict[str, Any]]] = [
    [{"encoder_C": (0.1, 1e3), "input_gain": (0.8, 4.0), "output_gain": (0.7, 6.0)}, CENTRED],
    [{"ridge": ridge} for ridge in (1e-10, 1e-8, 1e-7)],
    [
        {"regions": spec}
        for spec in ("none", "centre", "centre@2", "centre:20x20", "saliency:20x20@1")
    ],
    [{"hidden": hidden} for hidden in ((400, 15000), (1200, 15000), (700, 25000))],
]


def main(folder: str) -> None:
    data = load(folder)

    def model(settings: dict[str, Any], seed: int = 0) -> REMLELMClassifier:
        return REMLELMClassifier(**settings, image_shape=(28, 28), random_state=seed)

    def judged(settings: dict[str, Any], change: object) -> float:
        fitted = model(settings).fit(data.X[:50_000], data.y[:50_000])
        score = fitted.score(data.X[50_000:], data.y[50_000:])
        print(f"| {change} | {100 * score:.2f} % |", flush=True)
        return score

    best = PAPER.parameters | {"regions": PAPER.regions}
    record = judged(best, "paper")
    for changes in STEPS:
        tried = [(judged(best | change, change), best | change) for change in changes]
        record, best = max([(record, best), *tried], key=lambda pair: pair[0])
    print(best)
    for seed in range(3):
        start = perf_counter()
        fitted = model(best, seed).fit(data.X, data.y)
        seconds = perf_counter() - start
        print(
            f"Seed {seed}: {100 * fitted.score(data.test.X, data.test.y):.2f} %, {seconds:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1])
