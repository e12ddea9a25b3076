"""A restored run brings its features back, but does not impose them on other data."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from classifiers import DataSource


@pytest.fixture
def two_sets(tmp_path):
    generator = np.random.default_rng(0)
    for name in ("first", "second"):
        for number in range(8):
            (folder := tmp_path / name / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            pixels = generator.integers(0, 256, (200, 200), np.uint8)
            Image.fromarray(pixels).save(folder / f"{number}.bmp")
    return DataSource(str(tmp_path / "first")), DataSource(str(tmp_path / "second"))


def test_restored_pixels_hold_only_for_the_runs_own_data(new_study, train, two_sets):
    study = new_study(two_sets[0].path)
    study.settings.choose_features("pixels")
    run, _ = train(study)
    study.settings.choose_features("auto")
    study.restore_run(run)
    assert study.job().features == "pixels"
    study.open(two_sets[1])
    assert study.job().features == "auto"


def test_the_users_choice_stays_until_a_table_is_opened(new_study, two_sets):
    study = new_study(two_sets[0].path)
    study.settings.choose_features("pretrained")
    study.restore(study.state(), study.history.store)
    study.open(two_sets[0])
    assert study.job().features == "pretrained"
    study.open(DataSource("example:wine"))
    assert study.job().features == "auto"


def test_a_run_on_pixels_does_not_stand_for_the_classifier(new_study, train, two_sets):
    study = new_study(two_sets[0].path)
    on_pixels, result = train(study, replace(study.job(), features="pixels"))
    assert study.latest("fisher") == on_pixels
    job = replace(result.job, features="pretrained")
    pretrained = study.history.add(replace(result, identity="1" * 32, job=job))
    last, _ = train(study, on_pixels.job)
    assert study.latest("fisher") == pretrained
    study.settings.choose_features("pixels")
    assert study.latest("fisher") == last
