"""The paper's figure: source images, their regions, and what the network gives back."""

from math import isnan

import numpy as np
from matplotlib.figure import Figure

from classifiers.core.result import Reconstruction, Result
from classifiers.data.display import displayable, value_range
from classifiers.reporting.figures.region_plots import outline
from classifiers.reporting.figures.style import model_title

_GAP = 0.08  # Between images, as a share of one.


def _rows(shown: Reconstruction) -> dict[str, np.ndarray]:
    if shown.enhanced is None:
        rows = {"Source": shown.sources, "Reconstructed": shown.plain}
    else:
        rows = {"Source,\nregion in red": shown.sources, "Without\nthe region": shown.plain}
        rows["With\nthe region"] = shown.enhanced
    return {title: images for title, images in rows.items() if images is not None}


def reconstruction_size(result: Result) -> tuple[float, float]:
    shown = result.reconstruction
    assert shown
    count, height, width = shown.sources.shape[:3]
    across = max(0.95, 0.085 * max(map(len, shown.labels)))
    down = across * min(height / width, 2)
    return max(1.3 + across * count, 5), 1.0 + down * len(_rows(shown))


def draw_reconstruction(figure: Figure, result: Result, names: list[str]) -> None:
    shown = result.reconstruction
    assert shown
    rows = _rows(shown)
    count, height, width = shown.sources.shape[:3]
    gap = _GAP * max(height, width)
    lefts, tops = np.arange(count) * (width + gap), np.arange(len(rows)) * (height + gap)
    low, high = value_range(shown.sources)  # One scale, so that the rows can be compared.
    axes = figure.subplots()
    for top, images in zip(tops, rows.values(), strict=True):
        for left, image in zip(lefts, images, strict=True):
            place = (left, left + width, top + height, top)
            shades = displayable(image, low, high)
            axes.imshow(shades, "gray", vmin=0, vmax=255, extent=place, interpolation="nearest")
    for left, boxes in zip(lefts, shown.boxes, strict=True):
        outline(axes, boxes, left)
    name_of = dict(zip(result.classes, names, strict=True))
    axes.set_xticks(lefts + width / 2, [name_of[label] for label in shown.labels])
    axes.set_yticks(tops + height / 2, list(rows))
    axes.set(xlim=(0, lefts[-1] + width), ylim=(tops[-1] + height, 0), frame_on=False)
    errors = [
        f"{title} it {inside:.3g}{'' if isnan(outside) else f' and {outside:.3g}'}"
        for kind, title in (("plain", "without"), ("enhanced", "with"))
        for inside, outside in filter(None, [shown.errors.get(kind)])
    ]
    if errors:
        axes.set_xlabel(f"RMS error inside and outside the region:\n{'; '.join(errors)}")
    axes.tick_params(length=0)
    axes.set_title(f"{model_title(result)}: test images through {shown.through}")
