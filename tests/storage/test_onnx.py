"""Exports are run by ONNX Runtime alone, on samples that the export did not check itself on."""

import json
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import classifiers as c
from classifiers import Dataset, InputError, Job
from classifiers.models.registry import MODELS


def agrees(fitted, path):
    c.export_onnx(fitted, path, fitted.data.X[fitted.fold.train][:20])
    session = onnxruntime.InferenceSession(path)
    X = fitted.data.X[fitted.fold.test].astype(
        "f8" if "double" in session.get_inputs()[0].type else "f4"
    )
    np.testing.assert_allclose(
        session.run(None, {"input": X})[0], fitted.result.probabilities, atol=2e-3
    )
    facts = session.get_modelmeta().custom_metadata_map
    assert tuple(json.loads(facts["classes"])) == fitted.result.classes


@pytest.mark.slow
@pytest.mark.parametrize("name", [name + more for name in MODELS for more in ("", "+")])
def test_every_classifier(trained, name, tmp_path):
    agrees(trained[name], tmp_path / "m.onnx")


def every_choice():
    for name, entry in MODELS.items():
        for param in entry.form().parameters.values():
            if param.name not in ("precision", "optimiser", "scaling") or name == "elm":
                values = map(param.parse, param.words)
                yield from (
                    (name, param.name, v) for v in values if v not in (param.default, "auto")
                )


@pytest.mark.slow
@pytest.mark.parametrize(("name", "parameter", "value"), list(every_choice()))
def test_every_choice(few_digits, name, parameter, value, tmp_path):
    quick = {"epochs": 2} if "epochs" in MODELS[name].form().parameters else {}
    job = Job("", name, preset="fast", parameters=quick | {parameter: value})
    agrees(c.fit(job, few_digits), tmp_path / "m.onnx")


@pytest.mark.parametrize("name", ["cnn", "elm-lrf", "conv-elm", "re-ml-elm"])
def test_colour_images_that_are_not_square(name, tmp_path):
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    X = (rng.integers(0, 200, (80, 14 * 11 * 3)) + y[:, None] * rng.integers(0, 50, 462)).astype(
        "u1"
    )
    job = Job("", name, preset="fast", regions="rect:1,2,6,9@2")
    agrees(c.fit(job, Dataset(X, y, (14, 11, 3))), tmp_path / "m.onnx")


@pytest.mark.parametrize(
    "name", [n for n, e in MODELS.items() if not (e.needs_images or e.regions)]
)
def test_tables_with_gaps_categories_and_offsets(name, tmp_path):
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = np.c_[1e9 + y + rng.normal(size=120), rng.integers(0, 3, 120), rng.normal(size=120)]
    X[::7, 1:] = np.nan
    data = Dataset(X, y, categories={1: ("a", "b", "c")})
    agrees(c.fit(Job("", name, preset="fast"), data), tmp_path / "m.onnx")


@pytest.mark.slow
@pytest.mark.parametrize("region", ["face", "saliency"])
def test_regions_that_move_are_refused_by_name(few_digits, region, tmp_path):
    with pytest.raises(InputError, match=region):
        c.export_onnx(c.fit(Job("", "fisher", regions=region), few_digits), tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


def test_an_export_that_disagrees_is_not_written(trained, tmp_path, monkeypatch):
    model = replace(c.Model.of(trained["fisher"]))
    monkeypatch.setattr(
        c.FisherClassifier, "predict_proba", lambda self, X: np.full((len(X), 10), 0.1)
    )
    with pytest.raises(InputError, match="no file was written"):
        c.export_onnx(model, tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())
