"""Rules about a study's state as a whole: what is worth saving, starting anew, and moved data."""

import os
from dataclasses import replace
from pathlib import Path

from classifiers.io.source import DataSource
from classifiers.storage.study_state import StudyState
from classifiers.study.settings import default_settings


def has_work(state: StudyState) -> bool:
    """Return whether the user would lose something with it. Data that is merely open is nothing."""
    is_edited = state.settings != default_settings()
    return bool(state.runs or state.reports or state.drawing or is_edited)


def without_work(state: StudyState) -> StudyState:
    """Return the state of a new study on the same data and split."""
    return replace(
        state, settings=default_settings(), drawing=None, runs=(), reports={}, former_jobs={}
    )


def with_data_at(state: StudyState, new_path: str) -> StudyState:
    """Return the state with its data at another path. Files that lay beside it move with it."""
    assert state.source
    old_path = state.source.path

    def moved_file(name: str) -> str:
        """Return where a file is now. One that is not beside the new path keeps its old one."""
        if name == old_path:
            return new_path
        beside = Path(new_path).parent / os.path.relpath(name, Path(old_path).parent)
        return os.path.normpath(beside) if beside.exists() else name

    def moved_source(source: DataSource) -> DataSource:
        return source.with_paths(moved_file) if source.path == old_path else source

    return state.with_sources(moved_source)
