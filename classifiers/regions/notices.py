"""What a user should know of how regions were placed."""

import numpy as np

from classifiers.regions.placement import Crop, How
from classifiers.utils.errors import counted

_NEW_IMAGES = {
    "auto": "The rectangles were chosen on the training set, and are the same in new images.",
    "saliency": "In a new image, the window goes to the largest thing unlike the background.",
    "face": "In a new image, the face and its parts are detected. The nose has no detector, and "
    "always lies between the eyes and the mouth.",
    "boxes": "A new image needs a box of its own. Without one it gets the median box.",
}


def for_new_images(crops: tuple[Crop, ...]) -> list[str]:
    return [text for kind, text in _NEW_IMAGES.items() if any(crop.kind == kind for crop in crops)]


def placement_notes(crops: tuple[Crop, ...], how: np.ndarray, part: str) -> list[str]:
    """For the images of the "training" or "test" part."""
    guessed = dict(zip((crop.name for crop in crops), (how == How.GUESSED).sum(0), strict=True))
    notes, among = [], f"of {counted(len(how), f'{part} image')}"
    if "nose" in guessed:
        names = [crop.name for crop in crops if crop.kind == "face" and crop.name != "nose"]
        missed = ", ".join(f"the {name} in {guessed[name]:,}" for name in names)
        notes.append(
            f"Placed by geometry, {among}: the whole face in {guessed['nose']:,}, {missed}."
        )
    if lacking := guessed.get("box"):
        notes.append(f"{lacking:,} {among} had no box, and got the median one.")
    if annotations := int((how == How.SUPPLIED).any(1).sum()):
        caveat = ", so the score holds only where new images get such boxes too" * (part == "test")
        notes.append(f"Boxes were supplied for {annotations:,} {among}{caveat}.")
    return notes
