"""What a test on the sealed set says of the work that came before it."""

from dataclasses import replace
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from classifiers import DataSource, Split, load
from classifiers.regions.spec import Box
from classifiers.storage.study import open_study, save_study
from classifiers.study import caveats, operations

SEALED = Split(sealed=0.2)


def write_images(path, n_samples=60):
    """Writes images of 4×4 by 15 people. A longer file starts with the samples of a shorter."""
    X = np.random.default_rng(0).integers(256, size=(n_samples, 4, 4), dtype=np.uint8)
    numbers = np.arange(n_samples)
    np.savez(path, X=X, y=numbers % 2, team=numbers % 15)
    return DataSource(str(path), inputs="X", targets="y", groups="none")


@pytest.fixture
def study(new_study, tmp_path):
    study = new_study()
    study.open(write_images(tmp_path / "images.npz"))
    return study


def reopen(study, **options):
    study.open(replace(study.data.source, digest=None, **options))


def add_samples(study):
    write_images(study.data.path, 90)
    reopen(study)


def sealed_rows(study):
    return set(study.data.split.unsealed(study.data.dataset).test)


def propose(study):
    study.settings.use_regions(True)
    data = study.data
    drawing = study.layout.with_edited_proposals([Box(1, 1, 2, 2)], data.split, data.source)
    study.drawings[data.path] = drawing


def tune(study, train):
    """Adds a run as a search would, and takes its settings."""
    job = replace(study.job(), parameters={"shrinkage": 0.5}, tuned=("shrinkage",))
    run, _ = train(study, job)
    study.restore_run(run)
    return run


def sealed_caveats(study, train):
    return set(study.sealed_test_job(train(study)[0]).caveats)


def saved_and_opened(study, new_study, tmp_path):
    path = tmp_path / f"{uuid4().hex}.remlstudy"
    save_study(study.state(), study.history.store, path)
    opened = new_study()
    state, store = open_study(path)
    opened.restore(state, replace(store, folder=opened.history.store.folder))
    opened.open(opened.data.source)
    return opened


CHANGES = {
    "seed": lambda study: study.data.choose_split(Split(sealed=0.2, seed=1)),
    "folds": lambda study: study.data.choose_split(Split(sealed=0.2, folds=3)),
    "smaller share": lambda study: study.data.choose_split(Split(sealed=0.1)),
    "larger share": lambda study: study.data.choose_split(Split(sealed=0.3)),
    "groups": lambda study: reopen(study, groups="team"),
    "size": lambda study: reopen(study, size="6x6"),
    "more samples": add_samples,
    "more samples, sealed anew": lambda study: (
        add_samples(study),
        study.data.choose_split(Split(sealed=0.3)),
        study.data.choose_split(SEALED),
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_warnings_stay_just_if_a_sample_that_was_open_is_sealed_now(
    study, train, new_study, tmp_path, change
):
    study.data.choose_split(SEALED)
    once_open = set(range(60)) - sealed_rows(study)
    propose(study)
    tune(study, train)
    CHANGES[change](study)
    study = saved_and_opened(study, new_study, tmp_path)

    leaks = bool(once_open & sealed_rows(study))
    assert leaks == (change in ("larger share", "groups", "more samples, sealed anew"))
    study.data.choose_split(replace(study.data.split.unpinned(), seed=2))
    every = {caveats.LEAKING_REGION, caveats.TUNED_ELSEWHERE, caveats.SEALED_TOO_LATE}
    assert sealed_caveats(study, train) == (every if leaks else set())


def test_another_sheet_deals_the_sealed_set_anew(new_study, train, tmp_path):
    iris = load("example:iris")
    table = pd.DataFrame(iris.X, columns=iris.columns).assign(label=iris.y)
    with pd.ExcelWriter(tmp_path / "iris.xlsx") as book:
        table.to_excel(book, sheet_name="first", index=False)
        table[::-1].to_excel(book, sheet_name="second", index=False)
    study = new_study()
    study.open(DataSource(str(tmp_path / "iris.xlsx"), sheet="first"))
    study.data.choose_split(SEALED)
    tune(study, train)
    reopen(study, sheet="second")
    assert sealed_caveats(study, train) == {caveats.TUNED_ELSEWHERE, caveats.SEALED_TOO_LATE}


def test_proposals_leak_when_other_groups_deal_equal_settings_anew(study):
    propose(study)
    reopen(study, size="6x6")
    assert not study.job().caveats
    reopen(study, groups="team")
    assert study.data.split == Split() and study.job().caveats == (caveats.LEAKING_REGION,)


def test_proposals_leak_into_a_set_that_equal_settings_sealed_anew(study, train):
    study.data.choose_split(SEALED)
    propose(study)
    CHANGES["more samples, sealed anew"](study)
    assert study.data.split == SEALED
    assert sealed_caveats(study, train) == {caveats.LEAKING_REGION}


def test_further_proposals_after_the_sealing_do_not_clear_the_first(study, train):
    propose(study)
    study.data.choose_split(SEALED)
    propose(study)
    assert sealed_caveats(study, train) == {caveats.LEAKING_REGION}


def test_a_deleted_search_still_leaks(study, train):
    study.history.delete(tune(study, train))
    study.data.choose_split(SEALED)
    assert sealed_caveats(study, train) == {caveats.TUNED_ELSEWHERE, caveats.SEALED_TOO_LATE}


def test_a_sealed_test_of_tuned_settings_is_no_search(study, train):
    study.data.choose_split(SEALED)
    train(study, study.sealed_test_job(tune(study, train)))
    assert study.job().tuned == ("shrinkage",) and not study.job().caveats


def test_a_deleted_sealed_test_counts_after_saving_and_reopening(study, train, new_study, tmp_path):
    study.data.choose_split(SEALED)
    source = study.data.source
    run, _ = train(study)
    test, _ = train(study, study.sealed_test_job(run))
    study.history.delete(test)
    study.history.delete(run)
    study.open(DataSource("example:iris"))
    study = saved_and_opened(study, new_study, tmp_path)
    assert not sealed_caveats(study, train)
    study.open(source)
    assert sealed_caveats(study, train) == {caveats.SEALED_SET_REUSED.format(n_uses=2)}


def test_a_test_that_another_window_deleted_counts_once(study, train, new_study):
    study.data.choose_split(SEALED)
    run, _ = train(study)
    shared_test, _ = train(study, study.sealed_test_job(run))
    last_saved = study.state()
    there = new_study()
    there.restore(last_saved, study.history.store)
    there.open(there.data.source)
    there.history.delete(shared_test)
    there.history.delete(train(there, there.sealed_test_job(run))[0])
    study.history.merge(there.state(), last_saved)
    assert study.count_sealed_tests(study.data.path) == 2


def test_sealing_after_a_run_warns_in_the_result(study, train):
    train(study)
    study.data.choose_split(SEALED)
    run, result = train(study)
    assert not result.caveats
    assert train(study, study.sealed_test_job(run))[1].caveats == (caveats.SEALED_TOO_LATE,)


def test_a_region_test_before_the_sealing_counts_even_once_it_is_replaced(study, train):
    for split in (Split(), SEALED):
        study.data.choose_split(split)
        job = replace(study.job(), regions=("centre",))
        study.history.add_report(
            "Did it help?", operations.judge_region(job, study.data.dataset, 2)
        )
    assert sealed_caveats(study, train) == {caveats.SEALED_TOO_LATE}


@pytest.mark.parametrize(
    ("earlier", "was_seen"), [("tested on it", True), ("held out", False), ("lacked it", False)]
)
def test_a_test_set_of_its_own_is_seen_only_by_runs_that_tested_on_it(
    study, train, tmp_path, earlier, was_seen
):
    test = write_images(tmp_path / "test.npz", 20).path
    if earlier != "lacked it":
        reopen(study, test=test)
    study.data.choose_split(Split(holdout=0.3) if earlier == "held out" else Split())
    train(study)
    reopen(study, test=test)
    study.data.choose_split(SEALED)
    assert sealed_caveats(study, train) == ({caveats.SEALED_TOO_LATE} if was_seen else set())


def test_repeating_the_sealed_test_on_other_features_is_a_second_use(study, train):
    study.data.set_split(SEALED)
    run, _ = train(study)
    assert study.job_on_other_features(run, "pretrained").caveats == ()
    sealed_run, _ = train(study, study.sealed_test_job(run))
    again = study.job_on_other_features(sealed_run, "pretrained")
    assert again.caveats == (caveats.SEALED_SET_REUSED.format(n_uses=2),)
