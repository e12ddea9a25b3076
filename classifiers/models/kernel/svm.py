"""The support vector machine (Cortes and Vapnik, 1995), solved by libsvm."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
import torch
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from classifiers.data.rows import Rows, sample_index, slices
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.execution.sizes import SMALL_WORK
from classifiers.models.base import OutOfFold
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.kernel.svm_multiclass import (
    AT_ONCE,
    Duals,
    are_small,
    in_blocks,
    one_by_one,
)
from classifiers.models.kernel.svm_solver import (
    CACHE_VALUES,
    MOST_WORKING,
    Kernel,
    Solver,
    row_squares,
)
from classifiers.models.multiclass import class_scores, class_scores_to_onnx, count_machines
from classifiers.models.registry import Preset
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_CALIBRATING = 300  # Left-out rows that are enough.
_GATHERED_SHARE = 0.05  # Of the support vectors, up to which ONNX gathers those of a machine.


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class SVMClassifier(BaseScaledClassifier):
    """The support vector machine finds the widest margin, straight or bent by a kernel.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    support_ : ndarray of shape (n_support,)
        The indices of the support vectors in the training set.
    support_vectors_ : ndarray of shape (n_support, n_features)
        The support vectors, scaled.
    duals_ : tuple of ndarray
        The weights, of shape (n_machines, n_support), as the three arrays of a CSR matrix.
    intercept_ : ndarray of shape (n_machines,)
        What is added to each two-class machine's margin.
    converged_ : bool
        Whether the solver finished within `iteration_limit`.

    References
    ----------
    Cortes and Vapnik (1995), "Support-vector networks".

    Examples
    --------
    >>> from classifiers import SVMClassifier, load
    >>> wine = load("example:wine")
    >>> model = SVMClassifier()
    >>> model = model.fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.9
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = (
        "support_",
        "support_vectors_",
        "duals_",
        "intercept_",
        "converged_",
    )
    presets: ClassVar = {
        "default": Preset("An RBF kernel, with its gamma chosen from the data.", {}),
        "fast": Preset("The same, solved less exactly.", {"tol": 0.1}),
    }
    to_shrink: ClassVar = "Use fewer samples, or fewer features with PCA."
    takes_gpu: ClassVar = True

    kernel: Annotated[
        str,
        Param(
            "Kernel",
            "'linear' draws flat boundaries, 'poly' polynomial ones, and 'rbf' any smooth ones.",
            words=("rbf", "linear", "poly"),
        ),
    ] = "rbf"
    C: Annotated[
        float,
        Param(
            "C",
            "The cost of a sample inside the margin. Larger fits the training set more closely.",
            bounds=(1e-9, 1e9),
            search=(0.03, 300.0),
        ),
    ] = 3.0
    gamma: Annotated[
        float | str,
        Param(
            "Gamma",
            "How far one sample's influence reaches: larger is more local, and bends the boundary "
            "more. It is the γ in exp(−γ‖x − y‖²) and (γ x·y + c)ᵈ, on scaled features. 'auto' is "
            "1 / (the number of features × their variance).",
            words=("auto",),
            bounds=(1e-30, 1e30),
            search=(1e-5, 3.0),
        ),
    ] = "auto"
    strategy: Annotated[
        str,
        Param(
            "Strategy",
            "How more than two classes are handled. 'one-against-one' fits each pair and lets them "
            "vote. 'one-against-all' fits each class against the rest, which is slower.",
            words=("one-against-one", "one-against-all"),
        ),
    ] = "one-against-one"
    degree: Annotated[
        int,
        Param(
            "Degree",
            "The power d in the polynomial kernel, (γ x·y + c)ᵈ.",
            bounds=(1, 10),
            advanced=True,
        ),
    ] = 3
    coef0: Annotated[
        float,
        Param(
            "Constant",
            "The constant c in the polynomial kernel, (γ x·y + c)ᵈ.",
            bounds=(0.0, 1e9),
            advanced=True,
        ),
    ] = 1.0
    tol: Annotated[
        float,
        Param(
            "Tolerance",
            "How close to the best solution training must come. Larger stops sooner.",
            bounds=(1e-9, 1.0),
            advanced=True,
        ),
    ] = 1e-3
    iteration_limit: Annotated[
        int | None,
        Param(
            "Iteration limit",
            "The most steps that the solver may take at a time. A warning says if it is reached.",
            words=("none",),
            bounds=(1, 2**31 - 1),
            advanced=True,
        ),
    ] = None

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        n_samples = len(rows)
        precision = _arithmetic(rows)
        if n_samples <= AT_ONCE:
            return costs.svm_whole_kernel_memory(n_samples, rows.width, precision)
        n_seen = int(self._samples_per_machine(n_samples, n_classes))
        n_working = min(n_seen // 3, MOST_WORKING)
        n_cached = min(n_seen * n_working, CACHE_VALUES)
        machine = costs.svm_machine_memory(n_seen, rows.width, n_working, n_cached, precision)
        samples = costs.svm_samples_memory(n_samples, rows.width, n_classes, precision)
        return samples + torch.get_num_threads() * machine

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        n_machines = count_machines(self.strategy, n_classes)
        n_seen = self._samples_per_machine(len(rows), n_classes)
        solving = costs.svm_seconds(n_machines, n_seen, rows.width, _arithmetic(rows))
        return self._scaling_seconds(rows) + solving

    def _samples_per_machine(self, n_samples: int, n_classes: int) -> float:
        """Return how many samples a two-class machine sees, on average."""
        return 2 * n_samples / n_classes if self.strategy == "one-against-one" else n_samples

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        chosen = self.parameters_
        X = tensor(self._fit_scaler(rows, y_true, _arithmetic(rows), rng).take(slice(None)))
        if chosen["gamma"] == "auto":
            chosen["gamma"] = 1 / (X.shape[1] * float(X.var(correction=0)))
        solver = Solver(self._kernel(), self.C, self.tol, chosen["iteration_limit"] or -1)
        parts = held_out_parts(y_true, rows.groups, rng)
        blocked = self.strategy == "one-against-one" and are_small(np.bincount(y_true))
        if blocked and len(X) > AT_ONCE and rows.groups is None:
            parts = [parts[0][sample_index(len(parts[0]), _CALIBRATING, rng)]]
        masks = [np.isin(np.arange(len(y_true)), part) for part in parts]
        with warnings.catch_warnings(), progress.stage("Finding the support vectors", 0.92):
            warnings.simplefilter("ignore", ConvergenceWarning)  # Reported once, below.
            whole = solver.matrix(X) if blocked and len(X) <= AT_ONCE else None
            found, self.converged_ = (
                in_blocks(solver, X, y_true, masks, whole)
                if blocked
                else one_by_one(self.strategy, solver, X, y_true, masks, rng)
            )
        (weights, self.intercept_), *others = found
        if not self.converged_:
            warnings.warn(
                f"The SVM stopped at its limit of {self.iteration_limit:,} iterations, short of "
                "the optimum. Raise the limit, or lower C.",
                ConvergenceWarning,
                stacklevel=3,
            )
        self.support_ = np.unique(weights.indices)
        self.support_vectors_, weights = array(X[self.support_]), weights[:, self.support_]
        self.duals_ = weights.data, weights.indices, weights.indptr
        scores = []
        for part, (weights, biases) in zip(parts, others, strict=True):
            used = np.unique(weights.indices)
            if whole is None:
                scores.append(self._score_with(X[part], X[used], (weights[:, used], biases)))
            else:
                scores.append(self._combine((weights @ whole[:, part]).T + biases))
        return np.concatenate(scores), y_true[np.concatenate(parts)]

    def _kernel(self) -> Kernel:
        return Kernel(self.kernel, self.parameters_["gamma"], self.degree, self.coef0)

    def _score_with(self, x: Tensor, vectors: Tensor, duals: Duals) -> np.ndarray:
        weights, biases = duals
        kernel, squares, scores = self._kernel(), row_squares(vectors), []
        dense = tensor(weights.T.toarray()).to(x.dtype) if len(biases) <= 200 else None
        for part in x.split(max(1, min(512, 2**23 // len(biases)))):
            values = kernel(part, vectors, squares)
            outputs = (weights @ array(values.T)).T if dense is None else array(values @ dense)
            scores.append(self._combine(outputs + biases))
        return np.concatenate(scores)

    def _combine(self, margins: np.ndarray) -> np.ndarray:
        return class_scores(self.strategy, margins, len(self.classes_))

    def _scores(self, rows: Rows) -> np.ndarray:
        vectors, scaled = tensor(self.support_vectors_), self._scaled(rows)
        weights = sparse.csr_array(self.duals_, (len(self.intercept_), len(vectors)))
        parts = progress.track(slices(len(rows), max(512, 2**23 // rows.width)))
        blocks = (tensor(scaled.take(part)) for part in parts)
        return np.concatenate(
            [self._score_with(x, vectors, (weights, self.intercept_)) for x in blocks]
        )

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        kernel_values = self._kernel().to_onnx(self.scaler_.to_onnx(x), self.support_vectors_)
        shape = len(self.intercept_), len(self.support_vectors_)
        margins = _sparse_product_to_onnx(kernel_values, sparse.csr_array(self.duals_, shape))
        return class_scores_to_onnx(self.strategy, margins + self.intercept_, len(self.classes_))


def _sparse_product_to_onnx(x: "Value", weights: sparse.csr_array) -> "Value":
    """Return x @ weights.T as ONNX, for weights of shape (n_machines, n_support_vectors).

    Where each machine has few of the vectors, they are gathered, not multiplied by zeros.
    """
    n_machines, n_vectors = weights.shape
    n_used = np.diff(weights.indptr)
    if n_used.max() > n_vectors * _GATHERED_SHARE:
        return x @ weights.T.toarray()
    # A row for each machine, padded with zeros to the length of the longest.
    is_used = np.arange(n_used.max()) < n_used[:, None]
    indices = np.zeros(is_used.shape, int)
    factors = np.zeros(is_used.shape)
    indices[is_used] = weights.indices
    factors[is_used] = weights.data
    return (x.columns(indices) * factors).reduce("Sum", axis=2).reshape(n_machines)


def _arithmetic(rows: Rows) -> str:
    # Distances among few values are small beside float32's rounding of their squares.
    small = rows.width < 32 or len(rows) ** 2 * rows.width <= SMALL_WORK
    return "float64" if small else "float32"
