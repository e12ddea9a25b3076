"""Apply a schema to a table: the same for training data, a test set and new samples."""

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.schema import Column, Schema
from classifiers.io.request import Request
from classifiers.io.spelling import matcher
from classifiers.io.tables.identifiers import id_column, identifiers
from classifiers.io.tables.labelled import Labelled
from classifiers.io.tables.notation import MISSING
from classifiers.io.tables.table import Table
from classifiers.io.tables.units import numbers_as_in_training
from classifiers.utils.errors import InputError, counted, listing

_WORDS_PANDAS_READS_AS_MISSING = ("None", "NA", "N/A", "n/a", "null", "NULL", "NaN", "nan")
_FEWEST_UNKNOWN_REFUSED = 5  # New categories in fewer rows get only a notice, even in all rows.
_FEWEST_PIXELS = 64  # An image of 8 × 8.


def apply_schema(labelled: Labelled, schema: Schema, request: Request) -> Dataset:
    """Return the table's samples, with the features that the schema describes.

    A missing cell is NaN. A category is its index among the schema's levels, and levels that are
    new are numbered after those. InputError is raised if a column is absent, or cannot be made to
    mean what the schema says.
    """
    table = labelled.table
    features = _match_features(labelled, schema, request)
    notices: list[str] = []
    categories = {}
    converted = {}  # The columns whose numbers are not in the data frame as they are needed.
    for index, (name, column) in enumerate(features.items()):
        if column.levels is not None:
            codes, levels = _encode_categories(table, name, column.levels, notices, request)
            converted[name] = codes
            categories[index] = levels
        elif request.schema is not None:
            values = numbers_as_in_training(table, name, column, schema.decimal, notices)
            if values is not None:
                converted[name] = values
        elif name in table.text_columns:  # The schema was inferred from these very cells.
            converted[name] = table.checked_numbers(name)

    id_name = _find_id_column(labelled, schema, features, request)
    return Dataset(
        _feature_matrix(table, list(features), converted),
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


def _match_features(labelled: Labelled, schema: Schema, request: Request) -> dict[str, Column]:
    """Return the schema's input columns, each under the name that it has in this table."""
    table = labelled.table
    if not schema.feature_names:  # The training data was an array, whose columns have no names.
        not_inputs = {labelled.target, *labelled.shared}
        names = [name for name in table.columns if name not in not_inputs]
        if len(names) > schema.n_features:
            id_columns = identifiers(table, names)
            names = [name for name in names if name not in id_columns]
        return {name: Column(name) for name in names}

    holds_only_inputs = not request.labelled and len(table.columns) == schema.n_features
    if holds_only_inputs and not table.has_header:
        return dict(zip(table.columns, schema.features, strict=True))
    return _match_features_by_name(table, schema)


def _match_features_by_name(table: Table, schema: Schema) -> dict[str, Column]:
    """Return the schema's inputs by their names here. Raise InputError unless each is here once."""
    name_here = {column.name: table.match(column.name) for column in schema.features}
    training_names = {column.name for column in schema.columns}
    for renamed, name in table.repeated.items():
        if name in name_here and renamed not in training_names:
            raise InputError(
                f"'{table.file}' has two columns named '{name}', so it is not clear which the "
                "model should take. Remove or rename one."
            )
    absent = [name for name, match in name_here.items() if match is None]
    if absent:
        raise InputError(
            f"'{table.file}' lacks the training data's column {listing(absent)}. It has "
            f"{listing(table.columns)}. Give it the same columns, under the same names."
        )
    return {str(name_here[column.name]): column for column in schema.features}


def _find_id_column(
    labelled: Labelled, schema: Schema, features: dict[str, Column], request: Request
) -> str | None:
    """Return the column that names the rows: the schema's, or a likely one, or else the groups."""
    table = labelled.table
    unused = [name for name in table.columns if name not in features and name != labelled.target]
    id_name = table.match(schema.id_column or "")
    if request.schema is not None and id_name not in unused:
        id_name = id_column(table, unused, identifiers(table, unused))
    if id_name is None and schema.groups in unused:
        return schema.groups
    return id_name


def _feature_matrix(table: Table, names: list[str], converted: dict[str, np.ndarray]) -> np.ndarray:
    """Return these columns as a writable X of shape (n_samples, n_features).

    It is uint8 if it could hold pixels, and float64 otherwise. An infinite cell raises InputError.
    """
    frame = table.frame[names]
    for name, values in converted.items():
        frame[name] = values

    if len(names) >= _FEWEST_PIXELS and set(frame.dtypes) == {np.dtype(np.int64)}:
        X = frame.to_numpy()
        # Seen as unsigned, a negative number is huge, so one pass checks both ends of the range.
        fits_a_byte = X.view(np.uint64).max() < 256
        X = X.astype(np.uint8 if fits_a_byte else np.float64)
    else:
        X = frame.to_numpy(np.float64)

    if X.base is not None and not X.flags.writeable:  # pandas gave a view of the frame.
        if table.typed:  # It may be the user's data frame. Other frames are not used again.
            X = X.copy()
        X.setflags(write=True)
    if not table.complete and np.isinf(X).any():
        first_infinite = names[np.isinf(X).any(axis=0).argmax()]
        table.checked_numbers(first_infinite)  # This raises the error, which names the cell.
    return X


def _encode_categories(
    table: Table, name: str, known: tuple[str, ...], notices: list[str], request: Request
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return each cell's index among the levels, and those levels: the `known` ones, then others.

    A missing cell gets NaN. What the user should know is appended to `notices`.
    """
    words = table.words(name)
    counts = words.counts_by_level()
    match = matcher(known)
    known_as = {level: match(level) for level in counts}  # None if it is no known level.

    lost = [word for word in known if word in _WORDS_PANDAS_READS_AS_MISSING and word not in counts]
    if table.gaps_were_words and "" in counts and len(lost) == 1:
        known_as[""] = lost[0]
        notices.append(f"In '{name}', took the gaps for '{lost[0]}', which pandas reads as one.")
    respelled = [f"{old}' as '{new}" for old, new in known_as.items() if new and new != old]
    if respelled and request.schema is None:
        notices.append(f"In '{name}', read {listing(respelled)}.")

    unknown = sorted(level for level in counts if not known_as[level] and level not in MISSING)
    n_unknown = sum(counts[level] for level in unknown)
    n_known = sum(counts[level] for level in counts if known_as[level])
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
    index_of = {level: index for index, level in enumerate(levels)}
    new_codes = [index_of.get(known_as.get(level) or level, np.nan) for level in words.levels]
    return np.array(new_codes, np.float64)[words.codes], levels
