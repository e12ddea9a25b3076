"""Regions as text (`rect:7,7,14,14@2`) and as boxes of pixels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from classifiers.utils.errors import InputError

MAX_WEIGHT, MAX_CHOSEN_WEIGHT = 8, 4
_SIDE = r"(\d+%?)"
_RECT = re.compile(r"rect:(-?\d+),(-?\d+),(\d+),(\d+)")
_SIZED = re.compile(rf"(centre|center|saliency|boxes)(?::{_SIDE}[x×]{_SIDE})?")


@dataclass(frozen=True)
class Box:
    """Pixels from the top left, from 0. At `rate` r, each counts r×r times."""

    x: int
    y: int
    width: int
    height: int
    weight: int = 1

    @property
    def spec(self) -> str:
        weight = f"@{self.weight}" if self.weight > 1 else ""
        return f"rect:{self.x},{self.y},{self.width},{self.height}{weight}"

    @property
    def place(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.width, self.height

    def fits(self, image_shape: tuple[int, ...]) -> bool:
        return (
            0 <= self.x < self.x + self.width <= image_shape[1]
            and 0 <= self.y < self.y + self.height <= image_shape[0]
        )

    def moved(self, dx: int, dy: int, image_shape: tuple[int, ...]) -> "Box":
        """As far as the image's edges allow."""
        x = min(max(self.x + dx, 0), image_shape[1] - self.width)
        return replace(self, x=x, y=min(max(self.y + dy, 0), image_shape[0] - self.height))

    def rescaled(self, old: tuple[int, ...], new: tuple[int, ...]) -> "Box":
        """The same part of an image of another size."""

        def span(start: int, length: int, axis: int) -> tuple[int, int]:
            first = min(round(start * new[axis] / old[axis]), new[axis] - 1)
            return first, max(round((start + length) * new[axis] / old[axis]) - first, 1)

        (x, width), (y, height) = span(self.x, self.width, 1), span(self.y, self.height, 0)
        return replace(self, x=x, y=y, width=width, height=height)


def as_specs(regions: str | Iterable[str] | None) -> tuple[str, ...]:
    """One spec, several or none, as a tuple without "none"."""
    specs = [regions] if isinstance(regions, str) else regions or ()
    return tuple(spec for spec in specs if spec.strip().lower() != "none")


@dataclass(frozen=True)
class Region:
    """A spec, read. What it leaves open is chosen from the training set."""

    kind: str  # "rect", "auto", "saliency", "face" or "boxes"
    box: Box | None  # For a kind other than "rect", only its size counts.
    weight: int | None


def parse(regions: str | Iterable[str] | None, image_shape: tuple[int, ...]) -> list[Region]:
    return [_region(spec, image_shape) for spec in as_specs(regions)]


def resolve(regions: str | Iterable[str] | None, image_shape: tuple[int, ...]) -> tuple[Box, ...]:
    """The boxes of those specs that name the same place in every image."""
    return tuple(r.box for r in parse(regions, image_shape) if r.box and r.kind == "rect")


def chosen_weight(area: int, image_shape: tuple[int, ...]) -> int:
    """The rate at which so many pixels weigh about as much as the whole image, and at least 2."""
    return min(max(round((image_shape[0] * image_shape[1] / area) ** 0.5), 2), MAX_CHOSEN_WEIGHT)


def _region(spec: str, image_shape: tuple[int, ...]) -> Region:
    height, width = image_shape[:2]
    body, marked, digits = "".join(spec.lower().split()).partition("@")
    if marked and not (digits.isdecimal() and 1 <= int(digits) <= MAX_WEIGHT):
        raise InputError(
            f"The rate in region '{spec}' must be a whole number from 1 to {MAX_WEIGHT}.", "region"
        )
    kind, weight = "rect", int(digits) if marked else None
    if body in ("auto", "face", "saliency", "boxes"):
        return Region(body, None, weight)
    if match := _RECT.fullmatch(body):
        x, y, w, h = map(int, match.groups())
    elif match := _SIZED.fullmatch(body):
        h, w = _pixels(match[2] or "50%", height), _pixels(match[3] or "50%", width)
        x, y = (width - w) // 2, (height - h) // 2
        kind = kind if match[1].startswith("cent") else match[1]
    else:
        raise InputError(
            f"'{spec}' is not a region. Write rect:X,Y,W,H, centre, centre:HxW, face, saliency, "
            "saliency:HxW, auto, boxes or none, with a rate such as @2 after it if you want one.",
            "region",
        )
    box = Box(x, y, w, h, weight or 1)
    if not (w and h):
        raise InputError(f"Region '{spec}' is empty. Make it at least 1 pixel each way.", "region")
    if not box.fits(image_shape):
        raise InputError(
            f"Region '{spec}' covers x {x} to {x + w - 1} and y {y} to {y + h - 1}, but the "
            f"images end at x {width - 1} and y {height - 1}. Move it or make it smaller.",
            "region",
        )
    return Region(kind, box, weight)


def _pixels(side: str, whole: int) -> int:
    return max(1, whole * int(side[:-1]) // 100) if side.endswith("%") else int(side)
