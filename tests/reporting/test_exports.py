"""What leaves the toolbox: tables, figures, reports and code."""

import csv
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest
from PIL import Image
from scipy.io import loadmat

import classifiers as c
from classifiers import Dataset, DataSource, InputError, Job, Look, Split
from classifiers.cli.main import main
from classifiers.reporting.scripts import portable

LONG = "a class whose name goes on and on, far past what any axis has room for"
NAMES = sorted(["=1+1", "<b>", "$x^2$ 5%", "Ωμέγα|ж", LONG])


@pytest.fixture(scope="module")
def awkward():
    y_true = np.arange(100) % 5
    X = np.random.default_rng(0).normal(size=(100, 2)) + y_true[:, None]
    return c.fit(
        Job("odd.csv", "fisher"), Dataset(X, np.array(NAMES)[y_true], columns=("$a$", "<i>"))
    )


@pytest.fixture
def result(awkward):
    return awkward.result


def test_csv_holds_every_digit_and_no_formula(result, tmp_path):
    c.save_tables(result, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        titles, *rows = csv.reader(file)
    chances = [f"p({name})" for name in result.classes]
    assert titles == ["sample", "label", "predicted", *chances, "unfamiliar"]
    assert {row[1] for row in rows} == set(NAMES) - {"=1+1"} | {"'=1+1"}
    assert np.array_equal(np.array(rows)[:, 3:-1].astype(float), result.probabilities)


def test_excel_holds_text_as_text(result, tmp_path):
    c.save_tables(result, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == ["predictions", "metrics", "classes", "confusion"]
    assert {cell.data_type for page in book for row in page for cell in row} == {"s", "n", "b"}
    titles, *rows = book["confusion"].values
    assert titles[1:] == result.classes and [list(r[1:]) for r in rows] == result.confusion.tolist()
    assert next(book["metrics"].values) == ("test", "model", "majority baseline")
    assert list(book["metrics"].values)[1][:2] == ("Accuracy", pytest.approx(result.accuracy))


def test_matlab(result, tmp_path):
    c.save_tables(result, tmp_path / "a.mat")
    found = loadmat(tmp_path / "a.mat", simplify_cells=True)
    assert tuple(found["confusion"]["true_class"]) == result.classes
    assert np.array_equal(found["confusion"]["values"], result.confusion)
    assert np.array_equal(found["predictions"]["values"][:, 1:], result.probabilities)


def test_latex_and_markdown(result, tmp_path):
    for name in ("classes.tex", "classes.md"):
        c.save_tables(result, tmp_path / name)
    latex, markdown = ((tmp_path / f"classes.{kind}").read_text("utf-8") for kind in ("tex", "md"))
    assert r"\$x\textasciicircum{}2\$ 5\% &" in latex and r"\textless{}b\textgreater{} &" in latex
    assert r"| \<b\> |" in markdown and r"| Ωμέγα\|ж |" in markdown and "| =1+1 |" in markdown


@pytest.mark.parametrize("name", ["confusion", "roc", "precision-recall", "decision-regions"])
def test_names_come_out_whole_and_literal(awkward, name, tmp_path):
    subject = c.decision_regions(awkward) if name == "decision-regions" else awkward.result
    c.save_figure(subject, name, tmp_path / "a.svg")
    c.save_figure(subject, name, tmp_path / "a.png")
    text = Page((tmp_path / "a.svg").read_text("utf-8")).text
    assert all(class_name in text for class_name in NAMES)
    pixels = np.array(Image.open(tmp_path / "a.png").convert("L"))
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255  # Nothing is cut off.


def test_size_resolution_and_font(clutter_result, result, tmp_path):
    c.save_figures(clutter_result, tmp_path, "png", Look((25.4, 12.7), 120, 11))
    assert {Image.open(path).size for path in tmp_path.iterdir()} == {(1200, 600)}
    assert len(list(tmp_path.iterdir())) == len(clutter_result.figures)
    with pytest.raises(InputError, match="does not fit 5×4 cm"):
        c.save_figure(result, "confusion", tmp_path / "a.png", Look((5, 4), 100, 14))


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_comment(self, data):
        self.handle_data(unescape(data))  # An SVG has each text as outlines, after a comment.

    def handle_data(self, data):
        if data.strip():
            self.text += f" {data.strip()}"


def test_the_report_stands_alone(awkward, result, tmp_path):
    runs = {
        "<script>": result,
        "two": c.run(replace(result.job, model="naive-bayes"), awkward.data),
    }
    c.save_report(runs, tmp_path / "a.html")
    page = Page((tmp_path / "a.html").read_text("utf-8"))
    assert not page.tags & {"b", "i", "script", "link"}
    assert len(page.links) > 10 and all(link.startswith("data:image/png") for link in page.links)
    for text in (
        *NAMES,
        "<script>",
        "odd.csv",
        "30 % held out",
        "shrinkage",
        np.__version__,
        "McNemar",
    ):
        assert text in page.text
    c.save_report(result, tmp_path / "a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    assert content.count(b"/Type /Page ") == content.count(b"/MediaBox [ 0 0 595.44 841.68 ]") > 1
    assert content.count(b"/Subtype /Image") == len(result.figures) - 1


@pytest.mark.slow
@pytest.mark.parametrize(("count", "n_classes"), [(30, 2), (1000, 200)])
def test_every_figure_draws_at_the_extremes(count, n_classes, tmp_path):
    from classifiers.reporting.figures.catalogue import render
    from classifiers.reporting.figures.style import Colours

    rng, y_true = np.random.default_rng(0), np.arange(count) % n_classes
    data = Dataset(
        rng.normal(size=(count, 3)) + 2 * rng.normal(size=(n_classes, 3))[y_true], y_true
    )
    fitted = c.fit(job := Job("", "fisher"), data)
    asked = (ask(fitted) for ask in (c.learning_curve, c.importance, c.decision_regions))
    others = c.compare(job, data, ["fisher", "naive-bayes"]), c.tune(job, data, trials=2)[1]
    for subject in (fitted.result, *asked, *others):
        for name in subject.figures:
            pixels, (_, _, width, height) = render(subject, name, (700, 300), 1, Colours())
            assert pixels.shape == (300, 700, 4) and width * height > 0.08, name


@pytest.fixture
def jobs(tmp_path):
    iris, path = c.load("example:iris"), tmp_path / "it's $here.csv"
    lines = (f"{a},{b},{d},{label}" for (a, b, d, _), label in zip(iris.X, iris.y, strict=True))
    path.write_text("\n".join(['a,"b,b",d,kind', *lines]))
    source = DataSource(str(path), targets="kind", rename={"setosa": "-x y"})
    tuned = c.tune(Job(source, "svm", split=Split(folds=2, seed=3)), trials=6)[0].job
    options = {"preset": "fast", "regions": ["centre", "rect:1,1,3,3@2"], "pca": 20, "seed": 4}
    return [
        Job(
            "example:digits", "ml-elm", parameters={"hidden": (50, 200), "ridge": 1 / 3}, **options
        ),
        Job(source, "elm", split=Split(0.4, seed=2, sealed=0.2)),
        Job(replace(source, inputs=("a", "b,b")), "elm"),
        tuned,
    ]


@pytest.mark.slow
def test_copied_code_gives_the_runs_numbers(jobs, tmp_path, capsys, monkeypatch):
    needed_a_file = []
    for job in jobs:
        result, found = c.run(job), {}
        exec(c.as_python(result.job), found)
        assert np.array_equal(found["result"].probabilities, result.probabilities)
        (tmp_path / "job.json").write_text(portable(result.job).to_json())
        needed_a_file.append(c.as_command(result.job) is None)
        line = c.as_command(result.job) or c.as_command(result.job, tmp_path / "job.json")
        monkeypatch.setattr(sys, "argv", [*shlex.split(line), "--json"])
        capsys.readouterr()
        with pytest.raises(SystemExit, match="0"):
            main()
        summary = json.loads(capsys.readouterr().out)
        assert summary["auc"] == result.summary()["auc"] and summary["accuracy"] == result.accuracy
    assert needed_a_file[0] is False and needed_a_file[2:] == [True, True]
    script = [sys.executable, "-c", c.as_python(result.job)]
    assert subprocess.check_output(script, text=True).startswith(f"{result.accuracy}\n")
