"""Files that the product wrote in format version 1. Never write them anew: add newer ones."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import classifiers as c
from classifiers.reporting.figures.catalogue import render
from classifiers.reporting.figures.style import Colours
from classifiers.storage.study import save_study

FOLDER = Path(__file__).parent / "version1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
MORE = FOLDER / "more"  # Made-up data, and what commit db7343e saved and answered for it.
MORE_EXPECTED = json.loads((MORE / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_models_score_as_they_did(name):
    model = c.load_model(FOLDER / f"{name}.reml")
    found = model.apply(model.read(FOLDER / ("table.csv" if name == "table" else "pictures.npz")))
    np.testing.assert_allclose(found.probabilities[:3], EXPECTED["models"][name], atol=2e-3)


def test_a_study_opens_whole():
    state, store = c.open_study(FOLDER / "study.remlstudy")
    data = state.source.load()
    assert state.settings["re-ml-elm"].typed == {"hidden": "6, 12"}
    assert state.drawing.boxes[0].spec == "rect:1,2,4,3@2" and state.split.sealed == 0.2
    assert {run.name: store.result(run).accuracy for run in state.runs} == EXPECTED["runs"]
    assert {title: report.headline() for title, report in state.reports.items()}.keys() == {
        "Tune",
        "Did it help?",
    }
    for run in state.runs:
        result = store.result(run)
        again = store.model(run).predict_proba(data.X[result.scores.rows])
        np.testing.assert_allclose(again, result.probabilities, atol=2e-3)
        assert result.summary()["confusion"] == result.confusion.tolist()
    for subject in (store.result(state.runs[0]), *state.reports.values()):
        assert all(render(subject, n, (500, 300), 1, Colours())[0].std() for n in subject.figures)


@pytest.mark.parametrize("name", MORE_EXPECTED["models"])
def test_each_step_and_reading_option_gives_the_same_answers(name):
    expected, model = MORE_EXPECTED["models"][name], c.load_model(MORE / f"{name}.reml")
    boxes = MORE / "boxes.csv" if name == "region-boxes" else None
    found = model.apply(model.read(MORE / expected["data"]), boxes)
    np.testing.assert_allclose(found.probabilities[::9], expected["probabilities"], atol=2e-4)
    assert found.accuracy == expected["accuracy"]


@pytest.mark.parametrize("name", MORE_EXPECTED["estimators"])
def test_bare_estimators_give_the_same_answers(name):
    X = pd.read_csv(MORE / "repeats.csv")[["share", "depth", "width"]][:89]
    if name == "bare-regions":
        X = np.load(MORE / "bars.npz")["X"].reshape(45, -1)
    found = c.load_model(MORE / f"{name}.reml").predict_proba(X)
    np.testing.assert_allclose(found[::9], MORE_EXPECTED["estimators"][name], atol=2e-4)


@pytest.mark.parametrize("name", MORE_EXPECTED["studies"])
def test_a_study_keeps_its_data_its_splits_and_its_sealed_samples(name):
    state, store = c.open_study(MORE / f"{name}.remlstudy")
    assert len(state.source.load().y) > 50
    assert [run.name for run in state.runs] == list(MORE_EXPECTED["studies"][name])
    for run in state.runs:
        expected = MORE_EXPECTED["studies"][name][run.name]
        assert run.job.data == state.source
        assert replace(run.job.split, final=False) == state.split
        for result in (store.result(run), c.run(run.job)):
            assert result.scores.rows.tolist() == expected["rows"]
            assert result.accuracy == expected["accuracy"]


def test_a_study_whose_models_were_dropped_still_finds_its_data(tmp_path):
    # That version left the first column out, so the hash does not depend on it.
    pd.read_csv(MORE / "visits.csv").iloc[:, 1:].to_csv(tmp_path / "visits.csv", index=False)
    with ZipFile(MORE / "leaky.remlstudy") as old, ZipFile(tmp_path / "s.remlstudy", "w") as new:
        for name in (name for name in old.namelist() if not name.endswith(".reml")):
            new.writestr(name, old.read(name).replace(b'"has_model": true', b'"has_model": false'))
    state, _ = c.open_study(tmp_path / "s.remlstudy")
    assert not state.runs[0].has_model and "stamp" in state.source.load().columns


def test_tuned_runs_are_known_as_such():
    state, _ = c.open_study(MORE / "leaky.remlstudy")
    plain, tuned, _ = (run.job for run in state.runs)
    assert (plain.tuning_trials, tuned.tuning_trials) == (0, len(state.reports["Tune"].trials))
    assert set(tuned.tuned) == set(tuned.parameters)


@pytest.mark.parametrize("name", ["leaky", "edited"])
def test_a_study_survives_being_saved_in_the_new_version(name, tmp_path):
    state, store = c.open_study(MORE / f"{name}.remlstudy")
    save_study(state, store, tmp_path / "new.remlstudy")
    again, new_store = c.open_study(tmp_path / "new.remlstudy")
    assert again.runs == state.runs
    X = again.source.load().X
    for run in again.runs:
        c.save_model(new_store.model(run), tmp_path / "m.reml")
        result = new_store.result(run)
        found = c.load_model(tmp_path / "m.reml").predict_proba(X[result.scores.rows])
        np.testing.assert_allclose(found, result.probabilities, atol=2e-4)
