from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV

import classifiers as c
from classifiers import InputError, Job, Split
from classifiers.model_selection.comparison import Comparison, Standing, quickest_first, suitable
from classifiers.model_selection.search import search
from classifiers.model_selection.tuning import Tuning
from classifiers.models.registry import MODELS
from classifiers.utils import progress


def test_compare_ranks_on_one_split_and_survives_a_failure():
    finished = []
    found = c.compare(
        Job("example:xor", "fisher"), None, ["svm", "cnn", "fisher", "elm"], finished.append
    )
    assert len(finished) == 3
    assert "needs images" in found.failures["CNN"] and found.table()[1][-1][:2] == (
        "CNN",
        "failed",
    )
    best, second, last = found.results
    assert last.job.model == "fisher" and best.accuracy >= second.accuracy > last.accuracy
    assert np.array_equal(best.scores.rows, last.scores.rows)
    raw = []
    for other in (best, second):
        wins, losses = (
            (a.scores.hits & ~b.scores.hits).sum() for a, b in ((other, last), (last, other))
        )
        raw.append(stats.binomtest(wins, wins + losses).pvalue)
    assert found.p_values[:2, 2].min() == pytest.approx(3 * min(raw))
    verdicts = [row[-1] for row in found.table()[1]]
    assert verdicts[1].startswith("no significant difference, p = ")
    assert verdicts[2] == "worse, p < 0.001"


def standing(name, n_wrong, n_samples, n_folds=1):
    hits = np.arange(n_samples) >= n_wrong
    folds = np.arange(n_samples) % n_folds
    return Standing(name, hits.mean(), (0, 1), hits.mean(), 1.0, np.zeros(2), hits, folds, None)


@pytest.mark.parametrize(
    ("mistakes", "n_samples", "n_folds", "ending"),
    [
        ([0], 45, 1, "leads with 100.00 %."),
        ([0, 30], 45, 1, "It is significantly better than the other run."),
        ([0, 1, 2], 2000, 1, "No significant difference from the other 2 runs."),
        (
            [0, 1, 30],
            45,
            1,
            "No significant difference from 1 of the other 2 runs. With only 45 test samples, "
            "cross-validation or more data would tell more.",
        ),
        ([0, 1], 150, 5, "With only 150 test samples, more data would tell more."),
    ],
)
def test_the_headline_says_what_is_significant_and_why_not(mistakes, n_samples, n_folds, ending):
    standings = [standing(f"Run {n_wrong}", n_wrong, n_samples, n_folds) for n_wrong in mistakes]
    assert Comparison.of(standings, {}).headline().endswith(ending)


def test_the_quickest_job_goes_first_and_one_that_cannot_be_planned_last():
    impossible = Job("", "cnn")
    large = Job("", "elm", parameters={"hidden": 4000})
    small = Job("", "elm", parameters={"hidden": 10})
    ordered = quickest_first([impossible, large, small], c.load("example:wine"))
    assert ordered == [small, large, impossible]


def test_only_classifiers_that_suit():
    assert set(suitable(c.load("example:digits"))) == set(MODELS)
    assert set(MODELS) - set(suitable(c.load("example:iris"))) >= {"cnn", "conv-elm", "elm-lrf"}


@pytest.mark.parametrize(
    ("example", "model", "parameters"),
    [
        ("digits", "elm", {"hidden": 300}),
        ("wine", "elm", {"hidden": 60}),
        ("wine", "elm", {"hidden": 500}),
        ("wine", "ml-elm", {"hidden": (20, 60)}),
        ("digits", "elm-lrf", {"maps": 4, "scaling": "picture", "stride": 1}),
    ],
)
def test_the_ridge_path_scores_as_a_grid_search(example, model, parameters):
    data, ridges = c.load(f"example:{example}"), [1e-5, 1e-3, 0.1, 10]
    job = Job("", model, parameters=parameters | {"precision": "float64"})
    folds, estimator = Split(folds=3).apply(data), MODELS[model].estimator()(**job.parameters)
    if model == "elm-lrf":
        estimator.set_params(image_shape=(8, 8))
    pairs = [(fold.train, fold.test) for fold in folds]
    grid = GridSearchCV(estimator.set_params(random_state=0), {"ridge": ridges}, cv=pairs)
    scores = grid.fit(data.X, data.y).cv_results_
    expected = [scores[f"split{n}_test_score"] for n in range(3)]
    np.testing.assert_allclose(c.ridge_path(job, data, ridges, folds), expected, atol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_every_classifier_tunes(model):
    data = c.load("example:digits")
    data = replace(data, X=data.X[:120], y=data.y[:120], origins=None)
    quick = {"epochs": 2} if "epochs" in MODELS[model].form().parameters else {}
    result, tuning = c.tune(Job("", model, preset="fast", parameters=quick), data, 60, trials=3)
    assert len(tuning.trials) > 1 and tuning.trials[0].parameters == {}
    best = max(tuning.trials, key=lambda trial: trial.score)
    assert result.job.parameters == quick | best.parameters


def test_tuning_never_sees_the_test_part():
    data, job = c.load("example:xor"), Job("", "svm", parameters={"kernel": "rbf"})
    found = search(job, data, 60, 12)
    X, test = data.X.copy(), job.split.apply(data)[0].test
    X[test] = 1e3
    again = search(job, replace(data, X=X), 60, 12)
    assert [(t.score, t.parameters) for t in found.trials] == [
        (t.score, t.parameters) for t in again.trials
    ]
    assert len({trial.score for trial in found.trials}) > 1


@pytest.mark.slow
@pytest.mark.parametrize("split", [Split(0.5), Split(folds=2)])
def test_shuffled_labels_tune_to_chance(split):
    """Over several shuffles, since any one strays by three points."""
    data, hits, validated = c.load("example:digits-in-clutter"), [], []
    job = Job("", "elm", parameters={"hidden": 100}, regions="auto", pca=20, split=split)
    for seed in range(6):
        y = np.random.default_rng(seed).permutation(np.arange(600) % 2)
        result, tuning = c.tune(job, replace(data, X=data.X[:600], y=y, origins=None), 120, 12)
        hits += list(result.scores.hits)
        validated.append(tuning.best().score)
    assert stats.binomtest(int(sum(hits)), len(hits)).pvalue > 0.01
    assert np.mean(validated) > 0.53  # What a leak of the search's own score would look like.


def test_an_interrupted_search_keeps_its_best():
    seen = []

    def interrupt(stage, done):
        if len(seen) > 1:
            raise KeyboardInterrupt

    with (
        progress.watch(lambda v: isinstance(v, Tuning) and seen.append(v)),
        progress.listen(interrupt),
    ):
        tuning = search(Job("", "svm"), c.load("example:xor"), 60)
    assert tuning.best() == seen[-1].best() and len(tuning.trials) < 2000


def test_refusals():
    with pytest.raises(InputError, match="budget of more than 0"):
        c.tune(Job("example:iris", "svm"), budget=0)
    with pytest.raises(InputError, match="Only an ELM"):
        c.ridge_path(Job("", "svm"), c.load("example:iris"), [1], [])
