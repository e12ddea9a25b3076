"""Regions as text, such as `rect:7,7,14,14@2`, and as boxes of pixels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from classifiers.utils.errors import InputError

MAX_WEIGHT = 8
MAX_CHOSEN_WEIGHT = 4  # The most that the program gives a region by itself.

_SIDE = r"(\d+%?)"  # Pixels, or a percentage of the image's side.
_RECTANGLE = re.compile(r"rect:(-?\d+),(-?\d+),(\d+),(\d+)")
_KIND_WITH_SIZE = re.compile(rf"(centre|center|saliency|boxes)(?::{_SIDE}[x×]{_SIDE})?")


@dataclass(frozen=True)
class Box:
    """A box is a rectangle of pixels, counted from 0 at the top left.

    At `weight` w, each of its pixels counts w×w times.
    """

    x: int
    y: int
    width: int
    height: int
    weight: int = 1

    @property
    def spec(self) -> str:
        """Return the box as a region spec."""
        weight = f"@{self.weight}" if self.weight > 1 else ""
        return f"rect:{self.x},{self.y},{self.width},{self.height}{weight}"

    @property
    def place(self) -> tuple[int, int, int, int]:
        """Return x, y, width and height."""
        return self.x, self.y, self.width, self.height

    def fits(self, image_shape: tuple[int, ...]) -> bool:
        """Return whether the box is not empty, and lies wholly inside an image of this shape."""
        return (
            0 <= self.x < self.x + self.width <= image_shape[1]
            and 0 <= self.y < self.y + self.height <= image_shape[0]
        )

    def moved(self, dx: int, dy: int, image_shape: tuple[int, ...]) -> "Box":
        """Return the box moved by `dx` and `dy`, as far as the image's edges allow."""
        x = min(max(self.x + dx, 0), image_shape[1] - self.width)
        y = min(max(self.y + dy, 0), image_shape[0] - self.height)
        return replace(self, x=x, y=y)

    def rescaled(self, old_shape: tuple[int, ...], new_shape: tuple[int, ...]) -> "Box":
        """Return the box that covers the same part of an image of another size."""
        x, width = _rescaled_span(self.x, self.width, old_shape[1], new_shape[1])
        y, height = _rescaled_span(self.y, self.height, old_shape[0], new_shape[0])
        return replace(self, x=x, y=y, width=width, height=height)


@dataclass(frozen=True)
class Region:
    """A region is a spec that has been read. What it leaves open is chosen on the training set."""

    kind: str  # "rect", "auto", "saliency", "face" or "boxes"
    box: Box | None  # For a kind other than "rect", only its size counts.
    weight: int | None


def as_specs(regions: str | Iterable[str] | None) -> tuple[str, ...]:
    """Return one spec, several or none as a tuple, without the spec "none"."""
    specs = [regions] if isinstance(regions, str) else regions or ()
    return tuple(spec for spec in specs if spec.strip().lower() != "none")


def parse(regions: str | Iterable[str] | None, image_shape: tuple[int, ...]) -> list[Region]:
    """Read specs. Raise InputError for one that is mistyped, or does not fit the images."""
    return [_parse_spec(spec, image_shape) for spec in as_specs(regions)]


def resolve(regions: str | Iterable[str] | None, image_shape: tuple[int, ...]) -> tuple[Box, ...]:
    """Return the boxes of those specs that name the same place in every image."""
    parsed = parse(regions, image_shape)
    return tuple(region.box for region in parsed if region.box and region.kind == "rect")


def chosen_weight(area: int, image_shape: tuple[int, ...]) -> int:
    """Return the weight, at least 2, at which `area` pixels count about as much as the image."""
    balanced = round((image_shape[0] * image_shape[1] / area) ** 0.5)
    return min(max(balanced, 2), MAX_CHOSEN_WEIGHT)


def _rescaled_span(start: int, length: int, old_side: int, new_side: int) -> tuple[int, int]:
    """Return the start and length of a run of pixels once its side is resized. It keeps a pixel."""
    new_start = min(round(start * new_side / old_side), new_side - 1)
    new_end = round((start + length) * new_side / old_side)
    return new_start, max(new_end - new_start, 1)


def _parse_spec(spec: str, image_shape: tuple[int, ...]) -> Region:
    """Read one spec: a kind, then perhaps a size after a colon and a weight after @."""
    body, at_sign, digits = "".join(spec.lower().split()).partition("@")
    if at_sign and not (digits.isdecimal() and 1 <= int(digits) <= MAX_WEIGHT):
        raise InputError(
            f"The weight in region '{spec}' must be a whole number from 1 to {MAX_WEIGHT}.",
            "region",
        )
    weight = int(digits) if at_sign else None
    if body in ("auto", "face", "saliency", "boxes"):
        return Region(body, None, weight)
    if match := _RECTANGLE.fullmatch(body):
        kind = "rect"
        x, y, width, height = map(int, match.groups())
    elif match := _KIND_WITH_SIZE.fullmatch(body):
        kind = "rect" if match[1] in ("centre", "center") else match[1]
        height = _side_in_pixels(match[2] or "50%", image_shape[0])
        width = _side_in_pixels(match[3] or "50%", image_shape[1])
        x = (image_shape[1] - width) // 2
        y = (image_shape[0] - height) // 2
    else:
        raise InputError(
            f"'{spec}' is not a region. Write rect:X,Y,W,H, centre, centre:HxW, face, saliency, "
            "saliency:HxW, auto, boxes or none, with a weight such as @2 after it if you want one.",
            "region",
        )
    box = Box(x, y, width, height, weight or 1)
    _require_inside(box, spec, image_shape)
    return Region(kind, box, weight)


def _require_inside(box: Box, spec: str, image_shape: tuple[int, ...]) -> None:
    """Raise InputError if a spec's box is empty, or reaches outside the images."""
    if box.width == 0 or box.height == 0:
        raise InputError(f"Region '{spec}' is empty. Make it at least 1 pixel each way.", "region")
    if not box.fits(image_shape):
        raise InputError(
            f"Region '{spec}' covers x {box.x} to {box.x + box.width - 1} and y {box.y} to "
            f"{box.y + box.height - 1}, but the images end at x {image_shape[1] - 1} and y "
            f"{image_shape[0] - 1}. Move it or make it smaller.",
            "region",
        )


def _side_in_pixels(side: str, image_side: int) -> int:
    """Return a side, typed as pixels or as a percentage of the image's, in pixels."""
    if side.endswith("%"):
        return max(1, image_side * int(side[:-1]) // 100)
    return int(side)
