"""NumPy's `.npz` archives."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifiers.data.arrays import from_arrays
from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.labels import is_one_hot
from classifiers.errors import InputError, listing
from classifiers.memory import require_memory

_LABEL_NAME = re.compile(r"(^|_)y($|_|train)|label|target|class|gnd", re.IGNORECASE)


def read_npz(path: Path, inputs: str | None, targets: str | None) -> Dataset:
    """Arrays named like `x_train` and `x_test` give a training part and a test part."""
    arrays = _arrays(path)
    for name in (inputs, targets):
        if name is not None and name not in arrays:
            raise InputError(f"'{path.name}' has no array '{name}'. It has {listing(arrays)}.")
    for_tests = {_test_twin(name) for name in arrays}
    offered = {name: a for name, a in arrays.items() if name not in for_tests and a.ndim}
    if inputs is None:
        numeric = [n for n, a in offered.items() if n != targets and a.dtype.kind in "biuf"]
        wide = [n for n in numeric if offered[n].ndim > 1 and not _LABEL_NAME.search(n)]
        inputs = _only([n for n in wide if not _could_label(offered[n])] or wide, "inputs", arrays)
    if targets is None:
        count = len(np.atleast_1d(arrays[inputs]))
        fitting = [
            name
            for name, array in offered.items()
            if name != inputs and count in array.shape and _could_label(array)
        ]
        others = [name for name in offered if name != inputs]
        named = list(filter(_LABEL_NAME.search, fitting or others))
        targets = _only(named or fitting or others, "targets", arrays)
    data = from_arrays(arrays[inputs], arrays[targets], (inputs, targets))
    data = replace(data, inputs=inputs, targets=targets)
    twins = _test_twin(inputs), _test_twin(targets)
    if all(twin in arrays for twin in twins):
        data = replace(data, test=from_arrays(arrays[twins[0]], arrays[twins[1]], twins))
    if unused := [name for name in arrays if name not in (inputs, targets, *twins)]:
        notice = f"Read '{inputs}' and '{targets}'; left out {listing(unused)}."
        data = replace(data, notices=(*data.notices, notice))
    return data


def array_names(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist()]


def _arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(path) as packed:
            size = sum(member.file_size for member in packed.infolist())
        require_memory(size, f"'{path.name}'", "Save fewer samples in it.")
        with np.load(path, allow_pickle=False) as archive:
            return {name: np.asarray(archive[name]) for name in archive.files}
    except (InputError, PermissionError):
        raise
    except Exception as error:  # Damage surfaces as errors of zipfile, zlib, ast and NumPy.
        if "allow_pickle" in str(error):
            raise InputError(
                f"'{path.name}' holds Python objects, which are never read because they can run "
                "code. Save text labels with labels.astype(str)."
            ) from error
        raise InputError(
            f"'{path.name}' is damaged or is no .npz file ({error}). Save it again with "
            "numpy.savez."
        ) from error


def _test_twin(name: str) -> str:
    """'x_test' for 'x_train'; '' if the name has no such twin."""
    twin = name.replace("train", "test").replace("Train", "Test")
    return twin if twin != name else ""


def _could_label(array: np.ndarray) -> bool:
    return array.size == max(array.shape) or is_one_hot(array)


def _only(names: list[str], role: str, arrays: dict[str, np.ndarray]) -> str:
    if len(names) == 1:
        return names[0]
    held = listing(f"{name} ({shape_text(array.shape)})" for name, array in arrays.items())
    raise InputError(
        f"It is not clear which array holds the {role}: the file has {held or 'none'}. "
        f"Name the {role} (--{role} NAME)."
    )
