"""The command on photographs: the choice of features, the weights, the cache and what is copied."""

import shlex
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from openpyxl import load_workbook
from scipy.io import loadmat

import classifiers as c
from classifiers import Job
from classifiers.core.feature_choice import FELL_BACK_ON_PIXELS
from classifiers.reporting.scripts import portable
from classifiers.utils import computed


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("rich.console.Console.is_terminal", True)


@pytest.mark.parametrize("command", ["train", "compare", "tune --trials 2", "regions --seeds 2"])
def test_falling_back_on_pixels_is_said_first(command, small_album, no_weights, reml):
    out = reml(f"{command} {small_album} --model fisher --region centre --size 12x16")
    assert out.startswith(f"WARNING: {FELL_BACK_ON_PIXELS}")
    assert out.count(FELL_BACK_ON_PIXELS) == 1


@pytest.mark.parametrize("command", ["train", "compare", "tune", "regions"])
def test_features_that_cannot_be_had(command, small_album, no_weights, reml):
    options = "--model fisher --features"
    assert "'pixels'" in reml(f"{command} example:iris {options} deep", status=2)
    line = f"{command} {small_album} --region centre {options} pretrained"
    assert "reml weights" in reml(line, status=2)


def test_a_terminal_is_told_of_the_download(small_album, no_weights, terminal, reml):
    error = reml(f"train {small_album} --model fisher --features pretrained", status=2)
    assert "Downloading the pretrained network DINOv2-small (88 MB" in error
    assert "Apache-2.0" in error


def test_weights_from_a_folder(real_weights, no_weights, reml):
    assert "could not be downloaded" in reml("weights", status=2)
    assert "Cannot read the weights" in reml("weights nowhere", status=2)
    out = reml(f"weights {real_weights.parent}")
    assert "88 MB" in out and "Apache-2.0" in out and str(no_weights.cache) in out
    no_weights.requests.clear()
    assert reml("weights") == out and not no_weights.requests


def test_weights_that_are_damaged_are_downloaded_again(real_weights, no_weights, reml):
    for folder in (no_weights.folder, no_weights.cache):
        (folder / "dinov2-small").mkdir()
    (no_weights.folder / "dinov2-small/model.safetensors").symlink_to(real_weights)
    damaged = no_weights.cache / "dinov2-small/model.safetensors"
    damaged.write_text("cut short")
    assert str(damaged) in reml("weights")
    assert damaged.stat().st_size == real_weights.stat().st_size


def test_cache(mirror, reml, monkeypatch):
    monkeypatch.setenv("REML_CACHE_LIMIT", "50")
    computed.remember({b"key": bytes(2**21)})
    out = reml("cache")
    assert "Size: 2.0 MiB" in out and "Limit: 50 MiB" in out and str(mirror.cache) in out
    assert "Size: 0.0 MiB" in reml("cache --clear")
    assert not computed.recall([b"key"])


def test_inspect_says_that_the_originals_are_used(small_album, reml):
    assert "reads the originals" in reml(f"inspect {small_album}")
    assert "originals" not in reml("inspect example:digits")


def test_outputs_name_the_network(real_weights, small_album, reml):
    out = reml(f"train {small_album} --model fisher --export a.xlsx --export a.mat --report a.html")
    workbook = str(list(load_workbook("a.xlsx")["methods"].values))
    matlab = str(loadmat("a.mat", simplify_cells=True)["methods"]["text"])
    page = Path("a.html").read_text(encoding="utf-8")
    for text in (workbook, matlab, page):
        for words in ("DINOv2-small", "Oquab et al.", "224×224", "not trained further"):
            assert words in text
    assert "Resized" not in out and "Resized" not in page


def repeated(job, reml):
    """Return the features that the job's script, command and job file each train on."""
    names = {}
    with redirect_stdout(None):
        exec(c.as_python(job), names)
    Path("job.json").write_text(portable(job).to_json())
    lines = [" ".join(shlex.split(c.as_command(job))[1:]), "train --job job.json"]
    summaries = [names["result"].summary(), *(reml(f"{line} --json") for line in lines)]
    assert not any(FELL_BACK_ON_PIXELS in summary["notices"] for summary in summaries)
    return {summary["features"] for summary in summaries}


def test_a_run_that_fell_back_is_repeated_on_pixels(
    real_weights, small_album, no_weights, reml, monkeypatch
):
    result = c.run(Job(small_album, "naive-bayes"))
    assert FELL_BACK_ON_PIXELS in result.warnings
    assert any("Resized 12 images" in notice for notice in result.notices)
    monkeypatch.setenv("REML_WEIGHTS", str(real_weights.parent))
    assert repeated(result.job, reml) == {"pixels"}


def test_a_run_on_pretrained_features_asks_for_them(real_weights, small_album, reml):
    job = c.run(Job(small_album, "naive-bayes")).job
    assert repeated(job, reml) == {"pretrained"}
    assert "DINOv2-small" in c.as_python(job) and "--features pretrained" in c.as_command(job)


@pytest.mark.parametrize("name", ["iris", "digits"])
def test_scripts_of_other_data_do_not_grow(name):
    result = c.run(Job(f"example:{name}", "naive-bayes"))
    for script in (c.as_python, c.as_command):
        assert "features" not in script(result.job, has_photographs=result.has_photographs)
