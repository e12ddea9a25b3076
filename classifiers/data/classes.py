"""Labels as they were read, to classes: the same in the training part and the test part."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from classifiers.data.dataset import Dataset, natural_order
from classifiers.data.request import Request
from classifiers.data.spelling import cleaned, variants
from classifiers.errors import InputError, counted, listing

MOST_CLASSES = 5000
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|-?inf")
_WHOLE = re.compile(r"(-?(0|[1-9]\d{0,14}))([.,]0*)?")
_SCIENTIFIC = re.compile(r"-?\d\.\d{6,}e[-+]\d\d")  # As MATLAB and NumPy save whole numbers too.


def settle_classes(data: Dataset, request: Request) -> Dataset:
    parts = [part for part in (data, data.test) if part is not None]
    coded = [part.coded_labels() for part in parts]
    read = [
        dict(zip(levels.tolist(), np.bincount(codes, minlength=len(levels)).tolist(), strict=True))
        for levels, codes in coded
    ]
    names = {label: cleaned(str(label)) for counts in read for label in counts}
    notices: list[str] = []

    def counts(part: int) -> Counter[str]:
        total: Counter[str] = Counter()
        for label, count in read[part].items() if part < len(read) else ():
            total[names[label]] += count
        del total[""]
        return +total

    def change(new: Callable[[str], str]) -> None:
        names.update({label: name and new(name) for label, name in names.items()})

    plain = {name: _whole(name) for name in names.values() if name}
    if all(plain.values()):
        change(plain.__getitem__)
    _refuse_other_targets(counts(0), data.targets)
    merged = _merges(counts(0), counts(1), request, notices)
    change(lambda name: merged.get(name, name))
    found = counts(0) + counts(1)
    request.offer(
        "classes", {name: f"{found[name]:,}" for name in sorted(found, key=natural_order)}
    )
    unlabelled = {label for label, name in names.items() if not name}
    edits = _edits(found, request, notices)
    change(lambda name: edits.get(name, name))
    _match_parts(counts(0), counts(1), len(parts) > 1, notices)

    numeric = all(name == _whole(name) for name in names.values() if name)
    for number, (part, own, (_, codes)) in enumerate(zip(parts, read, coded, strict=True)):
        if missing := sum(own.get(label, 0) for label in unlabelled):
            rows = np.flatnonzero(np.array([label in unlabelled for label in own])[codes])
            where = f"{counted(missing, 'sample')} with no label: {part.places(rows)}"
            notices.append(f"{'Test part: ' * number}Left out {where}.")
        new = [names[label] for label in own]
        y = np.array([int(name or 0) for name in new] if numeric else new).take(codes)
        parts[number] = replace(part, y=y, label_names=None)
        if any(count and not names[label] for label, count in own.items()):
            parts[number] = parts[number].subset(np.array(list(map(bool, new)))[codes])
    return replace(parts[0], test=parts[1] if data.test else None).noting(*notices)


def plain_label(label: object, numeric: bool) -> str:
    name = cleaned(str(label))
    return (numeric and _whole(name)) or name


def _whole(name: str) -> str:
    """'7' for '7' and '7.0'; '' for what is no plain whole number, as '007' is not."""
    if _SCIENTIFIC.fullmatch(name):
        name = f"{float(name):.15g}"
    return match[1].replace("-0", "0") if (match := _WHOLE.fullmatch(name)) else ""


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
    # A spelling that only the test part has counts as rare, however often it is used there.
    counts = {name: train[name] for name in train + test}
    found, choice = list(variants(counts)), request.source.letter_case
    if found:
        request.offer("letter_case")
    for name, usual, verdict in found:
        if verdict == "unclear" and choice is None:
            raise InputError(
                f"The labels '{usual}' ({counted(train[usual] + test[usual], 'sample')}) and "
                f"'{name}' ({train[name] + test[name]:,}) are spelled almost alike. Say whether "
                "they are one class or two: set Letter case to merge or keep (--letter-case)."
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
    rename, leave_out = request.source.rename, request.source.leave_out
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


def _match_parts(train: Counter[str], test: Counter[str], both: bool, notices: list[str]) -> None:
    if not train or (both and not test):
        part = "test part" if train else "data"
        raise InputError(f"The {part} has no labelled sample. Choose other targets or classes.")
    unseen = sorted(test.keys() - train.keys())
    if unseen and len(unseen) == len(test):
        raise InputError(
            f"The test part's classes ({listing(unseen)}) are none of the training part's "
            f"({listing(train)}). Give both the same labels."
        )
    if unseen:
        notices.append(f"No training sample has the test part's class {listing(unseen)}.")
