"""A result in words and rows of text, the same in the window and in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan

import numpy as np

from classifiers.core.result import BY_CLASS, Result
from classifiers.evaluation.metrics import Metrics, macro_average
from classifiers.features import weights
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import counted, listing
from classifiers.utils.formatting import TextTable, interval, percent
from classifiers.utils.parameters import Param, as_text

_METRIC_TITLES = dict(zip(BY_CLASS, ("Precision", "Recall", "F1", "AUC"), strict=True))
# The kinds of region that lie at another place in each image.
_MOVING_REGIONS = {
    "face": "face regions",
    "saliency": "a salient region",
    "boxes": "imported regions",
}
_FEATURES_IN_WORDS = {"pixels": "pixels", "pretrained": "pretrained features"}
_SCORE_MEANINGS = {
    "Accuracy": "The share of all samples that were classified rightly.",
    "Balanced accuracy": "The mean of the classes' recalls, so that rare classes count fully.",
    "Precision": "Of the samples that were predicted as a class, the share that belong to it.",
    "Recall": "Of the samples that belong to a class, the share that were predicted as it.",
    "F1": "The harmonic mean of precision and recall. It is high only if both are.",
    "AUC": "The chance that a sample of a class gets a higher probability for it than another "
    "sample does. 1 is perfect, and 0.5 is guessing.",
    "Majority baseline": "The score of always guessing the training set's commonest class.",
}


def explain_score(title: str) -> str:
    """Return a row's or column's title with its meaning, if it names a score, or else as it is."""
    score, _, of_what = title.partition(", ")
    if score not in _SCORE_MEANINGS:
        return title
    text = f"{title}. {_SCORE_MEANINGS[score]}"
    return f"{text} The macro mean is its mean over the classes." if "macro" in of_what else text


def headline(result: Result) -> str:
    """Return the accuracy and its interval, in one line."""
    scored_set = result.scores.part.capitalize()
    bounds = interval(result.metrics.interval)
    return f"{scored_set} accuracy: {percent(result.accuracy)} (95 % interval {bounds})"


def meaning(result: Result) -> str:
    """Return what the accuracy means, in sentences for someone who is no statistician."""
    scores = result.scores
    n_right = int(scores.hits.sum())
    n_samples = len(scores.y_true)
    if scores.part == "training":
        accuracy = (
            f"It got {n_right:,} of {counted(n_samples, 'training sample')} right. "
            "It learned from these, so this says little about how it does on new samples."
        )
    else:
        accuracy = (
            f"It got {n_right:,} of {counted(n_samples, 'unseen sample')} right. "
            "On new samples like these, its true accuracy is probably "
            f"{interval(result.metrics.interval)} (95 % interval)."
        )
    baseline = result.metrics.of_always_predicting(result.majority_class)
    commonest = listing([result.classes[result.majority_class]])
    return (
        f"{accuracy} Always guessing the commonest class, {commonest}, would score "
        f"{percent(baseline.accuracy)} (the majority baseline)."
    )


def regions_in_words(specs: Sequence[str]) -> str:
    """Return regions as a phrase, such as "2 regions and face regions", or "" for none."""
    kinds = [spec.partition("@")[0].partition(":")[0] for spec in specs]
    n_fixed = sum(kind not in _MOVING_REGIONS for kind in kinds)
    phrases = [counted(n_fixed, "region")] if n_fixed else []
    phrases += [phrase for kind, phrase in _MOVING_REGIONS.items() if kind in kinds]
    return " and ".join(phrases)


def features_in_words(features: str | None) -> str:
    """Return "pixels" or "pretrained features", or "" for a table, which has neither."""
    return _FEATURES_IN_WORDS.get(features or "", "")


def named_with_features(results: Mapping[str, Result]) -> Mapping[str, Result]:
    """Return results by their names, to which their features are added if those differ."""
    if len({result.features for result in results.values()}) < 2:
        return results
    return {f"{name}, {result.features}": result for name, result in results.items()}


def overall_values(result: Result) -> dict[str, tuple[float, float]]:
    """Return each measure's value for the model and for the majority baseline, by its title."""
    model = _titled_values(result, result.metrics)
    baseline = _titled_values(result, result.metrics.of_always_predicting(result.majority_class))
    return {title: (model[title], baseline[title]) for title in model}


def _titled_values(result: Result, metrics: Metrics) -> dict[str, float]:
    """Return the measures: of the positive class if there are two, or else as macro means."""
    values = {"Accuracy": metrics.accuracy, "Balanced accuracy": metrics.balanced_accuracy}
    positive = result.positive_class
    for name, title in _METRIC_TITLES.items():
        class_values = getattr(metrics, name)
        if positive is None:
            values[f"{title}, macro mean"] = macro_average(class_values)
        else:
            values[f"{title}, of {result.classes[positive]}"] = class_values[positive]
    return values


def overall(result: Result) -> TextTable:
    """Return the table of overall scores, with the majority baseline's beside the model's."""
    rows: list[tuple[str, ...]] = [
        (title, _score_text(title, model), _score_text(title, baseline))
        for title, (model, baseline) in overall_values(result).items()
    ]
    return (result.scores.part.capitalize(), "Model", "Majority baseline"), rows


def by_class(result: Result) -> TextTable:
    """Return the table of each class's precision, recall, F1, AUC and number of samples."""
    metrics = result.metrics
    score_columns = [
        [_score_text(title, value) for value in getattr(metrics, name)]
        for name, title in _METRIC_TITLES.items()
    ]
    class_counts = [f"{n_samples:,}" for n_samples in metrics.support]
    rows = list(zip(result.classes, *score_columns, class_counts, strict=True))
    return ("Class", *_METRIC_TITLES.values(), "Samples"), rows


def confusion(result: Result) -> TextTable:
    """Return the confusion matrix, with a row for each true class."""
    rows = zip(result.classes, result.confusion.tolist(), strict=True)
    return ("True class", *result.classes), [(name, *map(str, counts)) for name, counts in rows]


def mistakes(result: Result, most: int = 5) -> TextTable:
    """Return the table of the `most` mistakes that the model was surest of."""
    scores = result.scores
    rows: list[tuple[str, ...]] = []
    for index in scores.most_confident()[:most]:
        true_class = result.classes[scores.y_true[index]]
        predicted = scores.predicted[index]
        probability = percent(scores.probabilities[index, predicted])
        origin = str(scores.origins[index])
        rows.append((origin, true_class, result.classes[predicted], probability))
    return ("Surest mistakes", "Class", "Predicted", "Probability"), rows


def _score_text(title: str, value: float) -> str:
    """Return an AUC as a decimal, and any other score as a percentage."""
    return f"{value:.4f}" if title.startswith("AUC") and not isnan(value) else percent(value)


def why_undefined(result: Result) -> str:
    """Return a footnote on why the tables show "n/a", or "" if they show none."""
    metrics = result.metrics
    classes = np.array(result.classes)
    absent = classes[metrics.support == 0]
    never_predicted = classes[metrics.confusion.sum(axis=0) == 0]
    positive = result.positive_class

    reasons = []
    if len(absent):
        reasons.append(f"these samples include no {listing(absent, 3)}, so it has no recall or AUC")
    if np.count_nonzero(metrics.support) == 1:
        reasons.append("they are all of one class, so there is no AUC")
    if len(never_predicted):
        reasons.append(f"{listing(never_predicted, 3)} was never predicted, so it has no precision")
    if positive is not None and positive != result.majority_class:
        reasons.append(f"the majority baseline never predicts {listing(classes[[positive]])}")
    if not reasons:
        return ""
    return f"n/a: {'; '.join(reasons)}. Means leave out what is undefined."


def value_title(value: object, param: Param | None) -> str:
    """Return a parameter's value to three digits, or the title that `param` has for this word."""
    text = as_text(value, 3)
    return dict(param.titles).get(text, text) if param else text


def facts(result: Result, declared: Mapping[str, Param] | None = None) -> dict[str, str]:
    """Return the technical facts of how the result came about, by their titles.

    With the classifier's `declared` parameters, values go by their titles, as in the window's form.
    """
    job = result.job
    scores = result.scores
    in_first_fold = " (in the first fold)" if job.split.folds and not job.split.final else ""
    samples = f"those it learned from{in_first_fold}" if scores.part == "training" else result.split
    texts = {
        "Samples": f"{len(scores.y_true):,}: {samples}",
        "Regions": "  ".join(result.regions) or "none",
    }
    if result.features == "pretrained":
        texts["Features"] = f"pretrained, by {weights.TITLE}"
    elif result.features:
        texts["Features"] = result.features

    given = _given_settings(result, declared)
    if given:
        texts["Given"] = "; ".join(given) + (in_first_fold if job.by_fold else "")
    if scores.threshold:
        positive, threshold = scores.threshold
        texts["Threshold"] = f"{result.classes[positive]} above {threshold:g}"
    for step, parameters in job.steps.items():
        settings = (f"{name} {as_text(value)}" for name, value in parameters.items())
        texts[STEPS[step].title] = "; ".join(settings)
    variances = result.explained_variance
    if variances is not None:
        texts["Variance kept"] = f"{percent(variances.sum())}, in {len(variances)} components"
    texts["Time"] = (
        f"fit {result.fit_seconds:.2f} s ({result.precision}), test {result.predict_seconds:.2f} s"
    )
    if result.feature_seconds:
        texts["Time"] += f", new features {result.feature_seconds:.2f} s"
    chosen = _named_values(result, result.chosen, declared)
    texts["Chosen"] = "; ".join(chosen) + in_first_fold if chosen else "nothing"
    return texts


def _given_settings(result: Result, declared: Mapping[str, Param] | None) -> list[str]:
    """Return the preset and the parameters that the job fixed, rather than left to the program."""
    job = result.job
    parameters = job.parameters | (job.by_fold[0] if job.by_fold else {})
    names = [name for name in parameters if name not in result.chosen]
    preset = [] if job.preset == "default" else [f"preset {job.preset}"]
    return preset + _named_values(result, names, declared)


def _named_values(
    result: Result, names: Iterable[str], declared: Mapping[str, Param] | None
) -> list[str]:
    """Return "name value" for each parameter, with no-break spaces so that it stays on one line."""
    texts = []
    for name in names:
        param = declared.get(name) if declared else None
        text = f"{name} {value_title(result.parameters[name], param)}"
        texts.append(text.replace(" ", "\N{NO-BREAK SPACE}"))
    return texts
