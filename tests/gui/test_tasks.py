"""An error's option comes through a worker as a field, so the window reads no message."""

import pytest

from classifiers import InputError, Job, load
from classifiers.data.shared import SharedDataset
from classifiers.execution.worker import Worker
from classifiers.model_selection.comparison import Attempt
from classifiers.storage.run_store import Store
from reml_gui.state.problems import Problems, for_window
from reml_gui.workers import training_tasks
from reml_gui.workers.tasks import Task


def test_an_error_keeps_its_option_through_a_worker(qapp, tmp_path):
    shared = SharedDataset.write(load("example:wine"), tmp_path / "data")
    job = Job("example:wine", "fisher", regions="centre")
    published = []
    worker = Worker()
    try:
        with pytest.raises(InputError) as raised:
            worker.call(Task(training_tasks.plan, job, shared))
        task = Task(training_tasks.compare, [job], shared, Store(tmp_path))
        worker.call(task, watcher=published.append)
    finally:
        worker.close()

    problems = Problems()
    problems.report("data", raised.value)
    assert problems.option("data") == "image_shape" and "--image-shape" in problems["data"]
    assert "--" not in problems.shown("data") and "Load Data" in problems.shown("data")
    (attempt,) = (interim for interim in published if isinstance(interim, Attempt))
    assert attempt.failure.option == "image_shape"
    assert for_window(attempt.failure) == problems.shown("data")
