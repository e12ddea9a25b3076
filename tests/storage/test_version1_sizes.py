"""What commit db7343e saved for seeded images of 20×150, which it read at 9×64.

Never write these files anew. Today such images are read at 14×106.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import classifiers as c
from classifiers.study.study import Study

FOLDER = Path(__file__).parent / "version1" / "sizes"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def opened(name):
    state, store = c.open_study(FOLDER / f"{name}.remlstudy")
    study = Study(store)
    study.restore(state, store)
    study.open(study.data.source)
    return study


def test_a_study_keeps_its_runs_regions_and_split():
    assert c.load(FOLDER / "strips.zip").image_shape == (14, 106)
    study = opened("strips")
    assert study.data.image_shape == (9, 64)
    assert study.layout.specs == ("rect:12,1,14,6@2",)
    assert study.data.split == c.Split(seed=3, sealed=0.2)
    assert [run.name for run in study.current_runs()] == list(EXPECTED)
    assert study.history.reports["Did it help?"].job.data == study.data.source
    for run in study.history.runs:
        assert c.run(run.job).scores.rows.tolist() == EXPECTED[run.name]["rows"]


@pytest.mark.parametrize("in_study", [True, False])
def test_a_model_scores_as_it_did(in_study):
    state, store = c.open_study(FOLDER / "strips.remlstudy")
    model = store.model(state.runs[0]) if in_study else c.load_model(FOLDER / "strips.reml")
    expected = EXPECTED["1. ELM"]
    probabilities = model.apply(model.read(FOLDER / "strips.zip")).probabilities
    np.testing.assert_allclose(
        probabilities[expected["rows"], 0], expected["probabilities"], atol=2e-4
    )


def test_a_model_still_finds_the_data_that_its_export_is_checked_on():
    assert c.load_model(FOLDER / "strips.reml").origin.load().image_shape == (9, 64)


def test_options_that_were_changed_after_the_last_run_keep_the_size():
    study = opened("other-options")
    assert (study.data.source.fit, study.data.image_shape) == ("stretch", (9, 64))


def test_a_study_with_no_run_opens_at_the_new_size_with_its_region_in_place():
    study = opened("report-only")
    assert study.data.image_shape == (14, 106) and "Did it help?" in study.history.reports
    (box,) = study.layout.drawn
    assert (box.x / 106, box.width / 106) == pytest.approx((12 / 64, 14 / 64), abs=0.01)


def test_an_array_of_64_pixels_is_not_resized():
    study = opened("stack")
    assert study.data.source.size is None and len(study.current_runs()) == 1
