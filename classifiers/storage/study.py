"""`.remlstudy` files. Opening one reads its list of runs; each run is read when it is wanted."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from classifiers.models.registry import find_model
from classifiers.preprocessing.registry import find_step
from classifiers.storage import archive
from classifiers.storage.paths import absolute_from, relative_to
from classifiers.storage.run_store import COPY_BLOCK, Store
from classifiers.storage.study_state import Run, StudyState

SUFFIX = ".remlstudy"


def save_study(state: StudyState, store: Store, path: Path) -> None:
    """Write a study with its runs' files. The paths of its data become relative to `path`."""
    portable = state.with_sources(lambda source: source.with_paths(relative_to(path)))
    names = dict.fromkeys([*_required_files(state.runs), *store.sizes(state.runs)])
    with archive.writing(path, "study", portable) as saved:
        for name in names:
            with (
                store.open(name) as file,
                saved.open(f"runs/{name}", "w", force_zip64=True) as copy,
            ):
                shutil.copyfileobj(file, copy, COPY_BLOCK)


def open_study(path: str | os.PathLike[str]) -> tuple[StudyState, Store]:
    """Open a study that the window saved. It needs no data, and trains nothing.

    Parameters
    ----------
    path : str or path
        The `.remlstudy` file.

    Returns
    -------
    state : StudyState
        Its data source, split and settings, its `runs`, and its `reports`.
    store : Store
        `store.result(run)` and `store.model(run)` read a run's result and its model.

    Examples
    --------
    >>> from classifiers import InputError, open_study
    >>> try:
    ...     state, store = open_study("thesis.remlstudy")
    ...     results = {run.name: store.result(run) for run in state.runs}
    ... except InputError:
    ...     print("Save a study from the window first.")
    Save a study from the window first.
    """
    state = archive.read(path, "study")
    path = Path(path).absolute()
    with archive.opened(path, "study") as saved:  # It reports any error inside as damage.
        state = state.with_sources(lambda source: source.with_paths(absolute_from(path)))
        _require_known_names(state)
        for name in _required_files(state.runs):
            saved.getinfo(f"runs/{name}")
    return replace(state, origin=None), Store(None, path)


def _required_files(runs: Iterable[Run]) -> list[str]:
    return [name for run in runs for name in run.files]


def _require_known_names(state: StudyState) -> None:
    """Raise InputError if the study names a classifier or a step that this version lacks."""
    jobs = [run.job for run in state.runs]
    for model in (state.model, *state.settings, *(job.model for job in jobs)):
        find_model(model)
    steps_in_use = [settings.steps for settings in state.settings.values()]
    steps_in_use += [job.steps for job in jobs]
    for steps in steps_in_use:
        for step in steps:
            find_step(step)
