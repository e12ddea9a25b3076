"""From a study's settings to jobs, and from runs back to settings."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from classifiers import DataSource, InputError, Job, Split
from classifiers.regions.spec import Box
from classifiers.study import operations
from classifiers.study.settings import Forms


def test_a_study_imports_neither_qt_nor_anything_slow():
    script = "import sys, classifiers.study.study, classifiers.study.states; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"PySide6", "torch", "sklearn", "pandas", "matplotlib", "scipy"} & set(loaded)


def test_the_job_has_the_typed_settings_and_one_seed(new_study):
    study = new_study("example:wine")
    study.settings.choose_model("elm")
    study.settings.type_parameter("hidden", "40")
    study.settings.type_step_parameter("pca", "n_components", "5")
    study.data.choose_split(Split(folds=3, seed=7))
    assert study.job() == Job(
        study.data.source,
        "elm",
        parameters={"hidden": 40},
        regions=(),
        pca=5,
        split=Split(folds=3, seed=7),
        seed=7,
    )
    assert study.job("fisher").parameters == {} and study.job("fisher").steps == {}
    study.settings.choose_preset("fast")
    assert (study.job().preset, study.job().parameters) == ("fast", {})


def test_a_mistyped_value_fails_its_own_classifier_alone(new_study):
    study = new_study("example:wine")
    study.settings.choose_model("elm")
    study.settings.type_parameter("hidden", "many")
    with pytest.raises(InputError, match="many"):
        study.job()
    models = [job.model for job in study.start_comparison()]
    assert "fisher" in models and "elm" not in models and "cnn" not in models
    assert list(study.history.failures) == ["ELM"]
    study.settings.take_forms(Forms())
    with pytest.raises(InputError, match="still starting"):
        study.job()


def test_regions_are_the_default_until_some_are_drawn_and_belong_to_their_data(new_study):
    study = new_study("example:digits")
    assert study.job().regions == ()
    assert study.job(with_regions=True).regions == ("rect:2,2,4,4",)
    study.settings.use_regions(True)
    study.drawings[study.data.path] = study.layout.with_boxes([Box(1, 1, 3, 5, 2)])
    study.drawings[study.data.path] = study.layout.with_finder("saliency", {})
    assert study.job().regions == ("rect:1,1,3,5@2", "saliency")
    study.open(DataSource("example:wine"))
    assert study.drawing is None and study.job().regions == ()
    study.open(DataSource("example:digits"))
    assert study.job().regions == ("rect:1,1,3,5@2", "saliency")


def test_a_table_takes_the_network_without_regions(new_study):
    study = new_study()
    study.settings.choose_model("re-ml-elm")
    study.open(DataSource("example:wine"))
    assert study.settings.model == "ml-elm"


def test_runs_are_numbered_and_current_only_on_their_own_split(new_study, train):
    study = new_study("example:wine")
    first, _ = train(study)
    study.data.choose_split(Split(seed=1))
    assert study.latest("fisher") is None
    second, _ = train(study)
    assert study.current_runs() == [second]
    assert study.history.previous_on_same_samples(second) is None
    study.history.delete(first)
    third, _ = train(study)
    assert [run.name for run in study.history.runs] == ["2. Fisher", "3. Fisher"]
    assert study.history.previous_on_same_samples(third) == second
    with pytest.raises(InputError, match="a name of its own"):
        study.history.rename(third, " 2.  Fisher ")


@pytest.mark.parametrize(("split_seed", "job_seed"), [(3, 3), (3, 0), (0, 5)])
def test_a_restored_run_gives_its_numbers_again(new_study, train, split_seed, job_seed):
    study = new_study("example:wine")
    study.settings.choose_model("elm")
    study.settings.type_parameter("hidden", "8")
    study.data.choose_split(Split(seed=split_seed))
    run, result = train(study, replace(study.job(), seed=job_seed))
    study.settings.choose_preset("default")
    study.settings.choose_model("fisher")
    study.open(DataSource("example:iris"))
    study.data.choose_split(Split(folds=4, seed=9))

    study.restore_run(run)
    assert study.data.dataset is None
    study.open(study.data.source)
    assert study.is_current(run.job)
    assert np.array_equal(train(study)[1].probabilities, result.probabilities)


def test_a_run_of_folds_is_refitted_once_and_a_holdout_run_not_at_all(new_study, train):
    study = new_study("example:wine")
    data, store = study.data.dataset, study.history.store
    holdout, result = train(study)
    assert not study.must_refit(holdout) and study.must_refit(holdout, everything=True)
    model = operations.final_model(holdout, None, store)
    assert np.allclose(model.predict_proba(data.X[result.scores.rows]), result.probabilities)

    study.data.choose_split(Split(folds=3))
    folds, _ = train(study)
    assert study.must_refit(folds)
    refitted = operations.final_model(folds, data, store).predict_proba(data.X)
    assert not study.must_refit(folds)
    kept = operations.final_model(folds, None, store).predict_proba(data.X)
    assert np.array_equal(kept, refitted)
    assert not np.array_equal(store.model(folds).predict_proba(data.X), refitted)
