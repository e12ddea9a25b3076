"""One person's samples, and copies of an image, stay on one side of every split."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from classifiers import Dataset, InputError, Job, Split, run
from classifiers.data.duplicates import first_equal_rows
from classifiers.linalg.features import Features
from classifiers.linalg.ridge import RIDGE_GRID, fit_ridge
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.registry import MODELS


def people(count=40, per_person=10, seed=0):
    """Each person is easy to know again, and says nothing about the class."""
    rng, groups = np.random.default_rng(seed), np.arange(count).repeat(per_person)
    X = rng.standard_normal((count, 64))[groups] + 0.05 * rng.standard_normal((len(groups), 64))
    return Dataset(X, groups % 2, (8, 8), groups=groups)


@pytest.mark.parametrize("seed", range(20))
def test_groups_are_never_parted(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(30).repeat(rng.integers(1, 12, 30)))
    y = groups % 3 if seed % 2 else rng.integers(3, size=len(groups))
    data = Dataset(rng.random((len(y), 2)), y, groups=groups.astype(str))
    folds, (share,) = Split(folds=4, seed=seed).apply(data), Split(seed=seed).apply(data)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(y)))
    assert len(set(groups[share.test])) in (8, 9, 10)
    for held in [share.test, *(fold.test for fold in folds), *held_out_parts(y, groups, rng)]:
        assert not set(groups[held]) & set(np.delete(groups, held))
        assert set(np.delete(y, held)) == {0, 1, 2}


def test_too_few_groups_are_named():
    with pytest.raises(InputError, match="Class '0', '1' has 3 groups, too few for 5 folds"):
        Split(folds=5).apply(people(6))
    result = run(Job("people", "fisher", split=Split(folds=2)), people(4))
    assert "too few groups" in result.warnings[0] and "by group" in result.split


@pytest.mark.parametrize("split", [Split(), Split(folds=3)])
def test_copies_of_an_image_stay_on_one_side(split):
    rng = np.random.default_rng(0)
    source = rng.integers(40, size=150)
    data = Dataset(rng.integers(256, size=(40, 35), dtype=np.uint8)[source], source % 2, (5, 7))
    for fold in split.apply(data):
        assert not set(source[fold.train]) & set(source[fold.test])
        assert fold.train_and_test(data, ["0", "1"])[0][0].groups is not None


@pytest.mark.parametrize("kind", [np.uint8, np.float32, np.float64])
def test_copies_are_those_that_numpy_finds(kind):
    X = np.random.default_rng(0).integers(-1, 2, (500, 5)).astype(kind)
    _, first, inverse = np.unique(X, return_index=True, return_inverse=True, axis=0)
    assert np.array_equal(first_equal_rows(X[:300], X[300:]), first[inverse])


@pytest.mark.parametrize("width", [20, 500])
def test_the_ridge_is_chosen_by_refitting_without_each_fold(width):
    rng, folds = np.random.default_rng(0), np.arange(120) % 4 - 1
    H = rng.standard_normal((120, width))
    T = H[:, :2] + rng.standard_normal((120, 2))
    fit, found = fit_ridge(Features.of(H), T, rng=rng, folds=folds), {}
    for relative in RIDGE_GRID[::-2]:
        scores = found[relative] = np.zeros_like(T)
        for held in (folds == fold for fold in range(3)):
            ridge = Ridge(relative * H[~held].var(0).mean() * 90).fit(H[~held], T[~held])
            scores[held] = ridge.predict(H[held])
    best = min(found, key=lambda relative: np.square(found[relative] - T)[folds >= 0].mean())
    assert fit.ridge == best
    np.testing.assert_allclose(fit.loo_scores, found[best][folds >= 0], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [*((name, {}) for name in MODELS), ("fisher", {"strategy": "one-against-one"})],
)
def test_knowing_a_person_again_makes_no_classifier_sure(name, parameters):
    job = Job("people", name, preset="fast", parameters=parameters, split=Split(holdout=0.4))
    assert run(job, people(100, 5)).probabilities.max(1).mean() < 0.75


def test_a_third_argument_is_not_taken_for_groups():
    data = people(10, 5)
    with pytest.raises(TypeError, match="positional"):
        MODELS["elm"].estimator()().fit(data.X, data.y, np.ones(50))


def test_without_groups_the_same_data_would_fool_it():
    data = people(100, 5)
    model = MODELS["elm"].estimator()().fit(data.X[:300], data.y[:300])
    grouped = MODELS["elm"].estimator()().fit(data.X[:300], data.y[:300], groups=data.groups[:300])
    sure = [fitted.predict_proba(data.X[300:]).max(1).mean() for fitted in (model, grouped)]
    assert sure[0] > 0.75 > sure[1]


def test_the_groups_of_a_supplied_test_set_widen_its_interval():
    everyone = people(60)
    test = everyone.subset(everyone.groups >= 40)
    data = replace(everyone.subset(everyone.groups < 40), test=test)
    result = run(Job("people", "fisher"), data)

    # The variance of the accuracy over 20 people, against that over 200 independent samples.
    hits = result.scores.hits
    accuracy_by_person = hits.reshape(20, 10).mean(axis=1)
    design_effect = (accuracy_by_person.var(ddof=1) / 20) / (hits.var() / 200)
    assert design_effect > 5
    assert result.metrics.design_effect == pytest.approx(design_effect)
