"""What every exported ONNX file has: the classifier's formula, the metadata and the size limit.

The ONNX packages are slow to load, so they are imported inside the functions.
"""

import json
from typing import TYPE_CHECKING, Any

from classifiers.core.model import Model
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from onnx import ModelProto

    from classifiers.utils.onnx_graph import Shape, Value

TOLERANCE = 2e-3  # Of a probability.


def with_classifier(
    model: Model, samples: "Value", shape: "Shape", x: "Value", facts: dict[str, Any]
) -> "ModelProto":
    """Return the ONNX model that takes `samples` of this shape, and classifies their features `x`.

    `facts` describe the input. They go into the metadata.
    """
    from onnx import helper

    classifier = model.pipeline.classifier
    scores = classifier.scores_to_onnx(x) + classifier.offsets_
    probabilities = (scores / classifier.temperature_).op("Softmax", axis=1).cast("float32")
    proto = samples.graph.model(samples, shape, probabilities, (len(model.labels),))
    metadata = _facts_of_output(model) | facts
    helper.set_model_props(proto, {name: json.dumps(value) for name, value in metadata.items()})
    return proto


def serialised(proto: "ModelProto") -> bytes:
    """Return the content of an ONNX model's file, or raise InputError if it is too large."""
    from google.protobuf.message import EncodeError

    try:
        return proto.SerializeToString()
    except (EncodeError, ValueError):
        raise InputError(
            "An ONNX file holds 2 GiB at most. Train a smaller model.", "results"
        ) from None


def open_session(content: bytes) -> Any:
    """Return ONNX Runtime's session for a file's content."""
    import onnxruntime

    return onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])


def disagreement(error: float) -> InputError:
    """Return the error for a file whose probabilities are this far from the model's."""
    return InputError(
        f"ONNX Runtime's probabilities differ from the model's by up to {error:.2g}, so no "
        "file was written. Train it with the precision float64, or a larger ridge.",
        "results",
    )


def _facts_of_output(model: Model) -> dict[str, Any]:
    """Return what a user of the file must know to turn its probabilities into a class."""
    classes = [str(label) for label in model.labels]
    positive, threshold = model.decision_rule() or (None, None)
    return {
        "classes": classes,
        "positive": None if positive is None else classes[positive],
        "threshold": threshold,
    }
