"""Find the copies in data that was just read, and say what becomes of them."""

from dataclasses import replace

import numpy as np

from classifiers.data.dataset import Dataset, Precaution
from classifiers.data.duplicates import copied_images, copied_rows, first_copies, first_with_same
from classifiers.io.options import undoable
from classifiers.io.request import Request
from classifiers.utils.errors import Message, counted, listing

_PART_THEM = Precaution("Split copies like other samples", "copies", "apart")


def with_copies(data: Dataset, request: Request) -> tuple[Dataset, list[str]]:
    """Return the data with `copy_of` set, so that splits keep copies together, and notices."""
    parts = [part for part in (data, data.test) if part is not None]
    n_train, apart = len(data.X), request.options.copies == "apart"
    numbers = np.arange(sum(len(part.X) for part in parts))
    equal = first_copies(*(part.X for part in parts))
    if data.image_shape is None:
        copy_of = numbers.copy()
        if data.copy_of is None:
            copy_of[:n_train] = copied_rows(data.X, equal[:n_train])
        else:  # The table's reader has judged them by other columns than the inputs.
            copy_of[:n_train] = first_with_same(data.copy_of)
        always_kept = numbers
    else:
        copy_of = _image_copies(parts, data.image_shape, equal)
        always_kept = equal
    n_inexact = int((copy_of != always_kept)[:n_train].sum())
    if data.image_shape is None:
        notices = _row_notices(equal, n_train, n_inexact, apart)
    else:
        notices = _image_notices(data, equal, copy_of, apart)
    precautions = data.precautions
    if n_inexact:
        request.offer("copies")
        precautions += () if apart else (_PART_THEM,)
    copy_of = always_kept if apart else copy_of
    test = data.test and replace(data.test, copy_of=copy_of[n_train:], thumbnails=None)
    data = replace(
        data, test=test, copy_of=copy_of[:n_train], thumbnails=None, precautions=precautions
    )
    return data, notices + _shared_groups(data)


def _image_copies(parts: list[Dataset], shape: tuple[int, ...], equal: np.ndarray) -> np.ndarray:
    thumbnails = sizes = None
    if all(part.thumbnails is not None for part in parts):
        thumbnails = np.concatenate([np.asarray(part.thumbnails) for part in parts])
        usual = [np.tile(shape[:2], (len(part.X), 1)) for part in parts]
        given = (part.sizes for part in parts)
        sizes = np.concatenate([u if g is None else g for u, g in zip(usual, given, strict=True)])
    y = np.concatenate([part.y for part in parts])
    return copied_images([part.X for part in parts], shape, y, equal, thumbnails, sizes)


def _split_apart(found: str) -> Message:
    """Return the notice that these copies may fall on both sides of the split."""
    text = f"{found} They are split like others, which flatters the score."
    return Message(text, inflates_score=True)


def _row_notices(equal: np.ndarray, n_train: int, n_copied: int, apart: bool) -> list[str]:
    notices: list[str] = []
    if n_equal := max(n_copied, int((equal[:n_train] != np.arange(n_train)).sum())):
        found = f"Found {counted(n_equal, 'row')} equal to an earlier one"
        if not n_copied:
            notices.append(f"{found}, which may be a coincidence, and kept all.")
        elif apart:
            notices.append(_split_apart(f"{found}."))
        else:
            which = "Such copies" if n_copied == n_equal else f"{n_copied:,} of them"
            text = f"{found}. {which} cannot be a coincidence, and stay on one side of the split."
            notices.append(undoable(text, "copies", "apart"))
    if n_across := int((equal[n_train:] < n_train).sum()):
        notices.append(f"Found {counted(n_across, 'test row')} equal to a training row.")
    return notices


def _image_notices(data: Dataset, equal: np.ndarray, copy_of: np.ndarray, apart: bool) -> list[str]:
    n_train, notices = len(data.X), []
    if len(repeats := np.flatnonzero(equal[:n_train] != np.arange(n_train))):
        notice = (
            f"Found {counted(len(repeats), 'repeated image')}: {data.places(repeats)}. Copies "
            "stay on one side of a split."
        )
        if len(clashes := repeats[data.y[repeats] != data.y[equal[repeats]]]):
            notice += f" Under another label: {data.places(clashes)}."
        notices.append(notice)
    if len(altered := np.flatnonzero((copy_of != equal)[:n_train])):
        pair = data.places(np.array([copy_of[altered[0]], altered[0]]))
        found = (
            f"Found {counted(len(altered), 'image')} again, resized, re-saved or turned. One "
            f"such pair is {pair}."
        )
        kept_together = undoable(
            f"{found} Copies stay on one side of the split.", "copies", "apart"
        )
        notices.append(_split_apart(found) if apart else kept_together)
    across = np.flatnonzero(copy_of[n_train:] < n_train)
    if data.test and len(across):
        kind = "exact copies" if (equal[n_train:][across] < n_train).all() else "copies"
        text = (
            f"The training set has {kind} of {counted(len(across), 'test image')}, which "
            f"flatters the test score: {data.test.places(across)}."
        )
        notices.append(Message(text, inflates_score=True))
    return notices


def _shared_groups(data: Dataset) -> list[str]:
    if data.test is None or data.groups is None or data.test.groups is None:
        return []
    if not len(shared := np.intersect1d(data.groups, data.test.groups)):
        return []
    text = (
        f"Both the training set and the test set have the group {listing(shared)}, which "
        "flatters the test score."
    )
    return [Message(text, inflates_score=True)]
