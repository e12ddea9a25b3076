from dataclasses import replace

import numpy as np
import pytest

from classifiers import (
    Dataset,
    DataSource,
    InputError,
    Job,
    MLELMClassifier,
    REMLELMClassifier,
    Split,
    load,
    run,
)
from classifiers.reporting import result_tables
from classifiers.utils import progress

CLUTTER = "example:digits-in-clutter"


def test_run_gives_the_numbers_of_the_python_class(clutter_result):
    data = load(CLUTTER)
    (fold,) = Split().apply(data)
    model = REMLELMClassifier(regions="rect:8,8,8,8@2", image_shape=data.image_shape)
    model.fit(data.X[fold.train], data.y[fold.train])
    assert np.array_equal(model.predict_proba(data.X[fold.test]), clutter_result.probabilities)
    assert model.score(data.X[fold.train], data.y[fold.train]) == clutter_result.train_accuracy
    assert model.parameters_ == clutter_result.parameters


@pytest.mark.slow
def test_a_region_pays_off_on_the_opening_example(clutter_result):
    default, corner = (run(Job(CLUTTER, "re-ml-elm", regions=r)) for r in (None, "rect:0,0,8,8@2"))
    assert [box.spec for box in default.boxes] == ["rect:6,6,12,12"]
    assert clutter_result.accuracy > default.accuracy + 0.03 > corner.accuracy + 0.03


def test_the_reconstruction_without_the_region_is_ml_elms_own(clutter_result):
    data, shown = load(CLUTTER), clutter_result.reconstruction
    (fold,) = Split().apply(data)
    model = MLELMClassifier(**{k: clutter_result.parameters[k] for k in ("scaling", "precision")})
    plain = model.fit(data.X[fold.train], data.y[fold.train]).reconstruct(
        shown.sources.reshape(8, -1)
    )
    np.testing.assert_allclose(shown.plain.reshape(8, -1), plain, atol=1e-3)
    errors = [abs(p - shown.sources)[:, 8:16, 8:16].mean() for p in (shown.enhanced, shown.plain)]
    assert errors[0] < errors[1]
    assert shown.labels == tuple("01234567")
    test_images = {row.tobytes() for row in data.X[fold.test]}
    assert all(image.astype(np.uint8).tobytes() in test_images for image in shown.sources)


def test_the_test_part_has_no_say_in_training():
    data, job = load("example:wine"), Job("wine", "ml-elm")
    (fold,) = job.split.apply(data)
    X = data.X.copy()
    X[fold.test[1:]] *= -1000
    before, after = run(job, data), run(job, replace(data, X=X))
    assert before.parameters == after.parameters
    assert np.array_equal(before.probabilities[0], after.probabilities[0])


def test_shuffled_labels_score_at_chance():
    data = load("example:digits")
    shuffled = replace(data, y=np.random.default_rng(0).permutation(data.y))
    assert run(Job("digits", "re-ml-elm", preset="fast"), shuffled).accuracy < 0.15


def test_folds_are_pooled_and_progress_only_rises():
    reports = []
    with progress.listen(lambda stage, done: reports.append((stage, done))):
        result = run(Job("example:iris", "ml-elm", split=Split(folds=3)))
    assert result.confusion.sum(1).tolist() == [50, 50, 50] and result.accuracy > 0.93
    stages, shares = zip(*reports, strict=True)
    assert "Fold 3 of 3: Summing the Gram matrix" in stages
    assert np.diff(shares).min() > -1e-9 and 0.9 < shares[-1] <= 1


def test_classes_that_only_one_part_has():
    X, y = np.eye(4).repeat(5, 0), np.array(["s10", "s2", "s1", "new"]).repeat(5)
    result = run(Job("x", "elm"), Dataset(X[:15], y[:15], test=Dataset(X[5:], y[5:])))
    assert result.classes == ("new", "s1", "s2", "s10")
    assert result.confusion.diagonal().tolist() == [0, 5, 5, 0] and result.accuracy == 2 / 3
    assert result.summary()["recall"] == [0, 1, 1, None]
    assert result_tables.by_class(result)[1][3][2] == "n/a"


def test_a_job_survives_json_and_knows_its_data(clutter_result):
    job = Job(
        DataSource("a.csv", image_shape=(2, 3), test="b.csv"),
        "ml-elm",
        parameters={"hidden": (7, 50)},
        regions=["centre", "none"],
        split=Split(folds=3, seed=4),
    )
    assert Job.from_json(job.to_json()) == job
    again = Job.from_json(clutter_result.job.to_json())
    assert np.array_equal(run(again).probabilities, clutter_result.probabilities)
    with pytest.raises(InputError, match="not the data that this was made for"):
        run(replace(again, data=replace(again.data, path="example:digits")))


def test_the_paper_preset_takes_two_central_rows():
    job = Job("example:digits", "re-ml-elm", preset="paper", parameters={"hidden": (40, 200)})
    assert [box.spec for box in run(job).boxes] == ["rect:0,3,8,2"]
