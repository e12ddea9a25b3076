"""Data that stays on the disk gives the same as data in memory, and is never held whole."""

import tracemalloc

import h5py
import numpy as np
import pytest

import classifiers
from classifiers import InputError, Job, load, run
from classifiers.data import memmap


@pytest.fixture
def everything_is_large(monkeypatch):
    monkeypatch.setattr(memmap, "MIN_MAPPED_BYTES", 1000)


def save(folder, kind, X, y):
    if kind == "npy":
        np.save(folder / "x.npy", X)
        np.save(folder / "y.npy", y)
        return folder
    userblock_size = 512 if kind == "userblock" else 0
    with h5py.File(folder / "data.h5", "w", userblock_size=userblock_size) as file:
        file.create_dataset("x", data=X, compression="gzip" if kind == "gzip" else None)
        file["y"] = y
    return folder / "data.h5"


FORMS = {
    "rows": lambda X: X / 7,
    "images": lambda X: X.reshape(-1, 8, 8),
    "whole numbers as floats": lambda X: X.reshape(-1, 8, 8).astype(np.float32),
    "samples last": lambda X: np.ascontiguousarray(X.T),
    "Fortran order": lambda X: np.asfortranarray(X / 7),
    "big-endian": lambda X: X.astype(">f4"),
    "gaps": lambda X: np.where(X == 5, np.nan, X),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ["npy", "hdf5", "gzip", "userblock"])
def test_mapped_data_reads_the_same(tmp_path, request, kind, form):
    digits = load("example:digits")
    path = save(tmp_path, kind, FORMS[form](digits.X), digits.y)
    plain = load(path, leave_out="3")
    request.getfixturevalue("everything_is_large")
    mapped = load(path, leave_out="3")
    assert memmap.is_mapped(mapped.X) and not memmap.is_mapped(plain.X)
    assert (mapped.digest, mapped.notices) == (plain.digest, plain.notices)
    assert memmap.is_mapped(load(path).X)


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", ["fisher", "least-squares", "naive-bayes", "elm", "ml-elm", "h-elm"]
)
def test_memory_does_not_grow_with_the_rows(tmp_path, everything_is_large, model):
    def peak(count):
        rng, folder = np.random.default_rng(0), tmp_path / str(count)
        folder.mkdir()
        y, X = np.arange(count) % 2, rng.random((count, 200), np.float32)
        X[:, 0] += y
        parameters = {"hidden": 50 if model == "elm" else (20, 50)} if "elm" in model else {}
        parameters |= {"precision": "float32"} if parameters else {}
        path = save(folder, "npy", X, y)
        tracemalloc.start()  # It sees NumPy's arrays, which every block of rows begins as.
        assert run(Job(path, model, preset="fast", parameters=parameters)).accuracy > 0.7
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size, X.nbytes

    (small, few), (large, many) = peak(60_000), peak(180_000)
    assert large - small < 0.25 * (many - few)


def test_an_estimator_takes_a_memory_map_of_any_number_type(tmp_path):
    digits = load("example:digits")
    np.save(tmp_path / "x.npy", digits.X.astype(np.int32))
    X, model = np.load(tmp_path / "x.npy", mmap_mode="r"), classifiers.FisherClassifier
    assert np.allclose(
        model().fit(X, digits.y).predict_proba(X),
        model().fit(digits.X, digits.y).predict_proba(digits.X),
    )


def test_a_full_disk_is_said_before_a_copy_is_made(tmp_path, everything_is_large, monkeypatch):
    path = save(tmp_path, "gzip", np.ones((100, 50)), np.arange(100) % 2)
    monkeypatch.setattr("shutil.disk_usage", lambda folder: type("Usage", (), {"free": 10}))
    with pytest.raises(InputError, match="working copy of the data needs"):
        load(path)
