"""The warnings that only a study's past can give."""

from dataclasses import replace

import pytest

import classifiers as c
from classifiers import Split
from classifiers.regions.spec import Box
from classifiers.study import caveats, operations


def with_edited_proposals(study):
    study.settings.use_regions(True)
    drawing = study.layout.with_edited_proposals(
        [Box(1, 1, 3, 3)], study.data.split, study.data.source
    )
    study.drawings[study.data.path] = drawing
    return study


def test_the_sealed_set_warns_from_its_second_use(new_study, train):
    study = new_study("example:wine")
    study.data.choose_split(Split(sealed=0.2))
    run, _ = train(study)
    first_run, first = train(study, study.sealed_test_job(run))
    _, second = train(study, study.sealed_test_job(run))
    assert first_run.name == "2. Fisher, sealed test" and first.scores.part == "sealed test"
    assert not first.job.caveats
    assert "used 2 times" in second.warnings[0]


def test_edited_proposals_leak_only_into_another_split(new_study, train):
    study = with_edited_proposals(new_study("example:digits"))
    assert not study.job().caveats
    study.data.choose_split(Split(seed=1))
    assert train(study)[1].warnings[0] == caveats.LEAKING_REGION
    test = operations.judge_region(study.job(), study.data.dataset, seeds=2)
    assert test.warnings.count(caveats.LEAKING_REGION) == 1
    study.settings.use_regions(False)
    assert not study.job().caveats


def test_proposals_from_one_fold_leak_into_the_others(new_study):
    study = new_study("example:digits")
    study.data.choose_split(Split(folds=3))
    assert with_edited_proposals(study).job().caveats == (caveats.LEAKING_REGION,)


@pytest.mark.parametrize(("sealed_first", "leaks"), [(None, True), (0.2, False)])
def test_a_leak_reaches_the_sealed_set_unless_it_was_sealed_first(
    new_study, train, sealed_first, leaks
):
    study = new_study("example:digits")
    study.data.choose_split(Split(sealed=sealed_first))
    with_edited_proposals(study)
    _, result = train(study)
    search = replace(result.job, parameters={"shrinkage": 0.5}, tuned=("shrinkage",))
    study.restore_run(
        study.history.add(replace(result, identity="0" * 32, job=search), study.drawing)
    )
    study.data.choose_split(Split(seed=1, sealed=0.2))
    run, _ = train(study)
    both = {caveats.LEAKING_REGION, caveats.TUNED_ELSEWHERE}
    assert set(run.job.caveats) == both
    assert set(study.sealed_test_job(run).caveats) == (
        {*both, caveats.SEALED_TOO_LATE} if leaks else set()
    )


@pytest.mark.parametrize(
    ("n_uses", "all_counted", "shown"), [(1, False, 3), (2, True, 3), (4, True, 4)]
)
def test_a_job_file_that_has_a_count_of_sealed_tests_keeps_one(n_uses, all_counted, shown):
    job = c.Job("", "fisher", caveats=[caveats.SEALED_SET_REUSED.format(n_uses=3)])
    job = caveats.with_sealed_set_caveat(job, n_uses, all_counted=all_counted)
    assert job.caveats == (caveats.SEALED_SET_REUSED.format(n_uses=shown),)


def test_tuned_settings_are_fair_only_on_the_split_of_their_search(new_study):
    study = new_study("example:wine")
    study.settings.choose_model("elm")
    # The first trial, which is the job as it is, must be beaten for anything to count as tuned.
    job = c.Job(study.data.source, "elm", parameters={"hidden": 3}, regions=())
    result, _ = operations.tune(job, study.data.dataset, study.history.store, 60, trials=10)
    run = study.history.add(result, tuned=True)
    assert run.name == "1. ELM, tuned" and run.job.tuned

    study.restore_run(run)
    assert study.job().tuned == run.job.tuned and not study.job().caveats
    study.data.choose_split(Split(seed=1))
    assert study.job().caveats == (caveats.TUNED_ELSEWHERE,)
    study.settings.choose_preset("default")
    assert not study.job().caveats


@pytest.mark.parametrize("way", ["python", "command"])
def test_a_copied_run_keeps_its_warning(new_study, train, reml, tmp_path, way):
    study = with_edited_proposals(new_study("example:digits"))
    study.data.choose_split(Split(seed=1))
    run, result = train(study)
    if way == "python":
        names = {}
        exec(c.as_python(run.job), names)
        again = names["result"].summary()
    else:
        assert c.as_command(run.job) is None  # So the window saves a job file.
        (tmp_path / "job.json").write_text(run.job.to_json())
        again = reml("train --job job.json --json")
    assert caveats.LEAKING_REGION in again["notices"]
    assert again["notices"] == result.summary()["notices"]
