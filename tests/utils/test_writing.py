"""Whatever befalls a save or an export, the earlier file is whole."""

import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest

import classifiers as c
from classifiers import InputError, Job, Split
from classifiers.storage.run_store import Store
from classifiers.storage.study import save_study
from classifiers.storage.study_state import Run, StudyState

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's file limits.")
KINDS = [
    "reml",
    "remlstudy",
    "onnx",
    "png",
    "svg",
    "csv",
    "xlsx",
    "mat",
    "tex",
    "md",
    "html",
    "pdf",
]
NAMES = [f"a.{kind}" for kind in KINDS]


def write_all(fitted, store, folder):
    """Gives a way to write each file."""
    result = fitted.result
    run = Run(result.identity, "one", result.job, result.accuracy, ())
    state = StudyState(result.job.data, Split(), "fisher", {}, None, (run,), {})
    ways = {
        "reml": lambda path: c.save_model(fitted, path),
        "remlstudy": lambda path: save_study(state, store, path),
        "onnx": lambda path: c.export_onnx(fitted, path),
    }
    ways |= dict.fromkeys(("png", "svg"), lambda path: c.save_figure(result, "roc", path))
    ways |= dict.fromkeys(("html", "pdf"), lambda path: c.save_report(result, path))
    return lambda name: ways.get(name[2:], lambda path: c.save_tables(result, path))(folder / name)


def suffer(fault, write, name):
    """In a child process. It ends with 0 if the fault was reported."""
    import resource

    if fault == "read-only":
        if os.geteuid() == 0:
            os.seteuid(65534)  # Nothing is read-only to root.
    else:
        # Past this size the system refuses to write, as on a full disk, or ends the process.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault == "killed" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    try:
        write(name)
    except InputError as error:
        os._exit(0 if f"{name}': " in str(error) else 3)
    os._exit(4)


def all_faults(folder):
    fitted, store = c.fit(Job("example:iris", "fisher")), Store(folder / "runs")
    store.folder.mkdir()
    store.keep(fitted.result, c.Model.of(fitted))
    (out := folder / "out").mkdir()
    write = write_all(fitted, store, out)
    for name in NAMES:
        write(name)
        whole = (out / name).read_bytes()
        for fault, status in (("killed", -signal.SIGXFSZ), ("full", 0), ("read-only", 0)):
            (out / name).chmod(0o444 if fault == "read-only" else 0o644)
            child = multiprocessing.get_context("fork").Process(
                target=suffer, args=(fault, write, name)
            )
            child.start()
            child.join()
            assert child.exitcode == status, (name, fault, child.exitcode)
            assert (out / name).read_bytes() == whole
    assert sorted(path.name for path in out.iterdir()) == sorted(NAMES)  # No draft is left.


@pytest.mark.slow
def test_killed_full_and_read_only(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Threads do not survive a fork.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        process = multiprocessing.get_context("spawn").Process(
            target=all_faults, args=(Path(folder),)
        )
        process.start()
        process.join()
    assert process.exitcode == 0
