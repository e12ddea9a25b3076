"""The part of the migration from version 1 that keeps image files at the size they were read at.

By default, version 1 reduced every longer side of over 128 pixels to 64. Today a side of 129 to 191
pixels is reduced less, which would no longer be the data that a saved digest names. A saved file
does not say how large the originals were, so every size that version 1 reduced to is pinned.

Values are encoded, as in `version1.py`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

Fields = dict[str, Any]
_REDUCED = 64


def pin_in_model(origin: Fields | None, empty_data: Fields) -> None:
    """Give the size to a model's data source, from which an export reads samples to check on."""
    is_of_arrays = empty_data["stored_shape"] is not None  # Those were never reduced unasked.
    if origin and not is_of_arrays:
        _pin(origin["fields"], empty_data["image_shape"])


def pin_in_study(study: Fields, jobs: list[Fields], read_run: Callable[[str], Any]) -> None:
    """Give the size that the runs' results record to the data sources of a study and its jobs."""
    shape_by_digest = {}
    shape_by_path = {}  # For the same files under other options, with which nothing was trained.
    run_digests = set()
    for run in study["runs"]["tuple"]:
        source = run["fields"]["job"]["fields"]["data"]["fields"]
        run_digests.add(source["digest"])
        with suppress(KeyError, OSError):  # The run's file is missing.
            result = read_run(f"{run['fields']['identity']}.result")["fields"]
            if _has_default_size(source) and _resized_files(result):
                shape_by_digest[source["digest"]] = result["image_shape"]
                shape_by_path[source["path"]] = result["image_shape"]

    def pin(source: Fields) -> None:
        if source["digest"] in run_digests:
            _pin(source, shape_by_digest.get(source["digest"]))
        else:
            _pin(source, shape_by_path.get(source["path"]))

    for job in jobs:
        pin(job["data"]["fields"])
    if study["source"]:
        open_source = study["source"]["fields"]
        pin(open_source)
        if open_source["digest"] not in run_digests:
            # Its size is on no record, and no run rests on it. So it is read as it comes.
            open_source["digest"] = None


def _resized_files(result: Fields) -> bool:
    """Return whether a result is of image files that were resized. Only this notice tells so."""
    return any(notice.startswith("Resized ") for notice in result["notices"]["tuple"])


def _has_default_size(source: Fields) -> bool:
    """Return whether the user left the size of the images to the toolbox."""
    return (source["size"] or source["image_shape"]) in (None, "none")


def _pin(source: Fields, image_shape: Fields | None) -> None:
    """Set a source's size to that of its images, if the toolbox chose it and may have reduced."""
    if image_shape is None or not _has_default_size(source):
        return
    height, width = image_shape["tuple"][:2]
    if max(height, width) == _REDUCED:
        source["size"] = f"{height}x{width}"
