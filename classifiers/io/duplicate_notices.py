"""Find the copies in data that was just read, and say what becomes of them.

Here the training samples are numbered first, and the test samples after them. `first_equal` holds
the index of each sample's first exact copy, and `copy_of` that of the first which is judged a copy.
"""

from dataclasses import replace

import numpy as np

from classifiers.data.dataset import Dataset, Precaution
from classifiers.data.duplicates import (
    copied_images,
    copied_rows,
    first_equal_rows,
    first_with_same,
)
from classifiers.io.options import undoable
from classifiers.io.request import Request
from classifiers.utils.errors import Message, counted, listing

_KEPT_TOGETHER = Precaution("Split copies like other samples", "copies", "apart")


def with_copies(data: Dataset, request: Request) -> tuple[Dataset, list[str]]:
    """Return the data with `copy_of` set, so that splits keep copies together, and notices."""
    n_train = len(data.X)
    split_apart = request.options.copies == "apart"
    first_equal = first_equal_rows(*(one_set.X for one_set in data.sets()))
    if data.image_shape is None:
        copy_of = _row_copies(data, first_equal)
        copy_of_if_apart = np.arange(len(first_equal))
        notices = _row_notices(first_equal, copy_of, n_train, split_apart)
    else:
        copy_of = _image_copies(data, data.image_shape, first_equal)
        copy_of_if_apart = first_equal  # Images that are equal to the pixel are never parted.
        notices = _image_notices(data, first_equal, copy_of, split_apart)

    option_matters = (copy_of != copy_of_if_apart)[:n_train].any()
    if option_matters:
        request.offer("copies")
    if split_apart:
        copy_of = copy_of_if_apart
    elif option_matters:
        data = replace(data, precautions=(*data.precautions, _KEPT_TOGETHER))

    data = replace(data, copy_of=copy_of[:n_train], thumbnails=None)
    if data.test is not None:
        data = replace(data, test=replace(data.test, copy_of=copy_of[n_train:], thumbnails=None))
    return data, notices + _shared_group_notices(data)


def _row_copies(data: Dataset, first_equal: np.ndarray) -> np.ndarray:
    """Return `copy_of` for a table. Only training rows are linked."""
    n_train = len(data.X)
    copy_of = np.arange(len(first_equal))
    if data.copy_of is None:
        copy_of[:n_train] = copied_rows(data.X, first_equal[:n_train])
    else:  # The table's reader has judged them by other columns than the features.
        copy_of[:n_train] = first_with_same(data.copy_of)
    return copy_of


def _image_copies(data: Dataset, shape: tuple[int, ...], first_equal: np.ndarray) -> np.ndarray:
    """Return `copy_of` for images, judged by their files' thumbnails if both sets have those."""
    sets = data.sets()
    thumbnails = None
    sizes = None
    if all(one_set.thumbnails is not None for one_set in sets):
        thumbnails = np.concatenate([np.asarray(one_set.thumbnails) for one_set in sets])
        sizes = np.concatenate([one_set.original_sizes() for one_set in sets])
    matrices = [one_set.X for one_set in sets]
    y = np.concatenate([one_set.y for one_set in sets])
    return copied_images(matrices, shape, y, first_equal, thumbnails, sizes)


def _split_apart_notice(finding: str) -> Message:
    """Return the notice that these copies may fall on both sides of the split."""
    text = f"{finding} They are split like others, which flatters the score."
    return Message(text, inflates_score=True)


def _row_notices(
    first_equal: np.ndarray, copy_of: np.ndarray, n_train: int, split_apart: bool
) -> list[str]:
    """Return notices of the equal rows in a table's training set, and across its two sets."""
    train_indices = np.arange(n_train)
    n_copies = int((copy_of[:n_train] != train_indices).sum())
    n_equal = max(n_copies, int((first_equal[:n_train] != train_indices).sum()))
    notices: list[str] = []
    if n_equal > 0:
        finding = f"Found {counted(n_equal, 'row')} equal to an earlier one"
        if n_copies == 0:
            notices.append(f"{finding}, which may be a coincidence, and kept all.")
        elif split_apart:
            notices.append(_split_apart_notice(f"{finding}."))
        else:
            which = "Such copies" if n_copies == n_equal else f"{n_copies:,} of them"
            text = f"{finding}. {which} cannot be a coincidence, and stay on one side of the split."
            notices.append(undoable(text, "copies", "apart"))
    n_across = int((first_equal[n_train:] < n_train).sum())
    if n_across > 0:
        notices.append(f"Found {counted(n_across, 'test row')} equal to a training row.")
    return notices


def _image_notices(
    data: Dataset, first_equal: np.ndarray, copy_of: np.ndarray, split_apart: bool
) -> list[str]:
    """Return notices of exact copies, of altered copies, and of test images that are copies."""
    n_train = len(data.X)
    notices: list[str] = []

    repeated = np.flatnonzero(first_equal[:n_train] != np.arange(n_train))
    if len(repeated) > 0:
        text = (
            f"Found {counted(len(repeated), 'repeated image')}: "
            f"{data.describe_locations(repeated)}. Copies "
            "stay on one side of a split."
        )
        relabelled = repeated[data.y[repeated] != data.y[first_equal[repeated]]]
        if len(relabelled) > 0:
            text += f" Under another label: {data.describe_locations(relabelled)}."
        notices.append(text)

    altered = np.flatnonzero((copy_of != first_equal)[:n_train])
    if len(altered) > 0:
        pair = data.describe_locations(np.array([copy_of[altered[0]], altered[0]]))
        finding = (
            f"Found {counted(len(altered), 'image')} again, resized, re-saved or turned. One "
            f"such pair is {pair}."
        )
        if split_apart:
            notices.append(_split_apart_notice(finding))
        else:
            text = f"{finding} Copies stay on one side of the split."
            notices.append(undoable(text, "copies", "apart"))

    leaked = np.flatnonzero(copy_of[n_train:] < n_train)  # Indices into the test set.
    if data.test is not None and len(leaked) > 0:
        all_exact = (first_equal[n_train:][leaked] < n_train).all()
        copies = "exact copies" if all_exact else "copies"
        text = (
            f"The training set has {copies} of {counted(len(leaked), 'test image')}, which "
            f"flatters the test score: {data.test.describe_locations(leaked)}."
        )
        notices.append(Message(text, inflates_score=True))
    return notices


def _shared_group_notices(data: Dataset) -> list[str]:
    """Return a notice of the groups that are in both the training set and the test set."""
    if data.test is None or data.groups is None or data.test.groups is None:
        return []
    shared = np.intersect1d(data.groups, data.test.groups)
    if len(shared) == 0:
        return []
    text = (
        f"Both the training set and the test set have the group {listing(shared)}, which "
        "flatters the test score."
    )
    return [Message(text, inflates_score=True)]
