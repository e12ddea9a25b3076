"""What a data set's features are, so that other files can be read to mean the same."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

Role = Literal["input", "target", "groups", "id", "unused"]
# How a file holds its images. MATLAB flattens an image by column, and all others by row.
Layout = Literal["rows", "stack", "matlab rows", "matlab stack", "files"]


@dataclass(frozen=True)
class Column:
    """This describes one column of the training table.

    Attributes
    ----------
    name
        Its name in the header, or one such as "column 3".
    role
        What it is used for.
    levels
        The categories of an input, or None if it holds numbers.
    unit
        The unit that stood beside its numbers: "" if none did, and None if that is unknown.
    sizes
        The smallest and the largest absolute value of its non-zero numbers. They show where another
        file's 8.200 cannot be 8.2, and whether its 14% is 14 or 0.14.
    """

    name: str
    role: Role = "input"
    levels: tuple[str, ...] | None = None
    unit: str | None = None
    sizes: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class ImageFormat:
    """This describes the images that a model takes, and how the training data held them.

    Attributes
    ----------
    shape
        Height and width, and the channels if there are several.
    stored_shape
        The shape in the training file, if its arrays were resized to `shape`.
    fit
        How an image of other proportions is resized.
    dtype
        The name of the pixels' type.
    value_range
        The darkest and the brightest training pixel, if they are known.
    layout
        How the training file held them, if that is known.
    transposed
        Whether they lay on their side in that file.
    mean
        The mean image as one row, if it is known.
    """

    shape: tuple[int, ...]
    stored_shape: tuple[int, ...] | None = None
    fit: str = "pad"
    dtype: str = "float64"
    value_range: tuple[float, float] | None = None
    layout: Layout | None = None
    transposed: bool = False
    mean: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Schema:
    """A schema records what was decided in reading the training data. A model keeps it.

    Attributes
    ----------
    n_features
        The number of features.
    columns
        A table's columns, in the order of its file.
    feature_names
        The input columns, in the order that the model takes them.
    inputs
        The variable that holds the samples, in a file of arrays.
    targets
        The variable or column that holds the labels.
    groups
        The variable or column that holds the groups.
    image
        The format of the images, or None for a table.
    decimal
        The decimal mark, if any number had one.
    encoding
        The text's encoding, if the user named one.
    sheet
        The workbook's sheet, if the user named one.
    samples_in
        "rows" or "columns": how the samples lie in a square matrix, if that is known.
    renamed
        The new name of each class that the user renamed.
    """

    n_features: int
    columns: tuple[Column, ...] = ()
    feature_names: tuple[str, ...] = ()
    inputs: str | None = None
    targets: str | None = None
    groups: str | None = None
    image: ImageFormat | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    samples_in: str | None = None
    renamed: dict[str, str] = field(default_factory=dict)

    @cached_property
    def features(self) -> list[Column]:
        """The input columns, in the order that the model takes them."""
        by_name = {column.name: column for column in self.columns}
        return [by_name[name] for name in self.feature_names]

    @property
    def categories(self) -> dict[int, tuple[str, ...]]:
        """The levels of each categorical input, by its index among the features."""
        return {
            index: column.levels
            for index, column in enumerate(self.features)
            if column.levels is not None
        }

    @property
    def id_column(self) -> str | None:
        """The name of the column that identifies each sample, if there is one."""
        return next((column.name for column in self.columns if column.role == "id"), None)

    @property
    def image_shape(self) -> tuple[int, ...] | None:
        """The shape of an image, or None for a table."""
        return self.image.shape if self.image else None
