"""An ONNX graph, written as arithmetic on its values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import ModelProto, helper, numpy_helper

_OPSET, _IR_VERSION = 18, 9


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, values: Any, dtype: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.array(values, dtype, order="C"), name))
        return name

    def node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"{kind.lower()}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def model(self, x: "Value", width: int, output: "Value", n_classes: int) -> ModelProto:
        nodes = [*self._nodes, helper.make_node("Identity", [output.name], ["probabilities"])]
        ins, outs = [
            [helper.make_tensor_value_info(name, value.element, ["samples", size])]
            for name, value, size in ((x.name, x, width), ("probabilities", output, n_classes))
        ]
        graph = helper.make_graph(nodes, "reml", ins, outs, self._constants)
        return helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="reml-toolbox",
        )


@dataclass(frozen=True)
class Value:
    """A tensor. Arrays and numbers that meet it become constants of its type."""

    graph: Graph
    name: str
    dtype: str

    @property
    def element(self) -> int:
        return helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        names = [
            self.name,
            *(o.name if isinstance(o, Value) else self.like(o).name for o in others),
        ]
        return Value(self.graph, self.graph.node(kind, names, **attributes), self.dtype)

    def like(self, values: Any, dtype: str | None = None) -> "Value":
        dtype = dtype or self.dtype
        return Value(self.graph, self.graph.constant(values, dtype), dtype)

    def cast(self, dtype: str) -> "Value":
        to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return Value(self.graph, self.graph.node("Cast", [self.name], to=to), dtype)

    def test(self, kind: str, *others: Any) -> "Value":
        """1 where a comparison holds, and otherwise 0."""
        return self.op(kind, *others).cast(self.dtype)

    def reduce(self, kind: str, axis: int = 1) -> "Value":
        return self.op(f"Reduce{kind}", self.like([axis], "int64"), keepdims=1)

    def reshape(self, *shape: int) -> "Value":
        """Each sample's values."""
        return self.op("Reshape", self.like([-1, *shape], "int64"))

    def columns(self, index: Any) -> "Value":
        return self.op("Gather", self.like(index, "int64"), axis=1)

    def concat(self, *others: "Value", axis: int = 1) -> "Value":
        """Return this tensor with the others joined on, along an axis."""
        return self.op("Concat", *others, axis=axis)

    def clip(self, low: float, high: float = np.inf) -> "Value":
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


def joined(parts: list[Value], axis: int = 1) -> Value:
    return parts[0].concat(*parts[1:], axis=axis)
