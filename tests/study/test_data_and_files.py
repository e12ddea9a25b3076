"""Seals through reloads and changed options, and the study as a file."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from classifiers import DataSource, InputError, Split, open_study
from classifiers.storage.study import save_study
from classifiers.study import states
from classifiers.study.loading import read_data
from classifiers.study.option_changes import with_options


def sealed_samples(study):
    data = study.data.dataset
    return {tuple(row) for row in data.X[study.data.split.unsealed(data).test]}


def reverse_and_shorten(path):
    header, *lines = path.read_text().splitlines()
    path.write_text("\n".join([header, *lines[:4:-1]]))


def reload(study):
    study.open(replace(study.data.source, digest=None))


def present(samples, study):
    return samples & {tuple(row) for row in study.data.dataset.X}


def test_sealed_samples_stay_sealed_through_a_reload_and_another_split(new_study, train, wine_file):
    study = new_study(wine_file)
    study.data.choose_split(Split(sealed=0.2))
    run, _ = train(study)
    sealed = sealed_samples(study)
    reverse_and_shorten(wine_file)
    reload(study)
    assert sealed_samples(study) == present(sealed, study)
    study.data.choose_split(Split(folds=3, seed=4, sealed=0.2))
    assert sealed_samples(study) == present(sealed, study)
    assert not study.is_current(run.job)
    with pytest.raises(InputError, match="as it was before"):
        study.sealed_test_job(run)


def test_sealing_again_seals_the_same_samples(new_study, wine_file):
    study = new_study(wine_file)
    study.data.choose_split(Split(sealed=0.2))
    sealed = sealed_samples(study)
    study.data.choose_split(Split())
    reverse_and_shorten(wine_file)
    reload(study)
    study.data.choose_split(Split(sealed=0.2))
    assert sealed_samples(study) == present(sealed, study)


def test_a_file_comes_back_with_its_seal(new_study, wine_file):
    study = new_study(wine_file)
    study.data.choose_split(Split(sealed=0.2))
    sealed = sealed_samples(study)
    study.open(DataSource("example:iris"))
    study.data.choose_split(Split(folds=3))
    reverse_and_shorten(wine_file)
    study.open(DataSource(str(wine_file)))
    assert sealed_samples(study) == present(sealed, study)


def test_data_that_cannot_be_read_changes_nothing(new_study, tmp_path):
    study = new_study("example:wine")
    before = study.state()
    with pytest.raises(InputError):
        study.open(DataSource(str(tmp_path / "absent.csv")))
    assert study.state() == before and study.data.dataset is not None


def test_a_column_that_gets_another_role_stops_being_an_input():
    source = DataSource("d.csv", inputs=("a", "b", "c"), digest="0")
    assert with_options(source, {"inputs": ("a", "b", "c")}) is None
    changed = with_options(source, {"groups": "b"})
    assert (changed.inputs, changed.groups, changed.digest) == (("a", "c"), "b", None)


def test_a_saved_study_opens_as_it_was_and_follows_its_data(new_study, train, wine_file, tmp_path):
    study = new_study(wine_file)
    assert not states.has_work(study.state())
    study.data.choose_split(Split(seed=2, sealed=0.2))
    study.settings.type_step_parameter("pca", "n_components", "4")
    run, result = train(study)
    train(study, study.sealed_test_job(run))
    assert states.has_work(study.state())
    assert not states.has_work(states.without_work(study.state()))
    save_study(study.state(), study.history.store, tmp_path / "a.remlstudy")

    opened = new_study()
    state, store = open_study(tmp_path / "a.remlstudy")
    opened.restore(state, store)
    assert opened.state() == study.state()
    moved = shutil.move(wine_file, tmp_path / "moved.csv")
    opened.restore(states.with_data_at(state, str(moved)), store)
    opened.open(opened.data.source)
    latest = opened.latest("fisher")
    assert np.array_equal(opened.history.result(latest).probabilities, result.probabilities)
    assert "used 2 times" in opened.sealed_test_job(latest).caveats[0]


def test_runs_of_another_window_are_merged_but_not_those_deleted_here(new_study, train):
    here, there = new_study("example:wine"), new_study("example:wine")
    deleted, _ = train(here)
    last_saved = here.state()
    there.history.restore(last_saved, there.history.store)
    theirs, _ = train(there)
    train(here)
    here.history.delete(deleted)
    assert here.history.merge(there.state(), last_saved) == [theirs]
    assert [run.name for run in here.history.runs] == ["2. Fisher", "3. Fisher"]


def test_a_set_that_is_sealed_while_the_file_is_being_read_stays_sealed(new_study, wine_file):
    study = new_study(wine_file)
    request = study.data.request(replace(study.data.source, test=str(wine_file), digest=None))
    answer = read_data(request, study.data.dataset)
    study.data.choose_split(Split(sealed=0.2))
    study.data.take(request, *answer)
    assert study.data.split.sealed == 0.2
