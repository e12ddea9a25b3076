"""Write a model as ONNX, once ONNX Runtime has given the same answers from it."""

import json
import os
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np

from classifiers.core.model import Model
from classifiers.core.runner import Fitted
from classifiers.data.rows import Rows, sample_index
from classifiers.io.inputs import input_files
from classifiers.utils.errors import InputError, counted
from classifiers.utils.writing import require_not_an_input, write_whole

_CHECKED, _TOLERANCE = 200, 2e-3


def export_onnx(model: Any, path: str | os.PathLike[str], X: np.ndarray | None = None) -> str:
    """It is checked on `X`, or else on its training data if that is still there. Says how."""
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        raise InputError(
            "This needs two more packages. Run: pip install onnx onnxruntime", "results"
        )
    if isinstance(model, Fitted):
        model, X = Model.of(model), model.data.X if X is None else X
    model = model if isinstance(model, Model) else Model.around(model)
    require_not_an_input(path, input_files(model.origin))
    content = _built(model, "float32")  # What cannot be exported is refused before any reading.
    rows, kind = _samples(model, X)
    # The graph takes rows as they are, without the checks and rescaling that `Model` adds.
    inputs = model.pipeline.transform(Rows.of(rows, model.schema.image_shape))
    expected = model.pipeline.classifier.predict_proba(inputs)
    # Values with a large offset need more digits than float32 has.
    for dtype in ("float32", "float64"):
        content = content if dtype == "float32" else _built(model, dtype)
        errors = np.abs(_run(content, rows.astype(dtype)) - expected).max(1)
        # A sample on the very edge of a vote or a hard limit may fall either way.
        if np.quantile(errors, 0.99, method="nearest") <= _TOLERANCE:
            write_whole(path, content)
            return (
                f"It takes {dtype} rows. On {counted(len(rows), kind)}, ONNX Runtime's "
                f"probabilities differ by at most {errors.max():.1g}."
            )
    raise InputError(
        f"ONNX Runtime's probabilities differ from the model's by up to {errors.max():.2g}, so no "
        "file was written. Train it with the precision float64, or a larger ridge.",
        "results",
    )


def _built(model: Model, dtype: str) -> bytes:
    from google.protobuf.message import EncodeError
    from onnx import helper

    from classifiers.storage.onnx import convolutions  # noqa: F401  (It registers its kinds.)
    from classifiers.storage.onnx.scores import scores
    from classifiers.utils.onnx_graph import Graph, Value

    classifier, schema, rule = model.pipeline.classifier, model.schema, model.decision_rule()
    x = Value(Graph(), "input", dtype)
    inputs = x.cast("float64")
    for step in model.pipeline.steps.values():
        inputs = step.to_onnx(inputs, schema.image_shape)
    found = scores(classifier, inputs) + classifier.offsets_
    probabilities = (found / classifier.temperature_).op("Softmax", axis=1).cast("float32")
    proto = x.graph.model(x, model.n_features_in_, probabilities, len(model.labels))
    facts = {
        "classes": list(map(str, model.labels)),
        "columns": schema.feature_names or None,
        "categories": {c.name: c.levels for c in schema.features if c.levels is not None},
        "image_shape": schema.image_shape,
        "positive": rule and str(model.labels[rule[0]]),
        "threshold": rule and rule[1],
    }
    helper.set_model_props(proto, {name: json.dumps(value) for name, value in facts.items()})
    try:
        return proto.SerializeToString()
    except (EncodeError, ValueError):
        raise InputError(
            "An ONNX file holds 2 GiB at most. Train a smaller model.", "results"
        ) from None


def _samples(model: Model, X: np.ndarray | None) -> tuple[np.ndarray, str]:
    rng, image, coded = np.random.default_rng(0), model.schema.image, list(model.schema.categories)
    if X is None and model.origin:
        with suppress(InputError):
            X = model.origin.load().X
    if X is not None:
        X = np.asarray(X).reshape(len(X), -1)
        if X.shape[1] != model.n_features_in_:
            raise InputError(
                f"The model takes rows of {model.n_features_in_:,} values, and those to check it "
                f"on have {X.shape[1]:,}. Give samples of the kind that it was trained on."
            )
        return X[sample_index(len(X), _CHECKED, rng)].astype(np.float64), "real sample"
    highest = 255 if image and image.dtype == "uint8" else 2
    rows = rng.uniform(0, highest, (_CHECKED, model.n_features_in_))
    if image is None:
        rows[:, model.pipeline.encoder.numeric_] *= np.nan_to_num(
            model.pipeline.encoder.medians_, nan=1
        )
        rows[:, coded] = rows[:, coded].round()
    return rows, "made-up sample"


def _run(content: bytes, rows: np.ndarray) -> np.ndarray:
    import onnxruntime

    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    return np.concatenate(
        [session.run(None, {"input": rows[n : n + 25]})[0] for n in range(0, len(rows), 25)]
    )
