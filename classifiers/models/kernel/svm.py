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
from classifiers.models.kernel.svm_kernel import CACHE_VALUES, Kernel, squared_norms
from classifiers.models.kernel.svm_multiclass import (
    MOST_IN_ONE_CALL,
    Duals,
    fit_batched_pairs,
    fit_one_by_one,
    suits_batched_pairs,
)
from classifiers.models.kernel.svm_solver import MOST_WORKING, Solver
from classifiers.models.multiclass import class_scores, class_scores_to_onnx, count_machines
from classifiers.models.presets import Preset
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_ENOUGH_TO_CALIBRATE = 300  # Held-out samples.
_FEW_FEATURES = 32
_MOST_DENSE_MACHINES = 200  # The weights of more machines are multiplied as a sparse matrix.
_BLOCK_ROWS = 512  # Samples whose kernel values are computed at a time.
_BLOCK_VALUES = 2**23  # Features, or margins, that are held at a time.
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
        """Return about how many bytes a fit takes, with one machine at work on each thread."""
        n_samples = len(rows)
        precision = _choose_precision(rows)
        if n_samples <= MOST_IN_ONE_CALL:
            return costs.svm_whole_kernel_memory(n_samples, rows.width, precision)
        n_seen = int(self._samples_per_machine(n_samples, n_classes))
        n_working = min(n_seen // 3, MOST_WORKING)  # Suppose that a third are near the margin.
        n_cached = min(n_seen * n_working, CACHE_VALUES)
        machine_bytes = costs.svm_machine_memory(n_seen, rows.width, n_working, n_cached, precision)
        samples_bytes = costs.svm_samples_memory(n_samples, rows.width, n_classes, precision)
        return samples_bytes + torch.get_num_threads() * machine_bytes

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long it takes to scale the samples and to fit all the machines."""
        n_machines = count_machines(self.strategy, n_classes)
        n_seen = self._samples_per_machine(len(rows), n_classes)
        solving_seconds = costs.svm_seconds(n_machines, n_seen, rows.width, _choose_precision(rows))
        return self._scaling_seconds(rows) + solving_seconds

    def _samples_per_machine(self, n_samples: int, n_classes: int) -> float:
        """Return how many samples a two-class machine sees, on average."""
        return 2 * n_samples / n_classes if self.strategy == "one-against-one" else n_samples

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        """Fit all the machines, and return scores of held-out samples by fits without them."""
        scaled = self._fit_scaler(rows, y_true, _choose_precision(rows), rng)
        X = tensor(scaled.take(slice(None)))
        if self.parameters_["gamma"] == "auto":
            self.parameters_["gamma"] = 1 / (X.shape[1] * float(X.var(correction=0)))
        solver = Solver(
            self._fitted_kernel(), self.C, self.tol, self.parameters_["iteration_limit"]
        )

        is_batched = self.strategy == "one-against-one" and suits_batched_pairs(np.bincount(y_true))
        is_one_call = is_batched and len(X) <= MOST_IN_ONE_CALL
        folds = held_out_parts(y_true, rows.groups, rng)
        if is_batched and not is_one_call and rows.groups is None:
            # Each fold costs a whole fit here, so only some samples of the first are held out.
            first_fold = folds[0]
            folds = [first_fold[sample_index(len(first_fold), _ENOUGH_TO_CALIBRATE, rng)]]
        held_out_masks = [np.isin(np.arange(len(X)), fold) for fold in folds]

        with warnings.catch_warnings(), progress.stage("Finding the support vectors", 0.92):
            warnings.simplefilter("ignore", ConvergenceWarning)  # Reported once, below.
            kernel_matrix = solver.kernel.matrix(X) if is_one_call else None
            if is_batched:
                solution = fit_batched_pairs(solver, X, y_true, held_out_masks, kernel_matrix)
            else:
                solution = fit_one_by_one(self.strategy, solver, X, y_true, held_out_masks, rng)
        self.converged_ = solution.converged
        if not self.converged_:
            warnings.warn(
                f"The SVM stopped at its limit of {self.iteration_limit:,} iterations, short of "
                "the optimum. Raise the limit, or lower C.",
                ConvergenceWarning,
                stacklevel=3,
            )
        self._store_duals(X, solution.duals)

        held_scores = [
            self._held_out_scores(X, fold, duals, kernel_matrix)
            for fold, duals in zip(folds, solution.held_out_duals, strict=True)
        ]
        return np.concatenate(held_scores), y_true[np.concatenate(folds)]

    def _store_duals(self, X: Tensor, duals: Duals) -> None:
        """Set the fitted attributes that hold the support vectors, their weights and the biases."""
        self.support_, (weights, biases) = _only_support_vectors(duals)
        self.support_vectors_ = array(X[self.support_])
        self.duals_ = (weights.data, weights.indices, weights.indptr)
        self.intercept_ = biases

    def _stored_duals(self) -> Duals:
        """Return the fitted machines, with a column of weights for each support vector."""
        shape = (len(self.intercept_), len(self.support_vectors_))
        return Duals(sparse.csr_array(self.duals_, shape), self.intercept_)

    def _fitted_kernel(self) -> Kernel:
        """Return the kernel, with the gamma that the fit chose."""
        return Kernel(self.kernel, self.parameters_["gamma"], self.degree, self.coef0)

    def _held_out_scores(
        self, X: Tensor, fold: np.ndarray, duals: Duals, kernel_matrix: np.ndarray | None
    ) -> np.ndarray:
        """Return the class scores of X[fold], from the kernel matrix of all X if there is one."""
        if kernel_matrix is None:
            support, support_duals = _only_support_vectors(duals)
            return self._scores_by_machines(X[fold], X[support], support_duals)
        margins = (duals.weights @ kernel_matrix[:, fold]).T + duals.biases
        return class_scores(self.strategy, margins, len(self.classes_))

    def _scores_by_machines(self, X: Tensor, support_vectors: Tensor, duals: Duals) -> np.ndarray:
        """Return class scores of shape (n_samples, n_classes) for samples that are scaled.

        The weights in `duals` have the shape (n_machines, len(support_vectors)).
        """
        kernel = self._fitted_kernel()
        vector_norms = squared_norms(support_vectors)
        n_machines = len(duals.biases)
        dense_weights = None
        if n_machines <= _MOST_DENSE_MACHINES:
            dense_weights = tensor(duals.weights.T.toarray()).to(X.dtype)

        scores = []
        block_rows = max(1, min(_BLOCK_ROWS, _BLOCK_VALUES // n_machines))
        for block in X.split(block_rows):
            kernel_values = kernel(block, support_vectors, vector_norms)
            if dense_weights is None:
                weighted_sums = (duals.weights @ array(kernel_values.T)).T
            else:
                weighted_sums = array(kernel_values @ dense_weights)
            margins = weighted_sums + duals.biases
            scores.append(class_scores(self.strategy, margins, len(self.classes_)))
        return np.concatenate(scores)

    def _scores(self, rows: Rows) -> np.ndarray:
        """Return the class scores, reading and scaling the rows a block at a time."""
        support_vectors = tensor(self.support_vectors_)
        duals = self._stored_duals()
        scaled = self._scaled(rows)
        block_rows = max(_BLOCK_ROWS, _BLOCK_VALUES // rows.width)
        scores = []
        for block in progress.track(slices(len(rows), block_rows)):
            X = tensor(scaled.take(block))
            scores.append(self._scores_by_machines(X, support_vectors, duals))
        return np.concatenate(scores)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        scaled = self.scaler_.to_onnx(x)
        kernel_values = self._fitted_kernel().to_onnx(scaled, self.support_vectors_)
        weights, biases = self._stored_duals()
        margins = _sparse_product_to_onnx(kernel_values, weights) + biases
        return class_scores_to_onnx(self.strategy, margins, len(self.classes_))


def _only_support_vectors(duals: Duals) -> tuple[np.ndarray, Duals]:
    """Return the indices of the samples that any machine uses, and the duals of just those."""
    support = np.unique(duals.weights.indices)
    return support, Duals(duals.weights[:, support], duals.biases)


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


def _choose_precision(rows: Rows) -> str:
    """Return "float64" for little work or few features, and otherwise the faster "float32".

    Distances over few features are small beside float32's rounding of their squares.
    """
    kernel_work = len(rows) ** 2 * rows.width
    if rows.width < _FEW_FEATURES or kernel_work <= SMALL_WORK:
        return "float64"
    return "float32"
