"""The support vector machine (Cortes and Vapnik, 1995), solved by libsvm."""

import warnings
from dataclasses import dataclass
from math import comb
from typing import Annotated, ClassVar

import numpy as np
import torch
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from classifiers.data.rows import Rows, sample_index, slices
from classifiers.execution.device import array, tensor
from classifiers.linalg.costs import EACH_VALUE, RATES
from classifiers.linalg.products import SMALL_WORK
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
from classifiers.models.multiclass import class_scores
from classifiers.models.registry import Preset
from classifiers.models.scaled import Scaled
from classifiers.utils import progress
from classifiers.utils.parameters import Param

_CALIBRATING = 300  # Left-out rows that are enough.


@dataclass(eq=False, repr=False, kw_only=True)
class SVMClassifier(Scaled):
    """Fitted: `support_` (row numbers), `support_vectors_` (scaled), `duals_` (machines ×
    support vectors, as CSR's three arrays), `intercept_` and `converged_`."""

    fitted_state: ClassVar[tuple[str, ...]] = (
        "support_",
        "support_vectors_",
        "duals_",
        "intercept_",
        "converged_",
    )
    presets: ClassVar = {
        "default": Preset("An RBF kernel whose width follows the data.", {}),
        "fast": Preset("The same, solved less exactly.", {"tol": 0.1}),
    }
    to_shrink: ClassVar = "Use fewer samples, or fewer values with PCA."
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
            "In exp(−γ‖x − y‖²) and (γ x·y + c)ᵈ, on scaled values. Larger is more local. 'auto' "
            "is 1 / (the number of values × their variance).",
            words=("auto",),
            bounds=(1e-30, 1e30),
            search=(1e-5, 3.0),
        ),
    ] = "auto"
    strategy: Annotated[
        str,
        Param(
            "Strategy",
            "A machine for each pair of classes, which then vote, or for each class against the "
            "rest, which is slower.",
            words=("one-against-one", "one-against-all"),
        ),
    ] = "one-against-one"
    degree: Annotated[
        int, Param("Degree", "The d of the polynomial kernel.", bounds=(1, 10), advanced=True)
    ] = 3
    coef0: Annotated[
        float,
        Param("Constant", "The c of the polynomial kernel.", bounds=(0.0, 1e9), advanced=True),
    ] = 1.0
    tol: Annotated[
        float,
        Param(
            "Tolerance",
            "How far a sample may break the conditions of the optimum.",
            bounds=(1e-9, 1.0),
            advanced=True,
        ),
    ] = 1e-3
    iteration_limit: Annotated[
        int | None,
        Param(
            "Iteration limit",
            "The most steps of one libsvm solve. The result says if it was reached.",
            words=("none",),
            bounds=(1, 2**31 - 1),
            advanced=True,
        ),
    ] = None

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        count, item = len(rows), np.dtype(_arithmetic(rows)).itemsize
        if count <= AT_ONCE:
            return 3 * item * count * rows.width + 24 * count**2
        each = min(count, 2 * count // n_classes) if self.strategy == "one-against-one" else count
        working = min(each // 3, MOST_WORKING)
        solving = item * (each * rows.width + min(each * working, CACHE_VALUES)) + 20 * working**2
        return count * (item * rows.width + 100 * n_classes) + torch.get_num_threads() * solving

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """A rough guess, since it depends on how many samples turn out to be support vectors."""
        pairwise = self.strategy == "one-against-one"
        each = 2 * len(rows) / n_classes if pairwise else len(rows)
        support = min(each, 4 * each**0.7)
        values = each * support * (rows.width / RATES[_arithmetic(rows)] + 3 * EACH_VALUE)
        solving = comb(n_classes, 1 + pairwise) * (values + 12 * EACH_VALUE * support**2 + 6e-5)
        return self._scaling_seconds(rows) + solving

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


def _arithmetic(rows: Rows) -> str:
    # Distances among few values are small beside float32's rounding of their squares.
    small = rows.width < 32 or len(rows) ** 2 * rows.width <= SMALL_WORK
    return "float64" if small else "float32"
