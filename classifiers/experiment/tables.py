"""A result in words and rows of text, the same in the window and in the terminal."""

from math import isnan

from classifiers.evaluation.metrics import macro_average
from classifiers.experiment.result import Result
from classifiers.parameters import as_text

CLASS_COLUMNS = ("Class", "Precision", "Recall", "F1", "AUC", "Samples")
UNDEFINED = "n/a"


def percent(share: float) -> str:
    return UNDEFINED if isnan(share) else f"{100 * share:.2f} %"


def class_rows(result: Result) -> list[tuple[str, ...]]:
    """A row for each class, and last their unweighted mean."""
    metrics = result.metrics
    columns = (metrics.precision, metrics.recall, metrics.f1, metrics.auc)
    rows = list(zip(result.classes, *columns, metrics.support, strict=True))
    rows.append(("Class mean", *map(macro_average, columns), metrics.support.sum()))
    return [
        (name, *map(percent, shares), UNDEFINED if isnan(auc) else f"{auc:.4f}", f"{count:,}")
        for name, *shares, auc, count in rows
    ]


def why_undefined(rows: list[tuple[str, ...]]) -> str:
    """A footnote for `class_rows`, if they need one."""
    needed = any(UNDEFINED in row[1:] for row in rows)
    return "n/a: the class was never predicted, or the test part has none of it." * needed


def facts(result: Result) -> dict[str, str]:
    """How the result came about."""
    # No-break spaces keep a name with its value when the line wraps.
    chosen = [f"{name} {as_text(result.parameters[name], 3)}" for name in result.chosen]
    chosen = [text.replace(" ", "\N{NO-BREAK SPACE}") for text in chosen]
    kept = result.explained_variance
    fold = " (in the first fold)" if result.job.split.folds else ""
    return {
        "Test": f"{len(result.truth):,} samples: {result.split}",
        "Regions": "  ".join(result.regions) or "none",
        **(
            {}
            if kept is None
            else {"PCA": f"{len(kept)} components, {percent(kept.sum())} of the variance"}
        ),
        "Time": f"fit {result.fit_seconds:.2f} s ({result.kernel}), "
        f"test {result.predict_seconds:.2f} s",
        "Chosen": "; ".join(chosen) + fold if chosen else "nothing",
    }
