"""An ONNX graph, written as arithmetic on its values.

The package onnx is slow to import, so steps and classifiers import this for typing only.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import ModelProto, helper, numpy_helper

_OPSET = 18
_IR_VERSION = 9
RUNTIME_DOMAIN = "com.microsoft"  # Of the operators that only ONNX Runtime has.
Shape = tuple[int | str, ...]  # A name stands for an axis of any length.


class Graph:
    """A graph collects the nodes and constants that its values make."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add_constant(self, values: Any, dtype: str) -> str:
        """Store an array or a number in the graph, and return its name."""
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.array(values, dtype, order="C"), name))
        return name

    def add_node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        """Apply an ONNX operator to the named inputs, and return the name of its output."""
        name = f"{operator.lower()}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def model(
        self,
        x: "Value",
        input_shape: Shape,
        output: "Value",
        output_shape: Shape | None,
        output_name: str = "probabilities",
    ) -> ModelProto:
        """Return the ONNX model that takes `x`, and gives `output`. The shapes are one sample's."""
        naming_node = helper.make_node("Identity", [output.name], [output_name])
        graph = helper.make_graph(
            [*self._nodes, naming_node],
            "reml",
            inputs=[_declaration(x.name, x.dtype, input_shape)],
            outputs=[_declaration(output_name, output.dtype, output_shape)],
            initializer=self._constants,
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        if any(node.domain == RUNTIME_DOMAIN for node in self._nodes):
            opsets.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
        return helper.make_model(
            graph,
            opset_imports=opsets,
            ir_version=_IR_VERSION,
            producer_name="reml-toolbox",
        )


@dataclass(frozen=True)
class Value:
    """A value is a tensor in a graph. Arrays and numbers that meet it become constants of its type.

    Its first axis is the samples.
    """

    graph: Graph
    name: str
    dtype: str

    def op(self, operator: str, *operands: Any, **attributes: Any) -> "Value":
        """Return the output of an ONNX operator, whose first input is this tensor."""
        inputs = [self.name]
        for operand in operands:
            value = operand if isinstance(operand, Value) else self.constant(operand)
            inputs.append(value.name)
        return Value(self.graph, self.graph.add_node(operator, inputs, **attributes), self.dtype)

    def constant(self, values: Any, dtype: str | None = None) -> "Value":
        """Return a constant in the same graph and, unless another is given, of the same type."""
        dtype = dtype or self.dtype
        return Value(self.graph, self.graph.add_constant(values, dtype), dtype)

    def cast(self, dtype: str) -> "Value":
        """Return this tensor in another type."""
        name = self.graph.add_node("Cast", [self.name], to=_element_type(dtype))
        return Value(self.graph, name, dtype)

    def times_stored(self, matrix: np.ndarray) -> "Value":
        """Return self @ matrix. The file keeps the matrix in its own type, which may be smaller."""
        return self @ self.constant(matrix, matrix.dtype.name).cast(self.dtype)

    def compare(self, operator: str, other: Any) -> "Value":
        """Return 1 where a comparison such as "Greater" holds, and otherwise 0."""
        return self.op(operator, other).cast(self.dtype)

    def reduce(self, kind: str, axis: int = 1) -> "Value":
        """Return the "Sum", "Mean", "Min" or "Max" along an axis, which keeps a length of 1."""
        return self.op(f"Reduce{kind}", self.constant([axis], "int64"), keepdims=1)

    def reshape(self, *shape: int) -> "Value":
        """Return this tensor with each sample in the given shape."""
        return self.op("Reshape", self.constant([-1, *shape], "int64"))

    def columns(self, indices: Any) -> "Value":
        """Return self[:, indices]."""
        return self.op("Gather", self.constant(indices, "int64"), axis=1)

    def span(self, start: int, stop: int, axis: int) -> "Value":
        """Return the slice from `start` up to `stop` along an axis."""
        return self.op("Slice", *(self.constant([bound], "int64") for bound in (start, stop, axis)))

    def concat(self, *others: "Value", axis: int = 1) -> "Value":
        """Return this tensor with the others joined on, along an axis."""
        return self.op("Concat", *others, axis=axis)

    def clip(self, low: "float | Value", high: "float | Value") -> "Value":
        """Return this tensor limited to a range."""
        return self.op("Max", low).op("Min", high)

    def __add__(self, other: Any) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.op("MatMul", other)


def _element_type(dtype: str) -> int:
    """Return ONNX's number for a NumPy type."""
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _declaration(name: str, dtype: str, shape: Shape | None) -> Any:
    """Return the declaration of an input or output, with any number of samples."""
    axes = None if shape is None else ["samples", *shape]
    return helper.make_tensor_value_info(name, _element_type(dtype), axes)
