"""A box for each image, from a table.

The window imports this module for its names, so the readers, which bring pandas, are imported
where they are used.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.io.images.names import finder
from classifiers.io.options import DEFAULTS
from classifiers.io.request import Request
from classifiers.utils.errors import InputError, counted, listing

if TYPE_CHECKING:
    from classifiers.io.tables.table import Table

# For a region's name, and then a sample's: x, y, width and height, as shares of the image.
BoxAnnotations = dict[str, dict[str, tuple[float, float, float, float]]]
OWN_BOX = "box"  # The name of the crop that the region "boxes" adds.

# The column names that are understood, as regular expressions.
_SAMPLE_COLUMN = "(file|image|img|picture)[ _]?(name|id|path)?|name|path|sample|row|line"
_CORNER_AND_SIZE = ("x|left", "y|top", "w|width", "h|height")
_TWO_CORNERS = ("x_?(1|min)", "y_?(1|min)", "x_?(2|max)", "y_?(2|max)")


@dataclass(frozen=True)
class _Original:
    """This maps the pixels of an image's file to shares of the image as it was loaded.

    Each field holds a value for x and one for y.
    """

    size: np.ndarray
    scale: np.ndarray
    offset: np.ndarray  # The padding, or less than 0 for what was cropped away.

    def holds(self, box: np.ndarray) -> bool:
        """Return whether a box of x, y, width and height is not empty, and overlaps the image."""
        corner, sides = np.split(box, 2)
        return bool(
            (corner < self.size).all() and (corner + sides > 0).all() and (sides >= 1).all()
        )

    def as_shares(self, box: np.ndarray) -> tuple[float, float, float, float]:
        """Convert a box of x, y, width and height from the file's pixels to shares."""
        shares = np.tile(self.scale, 2) * box + [*self.offset, 0, 0]
        x, y, width, height = shares.round(6).tolist()
        return x, y, width, height


def read_boxes(path: str | os.PathLike[str], data: Dataset) -> BoxAnnotations:
    """Read a box for each image from a table, for the region "boxes".

    Parameters
    ----------
    path : path
        A table with a column that names each image (`file`, or `sample` from 1), and either `x`,
        `y`, `w` and `h`, or `xmin`, `ymin`, `xmax` and `ymax`, in the pixels of the upright
        original.
    data : Dataset
        The images that the table names.

    Returns
    -------
    boxes : dict
        What `Job` and `RegionEnhancer` take as `boxes`: for a region's name and then a sample's,
        x, y, width and height as shares of the image.

    Examples
    --------
    >>> from pathlib import Path
    >>> from classifiers import load, read_boxes
    >>> _ = Path("boxes.csv").write_text("sample,x,y,w,h\\n1,2,2,4,4\\n2,0,0,4,8\\n")
    >>> read_boxes("boxes.csv", load("example:digits"))["box"]["1"]
    (0.25, 0.25, 0.5, 0.5)
    """

    if data.image_shape is None:
        raise InputError("Boxes need images, and this data is a table.", "region")
    table = _open_table(path, data)
    boxes = _boxes_in(table)
    originals = _originals(data, data.image_shape)
    # The finder matches ends of paths, so a test image's prefix is made a folder.
    names_by_path = {name.replace("test: ", "test:/"): name for name in originals}
    find_path = finder(names_by_path)
    annotations: BoxAnnotations = {}
    unknown = []
    cells = _cells(table, _SAMPLE_COLUMN, "")
    regions = _cells(table, "region", OWN_BOX)
    sets = _cells(table, "part|set|split", "")
    for line, box, cell, region, set_name in zip(
        table.frame.index, boxes, cells, regions, sets, strict=True
    ):
        name = f"test: {cell}" if set_name.lower() == "test" else cell
        if name not in originals and data.place == "file":
            name = names_by_path.get(find_path(cell) or "", "")
        if name not in originals:
            unknown.append(cell)
            continue
        if np.isnan(box).all():
            continue
        original = originals[name]
        if not original.holds(box) or name in annotations.get(region, ()):
            width, height = original.size
            raise InputError(
                f"{table.place.title()} {line} of '{table.file}' gives '{cell}' a second box, an "
                f"empty one, or one outside its {width}×{height} pixels. Give one box for each "
                "image, in pixels from the top left.",
                "region",
            )
        annotations.setdefault(region, {})[name] = original.as_shares(box)
    if not annotations:
        raise InputError(
            f"None of the {counted(len(unknown), 'image')} that '{table.file}' names, such as "
            f"{listing(unknown[:2])}, is in the data. Give the file names as the data has them.",
            "region",
        )
    return annotations


def _open_table(path: str | os.PathLike[str], data: Dataset) -> "Table":
    """Open the table of boxes, with the encoding and decimal mark that the data had."""
    from classifiers.io.opening import open_file
    from classifiers.io.tables.target import as_table

    try:
        return as_table(open_file(Path(path), Request(DEFAULTS, data.schema)))
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error


def _column(table: "Table", pattern: str) -> str:
    """Return the first column whose name matches the pattern, or "" if none does."""
    matches = (name for name in table.frame if re.fullmatch(pattern, name, re.IGNORECASE))
    return next(matches, "")


def _cells(table: "Table", pattern: str, default: str) -> list[str]:
    """Return the text in the column that matches the pattern, or else `default` for each row."""
    if column := _column(table, pattern):
        return table.words(column).text().tolist()
    return [default] * len(table.frame)


def _boxes_in(table: "Table") -> np.ndarray:
    """Return each row's x, y, width and height. Raise InputError if a needed column is missing."""
    corner_and_size = [_column(table, pattern) for pattern in _CORNER_AND_SIZE]
    two_corners = [_column(table, pattern) for pattern in _TWO_CORNERS]
    if not _column(table, _SAMPLE_COLUMN) or not (all(corner_and_size) or all(two_corners)):
        raise InputError(
            f"'{table.file}' has the columns {listing(table.frame)}. It needs file (or sample, "
            "from 1), and either x, y, w and h or xmin, ymin, xmax and ymax.",
            "region",
        )
    if not all(two_corners):
        return np.column_stack([table.checked_numbers(name) for name in corner_and_size])
    boxes = np.column_stack([table.checked_numbers(name) for name in two_corners])
    boxes[:, 2:] -= boxes[:, :2]
    return boxes


def _originals(data: Dataset, shape: tuple[int, ...]) -> dict[str, _Original]:
    """Return how each sample's file lies in its loaded image, by the sample's name."""
    from classifiers.io.images.decoding import scaled_size

    originals = {}
    for subset in filter(None, (data, data.test)):
        names = data.provenance(test=subset is not data).names()
        for name, (height, width) in zip(names, subset.original_sizes(), strict=True):
            placed_height, placed_width = scaled_size(
                (height, width), (shape[0], shape[1]), subset.fit
            )
            size = np.array([width, height])
            covered_share = np.array([placed_width / shape[1], placed_height / shape[0]])
            originals[name] = _Original(size, covered_share / size, (1 - covered_share) / 2)
    return originals
