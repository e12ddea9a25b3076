"""Turn labels as they were read into classes: the same in the training set and the test set.

Labels are changed through a mapping from each label as it was read to its class's name. An empty
name means that the label's samples are left out.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from classifiers.data.dataset import Dataset, Unedited, natural_order
from classifiers.io.request import Request
from classifiers.io.spelling import cleaned, matcher, variants, whole_number
from classifiers.utils.errors import InputError, counted, listing

MOST_CLASSES = 5000
# More distinct numbers than this are a continuous quantity, and not class labels.
_MOST_FRACTIONAL_LABELS = 10
_MOST_WHOLE_LABELS = 20
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|-?inf")

ClassNames = dict[object, str]  # For each label as it was read, the name of its class.


class _Labels:
    """This holds the labels of a training or test set in coded form, to be counted and renamed."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        distinct, self._codes = data.coded_labels()
        self.distinct: list[object] = distinct.tolist()
        self._counts: list[int] = np.bincount(self._codes, minlength=len(distinct)).tolist()

    def class_counts(self, names: ClassNames) -> Counter[str]:
        """Return the number of samples in each class that has a name and any samples."""
        class_counts: Counter[str] = Counter()
        for label, n_samples in zip(self.distinct, self._counts, strict=True):
            class_counts[names[label]] += n_samples
        return Counter({name: size for name, size in class_counts.items() if name and size})

    def has_class(self, names: ClassNames) -> np.ndarray:
        """Return a mask of the samples whose label has a class name."""
        return np.array([names[label] != "" for label in self.distinct])[self._codes]

    def relabelled(self, names: ClassNames) -> Dataset:
        """Return the samples that have a class, with its name as `y`.

        If every name is a whole number, `y` holds integers.
        """
        new_labels = [names[label] for label in self.distinct]
        if all(name == whole_number(name) for name in names.values() if name):
            y = np.array([int(name or 0) for name in new_labels]).take(self._codes)
        else:
            y = np.array(new_labels).take(self._codes)
        return replace(self._data, y=y, label_names=None).subset(self.has_class(names))


def settle_classes(data: Dataset, request: Request) -> Dataset:
    """Return the data with one spelling for each class, and without unlabelled samples."""
    train = _Labels(data)
    test = None if data.test is None else _Labels(data.test)
    names, notices = _class_names(train, test, data.targets, request)

    train_counts, test_counts = _class_counts(train, test, names)
    total = train_counts + test_counts
    in_order = sorted(total, key=natural_order)
    request.offer("classes", {name: f"{total[name]:,}" for name in in_order})
    if not train_counts:
        raise _nothing_labelled("data")
    if test is not None and not test_counts:
        raise _nothing_labelled("test set")

    notices += _unlabelled_notices(data, train.has_class(names), prefix="")
    if data.test is not None and test is not None:
        notices += _unlabelled_notices(data.test, test.has_class(names), prefix="Test set: ")
    relabelled_test = None if test is None else test.relabelled(names)
    return replace(train.relabelled(names), test=relabelled_test).with_notices(*notices)


def _class_names(
    train: _Labels, test: _Labels | None, targets: str | None, request: Request
) -> tuple[ClassNames, list[str]]:
    """Return each label's class name, with notices of the spellings that were merged."""
    labels = train.distinct if test is None else train.distinct + test.distinct
    names = {label: cleaned(str(label)) for label in labels}
    if all(whole_number(name) for name in names.values() if name):
        names = _renamed(names, whole_number)  # So that '7.0' is '7'.

    train_counts, test_counts = _class_counts(train, test, names)
    _require_class_labels(train_counts, targets)
    merged, notices = _merged_spellings(train_counts, test_counts, request)
    names = _renamed(names, lambda name: merged.get(name, name))

    # A test set may spell all the classes otherwise, such as 1 for True.
    train_counts, test_counts = _class_counts(train, test, names)
    if train_counts and test_counts.keys().isdisjoint(train_counts):
        match = matcher(train_counts)
        names = _renamed(names, lambda name: match(name) or name)
    return names, notices


def _class_counts(
    train: _Labels, test: _Labels | None, names: ClassNames
) -> tuple[Counter[str], Counter[str]]:
    """Return the class counts of the training set, and of the test set, which may be empty."""
    return train.class_counts(names), Counter() if test is None else test.class_counts(names)


def _renamed(names: ClassNames, rename: Callable[[str], str]) -> ClassNames:
    """Return the mapping with `rename` applied to each name that is not empty."""
    return {label: rename(name) if name else "" for label, name in names.items()}


def _unlabelled_notices(data: Dataset, is_labelled: np.ndarray, prefix: str) -> list[str]:
    """Return a notice of the samples that have no label, if there are any."""
    unlabelled = np.flatnonzero(~is_labelled)
    if len(unlabelled) == 0:
        return []
    samples = counted(len(unlabelled), "sample")
    return [f"{prefix}Left out {samples} with no label: {data.describe_locations(unlabelled)}."]


def _nothing_labelled(subject: str) -> InputError:
    return InputError(f"The {subject} has no labelled sample. Choose other targets or classes.")


def _require_class_labels(counts: Counter[str], targets: str | None) -> None:
    """Raise InputError if the labels are a continuous quantity, or name too many classes."""
    n_samples = counts.total()
    numbers = [name for name in counts if _NUMBER.fullmatch(name)]
    fractions = [name for name in numbers if float(name.replace(",", ".")) % 1 != 0]
    if fractions:
        max_numbers = min(_MOST_FRACTIONAL_LABELS, n_samples / 2)
    else:  # Many whole numbers are still classes if they have two samples each, on average.
        max_numbers = max(_MOST_WHOLE_LABELS, n_samples / 2)
    mostly_numbers = len(numbers) > 0.8 * len(counts)
    subject = f"The targets '{targets}'" if targets else "The labels"
    if mostly_numbers and len(numbers) > max(max_numbers, 2):
        example = fractions[0] if fractions else numbers[0]
        raise InputError(
            f"{subject} hold {len(counts):,} different values, such as {example}, in "
            f"{n_samples:,} samples. That is a continuous quantity, not class labels. "
            "Choose other targets, or sort the values into a few classes first."
        )
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"{subject} name {len(counts):,} classes, and the limit is {MOST_CLASSES:,}. Choose "
            "other targets, or fewer classes."
        )


def _merged_spellings(
    train_counts: Counter[str], test_counts: Counter[str], request: Request
) -> tuple[dict[str, str], list[str]]:
    """Return the usual spelling of each name that is merged into it, and notices.

    Raise InputError if only the user can tell whether two spellings are one class, and has not.
    """
    total = train_counts + test_counts
    # A spelling that only the test set has counts as rare, however often it is used there.
    spellings = list(variants({name: train_counts[name] for name in total}))
    if not spellings:
        return {}, []
    request.offer("letter_case")
    choice = request.options.letter_case
    merged = {}
    for name, usual, verdict in spellings:
        decision = choice or verdict
        if decision == "unclear":
            raise InputError(
                f"The labels '{usual}' ({counted(total[usual], 'sample')}) and '{name}' "
                f"({total[name]:,}) are spelled almost alike. Say whether they are one class or "
                "two: set Letter case to merge or keep.",
                option="letter_case",
            )
        if decision == "merge":
            merged[name] = usual

    notices = []
    if merged:
        # `listing` adds the outer quotes.
        pairs = [f"{name}' ({total[name]:,}) into '{usual}" for name, usual in merged.items()]
        notices.append(f"Merged {listing(pairs)}. To undo that, set Letter case to keep.")
    elif choice is None:
        example = spellings[0]
        notices.append(f"Kept classes such as '{example.usual}' and '{example.name}' apart.")
    return merged, notices


def edit_classes(data: Dataset, request: Request) -> Dataset:
    """Return the data with classes renamed and left out as the user asked.

    Raise InputError if the test set then shares no class with the training set.
    """
    if request.options.rename or request.options.leave_out:
        data = _edited(data, request)
    if data.test is not None:
        data = data.with_notices(*_unseen_class_notices(data.class_counts, data.test.class_counts))
    return data


def _edited(data: Dataset, request: Request) -> Dataset:
    """Return the data with the user's edits, and a record of what it was before them."""
    total: Counter[str] = Counter()
    for one_set in data.sets():
        total.update(one_set.class_counts)
    edits, notices = _requested_edits(total, request)

    train = _Labels(data)
    test = None if data.test is None else _Labels(data.test)
    labels = train.distinct if test is None else train.distinct + test.distinct
    names = {label: edits.get(str(label), str(label)) for label in labels}
    kept = np.flatnonzero(train.has_class(names))
    if len(kept) == 0:
        raise _nothing_labelled("data")
    if test is not None and not test.has_class(names).any():
        raise _nothing_labelled("test set")
    return replace(
        train.relabelled(names),
        test=None if test is None else test.relabelled(names),
        unedited=Unedited(data.y, data.split_groups, kept),
    ).with_notices(*notices)


def _requested_edits(
    class_counts: Counter[str], request: Request
) -> tuple[dict[str, str], list[str]]:
    """Return the user's new name for each edited class, empty if it is left out, and notices."""
    rename = request.options.rename
    leave_out = request.options.leave_out
    unknown = [name for name in (*rename, *leave_out) if name not in class_counts]
    if unknown:
        raise InputError(
            f"There is no class {listing(unknown)}. There are {listing(class_counts, 20)}."
        )
    new_names = {old: cleaned(str(new)) for old, new in rename.items() if old not in leave_out}
    blank = [old for old, new in new_names.items() if not new]
    if blank:
        raise InputError(f"The new name of class {listing(blank)} is empty. Give it one.")

    notices = []
    if new_names:
        pairs = [f"{old}' to '{new}" for old, new in new_names.items()]
        notices.append(f"Renamed {listing(pairs)}.")  # `listing` adds the outer quotes.
    if leave_out:
        n_left_out = sum(class_counts[name] for name in set(leave_out))
        notices.append(f"Left out class {listing(leave_out)} ({counted(n_left_out, 'sample')}).")
    return new_names | dict.fromkeys(leave_out, ""), notices


def _unseen_class_notices(
    train_counts: Mapping[str, int], test_counts: Mapping[str, int]
) -> list[str]:
    """Return a notice of the classes that only the test set has. Raise InputError if all are."""
    unseen = sorted(test_counts.keys() - train_counts.keys())
    if not unseen:
        return []
    if len(unseen) == len(test_counts):
        raise InputError(
            f"The test set's classes ({listing(unseen)}) are none of the training set's "
            f"({listing(train_counts)}). Give both the same labels."
        )
    return [f"No training sample has the test set's class {listing(unseen)}."]


def as_model_labels(data: Dataset, classes: list[str], renamed: Mapping[str, str]) -> np.ndarray:
    """Return the labels of new samples as text, spelled and renamed as a model's classes are."""
    labels, codes = data.coded_labels()
    match = matcher({*classes, *renamed})
    names = [cleaned(str(label)) for label in labels.tolist()]
    names = [match(name) or name for name in names]
    return np.array([renamed.get(name, name) for name in names])[codes]
