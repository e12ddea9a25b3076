"""A table of cells, to inputs and targets."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from classifiers.data.dataset import Dataset
from classifiers.data.labels import not_classes
from classifiers.errors import InputError, counted, listing

LABEL_NAME = re.compile(
    r"y|(class|label|target)(e?s|[ _]?(name|label|id))?|species|category|diagnosis|outcome",
    re.IGNORECASE,
)
_MOST_CODES = 20
_ID_NAME = re.compile(r"(?i:(.*[ _.])?id|id[ _.].*|index|row|no\.?|#|unnamed: \d+)|.*[a-z]I[Dd]")


def choose_target(frame: pd.DataFrame, name: str | None, has_header: bool) -> str:
    """The column called `name`, or else the one that plainly holds the labels."""
    if frame.empty:
        raise InputError("The table has no samples. Give it a line for each.")
    if name is not None:
        return _find(frame, name)
    named = [
        c for c in frame if LABEL_NAME.fullmatch(c) and (c.lower() != "y" or _repeats(frame[c]))
    ]
    usable = [c for c in frame if not _is_identifier(frame[c])]
    words = [c for c in usable if _is_text(frame[c]) and _repeats(frame[c])]
    words = [c for c in words if frame[c].nunique() > 1] or words
    ends = [c for c in usable[-1:] + usable[:1] if not _is_text(frame[c]) and _repeats(frame[c])]
    # Beside a last column of a few codes, words could be the labels or a mere category.
    codes = [c for c in ends if c == usable[-1] and frame[c].nunique() <= _MOST_CODES]
    likely = named or (words + codes if words else ends[: 1 if has_header else 2])
    if len(likely) == 1:
        return likely[0]
    raise InputError(
        f"It is not clear which column holds the labels: {listing(likely or frame.columns)}. "
        "Name the targets (--targets NAME)."
    )


def from_table(
    frame: pd.DataFrame,
    target: str,
    inputs: str | None,
    like: tuple[str, ...] | None,
    decimal: str,
    notices: list[str],
) -> Dataset:
    """`frame` is indexed by line, and its `target` column is text. `inputs` lists columns."""
    labels = frame[target].fillna("").str.strip().str.normalize("NFC")
    if (missing := labels == "").any():
        lines = listing(frame.index[missing]).replace("'", "")
        notices.append(f"Left out {counted(missing.sum(), 'row')} with no label: line {lines}.")
        frame, labels = frame[~missing], labels[~missing]
    if like is not None or inputs is not None:
        wanted = like or ([inputs] if inputs in frame else str(inputs).split(","))
        columns = [_find(frame, str(name)) for name in wanted]
        if target in columns:
            raise InputError(f"'{target}' cannot be both an input and the targets. Choose one.")
    else:
        columns = [c for c in frame if c != target]
        for reason, test in (("text", _is_text), ("row numbers or IDs", _is_identifier)):
            if left_out := [c for c in columns if test(frame[c])]:
                notices.append(f"Left out {listing(left_out)}, holding {reason}.")
                columns = [c for c in columns if c not in left_out]
    if not columns or frame.empty:
        raise InputError(f"Besides '{target}', the table has no numbers to learn from.")
    y = _labels(labels, target, decimal)
    X = np.column_stack([_numbers(frame[c], decimal) for c in columns])
    return Dataset(X, y, notices=tuple(notices), columns=tuple(columns), targets=target)


def _find(frame: pd.DataFrame, name: str) -> str:
    for same in (lambda c: c == name, lambda c: c.casefold() == name.strip().casefold()):
        if len(found := list(filter(same, frame.columns))) == 1:
            return found[0]
    raise InputError(f"The table has no column '{name}' with values. It has {listing(frame)}.")


def _parse(cells: pd.Series, decimal: str) -> pd.Series:
    """As numbers, with NaN for what is none. A dot among decimal commas is ambiguous."""
    if is_numeric_dtype(cells):
        return cells.astype(np.float64)
    swap = {"−": "-"} | ({",": ".", ".": ","} if decimal == "," else {})
    text = cells.astype(str).str.strip().str.translate(str.maketrans(swap))
    return pd.to_numeric(text, errors="coerce").astype(np.float64)


def _numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    numbers = _parse(cells, decimal)
    if (bad := ~np.isfinite(numbers)).any():
        line = bad.idxmax()
        cell = "is empty" if pd.isna(cells[line]) else f"holds '{cells[line]}'"
        others = f" ({counted(bad.sum() - 1, 'more cell')} too)" * int(bad.sum() > 1)
        raise InputError(
            f"Line {line} of column '{cells.name}' {cell}, where a number should be{others}. "
            f"Write a plain number such as 1234{decimal}5, or remove the row."
        )
    return numbers.to_numpy()


def _labels(text: pd.Series, name: str, decimal: str) -> np.ndarray:
    numbers = _parse(text, decimal)
    if numbers.isna().any() or text.str.match(r"0\d|\d{16}|.*[eE]").any():
        _refuse_strays(text)
        return text.to_numpy(str)
    if (numbers % 1 == 0).all():
        return numbers.to_numpy(np.int64)
    if numbers.nunique() > min(10, len(numbers) / 2):
        raise not_classes(name, text[numbers % 1 != 0].iloc[0])
    return text.to_numpy(str)


def _refuse_strays(labels: pd.Series) -> None:
    """A rare 'Setosa' among 'setosa' is a slip; 'A' and 'a' in like numbers are two classes."""
    counts = labels.value_counts()
    plain = counts.index.str.normalize("NFKC").str.casefold().str.rstrip(".")
    for _, alike in counts.groupby(plain):
        if 5 * alike.iloc[-1] <= alike.iloc[0]:
            usual, stray = alike.index[0], alike.index[-1]
            raise InputError(
                f"Line {(labels == stray).idxmax()} has the label '{stray}', where "
                f"{alike.iloc[0]:,} others have '{usual}'. Spell them alike or, if they are two "
                "classes, name them more differently."
            )


def _is_text(cells: pd.Series) -> bool:
    """Mostly words. A column of numbers with a few bad cells is not: those get named."""
    if is_numeric_dtype(cells):
        return False
    filled = cells.dropna().astype(str).str.strip()
    return bool(filled.str.match(r"[-+−(]?[$€£]?\s?[.,]?\d[\d\s.,'eE+-]*[%€)]?$").mean() < 0.5)


def _repeats(cells: pd.Series) -> bool:
    """Whether the values could be class labels."""
    whole = _is_text(cells) or bool((_parse(cells.dropna(), ".").fillna(0.5) % 1 == 0).mean() > 0.9)
    return whole and (1 if not _is_text(cells) else 0) < cells.nunique() <= max(2, len(cells) / 2)


def _is_identifier(cells: pd.Series) -> bool:
    """In a file sorted by class, such a column gives the answer away."""
    if _ID_NAME.fullmatch(str(cells.name)):
        return True
    if cells.head(50).duplicated().any() or len(cells) < 5:
        return False
    values = _parse(cells, ".").dropna().sort_values()
    counts = len(values) > len(cells) / 2 and values.is_unique and values.diff().median() == 1
    return bool(counts and (values % 1 == 0).all())
