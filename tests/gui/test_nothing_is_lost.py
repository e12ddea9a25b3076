"""The window keeps users' files, other windows' runs, thresholds and each sample's side."""

import numpy as np
import pandas as pd
import psutil
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import classifiers as c


@pytest.fixture
def table(tmp_path):
    rng, sick = np.random.default_rng(0), np.arange(300) % 3 == 0
    frame = pd.DataFrame(
        {
            "id": [f"case {n}" for n in range(300)],
            "mass": rng.normal(4000 + 300 * sick, 400).round(2),
            "age": rng.normal(50, 9, 300).round(1),
            "label": np.where(sick, "sick", "well"),
        }
    )
    frame.to_csv(tmp_path / "d.csv", index=False)
    return frame


@pytest.fixture
def user(new_user, table, tmp_path):
    user = new_user()
    user.open(tmp_path / "d.csv")
    user.pick_model("fisher")
    return user


def save(user, path=None):
    user.command("save_as" if path else "save")
    if path:
        user.answer_dialog(path)
    user.until(lambda: not user.controller.document.saving)


def reopen(user, path):
    user.command("open_study")
    user.answer_dialog(path)
    user.settle()


def try_on(user, path):
    user.open_tab("Predict")
    page = user.window.results.predict_page
    user.through_dialog(page.file, path)
    user.finish()
    assert page.report, page.problem.text()
    return page.report


def sealed_ids(user):
    data = user.controller.data
    return set(data.dataset.ids[data.split.unsealed(data.dataset).test])


def test_a_typed_threshold_belongs_to_the_run(user, new_user, table, tmp_path):
    results, plain = user.window.results, user.train()
    user.choose(results.score_controls.positive, "sick")
    user.type(
        results.score_controls.threshold, results.score_controls.threshold.textFromValue(0.275)
    )
    expected = plain.at_threshold("sick", 0.275)
    assert expected.accuracy != plain.accuracy
    user.train()
    assert results.score_controls.threshold.value() == 0.5
    QTest.keyClick(results.runs, Qt.Key.Key_End)
    assert (
        results.score_controls.positive.currentText(),
        results.score_controls.threshold.value(),
    ) == (
        "sick",
        0.275,
    )
    assert results.summary.accuracy.text() == f"{100 * expected.accuracy:.2f} %"
    assert results.summary.accuracy.text() in results.runs.currentText()

    exported = pd.read_csv(user.export("predictions_table", tmp_path / "p.csv"))
    assert np.array_equal(exported.predicted == "sick", plain.probabilities[:, 0] > 0.275)
    assert "sick above 0.275" in user.export("report", tmp_path / "r.html").read_text("utf-8")
    model = c.load_model(user.export("save_model", tmp_path / "m.reml"))
    table.loc[2, "mass"] = 4.1
    table.to_csv(tmp_path / "new.csv", index=False)
    tried = try_on(user, tmp_path / "new.csv")
    assert np.array_equal(tried.predicted == "sick", tried.probabilities[:, 0] > 0.275)
    assert np.array_equal(model.apply(model.read(tmp_path / "new.csv")).predicted, tried.predicted)
    shown = results.predict_page.table.model()
    assert [shown.index(2, column).data() for column in (0, 3)] == ["case 2", "unfamiliar"]
    assert "1 of 300 samples is unfamiliar" in results.predict_page.message.text()

    save(user, tmp_path / "s.remlstudy")
    other = new_user()
    reopen(other, tmp_path / "s.remlstudy")
    assert other.results()[0].scores.threshold == (0, 0.275)


def test_with_folds_the_model_that_is_tried_is_saved(user, tmp_path):
    user.pick_model("elm")
    user.study.settings.type_parameter("random_state", "none")  # So that no second fit could match.
    user.choose(user.window.load_data.kind, "Cross-validation")
    user.settle()
    user.train()
    tried = try_on(user, tmp_path / "d.csv")
    save(user, tmp_path / "s.remlstudy")
    reopen(user, tmp_path / "s.remlstudy")
    model = c.load_model(user.export("save_model", tmp_path / "m.reml"))
    saved = model.apply(model.read(tmp_path / "d.csv"))
    np.testing.assert_array_equal(saved.probabilities, tried.probabilities)
    assert model.pipeline.encoder.medians_[0] == np.median(user.controller.data.dataset.X[:, 0])


def test_changed_data_is_announced_and_reloading_keeps_the_sealed_samples(
    user, new_user, table, tmp_path
):
    panel = user.window.load_data
    user.click(panel.seal, QPoint(8, 8))
    user.settle()
    first, sealed = user.train(), sealed_ids(user)
    table[30:].to_csv(tmp_path / "d.csv", index=False)
    assert user.train() is None and "has changed on the disk" in panel.problem.text()
    assert user.train().accuracy == first.accuracy  # Once told, the user may go on.
    user.click(panel.reload)
    user.settle()
    left = set(table.id[30:])
    assert panel.problem.isHidden() and panel.reload.isHidden() and len(user.results()) == 2
    assert sealed_ids(user) == sealed & left
    assert set(user.train().scores.ids) == set(first.scores.ids) & left
    user.type(panel.seed, "5")
    user.settle()
    assert sealed_ids(user) == sealed & left
    for _ in range(2):
        user.click(panel.seal, QPoint(8, 8))
        user.settle()
    assert sealed_ids(user) == sealed & left
    user.example("iris")
    user.click(panel.seal, QPoint(8, 8))
    user.open(tmp_path / "d.csv")
    assert sealed_ids(user) == sealed & left
    user.until(lambda: not user.controller.assistant.waiting_for("ledger"))
    save(user, tmp_path / "s.remlstudy")

    table[::-1].to_csv(tmp_path / "d.csv", index=False)  # While the study is closed.
    other = new_user()
    reopen(other, tmp_path / "s.remlstudy")
    other.click(other.window.load_data.accept_data)
    other.settle()
    assert sealed_ids(other) == sealed


def test_each_choice_against_a_leak_is_undone_in_one_step(new_user, table, tmp_path):
    frame = table.assign(
        subject=np.arange(300) // 3, clock=np.arange(300) / 8, ill=table.label == "sick"
    )
    pd.concat([frame, frame[-1:].assign(clock=37.5)]).to_csv(tmp_path / "d.csv", index=False)
    user = new_user()
    user.open(tmp_path / "d.csv")
    panel, data = user.window.load_data, user.controller.data
    assert data.dataset.columns == ("mass", "age") and "--" not in panel.notices.text()
    assert panel.fields["groups"].currentText() == "automatic: subject"
    for entry in ("Do not group", "Split copies", "Learn from 'clock'", "Learn from 'ill'"):
        user.pick_menu(panel.undo.menu(), entry)
        if entry == "Split copies":
            assert data.dataset.split_groups is None
            user.train()
            assert "flatters the score" in user.window.results.summary.warnings.text()
    assert data.dataset.columns == ("mass", "age", "clock", "ill")


def test_settings_from_a_tuned_run_do_not_pass_for_untuned(user):
    user.pick_model("svm")
    user.type(user.window.training.budget, "1")
    user.click(user.window.training.tune)
    user.until(lambda: user.study.history.runs)
    tuned = user.results()[0].job
    assert tuned.tuned
    user.command("restore")
    user.settle()
    assert user.train().job.tuned == tuned.tuned
    user.choose(user.window.load_data.kind, "Cross-validation")
    user.settle()
    assert "tuned on samples that this split tests" in user.train().warnings[0]


def test_predict_can_transpose_images_that_lie_on_their_side(new_user, tmp_path):
    user, digits = new_user(), c.load("example:digits")
    user.example("digits")
    user.pick_model("fisher")
    user.train()
    np.savez(tmp_path / "a.npz", X=digits.X[:99].reshape(-1, 8, 8).swapaxes(1, 2), y=digits.y[:99])
    assert try_on(user, tmp_path / "a.npz").accuracy < 0.5
    page = user.window.results.predict_page
    user.click(page.transpose, QPoint(8, 8))
    user.finish()
    assert page.report.accuracy > 0.9 and "on their side" not in page.message.text()


def test_no_export_replaces_an_input(user, table, tmp_path):
    user.train()
    table.to_csv(tmp_path / "new.csv", index=False)
    try_on(user, tmp_path / "new.csv")
    save(user, tmp_path / "s.remlstudy")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for command, name in (
        ("tables", "new.csv"),
        ("predictions_table", "d.csv"),
        ("save_model", "s.remlstudy"),
        ("save_as", "d.csv"),
    ):
        user.controller.problems.clear("results", "study")
        user.command(command)
        user.answer_dialog(tmp_path / name, replacing=True)
        problems = user.window.results.problem.text() + user.window.load_data.problem.text()
        assert f"would replace '{name}'" in problems, command
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_saving_never_drops_another_windows_runs(user, new_user, tmp_path):
    path = tmp_path / "s.remlstudy"
    user.train()
    user.train()
    save(user, path)
    other = new_user()
    reopen(other, path)
    other.controller.study.history.delete(other.controller.study.history.runs[0])
    theirs = other.train()
    save(other)
    user.window.activateWindow()
    user.train()
    user.command("save")
    user.answer("Cancel")
    assert len(c.open_study(path)[0].runs) == 2
    user.command("save")
    user.answer("Keep the runs of both")
    user.until(lambda: not user.window.isWindowModified())
    state, store = c.open_study(path)
    names = [run.name for run in state.runs]
    assert names == ["1. Fisher", "2. Fisher", "3. Fisher", "4. Fisher"]
    assert store.result(state.runs[-1]).identity == theirs.identity
    assert all(store.model(run).n_features_in_ == 2 for run in state.runs)
    save(user)
    assert user.question() is None


def test_save_as_works_after_the_studys_file_is_gone(user, new_user, tmp_path):
    first = user.train()
    save(user, tmp_path / "s.remlstudy")
    other = new_user()
    reopen(other, tmp_path / "s.remlstudy")
    (tmp_path / "s.remlstudy").unlink()
    save(other, tmp_path / "t.remlstudy")
    state, store = c.open_study(tmp_path / "t.remlstudy")
    assert np.array_equal(store.result(state.runs[0]).probabilities, first.probabilities)
    assert store.model(state.runs[0]).n_features_in_ == 2


def test_closing_during_training_asks(user):
    process = psutil.Process(user.controller.trainer.worker.process.pid)
    process.suspend()
    user.click(user.window.training.start)
    user.window.close()
    user.until(user.question)
    QTest.keyClick(user.question(), Qt.Key.Key_Return)  # Enter chooses the safe answer.
    assert not user.question() and user.window.isVisible() and user.controller.work.training
    user.window.close()
    user.answer("Stop training")
    user.until(user.window.isHidden)
