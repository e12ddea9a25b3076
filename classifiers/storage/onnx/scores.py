"""Each kind of classifier's scores, as ONNX."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
from scipy import sparse

from classifiers.models.bayes.naive_bayes import NaiveBayesClassifier
from classifiers.models.elm.base import BaseELM
from classifiers.models.kernel.svm import SVMClassifier
from classifiers.models.layers import Layer
from classifiers.models.linear.base import BaseLinearClassifier
from classifiers.utils.errors import InputError
from classifiers.utils.onnx_graph import Value, joined

_ACTIVATIONS: dict[str | None, Callable[[Value], Value]] = {
    None: lambda z: z,
    "sigmoid": lambda z: z.op("Sigmoid"),
    "tanh": lambda z: (z * 2).op("Sigmoid") * 2 - 1,
    "sine": lambda z: z.op("Sin"),
    "hard-limit": lambda z: z.test("GreaterOrEqual", 0),
    "triangular": lambda z: (z.op("Abs") * -1 + 1).op("Max", 0),
    "radial": lambda z: (z * z * -1).op("Exp"),
    "relu": lambda z: z.op("Max", 0),
    "squared-relu": lambda z: z.op("Max", 0) * z,
}


@singledispatch
def scores(model: Any, x: Value) -> Value:
    """One column a class, in float64, for rows in float64."""
    raise InputError(f"ONNX cannot hold a {type(model).__name__}. Save it as .reml.", "results")


def through(layer: Layer, x: Value) -> Value:
    # Stored at their own precision, and widened when the file is opened.
    weights = x.like(layer.weights.T, layer.weights.dtype.name).cast(x.dtype)
    return _ACTIVATIONS[layer.activation](x @ weights + layer.bias)


@scores.register
def _linear(model: BaseLinearClassifier, x: Value) -> Value:
    return _combined(model, model.scaler_.to_onnx(x) @ model.coef_ + model.intercept_)


@scores.register
def _network(model: BaseELM, x: Value) -> Value:
    x = model.scaler_.to_onnx(x)
    for layer in model.layers_:
        x = through(layer, x)
    return x @ model.coef_ + model.intercept_


@scores.register
def _naive_bayes(model: NaiveBayesClassifier, x: Value) -> Value:
    if model.distribution != "multinomial":
        x = (
            x - model.centre_
            if model.distribution == "gaussian"
            else x.test("Greater", model.centre_)
        )
    return (x * x) @ model.tables_[0].T + x @ model.tables_[1].T + model.tables_[2]


@scores.register
def _svm(model: SVMClassifier, x: Value) -> Value:
    x, vectors, gamma = model.scaler_.to_onnx(x), model.support_vectors_, model.parameters_["gamma"]
    values = through(Layer(vectors, np.zeros(1), None), x)
    if model.kernel == "poly":
        values = (values * gamma + model.coef0).op("Pow", model.degree)
    elif model.kernel == "rbf":
        squares = np.square(vectors, dtype=float).sum(1)
        values = ((values * 2 - squares - (x * x).reduce("Sum")) * gamma).op("Exp")
    weights = sparse.csr_array(model.duals_, (len(model.intercept_), len(vectors)))
    # Each machine has few of the vectors, so they are gathered, not multiplied by zeros.
    counts = np.diff(weights.indptr)
    used = np.arange(counts.max()) < counts[:, None]
    places, factors = np.zeros(used.shape, int), np.zeros(used.shape)
    places[used], factors[used] = weights.indices, weights.data
    if used.size > len(vectors) * len(counts) / 20:
        return _combined(model, values @ weights.T.toarray() + model.intercept_)
    margins = (values.columns(places) * factors).reduce("Sum", 2).reshape(len(counts))
    return _combined(model, margins + model.intercept_)


def _combined(model: BaseLinearClassifier | SVMClassifier, margins: Value) -> Value:
    """As `strategies.worst_margins` does."""
    count = len(model.classes_)
    if model.strategy != "one-against-one":
        return margins
    if count == 2:
        return joined([margins, margins * -1]) / 2
    pair, others = np.zeros((count, count), int), ~np.eye(count, dtype=bool)
    pair[np.triu_indices(count, 1)] = range(count * (count - 1) // 2)
    first = np.triu(others)[others].reshape(count, -1)
    each = margins.columns((pair + pair.T)[others].reshape(count, -1))
    own = each * (2.0 * first - 1)
    votes = (
        (each.test("GreaterOrEqual", 0) * (2.0 * first - 1) + ~first)
        .reduce("Sum", 2)
        .reshape(count)
    )
    sums, worst = (own.reduce(kind, 2).reshape(count) for kind in ("Sum", "Min"))
    winner, leader = (
        values.op("ArgMax", axis=1).cast("float64").test("Equal", np.arange(count))
        for values in (votes + sums / (sums.op("Abs") + 1) / 3, worst)
    )
    return (worst + (winner - winner * leader) * (worst.reduce("Max") + 1e-6 - worst)) / 2
