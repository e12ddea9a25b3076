"""A box for each image, from a table."""

import os
import re
from pathlib import Path

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.utils.errors import InputError, counted, listing

# For a region's name, and a sample's: x, y, width and height as shares of the image.
BoxAnnotations = dict[str, dict[str, tuple[float, float, float, float]]]
OWN_BOX = "box"
_FORMS = (
    ("x|left", "y|top", "w|width", "h|height"),
    ("x_?(1|min)", "y_?(1|min)", "x_?(2|max)", "y_?(2|max)"),
)
_SAMPLE = "(file|image|img|image)[ _]?(name|id|path)?|name|path|sample|row|line"


def read_boxes(path: str | os.PathLike[str], data: Dataset) -> BoxAnnotations:
    """The table names each image, and gives a box in the pixels of its original, upright."""
    from classifiers.io.images.names import finder
    from classifiers.io.opening import open_file
    from classifiers.io.options import DEFAULTS
    from classifiers.io.request import Request
    from classifiers.io.tables.target import as_table

    if data.image_shape is None:
        raise InputError("Boxes need images, and this data is a table.", "region")
    try:
        table = as_table(open_file(Path(path), Request(DEFAULTS, data.schema)))
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error

    def column(pattern: str) -> str:
        return next((c for c in table.frame if re.fullmatch(pattern, c, re.IGNORECASE)), "")

    def cells(pattern: str, usual: str) -> list[str]:
        return table.words(c).text().tolist() if (c := column(pattern)) else [usual] * len(boxes)

    sized, cornered = (list(map(column, form)) for form in _FORMS)
    if not column(_SAMPLE) or not (all(sized) or all(cornered)):
        raise InputError(
            f"'{table.file}' has the columns {listing(table.frame)}. It needs file (or sample, "
            "from 1), and either x, y, w and h or xmin, ymin, xmax and ymax.",
            "region",
        )
    boxes = np.column_stack(list(map(table.checked_numbers, cornered if all(cornered) else sized)))
    boxes[:, 2:] -= boxes[:, :2] * all(cornered)
    frames = {
        name: _frame(part, row, data.image_shape)
        for part in filter(None, (data, data.test))
        for row, name in enumerate(data.provenance(test=part is not data).names())
    }
    by_path = {name.replace("test: ", "test:/"): name for name in frames}
    find, annotations, lost = finder(by_path), BoxAnnotations(), []
    columns = cells(_SAMPLE, ""), cells("region", OWN_BOX), cells("part|set|split", "")
    for line, box, cell, region, part in zip(table.frame.index, boxes, *columns, strict=True):
        name = "test: " * (part.lower() == "test") + cell
        if name not in frames and (
            data.place != "file" or not (name := by_path.get(find(cell) or "", ""))
        ):
            lost.append(cell)
        elif not np.isnan(box).all():
            size, scale, offset = frames[name]
            inside = (box[:2] < size).all() and (box[:2] + box[2:] > 0).all()
            if not (inside and (box[2:] >= 1).all()) or name in annotations.get(region, ()):
                raise InputError(
                    f"{table.place.title()} {line} of '{table.file}' gives '{cell}' a second box, "
                    f"an empty one, or one outside its {size[0]}×{size[1]} pixels. Give one box a "
                    "image, in pixels from the top left.",
                    "region",
                )
            x, y, w, h = (np.tile(scale, 2) * box + [*offset, 0, 0]).round(6).tolist()
            annotations.setdefault(region, {})[name] = x, y, w, h
    if not annotations:
        raise InputError(
            f"None of the {counted(len(lost), 'image')} that '{table.file}' names, such as "
            f"{listing(lost[:2])}, is in the data. Give the file names as the data has them.",
            "region",
        )
    return annotations


def _frame(data: Dataset, row: int, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """An image's own width and height, and the scale and offset from its pixels to shares."""
    from classifiers.io.images.decoding import placement

    own = shape[:2] if data.sizes is None else data.sizes[row]
    placed = placement((own[0], own[1]), (shape[0], shape[1]), data.fit)
    share, size = np.divide(placed, shape[:2])[::-1], np.array(own)[::-1]
    return size, share / size, (1 - share) / 2
