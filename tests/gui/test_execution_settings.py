import loopback
import pytest
from PySide6.QtWidgets import QDialogButtonBox

from classifiers.model_selection.comparison import suitable
from reml_gui.widgets.execution_dialog import ExecutionDialog


def choose_execution(user, device, scheduler=""):
    user.command("place")
    dialog = next(child for child in user.window.findChildren(ExecutionDialog) if child.isVisible())
    user.choose(dialog.device, device)
    dialog.scheduler.setText(scheduler)
    user.click(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    user.window.activateWindow()
    user.settle()


def test_the_device_is_named_and_remembered(new_user):
    user = new_user()
    user.example("iris")
    choose_execution(user, "cpu")
    assert user.window.training.estimate.text().endswith("on the CPU")
    assert new_user().controller.execution.device == "cpu"


def test_compare_all_on_a_cluster_and_then_without_it(new_user, tmp_path):
    distributed = pytest.importorskip("distributed")
    user = new_user()
    user.example("iris")
    with loopback.cluster(tmp_path) as cluster, distributed.Client(cluster.address) as client:
        client.wait_for_workers(2, 60)
        choose_execution(user, "auto", cluster.address)
        user.click(user.window.compare)
        user.finish()
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    history = user.study.history
    assert sorted(run.job.model for run in history.runs) == sorted(
        suitable(user.controller.data.dataset)
    )
    assert (
        history.store.model(history.runs[0]).score(
            user.controller.data.dataset.X, user.controller.data.dataset.y
        )
        > 0.8
    )
    choose_execution(user, "auto", "nonsense://")
    assert user.train() is None and "Cannot reach" in user.window.training.problem.text()
    choose_execution(user, "auto")
    on_cluster = user.study.latest("ml-elm")
    assert user.train().accuracy == on_cluster.accuracy


def test_compare_all_goes_on_after_its_process_dies(new_user):
    user = new_user()
    user.example("digits")
    history = user.study.history
    user.click(user.window.compare)
    user.until(lambda: len(history.runs) >= 4)
    user.controller.trainer.worker.process.kill()
    user.until(lambda: history.failures and len(history.runs) >= 6)
    user.click(user.window.training.stop)
    (reason,) = history.failures.values()
    assert "ended unexpectedly" in reason
