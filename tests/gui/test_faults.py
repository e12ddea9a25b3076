"""Bad input and interrupted work: a message in the right panel, and nothing lost."""

import psutil

from classifiers.regions.spec import Box


def start_long_training(user):
    """Returns the process that is doing it."""
    user.type(user.window.parameters.forms[0].fields["hidden"], "4000, 6000, 9000")
    user.click(user.window.training.start)
    user.until(lambda: "Learning" in user.window.training.stage.text())
    return psutil.Process(user.controller.trainer.worker.process.pid)


def test_stop_and_a_killed_worker(user):
    window, earlier = user.window, user.train()
    process = start_long_training(user)
    assert not window.training.start.isEnabled() and window.training.clock.text().endswith(" s")
    user.figure("confusion")  # Figures are drawn even while it trains.
    user.click(window.training.stop)
    assert window.training.stage.text().startswith("Stopped") and window.training.start.isEnabled()
    user.until(lambda: not process.is_running())
    assert window.training.problem.isHidden()

    start_long_training(user).kill()
    user.until(window.training.problem.isVisible)
    assert "ended unexpectedly" in window.training.problem.text()
    assert window.parameters.forms[0].fields["hidden"].text() == "4000, 6000, 9000"
    assert user.results() == [earlier] and window.results.result is earlier

    user.choose(window.parameters.preset, "default")
    user.settle()
    idle = user.controller.trainer.worker.process
    idle.kill()
    user.until(lambda: not idle.is_alive())
    assert user.train().accuracy == earlier.accuracy and window.training.problem.isHidden()


def test_bad_input(user, tmp_path):
    window, earlier = user.window, user.train()
    hidden = window.parameters.forms[0].fields["hidden"]

    user.type(window.samples.controls.fields["x"], "20")
    assert "images end at x 23" in window.samples.problem.text()
    assert user.controller.regions.boxes == (Box(6, 6, 12, 12),)
    assert window.samples.controls.fields["x"].value() == 6
    user.type(window.samples.controls.fields["x"], "12")
    assert window.samples.problem.isHidden()

    for text, message in (("many", "cannot be 'many'"), ("900000, 900000", "GiB of memory")):
        user.type(hidden, text)
        user.settle()
        assert message in window.parameters.problem.text()
        assert user.train() is None and message in window.parameters.problem.text()
    user.type(hidden, "50, 200")
    user.settle()
    assert window.parameters.problem.isHidden()

    (tmp_path / "broken.npz").write_bytes(b"PK\3\4 and nothing more")
    user.open(tmp_path / "broken.npz")
    assert "'broken.npz' is damaged" in window.load_data.problem.text()
    assert window.load_data.title.text().startswith("Still open: Digits in clutter")
    assert user.train().boxes == (Box(12, 6, 12, 12),)

    (tmp_path / "one.csv").write_text("a,b,label\n1,2,x\n3,5,x\n2,2,x\n")
    user.open(tmp_path / "one.csv")
    assert "of one class, 'x'" in window.load_data.problem.text()
    assert not window.training.start.isEnabled()
    assert user.results()[0] is earlier and window.results.runs.count() == 2
    assert user.study.settings.by_model["re-ml-elm"].typed == {"hidden": "50, 200"}
