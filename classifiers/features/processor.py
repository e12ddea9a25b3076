"""Run the network on the processor, under ONNX Runtime."""

from functools import cache

import numpy as np
import onnxruntime

from classifiers.features.network import SIDE, Operations, load_weights, tokens_by_layer
from classifiers.features.onnx_operations import Int8Operations
from classifiers.utils.onnx_graph import Graph, Value

_ERRORS_ONLY = 3  # ONNX Runtime's level of logging.


class ProcessorNetwork:
    """This runs the network on one image, on one core. Many threads may call it at once.

    That is faster than sharing each image among the cores, which would wait for each other.
    """

    def __init__(self, operations: Operations) -> None:
        graph = Graph()
        image = Value(graph, "image", "uint8")
        first, *others = tokens_by_layer(operations, image)
        tokens = first.concat(*others, axis=0)
        model = graph.model(image, (SIDE, SIDE, 3), tokens, None, output_name="tokens")

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def tokens(self, image: np.ndarray) -> np.ndarray:
        """Return the tokens, (n_layers_read, n_tokens, width), of a uint8 image (SIDE, SIDE, 3)."""
        [tokens] = self._session.run(None, {"image": image[np.newaxis]})
        return tokens


@cache
def local_network() -> ProcessorNetwork:
    """Return the network with this computer's weights. It is built once in a process."""
    return ProcessorNetwork(Int8Operations(load_weights()))
