import os
import subprocess
import sys

import psutil
import pytest

from classifiers import InputError
from classifiers.execution.worker import Worker, WorkerFailure
from classifiers.regions.spec import resolve


def test_errors_cross_the_pipe_and_the_worker_goes_on():
    worker = Worker()
    try:
        with pytest.raises(InputError, match="is not a region") as refusal:
            worker.call(resolve, "oval", (5, 5))
        assert refusal.value.topic == "region"
        with pytest.raises(WorkerFailure, match="ZeroDivisionError") as fault:
            worker.call(divmod, 1, 0)
        assert "Traceback" in fault.value.details
        assert worker.call(os.getpid) == worker.process.pid
        with pytest.raises(WorkerFailure, match=r"exit code 3.*memory runs out"):
            worker.call(os._exit, 3)
    finally:
        worker.close()


def test_a_busy_worker_cleans_up_and_leaves_when_its_parent_is_killed(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    script = (
        "import os, pathlib, sys, time; from classifiers.execution.worker import Worker;"
        "w = Worker((), pathlib.Path(sys.argv[1])); print(w.call(os.getpid), flush=True);"
        "w.call(time.sleep, 60)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, scratch], stdout=subprocess.PIPE
    ) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        parent.communicate(timeout=20)  # Returns once the child, too, has let go of the pipe.
    assert not scratch.exists()
    psutil.wait_procs([child], timeout=1)
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
