"""What a user should know of how regions were placed."""

import numpy as np

from classifiers.errors import counted
from classifiers.regions.placing import Cut, How

_NEW_PICTURES = {
    "auto": "The rectangles were chosen on the training part, and are the same in new pictures.",
    "saliency": "In a new picture, the window goes to the largest thing unlike the background.",
    "face": "In a new picture, the face and its parts are detected. The nose has no detector, and "
    "always lies between the eyes and the mouth.",
    "boxes": "A new picture needs a box of its own. Without one it gets the median box.",
}


def for_new_pictures(cuts: tuple[Cut, ...]) -> list[str]:
    return [text for kind, text in _NEW_PICTURES.items() if any(cut.kind == kind for cut in cuts)]


def placement_notes(cuts: tuple[Cut, ...], how: np.ndarray, part: str) -> list[str]:
    """For the pictures of the "training" or "test" part."""
    guessed = dict(zip((cut.name for cut in cuts), (how == How.GUESSED).sum(0), strict=True))
    notes, among = [], f"of {counted(len(how), f'{part} picture')}"
    if "nose" in guessed:
        names = [cut.name for cut in cuts if cut.kind == "face" and cut.name != "nose"]
        missed = ", ".join(f"the {name} in {guessed[name]:,}" for name in names)
        notes.append(
            f"Placed by geometry, {among}: the whole face in {guessed['nose']:,}, {missed}."
        )
    if lacking := guessed.get("box"):
        notes.append(f"{lacking:,} {among} had no box, and got the median one.")
    if supplied := int((how == How.SUPPLIED).any(1).sum()):
        caveat = ", so the score holds only where new pictures get such boxes too" * (
            part == "test"
        )
        notes.append(f"Boxes were supplied for {supplied:,} {among}{caveat}.")
    return notes
