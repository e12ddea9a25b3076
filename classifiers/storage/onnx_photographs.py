"""The ONNX file of a model on pretrained features, which takes photographs, and its check.

The file runs the network in float32, and the toolbox mostly in int8, so their probabilities cannot
be held to a tight tolerance. Each stage of the file is held to one instead, on what the stage
before gave it: the resizing against Pillow, the network against PyTorch, and the rest against the
model. Probabilities alone would hide a fault, since on training images they are all near 0 or 1.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from onnx import ModelProto, helper
from PIL import Image

from classifiers.core.model import Model
from classifiers.data.rows import Rows
from classifiers.data.schema import ImageFormat
from classifiers.evaluation.threshold import predicted_classes
from classifiers.execution.device import array, tensor
from classifiers.features import weights
from classifiers.features.description import features_in_words
from classifiers.features.gpu import TorchNetwork
from classifiers.features.network import SIDE, load_weights, pooled, tokens_by_layer
from classifiers.features.photograph_graph import features_to_onnx, is_colour, patches_to_onnx
from classifiers.features.step import PretrainedFeatures, region_gains
from classifiers.io.images.decoding import Part
from classifiers.io.images.originals import WHOLE, part_of_original
from classifiers.storage import onnx_file
from classifiers.utils import progress
from classifiers.utils.errors import InputError, counted
from classifiers.utils.onnx_graph import Graph, Value

_CHECKED_IMAGES = 12
_MADE_UP_SIZES = ((300, 400), (500, 250), (90, 70))
_PIXEL_TOLERANCE = 2  # Of 255. Each of the two passes may round the other way.
_FEATURE_TOLERANCE = 5e-4  # Of the length of an image's or a region's features.
_AGREEING_SHARE = 0.75  # Of classes. The rounding to int8 moves only samples near a boundary.
_INPUT = (
    "uint8 (samples, height, width, 3): upright RGB images of any one size, from 0 for black to "
    "255 for white. Do not resize or scale them. Repeat a grey image's channel three times."
)


def checked_content(model: Model, rows: Rows | None) -> tuple[bytes, str]:
    """Return the content of the model's file, and a report of its check on some of these rows.

    Without rows, it is checked on made-up images. Raise InputError if it disagrees.
    """
    export = _Export(model)
    if rows is None:
        _, report = export.check(_made_up_photographs(), len(_MADE_UP_SIZES), "made-up image")
    else:
        rows = rows.sample(_CHECKED_IMAGES, np.random.default_rng(0))
        images = map(export.step.images(rows).at_full_size, range(len(rows)))
        with progress.stage(share=0.85):
            probabilities, report = export.check(images, len(rows), "real image")
        with progress.stage(share=0.15):
            report += " " + _compare_classes(model, rows, probabilities)
    content = onnx_file.serialised(export.proto)
    return content, f"It takes uint8 RGB images of any size. {report}"


class _Export:
    """This holds a model's graph, and computes without ONNX what that graph should give."""

    def __init__(self, model: Model) -> None:
        pipeline = model.pipeline
        assert model.schema.image is not None and pipeline.pretrained is not None
        self.model = model
        self.step: PretrainedFeatures = pipeline.pretrained
        self.image: ImageFormat = model.schema.image

        photographs = Value(Graph(), "input", "uint8")
        pipeline.enhancer.to_onnx(photographs, None)  # It refuses regions that move.
        blank = Rows.of(np.zeros((1, model.n_features_in_)), self.image.shape)
        self.step.images(blank)  # It refuses a model of another network.
        self.enhanced = pipeline.enhancer.transform(blank)
        regions = self.enhanced.regions
        self.regions = np.empty((0, 5)) if regions is None else regions[0]

        network_weights = load_weights()
        self.network = TorchNetwork(network_weights)
        self.patches = patches_to_onnx(photographs, self.image, self.regions)
        self.features = features_to_onnx(self.patches, self.regions, network_weights)
        x = self.features.cast("float64")
        for step in pipeline.further_steps:
            x = step.to_onnx(x, None)
        shape = ("height", "width", 3)
        self.proto = onnx_file.with_classifier(model, photographs, shape, x, self._facts())

    def check(
        self, photographs: Iterable[np.ndarray], n_images: int, noun: str
    ) -> tuple[np.ndarray, str]:
        """Return the file's probabilities and how closely it agrees, or raise InputError."""
        outputs = []
        feature_errors = []
        with progress.stage("Checking the ONNX file"):
            content = _with_outputs(self.proto, self.patches, self.features)
            session = onnx_file.open_session(content)
            for _, photograph in zip(progress.track(range(n_images)), photographs, strict=True):
                probabilities, [patches], features = session.run(None, {"input": photograph[None]})
                self._check_patches(patches, photograph)
                feature_errors.append(self._check_features(features, patches))
                outputs.append((probabilities, features))
        probabilities, features = map(np.concatenate, zip(*outputs, strict=True))
        error = np.abs(probabilities - self._expected_probabilities(features)).max()
        if not error <= onnx_file.TOLERANCE:
            raise onnx_file.disagreement(error)
        return probabilities, (
            f"On {counted(n_images, noun)}, ONNX Runtime's features differ from PyTorch's by at "
            f"most {max(feature_errors):.1g} of their length, and its probabilities from the "
            f"model's on those features by {error:.1g}."
        )

    def _check_patches(self, patches: np.ndarray, photograph: np.ndarray) -> None:
        """Raise InputError unless these are the photograph and its regions, as Pillow cuts them."""
        image = Image.fromarray(photograph)
        if not is_colour(self.image):
            image = image.convert("L").convert("RGB")
        size = (image.height, image.width)
        parts = [WHOLE]
        for region in self.regions:
            parts.append(part_of_original(region[:4], size, self.image.shape, self.image.fit))
        expected = [_stretched_in_two_passes(image, part) for part in parts]
        error = np.abs(patches - expected).max()
        if not error <= _PIXEL_TOLERANCE:
            raise _refusal(f"resized images differ from Pillow's by up to {error:g} of 255 levels")

    def _check_features(self, features: np.ndarray, patches: np.ndarray) -> float:
        """Return how far features are from PyTorch's of these patches, or raise InputError."""
        tokens = torch.stack(tokens_by_layer(self.network, tensor(patches)), dim=1)
        expected = np.array([pooled(patch_tokens) for patch_tokens in array(tokens)])
        expected[1:] *= region_gains(self.regions)[:, np.newaxis]
        distances = np.linalg.norm(features.reshape(expected.shape) - expected, axis=1)
        error = float(np.max(distances / np.linalg.norm(expected, axis=1)))
        if not error <= _FEATURE_TOLERANCE:
            raise _refusal(f"features differ from PyTorch's by {error:.2g} of their length")
        return error

    def _expected_probabilities(self, features: np.ndarray) -> np.ndarray:
        """Return what the rest of the model makes of rows of features."""
        rows = replace(Rows.of(features), layout=self.step.planned(self.enhanced).layout)
        for step in self.model.pipeline.further_steps:
            rows = step.transform(rows)
        return self.model.pipeline.classifier.predict_proba(rows)

    def _facts(self) -> dict[str, Any]:
        """Return what a user of the file must know of its input, and of the network in it."""
        return {
            "input": _INPUT,
            "black_and_white": self.step.value_range_,
            "grey": not is_colour(self.image),
            "regions": [crop.spec for crop in self.model.pipeline.enhancer.crops_],
            "region_frame": {"shape": self.image.shape[:2], "fit": self.image.fit},
            "features": features_in_words(has_regions=len(self.regions) > 0),
            "network": weights.NAME,
            "network_licence": weights.LICENCE,
        }


def _stretched_in_two_passes(image: Image.Image, part: Part) -> np.ndarray:
    """Return a part of an image as the graph should resize it: the width, and then the height.

    Left to itself, Pillow takes the quicker order, which depends on the size and the version.
    """
    left, top, right, bottom = (np.array(part) * np.tile(image.size, 2)).tolist()
    bicubic = Image.Resampling.BICUBIC
    narrowed = image.resize((SIDE, image.height), bicubic, (left, 0, right, image.height))
    return np.asarray(narrowed.resize((SIDE, SIDE), bicubic, (0, top, SIDE, bottom)))


def _compare_classes(model: Model, rows: Rows, probabilities: np.ndarray) -> str:
    """Say how often the file's probabilities give the model's own class, or raise InputError."""
    expected = model.pipeline.classifier.predict_proba(model.pipeline.transform(rows))
    rule = model.decision_rule()
    is_same = predicted_classes(probabilities, rule) == predicted_classes(expected, rule)
    n_same = int(is_same.sum())
    if n_same < _AGREEING_SHARE * len(rows):
        raise _refusal(f"class is the model's for only {n_same} of {counted(len(rows), 'image')}")
    return f"It gives the model's own class for {n_same} of the {len(rows)}."


def _refusal(finding: str) -> InputError:
    """Return the error for a file that failed a check."""
    return InputError(
        f"ONNX Runtime's {finding}, so no file was written. Save the model as .reml, and apply it "
        "with 'reml predict'.",
        "results",
    )


def _with_outputs(proto: ModelProto, *values: Value) -> bytes:
    """Return the content of an ONNX model that also gives some of its inner values."""
    outputs = proto.graph.output
    outputs.extend(helper.make_empty_tensor_value_info(value.name) for value in values)
    content = onnx_file.serialised(proto)
    del outputs[-len(values) :]
    return content


def _made_up_photographs() -> Iterator[np.ndarray]:
    """Yield images of coloured blotches, in several sizes."""
    rng = np.random.default_rng(0)
    for height, width in _MADE_UP_SIZES:
        blotches = Image.fromarray(rng.integers(0, 256, (12, 12, 3), np.uint8))
        yield np.asarray(blotches.resize((width, height)))
