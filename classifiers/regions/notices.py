"""What a user should know of how regions were placed."""

import numpy as np

from classifiers.regions.annotations import OWN_BOX
from classifiers.regions.placement import BoxSource, Crop
from classifiers.utils.errors import counted

_IN_NEW_IMAGES = {
    "auto": "The rectangles were chosen on the training set, and are the same in new images.",
    "saliency": "In a new image, the window goes to the largest thing unlike the background.",
    "face": "In a new image, the face and its parts are detected. The nose has no detector, and "
    "always lies between the eyes and the mouth.",
    "boxes": "A new image needs a box of its own. Without one it gets the median box.",
}


def for_new_images(crops: tuple[Crop, ...]) -> list[str]:
    """Return a sentence for each kind of these crops, on how it is placed in a new image."""
    kinds = {crop.kind for crop in crops}
    return [text for kind, text in _IN_NEW_IMAGES.items() if kind in kinds]


def placement_notes(crops: tuple[Crop, ...], sources: np.ndarray, set_name: str) -> list[str]:
    """Return how many of a set's boxes were estimated or supplied, and not found.

    `sources` is that of the set's `Placement`, and `set_name` is "training", "test" or "new".
    """
    counts = (sources == BoxSource.ESTIMATED).sum(0)
    n_estimated = {crop.name: count for crop, count in zip(crops, counts, strict=True)}
    images = counted(len(sources), f"{set_name} image")
    notes = []
    if "nose" in n_estimated:  # The nose counts as detected wherever the face was.
        parts = [crop.name for crop in crops if crop.kind == "face" and crop.name != "nose"]
        by_part = ", ".join(f"the {name} in {n_estimated[name]:,}" for name in parts)
        notes.append(
            f"Estimated, not detected, among {images}: the whole face in "
            f"{n_estimated['nose']:,}, {by_part}."
        )
    if n_without_box := n_estimated.get(OWN_BOX):
        notes.append(f"{n_without_box:,} of {images} had no box, and got the median one.")
    if n_supplied := int((sources == BoxSource.SUPPLIED).any(1).sum()):
        note = f"Boxes were supplied for {n_supplied:,} of {images}"
        if set_name == "test":
            note += ", so the score holds only where new images get such boxes too"
        notes.append(f"{note}.")
    return notes
