"""Write a model as ONNX, once ONNX Runtime has given the same answers from it.

Each step and classifier writes its own formula, in `to_onnx` and `scores_to_onnx`. A model on
pretrained features goes to `onnx_photographs`. The ONNX packages and PyTorch are slow to load, so
they are imported inside the functions.
"""

import os
from contextlib import suppress
from typing import Any

import numpy as np

from classifiers.core.model import Model
from classifiers.core.raw_samples import checked_rows
from classifiers.core.runner import Fitted
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index, slices
from classifiers.io.input_files import input_files
from classifiers.storage import onnx_file
from classifiers.utils import progress
from classifiers.utils.errors import InputError, counted
from classifiers.utils.writing import require_not_an_input, write_whole

_CHECKED_ROWS = 200
_BATCH_ROWS = 25
# A sample on the very edge of a vote or a hard limit may fall either way.
_AGREEING_SHARE = 0.99
Samples = np.ndarray | Dataset | None


def export_onnx(model: Any, path: str | os.PathLike[str], X: Samples = None) -> str:
    """Write a model as an ONNX file, after checking that ONNX Runtime agrees with it.

    The file takes rows of raw features as "input", and gives "probabilities". Its metadata name the
    classes and the columns. A model on pretrained features has the network inside, and takes uint8
    photographs of shape (n_samples, height, width, 3) instead, at any size.

    Parameters
    ----------
    model : Model, the outcome of `fit`, or a fitted classifier
        What to export.
    path : str or path-like
        The file to write.
    X : ndarray of shape (n_samples, n_features), or Dataset, optional
        Samples to check it on. By default they come from its training data if that is still there,
        and are otherwise made up.

    Returns
    -------
    report : str
        A few sentences on what the file takes, and on how closely it agreed.

    Raises
    ------
    InputError
        If ONNX cannot hold the model, or gives other probabilities. No file is written then.

    Examples
    --------
    >>> from classifiers import Job, export_onnx, fit
    >>> report = export_onnx(fit(Job("example:wine", "fisher")), "wine.onnx")
    >>> report.split(".")[0]
    'It takes float32 rows'
    """
    if isinstance(model, Fitted):
        if X is None:
            X = model.data
        model = Model.of(model)
    elif not isinstance(model, Model):
        model = Model.around(model)
    require_not_an_input(path, input_files(model.origin))
    if model.pipeline.pretrained:
        from classifiers.storage.onnx_photographs import checked_content

        content, report = checked_content(model, _images_to_check(model, X))
    else:
        content, report = _checked_content(model, X)
    write_whole(path, content)
    return report


def _checked_content(model: Model, X: Samples) -> tuple[bytes, str]:
    """Return the content of a file that takes rows, and a report of its check."""
    content = _serialise(model, "float32")  # What cannot be exported is refused before any reading.
    samples, sample_noun = _samples_to_check(model, X)
    # The graph takes rows as they are, without the checks and rescaling that `Model` adds.
    inputs = model.pipeline.transform(Rows.of(samples, model.schema.image_shape))
    expected = model.pipeline.classifier.predict_proba(inputs)
    for dtype in ("float32", "float64"):
        if dtype == "float64":  # Features with a large offset need more digits than float32 has.
            content = _serialise(model, dtype)
        errors = np.abs(_run(content, samples.astype(dtype)) - expected).max(1)
        if np.quantile(errors, _AGREEING_SHARE, method="nearest") <= onnx_file.TOLERANCE:
            return content, (
                f"It takes {dtype} rows. On {counted(len(samples), sample_noun)}, ONNX Runtime's "
                f"probabilities differ by at most {errors.max():.1g}."
            )
    raise onnx_file.disagreement(errors.max())


def _serialise(model: Model, dtype: str) -> bytes:
    """Return the content of the model's ONNX file, for input rows of this type."""
    from classifiers.utils.onnx_graph import Graph, Value

    schema = model.schema
    rows = Value(Graph(), "input", dtype)
    x = rows.cast("float64")
    for step in model.pipeline.steps.values():
        x = step.to_onnx(x, schema.image_shape)
    facts = {
        "columns": schema.feature_names or None,
        "categories": {
            column.name: column.levels for column in schema.features if column.levels is not None
        },
        "image_shape": schema.image_shape,
    }
    proto = onnx_file.with_classifier(model, rows, (model.n_features_in_,), x, facts)
    return onnx_file.serialised(proto)


def _given_or_training_data(model: Model, X: Samples) -> Samples:
    """Return the samples that were given, or else the training data if it is still there."""
    if X is None and model.origin:
        with suppress(InputError), progress.stage("Reading the training data", 0.0):
            return model.origin.load()
    return X


def _images_to_check(model: Model, X: Samples) -> Rows | None:
    """Return the rows whose originals the export is checked on, or None if there are none."""
    X = _given_or_training_data(model, X)
    if X is None:
        return None
    if isinstance(X, Dataset):
        return X.rows()
    rows, _ = checked_rows(X, model.schema, model.pipeline.encoder)
    return rows


def _samples_to_check(model: Model, X: Samples) -> tuple[np.ndarray, str]:
    """Return float64 rows to check the export on, and what to call one of them."""
    rng = np.random.default_rng(0)
    X = _given_or_training_data(model, X)
    if X is None:
        return _made_up_samples(model, rng), "made-up sample"
    X = X.X if isinstance(X, Dataset) else np.asarray(X).reshape(len(X), -1)
    if X.shape[1] != model.n_features_in_:
        raise InputError(
            f"The model takes rows of {model.n_features_in_:,} features, and those to check it "
            f"on have {X.shape[1]:,}. Give samples of the kind that it was trained on."
        )
    return X[sample_index(len(X), _CHECKED_ROWS, rng)].astype(np.float64), "real sample"


def _made_up_samples(model: Model, rng: np.random.Generator) -> np.ndarray:
    """Return random images or, for a table, rows of up to twice each column's median."""
    image = model.schema.image
    highest = 255 if image and image.dtype == "uint8" else 2
    samples = rng.uniform(0, highest, (_CHECKED_ROWS, model.n_features_in_))
    if image is None:
        encoder = model.pipeline.encoder
        samples[:, encoder.numeric_] *= np.nan_to_num(encoder.medians_, nan=1)
        categorical = list(model.schema.categories)
        samples[:, categorical] = samples[:, categorical].round()
    return samples


def _run(content: bytes, samples: np.ndarray) -> np.ndarray:
    """Return the probabilities that ONNX Runtime computes from a file's content."""
    session = onnx_file.open_session(content)
    probabilities = []
    for batch in slices(len(samples), _BATCH_ROWS):
        [output] = session.run(None, {"input": samples[batch]})
        probabilities.append(output)
    return np.concatenate(probabilities)
