"""No output replaces an input, and what the system refuses is an error, not a traceback."""

import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import classifiers as c
from classifiers import InputError, Job
from classifiers.model_selection.comparison import Comparison

STUDY = Path(__file__).parent.parent / "storage/version1/study.remlstudy"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's file names.")


@pytest.fixture
def files(tmp_path, reml):
    iris = c.load("example:iris")
    frame = pd.DataFrame(iris.X, columns=list("abcd")).assign(label=iris.y)
    for name in ("d.csv", "t.csv", "new.csv", "table.html"):
        frame.to_csv(name, index=False)
    frame[["label"]].to_csv("y.csv", index=False)
    frame[list("abcd")].to_csv("x.csv", index=False)
    rng = np.random.default_rng(0)
    for number, name in enumerate(["confusion", *range(19)]):
        (folder := tmp_path / "set" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(256, size=(6, 6), dtype=np.uint8)).save(folder / f"{name}.png")
    Path("set/list.csv").write_text(
        "file,label\n"
        + "".join(f"{p.parent.name}/{p.name},{p.parent.name}\n" for p in Path("set").glob("*/*"))
    )
    Path("boxes.csv").write_text(
        "file,x,y,w,h\n" + "".join(f"{p.name},1,1,3,3\n" for p in Path("set").glob("*/*"))
    )
    Path("job.json").write_text(Job("d.csv", "fisher").to_json())
    shutil.copy(STUDY, "study.html")
    reml("train d.csv --model fisher --save m.reml")
    shutil.copy("m.reml", "model.csv")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "predict m.reml new.csv --out new.csv",
        "predict m.reml new.csv --out ./set/../new.csv",
        "predict m.reml new.csv --out d.csv",
        "predict model.csv new.csv --out model.csv",
        "train d.csv --model fisher --save d.csv",
        "train d.csv --model fisher --save other.reml --export d.csv",
        "train d.csv --model fisher --keep-split d.csv",
        "train d.csv --test t.csv --model fisher --export t.csv",
        "train x.csv --labels-file y.csv --model fisher --export y.csv",
        "train table.html --model fisher --report table.html",
        "train --job job.json --save job.json",
        "train --job job.json --export d.csv",
        "train set --model fisher --plots set/a",
        "train set/list.csv --model fisher --save set/b/0.png",
        "train set --model fisher --boxes boxes.csv --export boxes.csv",
        "tune d.csv --model svm --export d.csv",
        "compare d.csv --export d.csv",
        "regions set --model fisher --boxes boxes.csv --export boxes.csv",
        "export m.reml --onnx m.reml",
        "export m.reml --onnx d.csv",
        "export m.reml --onnx t.csv --check-on t.csv",
        "report study.html --out study.html",
    ],
)
def test_no_output_replaces_an_input(files, reml, line):
    before = files()
    assert "which is an input of this work" in reml(line, status=2)
    assert files() == before


@needs_linux
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_through_a_link(files, reml, link):
    link("new.csv", "link.csv")
    for line in ("new.csv --out link.csv", "link.csv --out new.csv"):
        assert "is an input" in reml(f"predict m.reml {line}", status=2)


def test_nor_the_table_that_labels_a_folder(files, reml):
    for path in list(Path("set").glob("*/*")):
        path.rename(f"set/{path.name}")
    reml("train set --model fisher --save p.reml")
    before = files()
    assert "is an input" in reml("predict p.reml set --out set/list.csv", status=2)
    with pytest.raises(InputError, match="is an input"):
        c.save_tables(c.run(Job("set", "fisher")), "set/list.csv")
    assert files() == before


def test_nor_in_python_but_an_earlier_output_is_replaced(files, reml):
    fitted, before = c.fit(Job("d.csv", "fisher")), files()
    model = c.Model.of(fitted)
    for write in (
        lambda: c.save_model(fitted, "d.csv"),
        lambda: c.save_tables(fitted.result, "d.csv"),
        lambda: c.save_tables(model.apply(model.read("new.csv")), "new.csv"),
    ):
        with pytest.raises(InputError, match="is an input"):
            write()
    assert files() == before
    for _ in range(2):
        assert reml("train set --model fisher --save m.reml --export set/out.xlsx --plots figures")


LONG = "x" * 300


@pytest.mark.parametrize(
    "line",
    [
        f"inspect {LONG}.csv",
        "inspect ~absent.csv",
        f"train d.csv --model fisher --save {LONG}.reml",
        f"train d.csv --model fisher --export {LONG}.csv",
        f"train d.csv --model fisher --export {LONG}/a.csv",
        f"train d.csv --model fisher --plots {LONG}",
        f"train d.csv --model fisher --keep-split {LONG}",
        "train d.csv --model fisher --report d.csv/a.html",
        f"train set --model fisher --boxes {LONG}.csv",
        f"train --job {LONG}.json",
        f"predict {LONG}.reml d.csv",
        f"predict m.reml d.csv --out {LONG}.csv",
        f"export m.reml --onnx {LONG}.onnx",
        f"report {LONG}.remlstudy --out a.html",
        f"reproduce --data {LONG}",
    ],
    ids=lambda line: line.replace(LONG, "LONG"),
)
def test_a_path_that_the_system_refuses(files, reml, line):
    assert "Cannot" in reml(line, status=2)


def test_a_long_name_that_the_system_takes(files, reml):
    name = "猫" * 80 + ".csv"
    reml(f"predict m.reml d.csv --out {name}")
    assert len(pd.read_csv(name)) == 150


@needs_linux
def test_names_that_are_not_utf8(files, reml):
    odd = os.fsdecode(b"caf\xe9")
    Path("set/list.csv").unlink()
    Path("set/a/1.png").rename(f"set/a/{odd}.png")
    Path("set/b").rename(f"set/{odd}")
    Path(f"set/{odd}.txt").touch()
    Path("set").rename(odd)
    outputs = (
        "--export p.csv --export p.xlsx --export p.mat --report r.html --plots f --save n.reml"
    )
    found = reml(f"train {odd} --model fisher --folds 2 {outputs} --plot-format svg --json")
    assert found["classes"] == ["a", r"caf\xe9"]
    assert r"a/caf\xe9.png" in pd.read_csv("p.csv")["sample"].tolist()
    assert reml(f"predict n.reml {odd} --out {odd}.csv --json")["accuracy"] > 0.5
    shutil.copy("d.csv", f"{odd}.txt")
    assert reml(f"train {odd}.txt --model fisher --report r.pdf")


def test_a_control_character_breaks_no_svg(tmp_path):
    iris = c.load("example:iris")
    y, columns = np.char.add(iris.y, "\x01\x1b"), ("a\x02", "b\x0c", "c", "d")
    fitted = c.fit(Job("", "fisher"), c.Dataset(iris.X, y, columns=columns))
    for subject in (fitted.result, c.importance(fitted), c.decision_regions(fitted)):
        c.save_figures(subject, tmp_path, "svg")
    assert len([ElementTree.parse(path) for path in tmp_path.iterdir()]) > 8


@pytest.mark.parametrize("kind", ["csv", "xlsx", "mat", "tex", "md"])
def test_an_empty_comparison(tmp_path, kind):
    with pytest.raises(InputError, match="comparison is empty"):
        c.save_tables(Comparison.of([], {"SVM": "It failed."}), tmp_path / f"a.{kind}")


def test_a_copied_command_refuses_changed_data(files, reml):
    result = c.run(Job("d.csv", "fisher"))
    line = c.as_command(result.job).removeprefix("reml ")
    assert reml(f"{line} --json")["accuracy"] == result.accuracy
    pd.read_csv("d.csv")[1:].to_csv("d.csv", index=False)
    assert "it has changed" in reml(line, status=2)


def test_the_command_keeps_a_split(files, reml):
    line = (
        "train d.csv --model fisher --seal 0.2 --final --keep-split kept --export predictions.csv"
    )
    reml(line)
    sealed = set(pd.read_csv("predictions.csv")["sample"])
    pd.read_csv("d.csv")[10:].to_csv("d.csv", index=False)
    reml(line)
    assert set(pd.read_csv("predictions.csv")["sample"] + 10) == sealed - set(range(12))
