"""Labels as they were read, to classes: the same in the training set and the test set."""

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
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|-?inf")


def settle_classes(data: Dataset, request: Request) -> Dataset:
    """Give each class one spelling, and leave out the samples that have no label."""
    parts = [part for part in (data, data.test) if part is not None]
    coded = [part.coded_labels() for part in parts]
    counts_as_read = [_counts(labels, codes) for labels, codes in coded]
    names = {label: cleaned(str(label)) for counts in counts_as_read for label in counts}
    notices: list[str] = []

    def counts(part: int) -> Counter[str]:
        total: Counter[str] = Counter()
        for label, count in counts_as_read[part].items() if part < len(parts) else ():
            total[names[label]] += count
        del total[""]
        return +total

    def change(new: Callable[[str], str]) -> None:
        names.update({label: name and new(name) for label, name in names.items()})

    if all(whole_number(name) for name in names.values() if name):
        change(whole_number)
    _refuse_other_targets(counts(0), data.targets)
    merged = _merges(counts(0), counts(1), request, notices)
    change(lambda name: merged.get(name, name))
    if counts(0):  # A test set may spell them otherwise, such as 1 for True.
        known, match = counts(0), matcher(counts(0))
        if counts(1).keys().isdisjoint(known):
            change(lambda name: name if name in known else match(name) or name)
    total = counts(0) + counts(1)
    request.offer(
        "classes", {name: f"{total[name]:,}" for name in sorted(total, key=natural_order)}
    )
    if not counts(0) or (data.test and not counts(1)):
        raise _nothing_labelled("test set" if counts(0) else "data")

    for number, (part, (labels, codes)) in enumerate(zip(parts, coded, strict=True)):
        unlabelled = np.array([not names[label] for label in labels.tolist()])[codes]
        if unlabelled.any():
            prefix, places = "Test set: " if number else "", part.places(unlabelled.nonzero()[0])
            samples = counted(unlabelled.sum(), "sample")
            notices.append(f"{prefix}Left out {samples} with no label: {places}.")
        parts[number] = _relabelled(part, labels, codes, names)
    return replace(parts[0], test=parts[1] if data.test else None).noting(*notices)


def edit_classes(data: Dataset, request: Request) -> Dataset:
    """Rename and leave out classes as the user asked, and check that the two parts agree."""
    notices: list[str] = []
    if request.options.rename or request.options.leave_out:
        parts = [part for part in (data, data.test) if part is not None]
        total = sum((Counter(part.class_counts) for part in parts), Counter())
        edits = _edits(total, request, notices)
        coded = [part.coded_labels() for part in parts]
        labels = (label for levels, _ in coded for label in levels.tolist())
        names = {label: edits.get(str(label), str(label)) for label in labels}
        remains = np.array([bool(names[label]) for label in coded[0][0].tolist()])[coded[0][1]]
        unedited = Unedited(data.y, data.together, np.flatnonzero(remains))
        parts = [_relabelled(part, *pair, names) for part, pair in zip(parts, coded, strict=True)]
        for part, title in zip(parts, ("data", "test set"), strict=False):
            if not len(part.y):
                raise _nothing_labelled(title)
        data = replace(parts[0], test=parts[1] if data.test else None, unedited=unedited)
    if data.test is not None:
        _match_parts(data.class_counts, data.test.class_counts, notices)
    return data.noting(*notices)


def as_model_labels(data: Dataset, classes: list[str], renamed: Mapping[str, str]) -> np.ndarray:
    """Return the labels of new samples as text, spelled and renamed as a model's classes are."""
    labels, codes = data.coded_labels()
    match = matcher({*classes, *renamed})
    names = [cleaned(str(label)) for label in labels.tolist()]
    names = [match(name) or name for name in names]
    return np.array([renamed.get(name, name) for name in names])[codes]


def _counts(labels: np.ndarray, codes: np.ndarray) -> dict[object, int]:
    counts = np.bincount(codes, minlength=len(labels))
    return dict(zip(labels.tolist(), counts.tolist(), strict=True))


def _relabelled(
    part: Dataset, labels: np.ndarray, codes: np.ndarray, names: Mapping[object, str]
) -> Dataset:
    """Return the samples under their labels' new names. Those whose new name is empty go."""
    new = [names[label] for label in labels.tolist()]
    numeric = all(name == whole_number(name) for name in names.values() if name)
    y = np.array([int(name or 0) for name in new] if numeric else new).take(codes)
    return replace(part, y=y, label_names=None).subset(np.array(list(map(bool, new)))[codes])


def _nothing_labelled(part: str) -> InputError:
    return InputError(f"The {part} has no labelled sample. Choose other targets or classes.")


def _refuse_other_targets(counts: Counter[str], targets: str | None) -> None:
    numbers = [name for name in counts if _NUMBER.fullmatch(name)]
    fractions = [name for name in numbers if float(name.replace(",", ".")) % 1]
    most = min(10, counts.total() / 2) if fractions else max(20, counts.total() / 2)
    subject = f"The targets '{targets}'" if targets else "The labels"
    if len(numbers) > max(most, 0.8 * len(counts), 2):
        raise InputError(
            f"{subject} hold {len(counts):,} different values, such as {(fractions or numbers)[0]},"
            f" in {counts.total():,} samples. That is a continuous quantity, not class labels. "
            "Choose other targets, or sort the values into a few classes first."
        )
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"{subject} name {len(counts):,} classes, and the limit is {MOST_CLASSES:,}. Choose "
            "other targets, or fewer classes."
        )


def _merges(
    train: Counter[str], test: Counter[str], request: Request, notices: list[str]
) -> dict[str, str]:
    # A spelling that only the test set has counts as rare, however often it is used there.
    counts = {name: train[name] for name in train + test}
    found, choice = list(variants(counts)), request.options.letter_case
    if found:
        request.offer("letter_case")
    for name, usual, verdict in found:
        if verdict == "unclear" and choice is None:
            raise InputError(
                f"The labels '{usual}' ({counted(train[usual] + test[usual], 'sample')}) and "
                f"'{name}' ({train[name] + test[name]:,}) are spelled almost alike. Say whether "
                "they are one class or two: set Letter case to merge or keep.",
                option="letter_case",
            )
    merged = {v.name: v.usual for v in found if (choice or v.verdict) == "merge"}
    if merged:
        pairs = (
            f"{name}' ({train[name] + test[name]:,}) into '{to}" for name, to in merged.items()
        )
        notices.append(f"Merged {listing(pairs)}. To undo that, set Letter case to keep.")
    elif found and choice is None:
        notices.append(f"Kept classes such as '{found[0].usual}' and '{found[0].name}' apart.")
    return merged


def _edits(found: Counter[str], request: Request, notices: list[str]) -> dict[str, str]:
    """The user's new names. A class that is left out gets an empty one."""
    rename, leave_out = request.options.rename, request.options.leave_out
    if unknown := [name for name in (*rename, *leave_out) if name not in found]:
        raise InputError(f"There is no class {listing(unknown)}. There are {listing(found, 20)}.")
    edits = {old: cleaned(str(new)) for old, new in rename.items() if old not in leave_out}
    if blank := [old for old, new in edits.items() if not new]:
        raise InputError(f"The new name of class {listing(blank)} is empty. Give it one.")
    if edits:
        notices.append("Renamed " + listing(f"{a}' to '{b}" for a, b in edits.items()) + ".")
    if leave_out:
        size = counted(sum(found[name] for name in set(leave_out)), "sample")
        notices.append(f"Left out class {listing(leave_out)} ({size}).")
    return edits | dict.fromkeys(leave_out, "")


def _match_parts(train: Mapping[str, int], test: Mapping[str, int], notices: list[str]) -> None:
    unseen = sorted(test.keys() - train.keys())
    if unseen and len(unseen) == len(test):
        raise InputError(
            f"The test set's classes ({listing(unseen)}) are none of the training set's "
            f"({listing(train)}). Give both the same labels."
        )
    if unseen:
        notices.append(f"No training sample has the test set's class {listing(unseen)}.")
