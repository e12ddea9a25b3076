"""A result in words and rows of text, the same in the window and in the terminal."""

from collections.abc import Iterable
from math import isnan

import numpy as np

from classifiers.core.result import BY_CLASS, Result
from classifiers.evaluation.metrics import Metrics, macro_average
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import listing
from classifiers.utils.formatting import TextTable, interval, percent
from classifiers.utils.parameters import as_text

_TITLES = dict(zip(BY_CLASS, ("Precision", "Recall", "F1", "AUC"), strict=True))


def overall_values(result: Result) -> dict[str, tuple[float, float]]:
    """Return each measure's value for the model and for the majority baseline, by its title."""
    model = _titled_values(result, result.metrics)
    baseline = _titled_values(result, result.metrics.of_always_predicting(result.majority_class))
    return {title: (model[title], baseline[title]) for title in model}


def _titled_values(result: Result, metrics: Metrics) -> dict[str, float]:
    """Return the measures: of the positive class if there are two, or else as macro means."""
    values = {"Accuracy": metrics.accuracy, "Balanced accuracy": metrics.balanced_accuracy}
    positive = result.positive_class
    for name, title in _TITLES.items():
        by_class = getattr(metrics, name)
        if positive is None:
            values[f"{title}, macro mean"] = macro_average(by_class)
        else:
            values[f"{title}, of {result.classes[positive]}"] = by_class[positive]
    return values


def overall(result: Result) -> TextTable:
    rows = overall_values(result).items()
    return (result.scores.part.capitalize(), "Model", "Majority baseline"), [
        (name, *(_cell(name, value) for value in values)) for name, values in rows
    ]


def by_class(result: Result) -> TextTable:
    metrics = result.metrics
    columns = [[_cell(title, v) for v in getattr(metrics, name)] for name, title in _TITLES.items()]
    counts = [f"{count:,}" for count in metrics.support]
    return ("Class", *_TITLES.values(), "Samples"), list(
        zip(result.classes, *columns, counts, strict=True)
    )


def confusion(result: Result) -> TextTable:
    rows = zip(result.classes, result.confusion.tolist(), strict=True)
    return ("True class", *result.classes), [(name, *map(str, counts)) for name, counts in rows]


def mistakes(result: Result, most: int = 5) -> TextTable:
    scores, names = result.scores, result.classes
    return ("Surest mistakes", "Class", "Predicted", "Probability"), [
        (
            str(scores.origins[n]),
            names[scores.y_true[n]],
            names[c],
            percent(scores.probabilities[n, c]),
        )
        for n in scores.most_confident()[:most]
        for c in [scores.predicted[n]]
    ]


def _cell(name: str, value: float) -> str:
    return f"{value:.4f}" if name.startswith("AUC") and not isnan(value) else percent(value)


def why_undefined(result: Result) -> str:
    """A footnote for the tables, if they need one."""
    metrics, names, reasons = result.metrics, np.array(result.classes), []
    if len(absent := names[metrics.support == 0]):
        reasons.append(f"these samples include no {listing(absent, 3)}, so it has no recall or AUC")
    if np.count_nonzero(metrics.support) == 1:
        reasons.append("they are all of one class, so there is no AUC")
    if len(unused := names[metrics.confusion.sum(0) == 0]):
        reasons.append(f"{listing(unused, 3)} was never predicted, so it has no precision")
    positive = result.positive_class
    if positive is not None and positive != result.majority_class:
        reasons.append(f"guessing the largest class never gives {listing(names[[positive]])}")
    return f"n/a: {'; '.join(reasons)}. Means leave out what is undefined." * bool(reasons)


def facts(result: Result) -> dict[str, str]:
    """How the result came about."""
    job = result.job

    def listed(names: Iterable[str]) -> list[str]:
        # No-break spaces keep a name with its value when the line wraps.
        texts = (f"{name} {as_text(result.parameters[name], 3)}" for name in names)
        return [text.replace(" ", "\N{NO-BREAK SPACE}") for text in texts]

    typed = job.parameters | (job.by_fold[0] if job.by_fold else {})
    given = [f"preset {job.preset}"] * (job.preset != "default")
    given += listed(name for name in typed if name not in result.chosen)
    chosen = listed(result.chosen)
    kept, scores = result.explained_variance, result.scores
    fold = " (in the first fold)" * bool(result.job.split.folds and not result.job.split.final)
    where = f"those it learned from{fold}" if scores.part == "training" else result.split
    found = {
        "Samples": f"{len(scores.y_true):,}: {where}",
        "Regions": "  ".join(result.regions) or "none",
    }
    if given:
        found["Given"] = "; ".join(given) + fold * bool(job.by_fold)
    if scores.threshold:
        found["Threshold"] = f"{result.classes[scores.threshold[0]]} above {scores.threshold[1]:g}"
    for name, values in job.steps.items():
        found[STEPS[name].title] = "; ".join(f"{key} {as_text(v)}" for key, v in values.items())
    if kept is not None:
        found["Variance kept"] = f"{percent(kept.sum())}, in {len(kept)} components"
    return found | {
        "Time": f"fit {result.fit_seconds:.2f} s ({result.precision}), "
        f"test {result.predict_seconds:.2f} s",
        "Chosen": "; ".join(chosen) + fold if chosen else "nothing",
    }


def headline(result: Result) -> str:
    part, bounds = result.scores.part.capitalize(), interval(result.metrics.interval)
    return f"{part} accuracy: {percent(result.accuracy)} (95 % interval {bounds})"
