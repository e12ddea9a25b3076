import subprocess
import sys

import numpy as np
import pytest

from classifiers import Job, Split, load, run


def test_inspect(reml):
    found = reml("inspect example:iris --json")
    assert (found["n_samples"], found["n_features"], found["image_shape"]) == (150, 4, None)
    assert found["classes"] == {"setosa": 50, "versicolor": 50, "virginica": 50}
    assert "1,797 images of 8×8, 10 classes" in reml("inspect example:digits")


@pytest.mark.slow
def test_train_gives_pythons_numbers_and_the_plots(reml, clutter_result, tmp_path):
    found = reml(
        "train example:digits-in-clutter --model re-ml-elm --region rect:8,8,8,8@2 "
        "--plots out/figures --json"
    )
    assert found["accuracy"] == clutter_result.accuracy
    assert found["confusion"] == clutter_result.confusion.tolist()
    assert found["classes"] == list("0123456789")
    assert found["parameters"]["hidden"] == [400, 1500]
    assert found["fit_seconds"] > found["predict_seconds"] > 0
    names = sorted(path.name for path in (tmp_path / "out/figures").iterdir())
    assert names == sorted(f"{name}.png" for name in clutter_result.figures) and len(names) == 7


def test_options_and_a_job_file_say_the_same(reml, tmp_path):
    wine = load("example:wine")
    (tmp_path / "study").mkdir()
    np.savez(tmp_path / "study/wine.npz", X=wine.X, y=wine.y)
    options = {"parameters": {"hidden": (9, 40)}, "split": Split(folds=3, seed=5), "seed": 5}
    (tmp_path / "study/job.json").write_text(Job("wine.npz", "ml-elm", **options).to_json())
    expected = run(Job("example:wine", "ml-elm", **options)).summary()
    for line in (
        "train --job study/job.json --json",
        "train study/wine.npz --model ml-elm --set hidden=9,40 --folds 3 --seed 5 --json",
    ):
        found = reml(line)
        assert (found["confusion"], found["auc"]) == (expected["confusion"], expected["auc"])
        assert found["parameters"]["random_state"] == 5


def test_class_names_are_not_markup(reml):
    np.savez("a.npz", X=np.eye(2).repeat(5, 0), y=np.repeat(["[red]", ":smile:"], 5))
    out = reml("train a.npz --model elm --test a.npz")
    assert "[red]" in out and ":smile:" in out and "Test accuracy: 100.00 %" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("inspect absent.csv", "Cannot read 'absent.csv'"),
        ("train example:iris", "Give DATA and --model"),
        ("train example:iris --model forest", "no classifier 'forest'"),
        ("train example:iris --model re-ml-elm", "needs images"),
        ("train example:iris --model elm --region centre", "needs images"),
        ("train example:iris --model elm --preset best", "no preset 'best'"),
        ("train example:iris --model elm --set depth=3", "no parameter 'depth'"),
        ("train example:iris --model elm --set hidden=5,000", "cannot be '5,000'"),
        ("train example:iris --model elm --set ridge=nan", "cannot be 'nan'"),
        ("train example:iris --model elm --set hidden", "KEY=VALUE"),
        ("train example:iris --model elm --folds 3 --holdout 0.2", "not both"),
        ("train example:iris --model elm --folds 3 --test example:iris", "at most one"),
        ("train example:iris --model elm --seed -1", "The seed must be"),
        ("train example:iris --model elm --image-shape 3x3", "have 9 values"),
        ("train example:digits --model re-ml-elm --region rect:5,5,9,9", "end at x 7"),
        ("train example:digits --model ml-elm --set hidden=900000,900000", "GiB of memory"),
        ("train example:iris --model cnn", "CNN needs images"),
        ("train example:digits --model cnn --pca 5", "PCA turns them into a table"),
        ("train example:iris --model svm --pca 5", "whole number from 1 to 4"),
        ("train example:iris --model mlp --set rate=1e6 --set optimiser=sgd", "diverged"),
        ("train --job absent.json", "Cannot read"),
        ("train --job a.json --seed 0", "Give --job without them"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(reml, line, message):
    error = reml(line, 2)
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        '{"data": "example:iris"}',
        '{"data": "example:iris", "model": "elm", "split": {"folds": 2.5}}',
        '{"data": "example:iris", "model": ["elm"]}',
        '{"data": "example:iris", "model": "elm", "regions": [3]}',
        '{"data": {"path": "example:iris", "colour": 1}, "model": "elm"}',
    ],
)
def test_bad_job_files(reml, tmp_path, content):
    (tmp_path / "job.json").write_text(content)
    assert "not a job file" in reml("train --job job.json", 2)


@pytest.mark.parametrize("module", ["classifiers.cli.main", "reml_gui.app.application"])
def test_starting_imports_nothing_slow(module):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert module in loaded
    assert not {"torch", "sklearn", "pandas", "matplotlib", "scipy"} & set(loaded)
