from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.false_alarms import useless
from classifiers import Dataset, InputError, Job, Split, fit, load, occlusion, region_test
from classifiers.evaluation.paired import paired_difference
from classifiers.model_selection import paper_reproduction

CLUTTER = load("example:digits-in-clutter")
SMALL = {"hidden": 300, "scaling": "overall"}


def test_on_one_split_it_is_the_paired_t_test():
    gains = np.random.default_rng(0).choice([-1, 0, 1], (1, 3000), p=(0.1, 0.78, 0.12))
    found, oracle = paired_difference(gains, np.zeros(3000, int)), stats.ttest_1samp(gains[0], 0)
    assert found.p_value == pytest.approx(oracle.pvalue, rel=0.02)
    assert (found.low, found.high) == pytest.approx(tuple(oracle.confidence_interval()), abs=2e-5)


def test_on_folds_it_is_the_corrected_resampled_t_test():
    folds, rng = np.arange(2000) % 5, np.random.default_rng(0)
    gains = (rng.random((1, 2000)) < 0.02 + 0.04 * folds).astype(float)
    by_fold = np.array([gains[0, folds == fold].mean() for fold in range(5)])
    t = by_fold.mean() / np.sqrt((1 / 5 + 400 / 1600) * by_fold.var(ddof=1))
    assert paired_difference(gains, folds).p_value == pytest.approx(2 * stats.t.sf(t, 4))


@pytest.mark.parametrize("noise", ["samples", "seeds", "groups", "few"])
def test_its_level_holds_whatever_the_noise_comes_from(noise):
    rng, count, alarms = np.random.default_rng(0), 40 if noise == "few" else 400, 0
    groups = np.arange(count) // (20 if noise == "groups" else 1)
    for _ in range(600):
        if noise == "seeds":
            gains = rng.normal(0, 0.1, (5, 1)) + rng.normal(0, 0.3, (5, count))
        else:  # Seeds change nothing, as with Fisher's discriminant.
            gains = np.tile(rng.choice([-1, 0, 1], count, p=(0.06, 0.88, 0.06))[groups], (5, 1))
        alarms += paired_difference(gains, np.zeros(count, int), groups).p_value < 0.05
    assert alarms / 600 < 0.07


@pytest.mark.slow
def test_a_useless_region_is_seldom_said_to_help():
    job = Job("x", "elm", parameters=SMALL | {"hidden": 60}, regions="rect:1,1,4,4")
    verdicts = [region_test(job, useless(seed), 3).verdict for seed in range(40)]
    assert verdicts.count("helps") <= 2


@pytest.mark.slow
@pytest.mark.parametrize("split", [Split(), Split(folds=3)])
def test_the_right_region_helps_and_a_wrong_one_hurts(split):
    job = Job("x", "elm", parameters=SMALL, split=split)
    right = region_test(replace(job, regions="rect:8,8,8,8@3"), CLUTTER, 3)
    wrong = region_test(replace(job, regions="rect:0,0,8,8@6"), CLUTTER, 3)
    assert (right.verdict, wrong.verdict, right.overlap) == ("helps", "hurts", 0)
    assert np.array_equal(right.accuracies["baseline"], wrong.accuracies["baseline"])
    assert right.accuracies["baseline"][0] == fit(job, CLUTTER).result.accuracy

    # Beating no region is not enough.
    level = replace(right, over_control=replace(right.over_control, p_value=0.3))
    assert (level.verdict, level.p_value) == ("no clear difference", 0.3)
    assert "not the same size elsewhere" in level.headline()


def test_a_small_test_set_is_named_as_the_reason_for_no_verdict():
    job = Job("x", "elm", parameters=SMALL, regions="rect:8,8,8,8", split=Split(0.2))
    test = region_test(job, CLUTTER.subset(np.arange(1797) < 100), 2)
    assert test.summary()["verdict"] == "no clear difference"
    assert test.headline().startswith("No significant difference")
    reason, method = test.notes()[:2]
    assert "too few test samples" in reason and "Cross-validation or more data" in reason
    assert "20 test samples" in method


def test_the_command(reml, tmp_path):
    line = "regions example:digits-in-clutter --model elm --set hidden=300 --seeds 2"
    found = reml(f"{line} --region auto --plots out --json")
    assert found["verdict"] == "helps" and found["p_value"] < 0.05
    assert found["with_region"] > max(found["baseline"], found["control"]) + 0.05
    assert (tmp_path / "out/region-test.png").exists()
    assert "no region to test" in reml(line, 2)
    reml("train example:digits --model fisher --region auto --plots out --occlusion #3")
    assert (tmp_path / "out/occlusion.png").exists() and (tmp_path / "out/heat.png").exists()


@pytest.mark.parametrize("options", [{}, {"regions": "rect:8,8,8,8@2", "pca": 40}])
def test_the_model_looks_at_the_middle_digit(options):
    fitted = fit(Job("x", "least-squares", **options), CLUTTER, brief=True)
    found = occlusion(fitted, ["3", "7"])
    for falls in found.maps:
        assert falls[8:16, 8:16].mean() > 5 * np.abs(falls[:6]).mean()
    with pytest.raises(InputError, match="Class 'x'"):
        occlusion(fitted, ["x"])


def test_occlusion_is_the_fall_in_log_odds_with_the_pixel_hidden():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 25)).astype(np.float32)
    fitted = fit(Job("x", "svm", regions="centre@2"), Dataset(X, X[:, 12] > 0, (5, 5)), brief=True)
    (test, y_true), pipeline = fitted.test_set(), fitted.pipeline
    rows = np.tile(test.take(slice(4, 5)), (26, 1))
    np.fill_diagonal(rows, fitted.training_set()[0].take(slice(None)).mean(0))
    p = pipeline.classifier.predict_proba(pipeline.transform(test.of(rows, (5, 5))))
    odds = np.log(p[:, y_true[4]] / p[:, 1 - y_true[4]])
    np.testing.assert_allclose(
        occlusion(fitted, sample=4).maps.ravel(), odds[25] - odds[:25], atol=1e-4
    )


def test_the_reconstruction_error_inside_and_outside():
    data = CLUTTER.subset(np.arange(1797) < 400)
    fitted = fit(Job("x", "re-ml-elm", preset="fast", regions="rect:8,8,8,8@3"), data)
    test, errors = fitted.test_set()[0], fitted.result.reconstruction.errors
    back = fitted.pipeline.classifier.reconstruct(fitted.pipeline.transform(test))[:, :576]
    squares = np.square(back - test.take(slice(None))).reshape(-1, 24, 24).mean(0)
    inside = squares[8:16, 8:16].sum()
    expected = np.sqrt([inside / 64, (squares.sum() - inside) / 512])
    assert errors["enhanced"] == pytest.approx(expected, rel=1e-4)
    assert errors["enhanced"][0] < errors["plain"][0]


def test_reproducing_goes_on_after_an_interruption(reml, tmp_path, monkeypatch, tiny_orl):
    assert "no folder named mnist" in reml("reproduce --data nowhere", 2)
    recorded, made = paper_reproduction.write_whole, []

    def interrupted(path, content):
        made.append(path.name)
        if len(made) == 4:
            raise InputError("Interrupted.")
        recorded(path, content)

    monkeypatch.setattr(paper_reproduction, "write_whole", interrupted)
    reml("reproduce --data sets --seeds 2", 2)
    found = reml("reproduce --data sets --seeds 2 --json")
    assert len(made) == 7 and made[3] == made[4] and found["absent"] == ["MNIST", "NORB"]
    job = Job(tiny_orl / "orl", "ml-elm", split=Split(holdout=0.5, seed=1), seed=1)
    assert found["rows"][1]["accuracies"][1] == fit(job).result.accuracy
    assert "stand in for" in (tmp_path / "reproduction/table.md").read_text("utf-8")
    assert (tmp_path / "reproduction/reconstruction-orl.png").exists()
