"""Each kind of region: its size and weight from the training set, and its place in any image.

Boxes in arrays are x, y, width and height. OpenCV is slow to import, so the modules that need it
are imported where they are used.
"""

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

FACE_PARTS = (
    "left eye",
    "right eye",
    "nose",
    "mouth",
)  # As seen in the image, in `face.py`'s order.
_IMAGES_FOR_SIZE = 500  # A region's size is chosen from this many training images at most.
_FACE_SIDE = 256  # Faces are sought in the originals, at about this size.
_FACES_AT_ONCE = 100
_SALIENCY_BLOCK_VALUES = 2**18


class BoxSource(IntEnum):
    """This says where a box in one image came from."""

    FOUND = 0
    ESTIMATED = 1
    SUPPLIED = 2


@dataclass(frozen=True)
class Crop:
    """A crop is one region that is cut from each image and appended to it.

    `box` has its size and weight and, unless it `moves`, its place.
    """

    name: str
    kind: str
    box: Box

    @property
    def moves(self) -> bool:
        """Return whether it lies somewhere else in each image."""
        return self.kind not in ("rect", "auto")

    @property
    def spec(self) -> str:
        """Return its region spec, with every choice settled."""
        if not self.moves:
            return self.box.spec
        size = "" if self.kind == "face" else f":{self.box.height}x{self.box.width}"
        # Saliency without a weight would choose one, so even a weight of 1 is spelled out.
        needs_weight = self.box.weight > 1 or self.kind == "saliency"
        weight = f"@{self.box.weight}" if needs_weight else ""
        return self.kind + size + weight


class Placement(NamedTuple):
    """A placement says where each crop lies in each image, and where that box came from."""

    boxes: np.ndarray  # (n_images, n_crops, 4), in pixels, inside the image.
    sources: np.ndarray  # (n_images, n_crops), of `BoxSource`.


def moving_crops(region: Region, rows: Rows, annotations: BoxAnnotations) -> list[Crop]:
    """Return the crops of a region that is found anew in each image, sized on the training rows."""
    sample = rows.sample(_IMAGES_FOR_SIZE, np.random.default_rng(0))
    if region.kind == "face":
        return _face_crops(region, sample)
    if region.kind == "saliency":
        return [_saliency_crop(region, sample)]
    return [_annotated_crop(region, rows, annotations)]


def place(crops: tuple[Crop, ...], rows: Rows, annotations: BoxAnnotations) -> Placement:
    """Return where each crop lies in each image. An annotated box overrides one that is found."""
    shape = rows.layout[0].shape
    usual_boxes = np.array([crop.box.place for crop in crops], np.int32).reshape(-1, 4)
    boxes = np.tile(usual_boxes, (len(rows), 1, 1))
    sources = np.full(boxes.shape[:2], BoxSource.FOUND, np.int8)
    kinds = {crop.kind for crop in crops}
    if "saliency" in kinds:
        centres = _salient_objects(rows)[:, :2]
    if "face" in kinds:
        face_boxes, detected = _faces(rows)
    names = _sample_names(rows) if annotations else []
    for number, crop in enumerate(crops):
        if crop.kind == "saliency":
            sides = usual_boxes[number, 2:]
            corners = (centres - sides / 2).round()
            boxes[:, number, :2] = corners.clip(0, _width_and_height(shape) - sides)
        elif crop.kind == "face":
            part = FACE_PARTS.index(crop.name)
            boxes[:, number] = in_pixels(face_boxes[:, part], shape)
            sources[~detected[:, part], number] = BoxSource.ESTIMATED
        elif crop.kind == "boxes":
            sources[:, number] = BoxSource.ESTIMATED
        by_sample = annotations.get(crop.name, {})
        if annotated := [row for row, name in enumerate(names) if name in by_sample]:
            shares = np.array([by_sample[names[row]] for row in annotated])
            boxes[annotated, number] = in_pixels(shares, shape)
            sources[annotated, number] = BoxSource.SUPPLIED
    return Placement(boxes, sources)


def weights_of_originals(regions: Iterable[Region], shape: tuple[int, ...]) -> set[int]:
    """Return every enlargement at which these regions may read the full-size images.

    A region of weight w is cut from a copy of its original that is w times as large as `shape`.
    """
    weights = set()
    for region in regions:
        weights.add(region.weight or (region.box.weight if region.box else 1))
        if region.kind == "face":
            weights.add(_FACE_SIDE // max(shape[:2]))
        if region.kind in ("auto", "saliency") and not region.weight:
            weights.update(range(2, MAX_CHOSEN_WEIGHT + 1))
    return weights - {0, 1}


def in_pixels(shares: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Convert boxes from shares of the image to pixels. Each is moved inside, and is not empty."""
    image_sides = _width_and_height(shape)
    sides = (shares[..., 2:] * image_sides).round().clip(1, image_sides)
    corners = (shares[..., :2] * image_sides).round().clip(0, image_sides - sides)
    return np.concatenate([corners, sides], -1).astype(np.int32)


def _face_crops(region: Region, sample: Rows) -> list[Crop]:
    """Return a crop for each part of the face, of that part's median size in the sample."""
    boxes, _ = _faces(sample)
    shape = sample.layout[0].shape
    return [
        Crop(name, "face", _box(shares, shape, region.weight))
        for name, shares in zip(FACE_PARTS, np.median(boxes, 0), strict=True)
    ]


def _saliency_crop(region: Region, sample: Rows) -> Crop:
    """Return the saliency window. Unless its size is given, nearly all the objects fit in it."""
    shape = sample.layout[0].shape
    box = region.box
    if box is None:
        object_sides = np.quantile(_salient_objects(sample)[:, 2:], 0.85, 0)
        shares = (object_sides * 1.1 / _width_and_height(shape)).clip(0.15, 0.75)
        box = _box(np.r_[0, 0, shares], shape, None)
    weight = region.weight or chosen_weight(box.width * box.height, shape)
    return Crop("saliency", "saliency", replace(box, weight=weight))


def _annotated_crop(region: Region, rows: Rows, annotations: BoxAnnotations) -> Crop:
    """Return the crop of the region "boxes": the median of the training images' boxes."""
    shape = rows.layout[0].shape
    by_sample = annotations.get(OWN_BOX, {})
    training_boxes = [by_sample[name] for name in _sample_names(rows) if name in by_sample]
    if not training_boxes:
        raise InputError(
            "The region 'boxes' needs a box for some training images. Import a table of them.",
            "region",
            option="boxes",
            usage="--boxes FILE",
        )
    box = _box(np.median(training_boxes, 0), shape, region.weight)
    if region.box:
        box = replace(box, width=region.box.width, height=region.box.height)
        box = box.moved(0, 0, shape)  # Back inside the image, if the new size reaches outside.
    return Crop(OWN_BOX, "boxes", box)


def _sample_names(rows: Rows) -> list[str]:
    return rows.provenance.names() if rows.provenance else []


def _salient_objects(rows: Rows) -> np.ndarray:
    """Return the centre (x, y), width and height of each image's most salient object."""
    from classifiers.regions.saliency import salient_objects

    shape = rows.layout[0].shape
    blocks = slices(len(rows), max(1, _SALIENCY_BLOCK_VALUES // rows.width))
    return np.concatenate([salient_objects(rows.take(b).reshape(-1, *shape)) for b in blocks])


def _faces(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return what `find_faces` gives for these rows, from their originals if those are larger."""
    from classifiers.regions.face import find_faces

    shape = rows.layout[0].shape
    provenance = rows.provenance
    enlargement = _FACE_SIDE // max(shape[:2])
    if provenance and provenance.read_original and enlargement > 1:
        shape = (shape[0] * enlargement, shape[1] * enlargement, *shape[2:])
        rows = Rows.of(provenance.read_original(enlargement), shape).subset(provenance.index)
    boxes = []
    detected = []
    for block in slices(len(rows), _FACES_AT_ONCE):
        with progress.stage(f"Finding the faces: {block.start:,} of {len(rows):,}", 0.0):
            block_boxes, block_detected = find_faces(rows.take(block).reshape(-1, *shape))
        boxes.append(block_boxes)
        detected.append(block_detected)
    return np.concatenate(boxes), np.concatenate(detected)


def _width_and_height(shape: tuple[int, ...]) -> np.ndarray:
    return np.array([shape[1], shape[0]])


def _box(shares: np.ndarray, shape: tuple[int, ...], weight: int | None) -> Box:
    x, y, width, height = in_pixels(shares, shape).tolist()
    return Box(x, y, width, height, weight or 1)
