"""Pictures that were reduced as they were read, again at a multiple of that size."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from classifiers import progress
from classifiers.data.dataset import Dataset
from classifiers.data.request import Request
from classifiers.data.source import DataSource
from classifiers.errors import InputError

_WORTH_IT = 1.5  # How much larger the originals must be.


def with_originals(data: Dataset, source: DataSource, like: Dataset | None = None) -> Dataset:
    """`like` is the training data, if these are new samples for its model."""
    if data.sizes is None or data.image_shape is None:
        return data
    if np.median(data.sizes.max(1)) < _WORTH_IT * max(data.image_shape[:2]) and not like:
        return data
    source = replace(source, digest=None).with_paths(lambda name: str(Path(name).absolute()))
    parts = []
    for number, part in enumerate(filter(None, (data, data.test))):
        brightness = part.X.mean(1).astype(np.float32).tobytes()
        sharper = partial(_sharper, source, like, data.image_shape[:2], number, brightness)
        parts.append(replace(part, sharper=sharper))
    return replace(parts[0], test=parts[1] if data.test else None)


@lru_cache(4)
def _sharper(
    source: DataSource,
    like: Dataset | None,
    size: tuple[int, int],
    part: int,
    brightness: bytes,
    rate: int,
) -> np.ndarray:
    from classifiers.data.reading import read_part, read_source

    with progress.stage("Reading the originals", 0.0), progress.watch(lambda offers: None):
        larger = replace(source, size=(size[0] * rate, size[1] * rate))
        if like is None or like.image_shape is None:
            data = read_source(larger)
        else:
            like = replace(
                like, image_shape=(size[0] * rate, size[1] * rate, *like.image_shape[2:])
            )
            data = read_part(Request(larger, like, labelled=False))
    X, known = (
        (data.test.X if part and data.test else data.X),
        np.frombuffer(brightness, np.float32),
    )
    if len(X) != len(known) or np.abs(X.mean(1) - known).max() > 0.1 * float(X.max() - X.min()):
        raise InputError(
            f"The pictures in '{Path(source.path).name}' have changed since they were opened, and "
            "regions are cut from the originals. Open them again."
        )
    return X
