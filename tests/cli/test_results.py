"""Exploring, comparing, tuning and applying, from the command."""

import csv

import pytest

import classifiers as c
from classifiers import Job, Split


@pytest.mark.slow
def test_views_and_questions(reml, tmp_path):
    fitted = c.fit(Job("example:breast-cancer", "fisher"))
    line, result = "train example:breast-cancer --model fisher", fitted.result
    for options, expected in (
        ("--part training", result.on_training_part()),
        ("--part cross-validated", c.cross_validated(fitted)),
        ("--positive malignant --threshold 0.05", result.at_threshold("malignant", 0.05)),
        (
            "--seal 0.2 --final",
            c.run(Job(result.job.data, "fisher", split=Split(sealed=0.2, final=True))),
        ),
    ):
        assert reml(f"{line} {options} --json")["confusion"] == expected.confusion.tolist()
    text = reml(
        "train example:xor --model svm --plots p --plot-format svg --learning-curve --importance "
        f"--decision-regions {','.join(c.load('example:xor').columns)} "
        "--export a.xlsx --export metrics.tex --report a.html"
    )
    assert "95 % interval" in text and "Majority baseline" in text
    made = {path.name for path in tmp_path.rglob("*.*")}
    assert made >= {
        "learning-curve.svg",
        "importance.svg",
        "decision-regions.svg",
        "a.xlsx",
        "a.html",
    }


@pytest.mark.slow
@pytest.mark.parametrize("what", ["3", "all", "#2"])
def test_occlusion(reml, tmp_path, what):
    reml(f"train example:digits --model fisher --plots p --plot-format pdf --occlusion {what}")
    assert (tmp_path / "p/occlusion.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_compare_and_tune(reml, tmp_path):
    found = reml("compare example:iris --folds 3 --preset fast --export all.csv --json")
    accuracies = [run["accuracy"] for run in found["runs"]]
    assert len(accuracies) >= 9 and accuracies == sorted(accuracies, reverse=True)
    assert len((tmp_path / "all.csv").read_text().splitlines()) == len(accuracies) + 1
    assert "leads with" in reml("compare example:iris --model elm --model svm --plots p")
    tuned = reml("tune example:wine --model svm --trials 5 --plots p --json")
    result, _ = c.tune(Job("example:wine", "svm"), trials=5)
    assert len(tuned["trials"]) == 5 and tuned["accuracy"] == result.accuracy
    assert (tmp_path / "p/tuning.png").exists() and (tmp_path / "p/ranking.png").exists()


def test_train_save_predict_export(reml, tmp_path):
    rows = [f"{n % 7},{'red' if n % 2 else 'blue'},{'odd' if n % 2 else 'even'}" for n in range(40)]
    (tmp_path / "a.csv").write_text("\n".join(["size,colour,label", *rows]))
    (tmp_path / "new.csv").write_text("note;colour;size\nx;blue;3\ny;red;\n")
    (tmp_path / "wrong.csv").write_text("size,color\n1,red\n2,blue\n")
    reml("train a.csv --model elm --folds 2 --save m.reml")
    assert reml("predict m.reml a.csv --json")["accuracy"] == 1
    assert "Classified 2 samples." in reml("predict m.reml new.csv --out out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["predicted"] for row in csv.DictReader(file)] == ["even", "odd"]
    assert "'colour'" in reml("predict m.reml wrong.csv", 2)
    assert "40 real samples" in reml("export m.reml --onnx m.onnx")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--importance", "Give --plots"),
        ("--save no/m.reml", "folder that exists"),
        ("--export a.doc", "End the name"),
        ("--threshold 0.3", "just two classes"),
        ("--final", "needs a sealed set"),
        ("--plots p --plot-size big", "centimetres"),
    ],
)
def test_refusals(reml, options, message):
    assert message in reml(f"train example:iris --model fisher {options}", 2)


def test_a_result_says_what_was_given_as_well_as_what_was_chosen(reml):
    lines = reml("train example:iris --model svm --preset fast --set C=7").splitlines()
    assert "Given: preset fast; C\N{NO-BREAK SPACE}7" in lines
