"""The command and a study give the same numbers and the same warnings."""

import json

import pytest

import classifiers as c
from classifiers import Split
from classifiers.reporting import result_tables
from classifiers.study import caveats

FINAL = "example:wine --model fisher --seal 0.2 --final"


def without_times(summary):
    summary = json.loads(json.dumps(summary))
    return {key: value for key, value in summary.items() if not key.endswith("_seconds")}


def test_one_seed_gives_the_same_split_and_weights(new_study, train, reml):
    study = new_study("example:wine")
    study.settings.choose_model("elm")
    study.settings.type_parameter("hidden", "6")
    study.settings.type_step_parameter("pca", "n_components", "5")
    study.data.choose_split(Split(folds=3, seed=4))
    printed = reml(
        "train example:wine --model elm --set hidden=6 --pca 5 --folds 3 --seed 4 --json"
    )
    assert without_times(printed) == without_times(train(study)[1].summary())
    assert printed["parameters"]["random_state"] == 4


def test_a_split_file_counts_uses_of_the_sealed_set_as_a_study_does(new_study, train, reml):
    study = new_study("example:wine")
    study.data.choose_split(Split(sealed=0.2))
    run, _ = train(study)
    reml("train example:wine --model fisher --seal 0.2 --keep-split kept")
    reml(f"train {FINAL} --keep-split kept --region centre", 2)  # A refused job is no use.
    for _ in range(3):
        printed = reml(f"train {FINAL} --keep-split kept --json")
        _, result = train(study, study.sealed_test_job(run))
        assert without_times(printed) == without_times(result.summary())
    assert "used 3 times" in " ".join(printed["notices"])


def test_every_command_that_tests_the_sealed_set_counts(reml):
    assert "used 2 times" in reml(f"compare {FINAL} --model naive-bayes --keep-split kept")
    tuned = reml("tune example:wine --model elm --trials 2 --seal 0.2 --final --keep-split kept")
    assert "used 3 times" in tuned
    assert "used 4 times" in reml(f"train {FINAL} --keep-split kept")
    region_test = "regions example:digits --model fisher --region centre --seeds 2"
    assert "used 3 times" in reml(f"{region_test} --seal 0.2 --final --keep-split digits")


def test_without_a_split_file_the_command_says_that_it_cannot_count(reml):
    assert reml(f"train {FINAL}").count(caveats.SEALED_SET_UNCOUNTED) == 1
    assert "fair only" not in reml("train example:wine --model fisher --seal 0.2")


@pytest.mark.parametrize(("option", "positive"), [("", 1), ("--positive {0}", 0)])
def test_two_class_scores_are_the_positive_class_everywhere(reml, tmp_path, option, positive):
    result = c.run(c.Job("example:xor", "fisher"))
    line = f"train example:xor --model fisher {option.format(*result.classes)}"
    title = f"Recall, of {result.classes[positive]}"
    printed = reml(f"{line} --export scores.md")
    assert title in printed and "macro" not in printed
    assert title in (tmp_path / "scores.md").read_text("utf-8")
    if option:
        result = result.at_threshold(result.classes[positive])
    else:  # The released keys keep their meanings.
        summary = reml(f"{line} --json")
        assert summary["positive"] is None and summary["threshold"] is None
        assert summary["macro"]["recall"] == pytest.approx(result.metrics.recall.mean())
    assert result_tables.overall_values(result)[title][0] == result.metrics.recall[positive]
