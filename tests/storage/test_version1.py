"""Files that the product wrote in format version 1. Never write them anew: add newer ones."""

import json
from pathlib import Path

import numpy as np
import pytest

import classifiers as c
from classifiers.figures.catalogue import render
from classifiers.figures.style import Colours

FOLDER = Path(__file__).parent / "version1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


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
    assert {title: own.headline() for title, own in state.reports.items()}.keys() == {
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
