"""The paper's figure: source images, their regions, and what the network gives back."""

from math import isnan

import numpy as np
from matplotlib.figure import Figure

from classifiers.core.result import Reconstruction, Result
from classifiers.data.display import displayable, value_range
from classifiers.reporting.figures.region_plots import outline_boxes
from classifiers.reporting.figures.style import Size, longest, model_title

_GAP = 0.08  # Between images, as a share of one.


def reconstruction_size(result: Result) -> Size:
    """Return a size with room for each row of images, and for the class names under them."""
    reconstruction = result.reconstruction
    assert reconstruction
    n_images, height, width = reconstruction.sources.shape[:3]
    n_rows = len(_rows_by_title(reconstruction))
    column_width = max(0.95, 0.085 * longest(reconstruction.labels))
    row_height = column_width * min(height / width, 2)
    return max(1.3 + column_width * n_images, 5), 1.0 + row_height * n_rows


def draw_reconstruction(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw a row of test images with their regions, and their reconstructions in rows below."""
    reconstruction = result.reconstruction
    assert reconstruction
    rows = _rows_by_title(reconstruction)
    n_images, height, width = reconstruction.sources.shape[:3]
    gap = _GAP * max(height, width)
    lefts = np.arange(n_images) * (width + gap)
    tops = np.arange(len(rows)) * (height + gap)
    low, high = value_range(reconstruction.sources)  # One scale, so that the rows can be compared.
    axes = figure.subplots()
    for top, images in zip(tops, rows.values(), strict=True):
        for left, image in zip(lefts, images, strict=True):
            extent = (left, left + width, top + height, top)
            shades = displayable(image, low, high)
            axes.imshow(shades, "gray", vmin=0, vmax=255, extent=extent, interpolation="nearest")
    for left, boxes in zip(lefts, reconstruction.boxes, strict=True):
        outline_boxes(axes, boxes, left)

    short_name_of = dict(zip(result.classes, names, strict=True))
    axes.set_xticks(lefts + width / 2, [short_name_of[label] for label in reconstruction.labels])
    axes.set_yticks(tops + height / 2, list(rows))
    axes.set(xlim=(0, lefts[-1] + width), ylim=(tops[-1] + height, 0), frame_on=False)
    axes.set_xlabel(_error_caption(reconstruction))
    axes.tick_params(length=0)
    axes.set_title(f"{model_title(result)}: test images through {reconstruction.through}")


def _rows_by_title(reconstruction: Reconstruction) -> dict[str, np.ndarray]:
    """Return the rows of images that there are, from top to bottom."""
    if reconstruction.enhanced is None:
        rows = {"Source": reconstruction.sources, "Reconstructed": reconstruction.plain}
    else:
        rows = {
            "Source,\nregion in red": reconstruction.sources,
            "Without\nthe region": reconstruction.plain,
            "With\nthe region": reconstruction.enhanced,
        }
    return {title: images for title, images in rows.items() if images is not None}


def _error_caption(reconstruction: Reconstruction) -> str:
    """Return the errors inside and outside the regions in words, or "" if there are none."""
    lines = []
    for kind, title in (("plain", "without the region"), ("enhanced", "with the region")):
        if kind not in reconstruction.errors:
            continue
        inside, outside = reconstruction.errors[kind]
        line = f"RMS error {title}: {inside:.3g} inside it"
        if not isnan(outside):  # A region may cover the whole image.
            line += f", {outside:.3g} outside"
        lines.append(line)
    return "\n".join(lines)
