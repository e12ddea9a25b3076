"""The main job, with real mouse events and the real workers."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

from classifiers import DataSource, load
from classifiers.models.registry import MODELS
from classifiers.regions.spec import Box
from reml_gui.app.theme import REGION


def cells(table):
    model = table.model()
    rows, columns = range(model.rowCount()), range(model.columnCount())
    return [[model.index(row, column).data() for column in columns] for row in rows]


def has_red(gallery, number):
    image = gallery.viewport().grab(gallery.cell(number).toRect()).toImage()
    places = np.ndindex(image.width(), image.height())
    return any(image.pixelColor(x, y) == REGION for x, y in places)


def test_the_main_job(user, mouse_drag, clutter_result, tmp_path):
    window, regions = user.window, user.controller.regions
    samples, results = window.samples, window.results
    assert window.size().toTuple() == (1280, 720)

    # The example is open, and the default region is the centre.
    assert "constructed" in window.load_data.title.text()
    assert window.load_data.description.text() == "1,797 images of 24×24, 10 classes"
    assert cells(samples.classes)[:2] == [["All classes", "1,797"], ["0", "178"]]
    assert samples.gallery.count == 1258 and regions.boxes == (Box(6, 6, 12, 12),)
    assert "MiB, on the" in window.training.estimate.text()
    assert "Train, then open" in window.commands["export"].toolTip()
    first = user.train()

    # Regions show on the whole gallery at once, and can be drawn on the mean image.
    user.click(samples.controls.buttons["delete"])
    assert not has_red(samples.gallery, 4)
    user.click(samples.controls.buttons["centre"])
    assert regions.boxes == (Box(6, 6, 12, 12),) and has_red(samples.gallery, 4)
    for _ in range(2):
        user.click(samples.controls.buttons["undo"])
    on_sample = samples.editor.grab().toImage()
    user.click(samples.mean)
    assert samples.editor.grab().toImage() != on_sample
    mouse_drag(samples.editor, (8.2, 7.8), (15.7, 16.3))
    user.type(samples.controls.fields["weight"], "2")
    assert regions.boxes == (Box(8, 8, 8, 8, 2),)

    # The window's numbers are Python's.
    stages = set()
    user.controller.work.changed.connect(lambda: stages.add(window.training.stage.text()))
    second = user.train()
    assert {"Learning layer 1 of 2…", "Summing the Gram matrix…"} <= stages
    assert np.array_equal(second.probabilities, clutter_result.probabilities)
    assert results.summary.accuracy.text() == f"{100 * clutter_result.accuracy:.2f} %"
    assert f"scores {100 * clutter_result.train_accuracy:.2f} %" in results.summary.context.text()
    assert results.summary.context.text().startswith(
        f"+{100 * (second.accuracy - first.accuracy):.2f}"
    )
    assert cells(results.summary.by_class)[3][2] == f"{100 * second.metrics.recall[3]:.2f} %"
    assert window.parameters.forms[0].chosen["hidden"].text() == "→ 400, 1500"

    # Each figure is drawn, exported and copied.
    for tab, name in enumerate(("confusion", "roc", "reconstruction"), 1):
        view = user.figure(name)
        assert abs(view.image.width() - view.width()) <= 1
        path = tmp_path / f"{name}.{('pdf', 'svg', 'png')[tab - 1]}"
        user.export("export", path)
    user.command("copy")
    user.until(lambda: not QGuiApplication.clipboard().image().isNull())
    assert QGuiApplication.clipboard().image().size().toTuple() == Image.open(path).size
    QGuiApplication.clipboard().clear()
    user.figure("confusion-percent")
    assert results.figure() == (second, "confusion-percent")

    # Another classifier has its own form and presets, and leaves regions out until told.
    user.pick_model("elm")
    assert results.result is None and "activation" in window.parameters.forms[0].fields
    user.choose(window.parameters.preset, "textbook")
    user.type(window.parameters.forms[0].fields["hidden"], "300")
    third = user.train()
    assert (third.parameters["hidden"], third.parameters["C"], third.boxes) == (300, 1.0, ())
    user.click(window.parameters.use_regions)
    assert user.train().boxes == regions.boxes
    assert not results.tabs.isTabVisible(results.tab_number("Reconstruction"))  # It makes none.
    user.pick_model("re-ml-elm")
    assert results.result is second


def test_opening_each_kind_of_data(user, mouse_drag, tmp_path):
    window, panel, digits = user.window, user.window.load_data, load("example:digits")
    mouse_drag(window.samples.editor, (1, 2), (5, 9))

    images = digits.X[:60].reshape(-1, 8, 8)
    for number, (image, label) in enumerate(zip(images, digits.y, strict=False)):
        (tmp_path / "faces" / f"s{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "faces" / f"s{label}" / f"{number}.png")
    user.open(tmp_path / "faces")
    assert panel.description.text() == "60 images of 8×8, 10 classes"
    assert user.controller.regions.boxes == (Box(2, 2, 4, 4),)  # Not those drawn for other data.
    user.choose(panel.kind, "Cross-validation")
    user.type(panel.folds, "50")
    user.settle()
    assert "too few for 50 folds" in panel.problem.text() and not window.training.start.isEnabled()
    user.type(panel.folds, "3")
    user.settle()
    assert panel.problem.isHidden() and user.train().confusion.sum() == 60

    np.savez(tmp_path / "two.npz", a=digits.X, b=digits.X[:, :9], y=digits.y)
    user.open(tmp_path / "two.npz")
    assert "which variable holds the inputs" in panel.problem.text()
    user.choose(panel.fields["inputs"], "a")
    user.settle()
    assert window.samples.table.isVisible() and user.study.settings.model == "ml-elm"
    user.type(panel.fields["image_shape"], "8x8")
    user.settle()
    assert panel.description.text() == "1,797 images of 8×8, 10 classes"

    lines = (f"{n % 7 / 2},{n % 2 + 0.5},{('<b>', 'b')[n % 2]}" for n in range(30))
    (tmp_path / "a.csv").write_text("\n".join(["u,v,label", *lines]))
    user.open(tmp_path / "a.csv")
    assert cells(window.samples.classes)[1:] == [["<b>", "15"], ["b", "15"]]
    assert user.train().accuracy == 1

    user.pick_menu(panel.examples.menu(), "Digits in clutter")
    assert user.controller.regions.boxes == (Box(1, 2, 4, 7),)
    user.choose(window.results.runs, window.results.runs.itemText(0))
    assert "other data or another split" in window.results.stale.text()


def test_mnist_and_orl_open(user, real_data):
    panel = user.window.load_data
    user.open(real_data / "mnist")
    assert panel.description.text() == "60,000 training and 10,000 test images of 28×28, 10 classes"
    assert panel.kind.currentText() == "Its own test set"
    user.open(real_data / "orl")
    assert panel.description.text() == "400 images of 112×92, 40 classes"
    assert user.train().confusion.shape == (40, 40)


def test_every_classifier_trains_and_shows_what_it_learned(user):
    window, live = user.window, set()
    user.controller.open(DataSource("example:digits"))
    user.settle()
    user.controller.work.changed.connect(lambda: live.add(len(window.training.curves.history)))
    seen = set()
    pca = window.parameters.steps["pca"]
    for name in MODELS:
        user.pick_model(name)
        user.choose(window.parameters.preset, "fast")
        if name == "svm":
            user.click(pca.switch)
            user.type(pca.form.fields["n_components"], "20")
        assert pca.switch.isEnabled() != MODELS[name].needs_images
        result = user.train()
        assert result.job.pca == (20 if name == "svm" else None)
        assert result.job.model == name and result.accuracy > 0.85
        for figure in set(result.figures) - seen:
            seen.add(figure)
            user.figure(figure)
    assert {"projection", "variance", "training", "weights"} <= seen and {1, 2, 3} <= live
    place = window.training.stop.mapTo(window, QPoint())
    window.training.curves.show_history(
        user.study.history.result(user.study.latest("mlp")).learned.history
    )
    window.training.stage.setText("A stage with a long name " * 4)
    user.qtbot.wait(100)
    assert window.training.stop.mapTo(window, QPoint()) == place

    user.controller.open(DataSource("example:iris"))
    user.settle()
    user.pick_model("cnn")
    user.settle()
    assert "CNN needs images" in window.parameters.problem.text()
