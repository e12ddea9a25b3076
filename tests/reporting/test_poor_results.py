"""A run that does not beat the majority baseline is called poor, with advice for its case."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import binomtest

from classifiers import DataSource, Job, Split, run, save_report
from classifiers.reporting.poor_results import poor_result


@pytest.fixture
def table(tmp_path):
    def write(X, y, **columns):
        frame = pd.DataFrame(X).add_prefix("x").assign(**columns, label=[f"c{n}" for n in y])
        frame.to_csv(tmp_path / "table.csv", index=False)
        return str(tmp_path / "table.csv")

    return write


def noise(n_samples, n_columns):
    return np.random.default_rng(0).normal(size=(n_samples, n_columns))


@pytest.mark.parametrize(
    "job",
    [
        Job("example:iris", "fisher"),
        Job("example:wine", "naive-bayes", split=Split(folds=5)),
        Job("example:xor", "svm"),
    ],
)
def test_a_good_run_gets_no_remark(job):
    assert poor_result(run(job)) == ""


def test_the_p_value_is_mcnemars_and_xor_calls_for_curves():
    result = run(Job("example:xor", "fisher"))
    baseline_hits = result.y_true == result.majority_class
    n_wins = np.sum(result.scores.hits & ~baseline_hits)
    n_losses = np.sum(~result.scores.hits & baseline_hits)
    verdict = poor_result(result)
    assert f"(p = {binomtest(int(n_wins), int(n_wins + n_losses)).pvalue:.3f})" in verdict
    assert "curved" in verdict
    assert "each feature alone" in poor_result(run(Job("example:xor", "naive-bayes")))
    assert poor_result(result.on_training_part()) == ""


def test_a_tiny_table_calls_for_cross_validation(table):
    y = np.arange(16) % 2
    path = table(noise(16, 2) + 8 * y[:, np.newaxis], y)
    result = run(Job(path, "fisher"))
    assert result.accuracy == 1
    assert f"only {len(result.y_true)} test samples" in poor_result(result)
    assert "cross-validation or more data" in poor_result(result)


def test_a_few_groups_count_for_less_than_their_samples(table):
    person = np.arange(400) // 40
    path = table(noise(400, 2) + 8 * (person % 2)[:, np.newaxis], person % 2, person=person)
    result = run(Job(DataSource(path, groups="person"), "fisher"))
    assert result.accuracy == 1 and re.search(r"only \d test groups", poor_result(result))
    assert poor_result(replace(result, scores=replace(result.scores, groups=None))) == ""


def test_unequal_classes_are_judged_by_balanced_accuracy(table):
    y = (np.arange(3000) % 20 == 0).astype(int)
    path = table(noise(3000, 2) + 0.9 * y[:, np.newaxis], y)
    assert "class weights" in poor_result(run(Job(path, "fisher")))
    verdict = poor_result(run(Job(path, "fisher", parameters={"class_weight": "balanced"})))
    assert "less accurate than" in verdict and "does beat chance" in verdict


def test_random_labels_are_memorised_or_else_suspected(table):
    y = np.arange(400) % 2
    assert "memorised" in poor_result(run(Job(table(noise(400, 250), y), "naive-bayes")))
    folds = Split(folds=5)
    assert "labels" in poor_result(run(Job(table(noise(400, 2), y), "svm", split=folds)))


def test_pixels_of_photographs_call_for_pretrained_features(tmp_path):
    generator = np.random.default_rng(0)
    for number in range(12):
        (folder := tmp_path / "ab"[number % 2]).mkdir(exist_ok=True)
        pixels = generator.integers(0, 256, (200, 200), np.uint8)
        Image.fromarray(pixels).save(folder / f"{number}.bmp")
    result = run(Job(tmp_path, "naive-bayes", features="pixels"))
    assert "try pretrained features" in poor_result(result)


def test_the_command_and_the_report_say_it_too(reml, tmp_path):
    result = run(Job("example:xor", "fisher"))
    assert poor_result(result) in reml("train example:xor --model fisher")
    save_report(result, tmp_path / "report.html")
    assert poor_result(result) in (tmp_path / "report.html").read_text()
