"""Predictions carry the user's IDs, flag unfamiliar rows, and follow the run's threshold."""

import json
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import loadmat

import classifiers as c
from classifiers import InputError, Job, Split
from classifiers.utils.errors import Notice


@pytest.fixture
def patients(tmp_path):
    rng, sick = np.random.default_rng(0), np.arange(300) % 3 == 0
    frame = pd.DataFrame(
        {
            "mass": rng.normal(4000 + 300 * sick, 400).round(),
            "patient_id": [f"{n:04}" for n in rng.permutation(300)],
            "ward": rng.choice(["east", "west"], 300),
            "label": np.where(sick, "sick", "well"),
        }
    )
    frame.to_csv(tmp_path / "old.csv", index=False)
    new = frame[:60].drop(columns="label")
    new.loc[1, "mass"], new.loc[4, "ward"] = 3.9, "north"
    new.loc[5, "mass"] = new.loc[6, "ward"] = None
    new.to_csv(tmp_path / "new.csv", index=False)
    return new


def test_ids_and_flags_are_in_every_output(patients, tmp_path, reml):
    reml("train old.csv --model fisher --save m.reml")
    ids, flags = patients.patient_id.tolist(), [n in (1, 4) for n in range(60)]
    found = reml("predict m.reml new.csv --json")
    assert (found["ids"], found["id_column"], found["unfamiliar"]) == (ids, "patient_id", flags)
    assert "2 of 60 samples are unfamiliar" in found["notices"][0]
    assert "never had 'north'" in found["notices"][1]
    for kind in ("csv", "xlsx", "mat", "md", "tex"):
        printed = reml(f"predict m.reml new.csv --out p.{kind}")
    table = pd.read_csv(tmp_path / "p.csv", dtype={"patient_id": str})
    assert (table.patient_id.tolist(), table.unfamiliar.tolist()) == (ids, flags)
    columns = {
        column[0]: list(column[1:])
        for column in zip(*openpyxl.load_workbook("p.xlsx").active.values, strict=True)
    }
    assert (columns["patient_id"], columns["unfamiliar"]) == (ids, flags)
    struct = loadmat(tmp_path / "p.mat", simplify_cells=True)["predictions"]
    assert (struct["patient_id"].tolist(), struct["unfamiliar"].tolist()) == (ids, flags)
    for text in (printed, (tmp_path / "p.md").read_text(), (tmp_path / "p.tex").read_text()):
        marked = [
            name for name in ids for line in text.splitlines() if name in line and "unfam" in line
        ]
        assert marked == [ids[1], ids[4]]
    assert ids[-1] in (tmp_path / "p.md").read_text()

    model = c.load_model(tmp_path / "m.reml")
    assert model.unfamiliar(patients).tolist() == flags
    with pytest.warns(Notice, match="2 of 60 samples are unfamiliar.*'mass', 'ward'"):
        model.predict(patients)


def test_the_test_parts_predictions_carry_ids_too(patients, tmp_path, reml):
    reml("train old.csv --model fisher --folds 3 --export predictions.csv")
    table, source = (pd.read_csv(name, dtype=str) for name in ("predictions.csv", "old.csv"))
    assert table.patient_id.tolist() == source.patient_id[table["sample"].astype(int) - 2].tolist()


def test_an_id_that_only_the_new_file_has_is_carried(tmp_path):
    model, iris = c.Model.of(c.fit(Job("example:iris", "fisher"))), c.load("example:iris")
    frame = pd.DataFrame(iris.X[:6], columns=iris.columns).assign(
        plant=[f"p{n}x" for n in range(6)]
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert model.apply(model.read(tmp_path / "a.csv")).ids.tolist() == frame.plant.tolist()


@pytest.mark.parametrize(("count", "width"), [(20, 4), (70, 5000), (2000, 30)])
def test_samples_like_the_training_ones_are_hardly_ever_flagged(count, width):
    X = np.random.default_rng(0).normal(1e6, 1, size=(count + 500, width))
    model = c.refit(Job("", "naive-bayes"), c.Dataset(X[:count], np.arange(count) % 2))
    assert model.unfamiliar(X[count:]).mean() < 0.01
    X[:, 2] += 15
    assert model.unfamiliar(X[count:]).all()


def test_a_row_with_no_value_at_all_is_flagged():
    model = c.refit(Job("example:iris", "fisher"))
    assert model.unfamiliar([[np.nan] * 4, [5, np.nan, np.nan, 1]]).tolist() == [True, False]


def test_inverted_images_are_flagged():
    digits = c.load("example:digits")
    model = c.refit(Job("", "fisher"), c.Dataset(digits.X[:900], digits.y[:900], (8, 8)))
    assert not model.unfamiliar(digits.X[900:]).any()
    assert model.unfamiliar(16 - digits.X[900:]).all()


def test_the_threshold_holds_everywhere(patients, tmp_path, reml, capsys):
    line = "train old.csv --model fisher --positive sick --threshold 0.3 --save m.reml"
    trained = reml(f"{line} --export all.xlsx --export metrics.md --report r.html --json")
    plain = c.run(Job("old.csv", "fisher"))
    said_sick = plain.probabilities[:, 0] > 0.3
    assert np.array(trained["confusion"]).sum(0)[0] == said_sick.sum() > plain.confusion.sum(0)[0]
    assert (trained["positive"], trained["threshold"]) == ("sick", 0.3)
    book = pd.read_excel("all.xlsx", None, index_col=0)
    assert np.array_equal(book["predictions"].predicted == "sick", said_sick)
    assert book["metrics"].model["Threshold, for sick"] == 0.3
    assert "Threshold, for sick | 0.3" in (tmp_path / "metrics.md").read_text()
    assert "sick above 0.3" in (tmp_path / "r.html").read_text("utf-8")

    for options, column, least in (
        ("", 0, 0.3),
        ("--threshold 0.6", 0, 0.6),
        ("--positive well", 1, 0.3),
    ):
        found = reml(f"predict m.reml old.csv {options} --json")
        expected = np.array(found["probabilities"])[:, column] > least
        assert np.array_equal(np.array(found["predictions"]) == found["classes"][column], expected)
    assert "one of just two classes" in reml("predict m.reml old.csv --threshold 3", status=2)

    fitted = c.fit(Job("old.csv", "fisher")).at_threshold("sick", 0.3)
    job, names = fitted.result.job, {}
    exec(c.as_python(job), names)
    capsys.readouterr()
    assert names["result"].accuracy == trained["accuracy"]
    assert (
        reml(c.as_command(job).removeprefix("reml ") + " --json")["confusion"]
        == trained["confusion"]
    )
    assert c.cross_validated(fitted).scores.threshold == (0, 0.3)
    assert c.learning_curve(fitted).test[-1] == trained["accuracy"]
    for model in (c.Model.of(fitted), c.refit(job), c.load_model("m.reml")):
        X = fitted.data.X
        assert np.array_equal(model.predict(X) == "sick", model.predict_proba(X)[:, 0] > 0.3)

    onnx = pytest.importorskip("onnx")
    reml("export m.reml --onnx m.onnx")
    facts = {entry.key: json.loads(entry.value) for entry in onnx.load("m.onnx").metadata_props}
    assert (facts["positive"], facts["threshold"]) == ("sick", 0.3)


def test_a_wrong_positive_class_is_refused_before_training(monkeypatch):
    monkeypatch.setattr(c.FisherClassifier, "fit", None)
    with pytest.raises(InputError, match="'benign', 'malignant'"):
        c.run(Job("example:breast-cancer", "fisher", positive="ill"))


def test_with_folds_the_model_that_is_tried_is_the_one_that_is_saved(tmp_path, reml):
    job = Job("example:wine", "elm", split=Split(folds=3, sealed=0.2))
    fitted = c.fit(job)
    X, open_rows = fitted.data.X, job.split.unsealed(fitted.data).train
    expected = c.ELMClassifier().fit(X[open_rows], fitted.data.y[open_rows]).predict_proba(X)
    c.save_model(fitted, tmp_path / "python.reml")
    reml("train example:wine --model elm --folds 3 --seal 0.2 --save command.reml")
    for model in (c.Model.of(fitted), *map(c.load_model, ("python.reml", "command.reml"))):
        np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)


@pytest.mark.slow
def test_a_tuned_run_is_cross_validated_by_tuning_anew(monkeypatch):
    rng = np.random.default_rng(0)
    data = c.Dataset(rng.normal(size=(60, 5)), np.arange(60) % 2)
    job = Job("noise", "svm", parameters={"kernel": "rbf"})
    result, _ = c.tune(job, data, trials=12)
    assert result.job.tuning_trials > 1 and "kernel" not in result.job.tuned
    fitted, fits = c.fit(result.job, data), []
    fit = c.SVMClassifier.fit

    def recording(self, rows, y):
        fits.append(set(rows.provenance.index.tolist()))
        return fit(self, rows, y)

    monkeypatch.setattr(c.SVMClassifier, "fit", recording)
    view = c.cross_validated(fitted)
    assert "each tuned by itself" in view.split and len(fits) > 5 * 4 * 5
    held_out = [set(view.scores.rows[view.scores.folds == fold].tolist()) for fold in range(5)]
    assert all(any(not rows & held for held in held_out) for rows in fits)
    monkeypatch.undo()
    reused = c.cross_validated(c.fit(replace(result.job, tuning_trials=0), data))
    assert not np.allclose(view.probabilities, reused.probabilities)


def test_the_note_on_unlisted_samples_carries_its_option():
    predictions = c.refit(Job("example:iris", "fisher")).apply(c.load("example:iris"))
    note = predictions.notes()[-1]
    assert len(predictions.table()[1]) == 50 and "first 50 of 150" in note
    assert note.option == "out" and "--out FILE" in note and "--out" not in note.text
