"""After Train: exploring, comparing, tuning and publishing, by mouse and keyboard."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QLabel, QLineEdit

import classifiers as c
from classifiers.model_selection.comparison import suitable
from classifiers.models.registry import MODELS
from classifiers.utils.formatting import percent
from reml_gui.actions.menus import MENUS
from reml_gui.widgets.model_list import ACCURACY, PURPOSE


def column(table, number):
    model = table.model()
    return [model.index(row, number).data() for row in range(model.rowCount())]


def test_commands_have_names_and_keys_of_their_own(new_user):
    commands = new_user().window.commands
    assert len(commands) == sum(map(len, MENUS.values()))
    keys = [commands.keys_of(name) for name in commands if commands.keys_of(name)]
    assert len(keys) == len(set(keys))
    for titles in (
        MENUS,
        *([command.title for command in menu.values()] for menu in MENUS.values()),
    ):
        letters = [title.partition("&")[2][0].lower() for title in titles]
        assert len(letters) == len(set(letters)), titles


def visible_text(widget):
    texts = [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]
    return " ".join(texts).replace("\N{NO-BREAK SPACE}", " ")


def test_the_window_speaks_plainly(user, tmp_path):
    window, results = user.window, user.window.results
    user.choose(window.parameters.forms[0].fields["scaling"], "min-max")
    result = user.train()
    assert result.parameters["scaling"] == "range"

    shown = visible_text(results.summary) + results.runs.currentText()
    assert f"{result.confusion.trace()} of 539 unseen samples right" in shown
    assert f"would score {percent((result.y_true == result.majority_class).mean())}" in shown
    assert "1 region" in results.runs.currentText()
    technical = ("encoder_C", "float", "rect:", "scaling min-max")
    assert not any(word in shown for word in technical)
    user.click(results.summary.details)
    assert all(word in visible_text(results.summary) for word in technical)

    for name, item in window.models.entries.items():
        assert item.data(0, PURPOSE) == MODELS[name].purpose != ""
    assert window.models.currentItem().data(0, ACCURACY) == f"{100 * result.accuracy:.1f} %"

    user.open_tab("Predict")
    page = results.predict_page
    (tmp_path / "broken.npz").write_text("no array")
    user.through_dialog(page.file, tmp_path / "broken.npz")
    user.until(page.problem.isVisible)
    assert "broken.npz" in page.problem.text() and page.message.isHidden()
    user.click(page.erase)
    assert page.problem.isHidden()

    tabs = results.tabs
    titles = [tabs.tabText(index) for index in range(tabs.count()) if tabs.isTabVisible(index)]
    assert " ".join(titles) == "Summary Confusion ROC Reconstruction Explain Mistakes Predict"
    for index in range(tabs.count()):
        tabs.setTabVisible(index, True)
    assert tabs.tabBar().sizeHint().width() <= tabs.width() and window.width() == 1280


def test_exploring_images(user, tmp_path):
    results, result = user.window.results, user.train()
    view = user.figure("confusion")
    place = view.plot.topLeft() + QPointF(view.plot.width(), view.plot.height()) * 0.85
    user.click(view, place.toPoint())
    assert (
        results.mistakes.isVisible()
        and "'8' predicted as '8'" in results.mistakes.selection.currentText()
    )
    assert results.mistakes.gallery.count == result.confusion[8, 8]
    assert results.mistakes.probabilities.true_class == "8"
    user.choose(results.mistakes.selection, "Surest mistakes first")
    assert results.mistakes.gallery.count == (~result.scores.hits).sum()

    user.choose(results.score_controls.scored_set, "Training set")
    assert results.summary.accuracy.text() == percent(result.train_accuracy)
    user.choose(results.score_controls.scored_set, "Test set")
    for name in ("precision-recall", "calibration", "learning-curve"):
        user.figure(name)

    user.open_tab("Predict")
    page, turn = results.predict_page, np.linspace(0, 2 * np.pi, 30)
    points = [QPoint(int(60 + 25 * np.cos(t)), int(60 + 42 * np.sin(t))) for t in turn]
    QTest.mousePress(page.pad, Qt.MouseButton.LeftButton, pos=points[0])
    for point in points:
        QTest.mouseMove(page.pad, point)
    QTest.mouseRelease(page.pad, Qt.MouseButton.LeftButton, pos=points[-1])
    user.until(lambda: page.report)
    assert column(page.table, 0) == ["1"] and page.report.probabilities.shape == (1, 10)

    user.click(page.erase)
    first = user.controller.data.dataset.X[result.scores.rows[0]]
    Image.fromarray(first.reshape(24, 24)).save(tmp_path / "a.png")
    user.through_dialog(page.file, tmp_path / "a.png")
    user.until(lambda: page.report)
    # In float32, some processors round a row alone and a row in a batch differently.
    assert "float32" in result.precision
    history = user.study.history
    [alone] = history.store.model(history.runs[0]).predict_proba(first[np.newaxis])
    np.testing.assert_allclose(page.report.probabilities[0], alone, atol=1e-6)
    np.testing.assert_allclose(alone, result.probabilities[0], atol=1e-4)


def test_exploring_and_publishing_a_table(new_user, tmp_path):
    user, rng = new_user(), np.random.default_rng(0)
    lines = (
        f"{n % 2 + a},{b},{d},{('<b>', '=1+1')[n % 2]}"
        for n, (a, b, d) in enumerate(rng.normal(size=(60, 3)))
    )
    (tmp_path / "a.csv").write_text("\n".join(["u,v,w,label", *lines]))
    user.open(tmp_path / "a.csv")
    user.pick_model("fisher")
    results, result = user.window.results, user.train()
    score_controls = results.score_controls
    assert column(results.summary.by_class, 0) == ["<b>", "=1+1"]
    user.choose(score_controls.positive, "<b>")
    QTest.keyClick(score_controls.slider, Qt.Key.Key_PageDown)
    QTest.keyClick(score_controls.slider, Qt.Key.Key_PageDown)
    expected = result.at_threshold("<b>", 0.3)
    assert np.array_equal(results.result.confusion, expected.confusion)
    assert not np.array_equal(result.confusion, expected.confusion)

    QTest.keyClick(score_controls.scored_set, Qt.Key.Key_End)
    user.until(lambda: results.summary.title.text() == "cross-validated accuracy")
    assert results.result.confusion.sum() == result.n_train
    user.choose(score_controls.scored_set, "Test set")
    for name in ("importance", "decision-regions"):
        user.figure(name)

    assert "'=1+1" in user.export("predictions_table", tmp_path / "p.csv").read_text("utf-8")
    assert "Balanced accuracy" in user.export("metrics_table", tmp_path / "m.tex").read_text(
        "utf-8"
    )
    assert "&lt;b&gt;" in user.export("report", tmp_path / "r.html").read_text("utf-8")
    user.open_tab("Summary")
    (folder := tmp_path / "figures").mkdir()
    user.command("export_all")
    user.answer_dialog(folder)
    user.until(lambda: len(list(folder.glob("*.png"))) == len(result.figures))

    user.command("python")
    exec(QGuiApplication.clipboard().text(), found := {})
    assert np.array_equal(found["result"].probabilities, result.probabilities)
    user.command("command")
    assert QGuiApplication.clipboard().text().startswith("reml train")
    QGuiApplication.clipboard().clear()

    data = user.controller.data.dataset
    model = c.load_model(user.export("save_model", tmp_path / "m.reml"))
    np.testing.assert_allclose(
        model.predict_proba(data.X[result.scores.rows]), result.probabilities
    )
    whole = c.load_model(user.export("refit", tmp_path / "all.reml"))
    np.testing.assert_allclose(whole.pipeline.encoder.medians_, np.median(data.X, 0), rtol=1e-6)
    user.export("onnx", tmp_path / "m.onnx")
    user.command("open_model")
    user.answer_dialog(tmp_path / "m.reml")
    user.until(lambda: "It takes the columns" in results.predict_page.message.text())
    user.through_dialog(results.predict_page.file, tmp_path / "a.csv")
    user.until(lambda: results.predict_page.report)
    assert column(results.predict_page.table, 1) == list(model.predict(data.X))


def test_compare_all_and_the_history(new_user):
    user = new_user()
    user.example("wine")
    window, history = user.window, user.study.history
    user.pick_model("elm")
    user.type(window.parameters.forms[0].fields["hidden"], "900000000")
    user.pick_model("svm")
    user.type(window.parameters.forms[0].fields["C"], "7")
    user.click(window.load_data.seal, QPoint(8, 8))
    user.settle()
    assert user.controller.data.training.rows.size == 99

    user.click(window.compare)
    user.finish()
    names = [name for name in suitable(user.controller.data.dataset) if name != "elm"]
    assert sorted(run.job.model for run in history.runs) == sorted(names)
    assert list(history.failures) == ["ELM"]
    page = window.results.reports["Compare"]
    user.until(lambda: page.report and len(page.report.standings) == len(names))
    assert page.isVisible() and column(page.table, 1)[-1] == "failed"
    assert "SVM" in column(page.table, 0)  # With no run number, which would read as its place.
    for name in page.report.figures:
        user.figure(name)

    run = user.study.latest("svm")
    user.type(window.parameters.forms[0].fields["C"], "1")
    user.choose(window.results.runs, window.results.runs.itemText(history.runs[::-1].index(run)))
    user.command("rename")
    field = window.findChild(QInputDialog).findChild(QLineEdit)
    user.type(field, "<i>mine")
    assert window.results.runs.currentText().startswith("<i>mine, ")
    user.command("restore")
    assert window.parameters.forms[0].fields["C"].text() == "7"

    user.command("unseal")
    user.answer("Test")
    user.finish()
    assert window.results.result.confusion.sum() == 36
    assert window.results.summary.title.text() == "sealed test accuracy"
    scores = window.results.summary.overall.model()
    assert "classified rightly" in scores.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    user.command("delete_run")
    user.answer("Cancel")
    assert len(history.runs) == len(names) + 1
    user.command("delete_run")
    user.answer("Delete")
    assert len(history.runs) == len(names)
    user.command("unseal")
    user.answer("Test")
    user.finish()
    assert "used 2 times" in window.results.summary.warnings.text()


@pytest.mark.parametrize("stopped", [False, True])
def test_tune_ends_with_its_best(new_user, stopped):
    user = new_user()
    user.example("wine")
    user.pick_model("svm")
    window, reports = user.window, user.study.history.reports
    user.type(window.training.budget, "600" if stopped else "1")
    user.click(window.training.tune)
    if stopped:
        user.until(lambda: "Tune" in reports and len(reports["Tune"].trials) > 3)
        user.figure("tuning")
        assert not user.study.history.runs
        user.click(window.training.stop)
    user.finish()
    (run,) = user.study.history.runs
    assert run.name.endswith("tuned") and run.job.parameters == reports["Tune"].best().parameters
