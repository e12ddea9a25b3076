"""Studies are saved, reopened, relinked and recovered, and nothing else is left behind."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

import classifiers as c
from classifiers.regions.spec import Box


def save(user, path):
    user.export("save_as", path)
    user.until(lambda: not user.controller.document.saving)


def reopen(user, path):
    user.command("open_study")
    user.answer_dialog(path)
    user.settle()


def write_digits(path, count=300):
    digits = c.load("example:digits")
    path.parent.mkdir(exist_ok=True)
    np.savez(path, X=digits.X[:count].reshape(-1, 8, 8), y=digits.y[:count])
    return path


def test_a_study_comes_back_whole(new_user, mouse_drag, tmp_path, reml):
    user = new_user()
    user.open(write_digits(tmp_path / "one/d.npz"))
    window = user.window
    assert not window.isWindowModified()
    mouse_drag(window.samples.editor, (1, 2), (5, 7))
    user.type(window.parameters.forms[0].fields["hidden"], "40, 200")
    first = user.train()
    user.pick_model("fisher")
    user.train()
    assert window.isWindowModified() and "2 runs" in window.size_label.text()
    window.close()
    user.answer("Cancel")
    window.close()
    user.answer("Save")
    user.answer_dialog(tmp_path / "one/s")
    user.until(window.isHidden)

    (tmp_path / "one").rename(tmp_path / "two")  # Together, so the relative path holds.
    user, path = new_user(), tmp_path / "two/s.remlstudy"
    window, controller = user.window, user.controller
    reopen(user, path)
    assert window.windowTitle().startswith("s[*]") and not window.isWindowModified()
    assert (
        controller.data.dataset
        and controller.study.settings.model == "fisher"
        and controller.regions.boxes == (Box(1, 2, 4, 5),)
    )
    user.pick_model("re-ml-elm")
    assert window.parameters.forms[0].fields["hidden"].text() == "40, 200"
    assert np.array_equal(window.results.result.probabilities, first.probabilities)
    user.figure("reconstruction")
    user.figure("occlusion")  # From the saved model.

    size = path.stat().st_size
    user.command("drop")
    user.answer("Drop")
    assert window.isWindowModified()
    user.command("save")
    user.until(lambda: not window.isWindowModified())
    assert (
        path.stat().st_size < size - 40 * 200 * 4 and not window.commands["save_model"].isEnabled()
    )

    (tmp_path / "two/d.npz").rename(tmp_path / "moved.npz")
    reopen(user, path)
    assert "d.npz" in window.load_data.problem.text() and not window.training.start.isEnabled()
    user.figure("confusion")
    assert window.results.result.accuracy == first.accuracy
    reml("report two/s.remlstudy --out r.html")
    assert "2. Fisher" in (tmp_path / "r.html").read_text("utf-8")
    user.through_dialog(window.load_data.locate, tmp_path / "moved.npz")
    user.settle()
    assert window.load_data.problem.isHidden() and user.train().accuracy == first.accuracy
    user.command("save")
    user.until(lambda: not window.isWindowModified())

    write_digits(tmp_path / "moved.npz", 200)
    reopen(user, path)
    assert (
        "has changed" in window.load_data.problem.text() and len(controller.study.history.runs) == 3
    )
    user.click(window.load_data.accept_data)
    user.settle()
    assert len(controller.data.dataset.y) == 200 and window.training.start.isEnabled()

    (tmp_path / "cut.remlstudy").write_bytes(path.read_bytes()[:-200])
    user.command("open_study")
    user.answer_dialog(tmp_path / "cut.remlstudy")
    user.answer("Discard")
    assert (
        "is damaged" in window.load_data.problem.text() and len(controller.study.history.runs) == 3
    )


def test_a_save_that_fails_keeps_the_window_open(user, tmp_path):
    user.train()
    (tmp_path / "gone").mkdir()
    save(user, tmp_path / "gone/s.remlstudy")
    user.train()
    shutil.rmtree(tmp_path / "gone")
    user.window.close()
    user.answer("Save")
    user.until(user.window.load_data.problem.isVisible)
    assert "Cannot write" in user.window.load_data.problem.text() and user.window.isWindowModified()
    save(user, tmp_path / "s.remlstudy")
    state, store = c.open_study(tmp_path / "s.remlstudy")
    assert len(state.runs) == 2
    (tmp_path / "s.remlstudy").unlink()
    with pytest.raises(c.InputError, match="Put it back, or delete those runs"):
        store.result(state.runs[0])


DOOMED = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from classifiers import DataSource
from reml_gui.state.controller import StudyController
from reml_gui.app.window import MainWindow

app, controller = QApplication([]), StudyController()
window = MainWindow(controller)
controller.open(DataSource("example:" + sys.argv[1]))
study, work = controller.study, controller.work

def go_on():
    if study.settings.form and not work.obstacle():
        if len(study.history.runs) == int(sys.argv[2]):
            controller.choose_model("mlp")
            study.settings.type_parameter("epochs", "9000")
            study.settings.type_parameter("patience", "none")
        work.train()
    elif work.training and work.training.history:
        timer.stop()
        print("training", flush=True)

timer = QTimer(interval=50, timeout=go_on)
timer.start()
QTimer.singleShot(90_000, lambda: (window.leave(), app.quit()))
app.exec()
"""


def test_killed_windows_leave_only_their_studies(new_user, tmp_path):
    env = (
        os.environ
        | dict.fromkeys(("TMPDIR", "TEMP", "REML_CACHE"), str(tmp_path))
        | {"OMP_NUM_THREADS": "1"}
    )
    windows = [
        subprocess.Popen(
            [sys.executable, "-c", DOOMED, *arguments], env=env, stdout=subprocess.PIPE
        )
        for arguments in (("wine", "2"), ("digits", "1"))
    ]
    try:
        assert [window.stdout.readline().strip() for window in windows] == [b"training"] * 2
        user = new_user()
        user.window.files.offer_recovery()
        assert user.question() is None  # They are alive.
        children = [child for w in windows for child in psutil.Process(w.pid).children(True)]
        assert len(list(tmp_path.glob("window-*"))) == 2
    finally:
        for window in windows:
            window.kill()
            window.wait()
            window.stdout.close()
    assert len(children) >= 4
    user.until(lambda: all(not p.is_running() or p.status() == "zombie" for p in children))
    assert not list(tmp_path.glob("window-*"))

    found = {}
    for survivor in (user, new_user()):
        survivor.window.files.offer_recovery()
        survivor.answer("Restore")
        survivor.settle()
        assert survivor.window.isWindowModified() and all(
            r.accuracy > 0.9 for r in survivor.results()
        )
        found[survivor.controller.data.source.path] = len(survivor.results())
        save(survivor, tmp_path / f"{len(found)}.remlstudy")
        survivor.window.close()
    assert found == {"example:wine": 2, "example:digits": 1}
    assert not list(Path(os.environ["REML_STATE"], "recovery").iterdir())


def test_a_result_is_filed_under_what_it_was_trained_with(user):
    window, hidden = user.window, user.window.parameters.forms[0].fields["hidden"]
    user.type(hidden, "50, 300")
    process = psutil.Process(user.controller.trainer.worker.process.pid)
    process.suspend()
    user.click(window.training.start)
    user.type(hidden, "60, 400")
    user.controller.open(c.DataSource("example:iris"))
    user.until(lambda: user.controller.data.source.path == "example:iris")
    process.resume()
    user.finish()
    (result,) = user.results()
    assert result.job.data.path == "example:digits-in-clutter" and len(result.classes) == 10
    assert result.parameters["hidden"] == (50, 300) and window.results.stale.isVisible()
    user.click(window.training.start)  # Closing while it trains is checked by the fixture.


def test_a_worker_without_memory(user):
    if not hasattr(psutil, "RLIMIT_AS"):
        pytest.skip("This system has no cap on a process's memory.")
    earlier, process = user.train(), psutil.Process(user.controller.trainer.worker.process.pid)
    user.type(user.window.parameters.forms[0].fields["hidden"], "3000, 9000")
    user.settle()
    user.click(user.window.training.start)
    user.until(lambda: "Learning" in user.window.training.stage.text())
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms, psutil.RLIM_INFINITY))
    user.finish()
    assert (
        "memory"
        in (user.window.training.problem.text() + user.window.parameters.problem.text()).lower()
    )
    assert user.question() is None and user.results() == [earlier]


def test_200_rounds_leak_nothing(fast_processor, new_user):
    user = new_user()
    user.example("iris")
    window, me = user.window, psutil.Process()

    def rounds(count):
        for n in range(count):
            user.pick_model(("fisher", "naive-bayes")[n % 2])
            user.click(window.training.start)
            if n % 25 < 5:  # Each Stop costs a new process.
                user.click(window.training.stop)
                continue
            user.finish()
            user.open_tab(("Summary", "Mistakes", "ROC")[n % 3])
            user.study.history.delete(user.study.history.runs[0])
        user.settle()
        user.qtbot.wait(600)
        gc.collect()
        handles = me.num_fds() if hasattr(me, "num_fds") else me.num_handles()
        counts = handles, me.num_threads(), len(me.children()), len(QApplication.allWidgets())
        return me.memory_info().rss / 2**20, counts

    (before, held), (after, still) = rounds(24), rounds(200)
    assert after - before < 15 and all(np.less_equal(still, held))
    assert not list(user.study.history.store.folder.iterdir())


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception(user, monkeypatch):
    earlier = user.train()
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    user.window.faults.catch_all()
    QTimer.singleShot(0, lambda: {}["<b>nothing"])
    user.answer("Copy details")
    log = Path(os.environ["REML_STATE"], "faults.log").read_text()
    assert "KeyError: '<b>nothing'" in log and QGuiApplication.clipboard().text() in log
    assert "Traceback" in QGuiApplication.clipboard().text()
    QGuiApplication.clipboard().clear()
    assert user.train() and user.results()[0] is earlier
