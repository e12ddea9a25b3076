"""Saved models: the same scores later, on raw files, and no trust in what a file holds."""

import io
import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import classifiers as c
from classifiers import DataSource, InputError, Job
from classifiers.models.registry import MODELS

REOPEN = """
import pathlib, sys, numpy, classifiers
folder = pathlib.Path(sys.argv[1])
for path in folder.glob("*.reml"):
    scores = classifiers.load_model(path).predict_proba(numpy.load(folder / "X.npy"))
    numpy.save(path.with_suffix(""), scores)
"""


@pytest.mark.slow
def test_every_classifier_scores_the_same_in_a_fresh_process(trained, tmp_path):
    for name, fitted in trained.items():
        c.save_model(fitted, tmp_path / f"{name}.reml")
    np.save(tmp_path / "X.npy", fitted.data.X[fitted.fold.test])
    subprocess.run([sys.executable, "-c", REOPEN, tmp_path], check=True)
    assert len(trained) == 2 * len(MODELS)
    for name, fitted in trained.items():
        np.testing.assert_allclose(
            np.load(tmp_path / f"{name}.npy"), fitted.result.probabilities, atol=1e-7, err_msg=name
        )


def test_estimators_and_pipelines(tmp_path):
    data, path = c.load("example:wine"), tmp_path / "m.reml"
    frame = pd.DataFrame(data.X, columns=data.columns)
    for model in (c.SVMClassifier(), make_pipeline(c.PCAStep(4), c.ELMClassifier())):
        c.save_model(model.fit(frame, data.y), path)
        assert np.array_equal(c.load_model(path).predict_proba(frame), model.predict_proba(frame))
    for other in (
        c.SVMClassifier(),
        make_pipeline(StandardScaler(), model[-1]).fit(data.X, data.y),
    ):
        with pytest.raises(InputError, match="cannot be saved"):
            c.save_model(other, path)
    assert c.load_model(path).score(frame, data.y) > 0.9


@pytest.mark.parametrize("regions", [(), "saliency", "auto", "face", "rect:2,2,4,4@2"])
def test_raw_images_are_read_as_the_training_ones(tmp_path, regions):
    digits = c.load("example:digits")
    for n in range(90):
        (folder := tmp_path / f"data/d{digits.y[n]}").mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(15 * digits.X[n].reshape(8, 8)).resize((40, 32 + n % 3))
        image.save(folder / f"{n}.png")
    fitted = c.fit(Job(DataSource(str(tmp_path / "data"), size=(10, 10)), "elm", regions=regions))
    c.save_model(fitted, tmp_path / "m.reml")
    model, scores = c.load_model(tmp_path / "m.reml"), fitted.result.scores
    found = model.apply(model.read(tmp_path / "data"))
    np.testing.assert_allclose(found.probabilities[scores.rows], scores.probabilities, atol=1e-6)
    assert found.accuracy > 0.8
    (tmp_path / "new").mkdir()
    (tmp_path / "data" / scores.origins[0]).rename(tmp_path / "new/a.png")
    for path in ("new", "new/a.png"):
        found = model.apply(model.read(tmp_path / path))
        np.testing.assert_allclose(found.probabilities, scores.probabilities[:1], atol=1e-6)
        assert found.accuracy is None


@pytest.fixture
def saved(tmp_path):
    c.save_model(c.fit(Job("example:iris", "fisher")), tmp_path / "m.reml")
    return tmp_path / "m.reml"


def test_columns_go_by_name_and_misfits_are_named(saved, tmp_path):
    model, iris = c.load_model(saved), c.load("example:iris")
    frame = pd.DataFrame(iris.X, columns=iris.columns).iloc[:, ::-1]
    frame.to_csv(tmp_path / "a.csv", index=False)
    for found in (model.predict(frame), model.apply(model.read(tmp_path / "a.csv")).predicted):
        assert np.array_equal(found, model.predict(iris.X))
    frame.iloc[:, 1:].to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="petal width"):
        model.read(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"rows of 4 features.*\(150, 3\)"):
        model.predict(iris.X[:, :3])
    np.save(tmp_path / "a.npy", np.zeros((5, 9, 9)))
    with pytest.raises(InputError, match=r"8×8.*9×9"):
        c.Model.of(c.fit(Job("example:digits", "fisher"))).read(tmp_path / "a.npy")


def test_a_model_holds_no_sample(saved):
    with zipfile.ZipFile(saved) as archive:
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if ".npy" in name]
    assert max(array.size for array in arrays) <= 4 * 3 and saved.stat().st_size < 20_000


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name, content))
    return path


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "format version 3, and this toolbox reads up to 2"),
        ({"format": "reml-study"}, "not a saved model"),
        ({"content": {"object": "os.system", "fields": {}}}, "which this version does not have"),
        (
            {"content": {"object": "fisher", "fields": {"predict": 1}}},
            "has the unknown field 'predict'",
        ),
        ({"content": 5}, "holds no model"),
    ],
)
def test_foreign_and_newer_files(saved, changes, message):
    rewritten(saved, lambda n, b: json.dumps(json.loads(b) | changes) if "manifest" in n else b)
    with pytest.raises(InputError, match=message):
        c.load_model(saved)


def test_no_code_from_a_file_runs(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    np.save(array := io.BytesIO(), np.array([Trap()]))
    rewritten(saved, lambda name, content: array.getvalue() if ".npy" in name else content)
    (tmp_path / "p.reml").write_bytes(pickle.dumps(Trap()))
    for path in (saved, tmp_path / "p.reml"):
        with pytest.raises(InputError, match="is damaged, or is no model"):
            c.load_model(path)
    assert not (tmp_path / "ran").exists()


def test_damage_is_refused_or_harmless(saved):
    whole, rng, X = saved.read_bytes(), np.random.default_rng(0), c.load("example:iris").X
    expected, refused = c.load_model(saved).predict_proba(X), 0
    for place in rng.integers(len(whole), size=150):
        for content in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :],
        ):
            saved.write_bytes(content)
            try:
                assert np.array_equal(c.load_model(saved).predict_proba(X), expected)
            except InputError:
                refused += 1
    assert refused > 200


def test_numbered_classes_keep_their_type(tmp_path):
    digits = c.load("example:digits")
    model = c.refit(Job("", "fisher"), replace(digits, y=digits.y * 5))
    c.save_model(model, tmp_path / "m.reml")
    assert c.load_model(tmp_path / "m.reml").score(digits.X, digits.y * 5) > 0.9
