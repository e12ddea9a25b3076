"""The window asks before the weights are downloaded, and shows which features a run used."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from classifiers import DataSource
from classifiers.core.feature_choice import FELL_BACK_ON_PIXELS
from classifiers.features import weights
from classifiers.utils import computed

THE_FILE = "/dinov2-small/model.safetensors"


@pytest.fixture
def photographs(tmp_path):
    generator = np.random.default_rng(0)
    for number in range(10):
        (folder := tmp_path / "photographs" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        blocks = generator.integers(0, 256, (5, 5, 3), np.uint8)
        Image.fromarray(blocks.repeat(40, 0).repeat(40, 1)).save(folder / f"{number}.bmp")
    return tmp_path / "photographs"


@pytest.fixture
def user(real_weights, no_weights, new_user, photographs):
    """Has photographs open and Fisher chosen, on a computer without the weights."""
    user = new_user()
    user.controller.open(DataSource(str(photographs)))
    user.settle()
    user.pick_model("fisher")
    user.settle()
    return user


def serve(mirror, real_weights):
    (mirror.folder / "dinov2-small").mkdir()
    (mirror.folder / THE_FILE[1:]).symlink_to(real_weights)


def text_of_question(user):
    user.until(user.question)
    return user.question().text()


def buttons(user):
    user.until(user.question)
    return [button.text() for button in user.question().buttons()]


def test_nothing_is_downloaded_unasked(user, no_weights, real_weights):
    serve(no_weights, real_weights)
    window, summary = user.window, user.window.results.summary
    features = window.parameters.features.choice
    assert features.currentText() == "auto: pretrained"
    user.pick_model("cnn")
    assert features.currentText() == "auto: pixels" and not features.isEnabled()
    user.pick_model("fisher")

    for command in ("train", "compare", "tune", "region_test"):
        user.command(command)
        assert buttons(user) == ["Download", "I Have the File…", "Train on Pixels", "Cancel"]
        for fact in ("DINOv2-small", "88 MB", "Apache-2.0", "no image leaves"):
            assert fact in user.question().text()
        user.answer("Cancel")
        assert not user.controller.work.busy

    user.click(window.training.start)
    user.answer("Train on Pixels")
    user.finish()
    assert summary.alert.isVisible() and FELL_BACK_ON_PIXELS in summary.alert.text()
    assert features.currentText() == "auto: pixels"
    user.until(lambda: "majority baseline" in summary.alert.text())
    assert user.train().features == "pixels"  # With no second question.
    user.choose(features, "pretrained")
    assert user.train() is None
    assert "Run ▸ Get the Pretrained Network…" in window.training.problem.text()
    assert not no_weights.requests

    user.click(summary.retrain)
    assert "Train on Pixels" not in buttons(user)
    user.answer("Download")
    user.finish()
    assert no_weights.requests == [THE_FILE]
    result = user.results()[-1]
    assert result.features == "pretrained" and FELL_BACK_ON_PIXELS not in result.caveats
    assert not summary.accuracy.visibleRegion().isEmpty()
    assert f"New features took {result.feature_seconds:.1f} s" in summary.context.text()
    runs = window.results.runs
    assert "pretrained features" in runs.itemText(0) and "pixels" in runs.itemText(1)
    user.open_tab("Compare")
    page = window.results.reports["Compare"]
    user.until(lambda: page.report.names)
    assert "Fisher, pretrained" in page.report.names

    user.settle()
    assert user.controller.estimate.feature_seconds == 0
    user.command("feature_cache")
    user.answer("Clear")
    user.settle()
    assert user.controller.estimate.feature_seconds > 0


def test_a_failed_download_trains_on_pixels_and_a_folder_serves_a_saved_model(
    user, no_weights, real_weights, photographs, tmp_path
):
    window = user.window
    user.click(window.load_data.seal, QPoint(8, window.load_data.seal.height() // 2))
    user.settle()
    user.click(window.training.start)
    user.answer("Download")
    user.finish()
    assert FELL_BACK_ON_PIXELS in user.results()[-1].caveats
    assert "could not be downloaded" in window.training.problem.text()

    user.command("weights")
    user.answer("I Have the File…")
    user.answer_dialog(photographs)
    user.finish()
    assert "Cannot read the weights" in window.training.problem.text()
    user.command("weights")
    user.answer("I Have the File…")
    user.answer_dialog(real_weights.parent)
    user.finish()
    assert window.parameters.features.choice.currentText() == "auto: pretrained"
    assert user.train().features == "pretrained"
    model = user.export("save_model", tmp_path / "model.reml")

    # As on another computer.
    weights.require_weights().unlink()
    computed.clear()
    user.controller.trainer.worker.kill()
    user.until(lambda: not user.controller.trainer.worker.process.is_alive())
    serve(no_weights, real_weights)
    no_weights.requests.clear()
    user.command("unseal")
    user.answer("Test")
    user.answer("Cancel")
    user.command("refit")
    user.answer_dialog(tmp_path / "refitted.reml")
    assert "This needs the pretrained network" in text_of_question(user)
    user.answer("Cancel")
    window.open_model(str(model))
    user.finish()
    page = window.results.predict_page
    user.through_dialog(page.folder, photographs / "a")
    assert buttons(user) == ["Download", "I Have the File…", "Cancel"] and not no_weights.requests
    user.answer("Download")
    user.until(lambda: page.report)
    assert len(page.report.origins) == 5
