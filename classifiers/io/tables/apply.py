"""Apply a schema to a table: the same for training data, a test set and new samples."""

from dataclasses import replace

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.schema import Column, Schema
from classifiers.io.request import Request
from classifiers.io.spelling import matcher
from classifiers.io.tables.columns import MISSING, Words
from classifiers.io.tables.identifiers import id_column, identifiers
from classifiers.io.tables.labelled import Labelled
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, Message, counted, listing

_PANDAS_GAPS = ("None", "NA", "N/A", "n/a", "null", "NULL", "NaN", "nan")
_FEWEST_UNKNOWN_REFUSED = 5  # A new level in fewer rows is only flagged, even if those are all.


def apply_schema(labelled: Labelled, schema: Schema, request: Request) -> Dataset:
    """Return the table's samples.

    A missing cell is NaN. A category is its place among the schema's levels; levels that are new
    are numbered after those.

    Raises:
        InputError: If a column is absent, or cannot be made to mean what the schema says.
    """
    table, notices = labelled.table, list[str]()
    features = _matched(labelled, schema, request)
    categories, parsed = {}, {}
    for number, (name, column) in enumerate(features.items()):
        if column.levels is not None:
            parsed[name], categories[number] = _codes(table, name, column.levels, notices, request)
        elif request.schema is not None:
            values = _numbers(table, name, column, schema.decimal, notices)
            parsed |= {} if values is None else {name: values}
        elif name in table.text_columns:  # The schema was made from these very cells.
            parsed[name] = table.checked_numbers(name)

    unused = [c for c in table.frame.columns.tolist() if c not in features and c != labelled.target]
    id_name = table.match(schema.id_column or "")
    if request.schema is not None and id_name not in unused:
        id_name = id_column(table, unused, identifiers(table, unused))
    id_name = id_name or (schema.groups if schema.groups in unused else None)
    return Dataset(
        _matrix(table, list(features), parsed),
        labelled.y,
        notices=tuple(notices),
        columns=schema.feature_names or tuple(features),
        targets=labelled.target,
        categories=categories,
        complete=table.complete and table.text_columns.isdisjoint(features),
        origins=table.frame.index.to_numpy(),
        place=table.place,
        ids=table.ids(id_name) if id_name else None,
        id_column=id_name,
        read_by=schema,
        label_names=labelled.label_names,
    )


def _matched(labelled: Labelled, schema: Schema, request: Request) -> dict[str, Column]:
    """Return the schema's inputs, each under the name that it has in this table."""
    table = labelled.table
    present = table.frame.columns.tolist()
    if not schema.feature_names:  # The training data was an array, whose columns have no names.
        rest = [c for c in present if c != labelled.target and c not in labelled.shared]
        if len(rest) > schema.n_features:
            numbering = identifiers(table, rest)
            rest = [name for name in rest if name not in numbering]
        return {name: Column(name) for name in rest}
    if not table.has_header and len(present) == schema.n_features and not request.labelled:
        return dict(zip(present, schema.features, strict=True))
    features = {column.name: table.match(column.name) for column in schema.features}
    known = {column.name for column in schema.columns}
    for renamed, name in table.repeated.items():
        if name in features and renamed not in known:
            raise InputError(
                f"'{table.file}' has two columns named '{name}', so it is not clear which the "
                "model should take. Remove or rename one."
            )
    if lacking := [name for name, found in features.items() if found is None]:
        raise InputError(
            f"'{table.file}' lacks the training data's column {listing(lacking)}. It has "
            f"{listing(present)}. Give it the same columns, under the same names."
        )
    return {str(features[column.name]): column for column in schema.features}


def _matrix(table: Table, names: list[str], parsed: dict[str, np.ndarray]) -> np.ndarray:
    frame = table.frame[names]
    for name, values in parsed.items():
        frame[name] = values
    could_be_pixels = len(names) >= 64 and set(frame.dtypes) == {np.dtype(np.int64)}
    X = frame.to_numpy(None if could_be_pixels else np.float64)
    if could_be_pixels:
        X = X.astype(np.uint8 if X.view(np.uint64).max() < 256 else np.float64)
    if X.base is not None and not X.flags.writeable:
        X = X.copy() if table.typed else X  # A data frame is the user's; others are not used again.
        X.setflags(write=True)
    if not table.complete and np.isinf(X).any():
        table.checked_numbers(names[np.isinf(X).any(0).argmax()])  # It names the cell.
    return X


def _numbers(
    table: Table, name: str, column: Column, decimal: str | None, notices: list[str]
) -> np.ndarray | None:
    """Return a column's numbers in the schema's terms, or None if they are right as they stand."""
    is_text = name in table.text_columns
    in_doubt = table.decimal is None and (is_text or not table.typed)
    if not is_text:
        values = table.numbers(name) if in_doubt or column.unit == "%" else None
        if values is None or (decimal != "," and not _strangeness(values, column)):
            return None
        if not in_doubt:
            return _in_training_unit(values, "", column, table.typed, notices)
    words = table.words(name)
    if in_doubt and not words.shows_decimal_mark:
        words = _with_likely_mark(words, column, decimal, notices)
    values = table.checked_numbers(name, words)
    return _in_training_unit(values, words.unit, column, table.typed, notices)


def _with_likely_mark(
    words: Words, column: Column, decimal: str | None, notices: list[str]
) -> Words:
    """Read numbers like 8.200 by the training data's mark, unless only the other makes sense."""
    readings = {mark: replace(words, decimal=mark) for mark in (".", ",")}
    strangeness = {
        mark: _strangeness(reading.numbers[reading.codes], column)
        for mark, reading in readings.items()
        if not reading.unreadable.any()
    }
    if len(strangeness) < 2:
        return readings[decimal] if decimal in strangeness else words
    likelier, other = sorted(strangeness, key=strangeness.__getitem__)
    lead = strangeness[other] - strangeness[likelier]
    # It takes more to overrule the training data's mark than to choose where it had none.
    mark = likelier if lead > (2 if decimal else 1) else decimal
    if mark is None:
        return words
    if mark != decimal or (mark != likelier and lead > 0.5):
        text = (
            f"In '{column.name}', no number shows the decimal mark, and '{mark}' was taken for it. "
            "If that is wrong, say which it is."
        )
        notices.append(Message(text, "decimal", "--decimal dot or comma"))
    return readings[mark]


def _strangeness(values: np.ndarray, column: Column) -> float:
    """Return by how many powers of ten, on average, the values miss the training column's sizes."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if column.sizes is None or not len(sizes):
        return 0.0
    return float(np.abs(np.log10(sizes / sizes.clip(*column.sizes))).mean())


def _in_training_unit(
    values: np.ndarray, unit: str, column: Column, typed: bool, notices: list[str]
) -> np.ndarray:
    """Return numbers in `unit` as the training data had them. `typed` is as a `Table` has it."""
    if column.unit is None:  # Other programs give a workbook's percentages as fractions.
        return values / 100 if unit == "%" and typed else values
    if unit == column.unit:
        return values
    if unit and column.unit:
        raise InputError(
            f"'{column.name}' is in {unit} here, but the training data had it in {column.unit}. "
            f"Convert it to {column.unit}."
        )
    if unit == "%":
        as_fractions, as_given = (_strangeness(v, column) for v in (values / 100, values))
        no_more_than_one = column.sizes is not None and column.sizes[1] <= 1
        if as_fractions < as_given or (as_fractions == as_given and no_more_than_one):
            notices.append(f"In '{column.name}', read percentages as fractions, as in training.")
            return values / 100
    elif column.unit == "%":
        as_percentages, as_given = (_strangeness(v, column) for v in (values * 100, values))
        if as_percentages < 0.2 < as_given:
            notices.append(f"In '{column.name}', read fractions as percentages, as in training.")
            return values * 100
    if unit:
        notices.append(f"'{column.name}' is in {unit} here. The training data gave no unit.")
    return values


def _codes(
    table: Table, name: str, known: tuple[str, ...], notices: list[str], request: Request
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return each cell's place among the levels, and those levels: the known ones, then others."""
    words, match = table.words(name), matcher(known)
    counts = dict(zip(words.levels, words.counts.tolist(), strict=True))
    matched = {level: match(level) for level, count in counts.items() if count}
    lost = [level for level in known if level in _PANDAS_GAPS and not counts.get(level)]
    if table.gaps_were_words and counts[""] and len(lost) == 1:
        matched[""] = lost[0]
        notices.append(f"In '{name}', took the gaps for '{lost[0]}', which pandas reads as one.")
    unknown = sorted(level for level in matched if not matched[level] and level not in MISSING)
    respelled = [f"{old}' as '{new}" for old, new in matched.items() if new and new != old]
    if respelled and request.schema is None:
        notices.append(f"In '{name}', read {listing(respelled)}.")
    n_unknown = sum(counts[level] for level in unknown)
    n_known = sum(counts[level] for level in matched if matched[level])
    if n_unknown >= _FEWEST_UNKNOWN_REFUSED and n_unknown > n_known:
        raise InputError(
            f"In {n_unknown:,} of {counted(n_unknown + n_known, 'row')}, '{name}' holds what the "
            f"training data never had: {listing(unknown, 4)}. It had {listing(known)}. Check the "
            "column and its spelling or encoding, or train without it."
        )
    if unknown:
        rows = counted(n_unknown, "row")
        notices.append(f"In '{name}', the training data never had {listing(unknown)} ({rows}).")
    levels = (*known, *unknown)
    place = {level: number for number, level in enumerate(levels)}
    codes = [place.get(matched.get(level) or level, np.nan) for level in words.levels]
    return np.array(codes, np.float64)[words.codes], levels
