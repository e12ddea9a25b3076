"""Write a model as ONNX, once ONNX Runtime has given the same answers from it.

Each step and classifier writes its own formula, in `to_onnx` and `scores_to_onnx`. The ONNX
packages are slow to load, so they are imported inside the functions.
"""

import json
import os
from contextlib import suppress
from typing import Any

import numpy as np

from classifiers.core.model import Model
from classifiers.core.runner import Fitted
from classifiers.data.rows import Rows, sample_index, slices
from classifiers.io.input_files import input_files
from classifiers.utils.errors import InputError, counted
from classifiers.utils.writing import require_not_an_input, write_whole

_CHECKED_ROWS = 200
_BATCH_ROWS = 25
_TOLERANCE = 2e-3  # Of a probability.
# A sample on the very edge of a vote or a hard limit may fall either way.
_AGREEING_SHARE = 0.99


def export_onnx(model: Any, path: str | os.PathLike[str], X: np.ndarray | None = None) -> str:
    """Write a model as an ONNX file, after checking that ONNX Runtime agrees with it.

    The file takes rows of raw features as "input", and gives "probabilities". Its metadata name the
    classes and the columns.

    Parameters
    ----------
    model : Model, the outcome of `fit`, or a fitted classifier
        What to export.
    path : str or path-like
        The file to write.
    X : ndarray of shape (n_samples, n_features), optional
        Samples to check it on. By default they come from its training data if that is still there,
        and are otherwise made up.

    Returns
    -------
    report : str
        Two sentences on the type of rows that the file takes, and on how closely it agreed.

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
            X = model.data.X
        model = Model.of(model)
    elif not isinstance(model, Model):
        model = Model.around(model)
    require_not_an_input(path, input_files(model.origin))
    content = _serialise(model, "float32")  # What cannot be exported is refused before any reading.
    samples, sample_noun = _samples_to_check(model, X)
    # The graph takes rows as they are, without the checks and rescaling that `Model` adds.
    inputs = model.pipeline.transform(Rows.of(samples, model.schema.image_shape))
    expected = model.pipeline.classifier.predict_proba(inputs)
    for dtype in ("float32", "float64"):
        if dtype == "float64":  # Features with a large offset need more digits than float32 has.
            content = _serialise(model, dtype)
        errors = np.abs(_run(content, samples.astype(dtype)) - expected).max(1)
        if np.quantile(errors, _AGREEING_SHARE, method="nearest") <= _TOLERANCE:
            write_whole(path, content)
            return (
                f"It takes {dtype} rows. On {counted(len(samples), sample_noun)}, ONNX Runtime's "
                f"probabilities differ by at most {errors.max():.1g}."
            )
    raise InputError(
        f"ONNX Runtime's probabilities differ from the model's by up to {errors.max():.2g}, so no "
        "file was written. Train it with the precision float64, or a larger ridge.",
        "results",
    )


def _serialise(model: Model, dtype: str) -> bytes:
    """Return the content of the model's ONNX file, for input rows of this type."""
    from google.protobuf.message import EncodeError
    from onnx import helper

    from classifiers.utils.onnx_graph import Graph, Value

    graph = Graph()
    rows = Value(graph, "input", dtype)
    x = rows.cast("float64")
    for step in model.pipeline.steps.values():
        x = step.to_onnx(x, model.schema.image_shape)
    classifier = model.pipeline.classifier
    scores = classifier.scores_to_onnx(x) + classifier.offsets_
    probabilities = (scores / classifier.temperature_).op("Softmax", axis=1).cast("float32")
    proto = graph.model(rows, (model.n_features_in_,), probabilities, (len(model.labels),))
    helper.set_model_props(proto, _metadata(model))
    try:
        return proto.SerializeToString()
    except (EncodeError, ValueError):
        raise InputError(
            "An ONNX file holds 2 GiB at most. Train a smaller model.", "results"
        ) from None


def _metadata(model: Model) -> dict[str, str]:
    """Return what a user of the file must know of its inputs and outputs, each as JSON."""
    schema = model.schema
    facts: dict[str, Any] = {
        "classes": [str(label) for label in model.labels],
        "columns": schema.feature_names or None,
        "categories": {
            column.name: column.levels for column in schema.features if column.levels is not None
        },
        "image_shape": schema.image_shape,
        "positive": None,
        "threshold": None,
    }
    if rule := model.decision_rule():
        positive, threshold = rule
        facts |= {"positive": str(model.labels[positive]), "threshold": threshold}
    return {name: json.dumps(value) for name, value in facts.items()}


def _samples_to_check(model: Model, X: np.ndarray | None) -> tuple[np.ndarray, str]:
    """Return float64 rows to check the export on, and what to call one of them."""
    rng = np.random.default_rng(0)
    if X is None and model.origin:
        with suppress(InputError):  # The training data may have moved.
            X = model.origin.load().X
    if X is None:
        return _made_up_samples(model, rng), "made-up sample"
    X = np.asarray(X).reshape(len(X), -1)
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
    import onnxruntime

    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    probabilities = []
    for batch in slices(len(samples), _BATCH_ROWS):
        [output] = session.run(None, {"input": samples[batch]})
        probabilities.append(output)
    return np.concatenate(probabilities)
