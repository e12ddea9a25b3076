"""Read what a variable's name says: "X_train" has the stem "x", and is of the training set."""

import re

# The part of a name, in lower case, that tells its set.
_SET_MARK = re.compile(
    r"train(ing)?|test(ing)?"
    r"|val(id(ation)?)?(?![a-z])"  # But not the start of "values".
    r"|(?<=^[xy])_?(tr|te|ts)$"  # The short forms count only after x or y: Xtr, y_te.
)
_SET_BY_FIRST_LETTERS = {"tr": "training", "te": "test", "ts": "test", "va": "validation"}
# These are sought anywhere in a stem, but a single letter must be all of it. MATLAB's examples and
# collections have "t" and "gnd" for labels, and "fea" and "meas" for inputs.
_LABEL_STEM = re.compile(r"^[yt]$|label|target|class|gnd|species")
_INPUT_STEM = re.compile(r"^x$|input|fea|image|data|meas|pattern")


def stem(name: str) -> str:
    """Return a name in lower case, without its set and its punctuation: "x" for "X_train"."""
    without_set = _SET_MARK.sub("", name.lower())
    return re.sub(r"[\W_]", "", without_set)


def set_of(name: str) -> str:
    """Return "training", "test" or "validation". A name that does not say is of training data."""
    match = _SET_MARK.search(name.lower())
    if match is None:
        return "training"
    return _SET_BY_FIRST_LETTERS[match[0].lstrip("_")[:2]]


def suggests_labels(name: str) -> bool:
    """Return whether a name is like "y" or "train_labels"."""
    return _LABEL_STEM.search(stem(name)) is not None


def suggests_inputs(name: str) -> bool:
    """Return whether a name is like "X" or "train_images"."""
    return _INPUT_STEM.search(stem(name)) is not None
