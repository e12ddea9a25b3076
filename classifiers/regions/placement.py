"""Each kind of region: its size and rate from the training set, and its place in any image."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from classifiers.data.rows import Rows, slices
from classifiers.regions.annotations import OWN_BOX, BoxAnnotations
from classifiers.regions.spec import MAX_CHOSEN_WEIGHT, Box, Region, chosen_weight
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_SAMPLE = 500  # Images from which a size is chosen.
_FACE_SIDE = 256  # Faces are sought in originals at about this size.


class How(IntEnum):
    FOUND = 0
    GUESSED = 1
    SUPPLIED = 2


@dataclass(frozen=True)
class Crop:
    """One view that is added. `box` has its size and rate, and its place if that is fixed."""

    name: str
    kind: str
    box: Box

    @property
    def moves(self) -> bool:
        return self.kind not in ("rect", "auto")

    @property
    def spec(self) -> str:
        """With every choice settled."""
        if not self.moves:
            return self.box.spec
        size = f":{self.box.height}x{self.box.width}" * (self.kind != "face")
        return (
            self.kind
            + size
            + f"@{self.box.weight}" * (self.box.weight > 1 or self.kind == "saliency")
        )


class Placement(NamedTuple):
    boxes: np.ndarray  # (images, cuts, 4): x, y, width and height, inside the image.
    how: np.ndarray  # (images, cuts)


def moving_crops(region: Region, rows: Rows, annotations: BoxAnnotations) -> list[Crop]:
    shape, weight = rows.layout[0].shape, region.weight
    sample = rows.sample(_SAMPLE, np.random.default_rng(0))
    if region.kind == "face":
        from classifiers.regions.face import PARTS

        usual = np.median(_faces(sample)[0], 0)
        return [Crop(n, "face", _box(b, shape, weight)) for n, b in zip(PARTS, usual, strict=True)]
    if region.kind == "saliency":
        box = region.box
        if box is None:  # Nearly all the things found fit in it.
            sides = np.quantile(_attention(sample)[:, 2:], 0.85, 0) * 1.1 / shape[1::-1]
            box = _box(np.r_[0, 0, sides.clip(0.15, 0.75)], shape, None)
        weight = weight or chosen_weight(box.width * box.height, shape)
        return [Crop("saliency", "saliency", replace(box, weight=weight))]
    own = annotations.get(OWN_BOX, {})
    given = [own[name] for name in _names(rows) if name in own]
    if not given:
        raise InputError(
            "The region 'boxes' needs a box for some training images. Import a table of them.",
            "region",
            option="boxes",
            usage="--boxes FILE",
        )
    box = _box(np.median(given, 0), shape, weight)
    if region.box:
        box = replace(box, width=region.box.width, height=region.box.height).moved(0, 0, shape)
    return [Crop(OWN_BOX, "boxes", box)]


def place(crops: tuple[Crop, ...], rows: Rows, annotations: BoxAnnotations) -> Placement:
    shape = rows.layout[0].shape
    boxes = np.tile(
        np.array([c.box.place for c in crops], np.int32).reshape(-1, 4), (len(rows), 1, 1)
    )
    how = np.zeros(boxes.shape[:2], np.int8)
    kinds = {crop.kind for crop in crops}
    centres = _attention(rows)[:, :2] if "saliency" in kinds else None
    faces = _faces(rows) if "face" in kinds else None
    names = _names(rows) if annotations else []
    for number, crop in enumerate(crops):
        if crop.kind == "saliency" and centres is not None:
            sides = boxes[0, number, 2:]
            boxes[:, number, :2] = (centres - sides / 2).round().clip(0, shape[1::-1] - sides)
        elif crop.kind == "face" and faces is not None:
            from classifiers.regions.face import PARTS

            boxes[:, number] = in_pixels(faces[0][:, PARTS.index(crop.name)], shape)
            how[~faces[1][:, PARTS.index(crop.name)], number] = How.GUESSED
        elif crop.kind == "boxes":
            how[:, number] = How.GUESSED
        own = annotations.get(crop.name, {})
        if given := [row for row, name in enumerate(names) if name in own]:
            boxes[given, number] = in_pixels(np.array([own[names[row]] for row in given]), shape)
            how[given, number] = How.SUPPLIED
    return Placement(boxes, how)


def weights_of_originals(regions: Iterable[Region], shape: tuple[int, ...]) -> set[int]:
    """Every rate at which these regions may read the full-size images."""
    weights = set()
    for region in regions:
        weights.add(region.weight or (region.box.weight if region.box else 1))
        if region.kind == "face":
            weights.add(_FACE_SIDE // max(shape[:2]))
        if region.kind in ("auto", "saliency") and not region.weight:
            weights.update(range(2, MAX_CHOSEN_WEIGHT + 1))
    return weights - {0, 1}


def _names(rows: Rows) -> list[str]:
    return rows.provenance.names() if rows.provenance else []


def _attention(rows: Rows) -> np.ndarray:
    from classifiers.regions.saliency import attention

    shape, parts = rows.layout[0].shape, slices(len(rows), max(1, 2**18 // rows.width))
    return np.concatenate([attention(rows.take(part).reshape(-1, *shape)) for part in parts])


def _faces(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    from classifiers.regions.face import find_faces

    shape, known, found = rows.layout[0].shape, rows.provenance, []
    if known and known.read_original and (weight := _FACE_SIDE // max(shape[:2])) > 1:
        shape = (shape[0] * weight, shape[1] * weight, *shape[2:])
        rows = Rows.of(known.read_original(weight), shape).subset(known.index)
    for part in slices(len(rows), 100):
        with progress.stage(f"Finding the faces: {part.start:,} of {len(rows):,}", 0.0):
            found.append(find_faces(rows.take(part).reshape(-1, *shape)))
    return np.concatenate([boxes for boxes, _ in found]), np.concatenate([s for _, s in found])


def in_pixels(shares: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Moved inside the image, and never empty."""
    whole = np.array(shape[1::-1])
    sides = (shares[..., 2:] * whole).round().clip(1, whole)
    corners = (shares[..., :2] * whole).round().clip(0, whole - sides)
    return np.concatenate([corners, sides], -1).astype(np.int32)


def _box(shares: np.ndarray, shape: tuple[int, ...], weight: int | None) -> Box:
    return Box(*in_pixels(shares, shape).tolist(), weight or 1)  # type: ignore[call-arg]
