"""The declarations of the convolutional ELM's parameters."""

from typing import Annotated

from classifiers.models.base import MOST_UNITS
from classifiers.utils.parameters import Param

Hidden = Annotated[
    int | str,
    Param(
        "Hidden units",
        "The number of random units after the PCA. 'auto' takes 1,500 to 5,000, by the number "
        "of samples.",
        words=("auto",),
        bounds=(1, MOST_UNITS),
        search=(500, 8000),
    ),
]
Filters = Annotated[
    int,
    Param(
        "Filters",
        "The number of filters that are learned from small patches of the images.",
        bounds=(1, 4096),
        search=(6, 48),
    ),
]
Components = Annotated[
    int,
    Param(
        "Components",
        "The most principal components that are kept of the filters' responses.",
        bounds=(1, 100_000),
        search=(50, 400),
    ),
]
Deskew = Annotated[
    str,
    Param(
        "Deskew",
        "Centre each image and undo its slant. It gains most when bright shapes lie at varying "
        "places on black, gains a little on handwriting, and loses a little when the images "
        "are aligned already. 'auto' does it whenever the images are mostly black.",
        words=("auto", "yes", "no"),
    ),
]
FilterSize = Annotated[
    int,
    Param(
        "Filter size",
        "The side of each filter, in pixels.",
        bounds=(1, 63),
        advanced=True,
        search=(3, 9),
    ),
]
Pooling = Annotated[
    int,
    Param(
        "Pooling",
        "The side, in pixels, of the window in which a filter's responses are merged.",
        bounds=(1, 1000),
        advanced=True,
        search=(2, 10),
    ),
]
Stride = Annotated[
    int,
    Param(
        "Stride",
        "The distance in pixels between pooling windows.",
        bounds=(1, 1000),
        advanced=True,
    ),
]
Shifts = Annotated[
    int,
    Param(
        "Shifts",
        "Also train on this many copies of each image, each moved by one pixel.",
        bounds=(0, 8),
        advanced=True,
    ),
]
Mirror = Annotated[
    str,
    Param(
        "Mirror",
        "Also train on each image's mirror image. Leave it off for letters and digits.",
        words=("no", "yes"),
        advanced=True,
    ),
]
