"""Jobs on pretrained features: the choice, the cache, and the accuracy."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import classifiers as c
from classifiers import InputError, Job, PretrainedFeatures, Split, load, run
from classifiers.core.feature_choice import FELL_BACK_ON_PIXELS, wants_pretrained
from classifiers.features.processor import ProcessorNetwork
from classifiers.utils import computed, progress
from classifiers.utils.errors import Notice


@pytest.fixture
def passes(real_weights, monkeypatch):
    """A list that gains an entry whenever an image passes through the network."""
    seen = []
    tokens = ProcessorNetwork.tokens
    monkeypatch.setattr(ProcessorNetwork, "tokens", lambda *given: seen.append(1) or tokens(*given))
    with c.using("cpu"):
        yield seen


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REML_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("shape", "model", "expected"),
    [
        ((128, 100), "svm", False),
        ((100, 129), "svm", True),
        ((200, 200, 3), "re-ml-elm", True),
        ((200, 200, 3), "cnn", False),
        ((200, 200, 3), "conv-elm", False),
        ((200, 200, 3), "elm-lrf", False),
        ((200, 200, 2), "svm", False),
    ],
)
def test_what_auto_stands_for(shape, model, expected):
    data = c.Dataset(np.zeros((2, np.prod(shape))), np.arange(2), shape)
    assert wants_pretrained(Job("", model), data) == expected


def test_results_record_what_was_used():
    assert run(Job("example:digits", "fisher")).job.features == "pixels"
    assert run(Job("example:iris", "fisher")).summary()["features"] is None


@pytest.mark.parametrize(
    ("data", "model", "words"), [("iris", "svm", "is a table"), ("digits", "cnn", "slides filters")]
)
def test_pretrained_where_it_cannot_be(data, model, words):
    with pytest.raises(InputError, match=words):
        run(Job(f"example:{data}", model, features="pretrained"))


def test_the_job_file_of_a_run_from_before_there_was_a_choice_stays_on_pixels():
    def features(source):
        return Job.from_json(json.dumps({"data": source, "model": "svm"})).features

    assert features({"path": "photos", "digest": "0"}) == "pixels"
    assert features("photos") == "auto"


def test_without_weights(no_weights, small_album):
    result = run(Job(small_album, "fisher"))
    assert result.features == "pixels"
    assert result.warnings[0] == FELL_BACK_ON_PIXELS
    with pytest.warns(Notice, match="trained on pixels"):
        assert c.refit(Job(small_album, "fisher")).pipeline.pretrained is None
    with pytest.raises(InputError, match=r"model\.safetensors \(88 MB\)"):
        run(Job(small_album, "fisher", features="pretrained"))


def test_a_comparison_asks_for_the_weights_once(no_weights, small_album):
    c.compare(Job(small_album, "fisher"), models=["fisher", "least-squares", "naive-bayes"])
    assert set(no_weights.requests) == {"/dinov2-small/model.safetensors"}
    n_requests = len(no_weights.requests)
    run(Job(small_album, "fisher"))
    assert len(no_weights.requests) == 2 * n_requests


def test_each_image_passes_once_and_the_estimate_knows(passes, empty_cache, small_album):
    job = Job(small_album, "fisher", split=Split(folds=3))
    assert c.estimate(job).feature_seconds > 0.05
    first = run(job)
    assert (first.features, first.accuracy, len(passes)) == ("pretrained", 1, 12)
    assert first.feature_seconds > 0.05

    assert c.estimate(job).feature_seconds == 0
    again = run(job)
    c.tune(replace(job, model="svm", split=Split(seed=1)), trials=2)
    assert (len(passes), again.feature_seconds) == (12, 0)
    assert np.array_equal(again.probabilities, first.probabilities)


def test_stopping_keeps_what_is_done(passes, empty_cache, small_album, monkeypatch):
    monkeypatch.setattr("classifiers.features.extraction._KEPT_AT_ONCE", 2)
    files = sorted(small_album.glob("*/*"))[:4]
    step = PretrainedFeatures().fit(files)

    def stop_half_way(stage, done):
        if stage.endswith("2 of 4"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.listen(stop_half_way):
        step.transform(files)
    passes.clear()
    step.transform(files)
    assert len(passes) == 2


def test_features_depend_on_neither_batch_nor_form(passes, empty_cache, small_album):
    files = sorted(small_album.glob("*/*"))[5:8]
    step = PretrainedFeatures().fit(files)
    together = step.transform(files)
    computed.clear()
    assert np.array_equal(step.transform(files[1:2]), together[1:2])
    assert np.array_equal(step.transform([np.asarray(Image.open(files[1]))]), together[1:2])


def test_a_region_follows_the_image_at_its_weight(passes, small_album):
    data = load(small_album, size="30x40", fit="stretch")
    pipeline = c.fit(Job("", "re-ml-elm", regions="rect:0,0,40,30@4"), data).pipeline
    image, region = np.hsplit(pipeline.transform(data.rows()).take(slice(None)), 2)
    assert image.shape == (12, 1920)
    assert np.array_equal(region, 2 * image)


def test_an_elm_is_wider_than_the_features(passes, small_album):
    assert run(Job(small_album, "elm")).parameters["hidden"] == 4000
    assert run(Job(small_album, "elm", features="pixels")).parameters["hidden"] == 1500


def test_a_model_agrees_with_its_run_on_bare_rows(passes, small_album):
    fitted = c.fit(Job(small_album, "fisher"))
    model = c.Model.of(fitted)
    X = load(small_album).X[fitted.result.scores.rows]
    assert np.allclose(model.predict_proba(X), fitted.result.probabilities)
    with pytest.warns(Notice, match="only small copies"):
        model.predict(X[:1] ^ 1)


def test_in_a_pipeline_of_scikit_learn(passes, small_album):
    files = sorted(small_album.glob("*/*"))
    y = [file.parent.name for file in files]
    pipeline = clone(make_pipeline(PretrainedFeatures(), c.FisherClassifier()))
    assert pipeline.fit(files[::2], y[::2]).score(files[1::2], y[1::2]) == 1


def test_a_model_of_other_weights_is_refused(small_album):
    files = sorted(small_album.glob("*/*"))
    step = PretrainedFeatures().fit(files)
    step.weights_ = "another/network"
    with pytest.raises(InputError, match="trained on the network another/network"):
        step.transform(files)


def test_flowers_from_ten_photographs_a_class(real_weights, real_data):
    folders = sorted((real_data / "photos/flowers/train").iterdir())
    files = np.array([sorted(folder.iterdir())[:16] for folder in folders])
    y = np.repeat(range(5), 16).reshape(5, 16)
    pipeline = make_pipeline(PretrainedFeatures(), c.FisherClassifier())
    pipeline.fit(files[:, :10].ravel(), y[:, :10].ravel())
    assert pipeline.score(files[:, 10:].ravel(), y[:, 10:].ravel()) >= 0.8
