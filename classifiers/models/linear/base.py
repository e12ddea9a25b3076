"""Linear classifiers that come from one ridge regression on the classes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np

from classifiers.data.rows import BLOCK_VALUES, Rows, sample_index, slices
from classifiers.execution import costs
from classifiers.execution.sizes import EIGEN_SIZE, LOO_ROWS, is_small_solve
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import FLOAT32_DUAL_RIDGE
from classifiers.linalg.ridge import RidgeFit, fit_ridge
from classifiers.models.base import OutOfFold
from classifiers.models.inner_splits import group_folds
from classifiers.models.learned import Learned, Weights
from classifiers.models.multiclass import (
    class_scores,
    class_scores_to_onnx,
    count_machines,
    machine_sides,
)
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils import progress
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_FLOAT32_RIDGE = 1e-5  # The least at which plain float32 sums are safe.
_MACHINE_LOO_ROWS = 500  # Enough for a two-class machine to choose its ridge on.
_FIRST_MINUS_SECOND = [1, -1]  # Turns the scores of two classes into one margin.


@dataclass(frozen=True)
class _LinearFit:
    """One solve gives class scores as x @ weights + intercept."""

    weights: np.ndarray  # (n_features, n_classes)
    intercept: np.ndarray
    loo_scores: np.ndarray  # Of the rows left out, by the fit without them.
    ridge: float


@dataclass(eq=False, repr=False, kw_only=True)
class BaseLinearClassifier(BaseScaledClassifier):
    """This is the base of the classifiers whose scores are a linear map of a ridge regression's.

    The fit sets `coef_`, of shape (n_features, n_classes) or (n_features, n_pairs), and
    `intercept_`.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("coef_", "intercept_")
    to_shrink: ClassVar = "Reduce the number of features with PCA, or use the joint strategy."

    strategy: Annotated[
        str,
        Param(
            "Strategy",
            "How more than two classes are handled. 'joint' fits all at once. 'one-against-one' "
            "fits each pair and lets them vote, which is slower and often more accurate. "
            "'one-against-all' fits each class against the rest. With either of those, each fit "
            "chooses its own ridge or shrinkage, and the result lists their median.",
            words=("joint", "one-against-one", "one-against-all"),
            search=("joint", "one-against-one"),
        ),
    ] = "joint"

    def _given_ridge(self) -> float | None:
        """Return the relative ridge that the parameters ask for, or None to have it chosen."""
        raise NotImplementedError

    def _record_ridge(self, ridge: float) -> None:
        """Put the relative ridge that was used into `parameters_`."""
        raise NotImplementedError

    def _score_map(self, fit: RidgeFit, class_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return (matrix, offset): class scores are the regression's outputs @ matrix + offset."""
        raise NotImplementedError

    def _candidate_scalings(self, rows: Rows) -> list[str]:
        return ["overall", "column"]  # Scaling each image would not be linear.

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes, beyond the data itself."""
        n_outputs = count_machines(self.strategy, n_classes)
        return costs.linear_memory(len(rows), rows.width, n_classes, n_outputs, _precision(rows))

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long a fit takes."""
        n_samples = len(rows)
        if self.strategy == "one-against-one":
            n_samples = 2 * n_samples // n_classes
        n_machines = 1 if self.strategy == "joint" else count_machines(self.strategy, n_classes)
        n_targets = n_classes if self.strategy == "joint" else 2
        solving = costs.linear_seconds(
            n_machines, n_samples, rows.width, n_targets, _precision(rows)
        )
        return self._scaling_seconds(rows) + solving

    def learned(self, shown: Rows) -> Learned:
        """Return the weights of each class, or of the first pairs of classes."""
        by_class = self.strategy != "one-against-one"
        title = "weights of each class" if by_class else "weights of the first pairs of classes"
        return Learned(Weights.of(title, self.coef_.T, shown.layout[0].shape, by_class=by_class))

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        """Scale the rows, choose those to leave out, and fit by the strategy."""
        scaled = self._fit_scaler(rows, y_true, _precision(rows), rng)
        n_left_out = EIGEN_SIZE if rows.width <= EIGEN_SIZE else LOO_ROWS
        loo_rows = sample_index(len(rows), n_left_out, rng)
        folds = group_folds(y_true, rows.groups, rng)
        if folds is not None:
            loo_rows = np.flatnonzero(folds >= 0)
        fit_all = self._fit_jointly if self.strategy == "joint" else self._fit_machines
        return fit_all(scaled, y_true, loo_rows, folds, rng), y_true[loo_rows]

    def _fit_jointly(
        self,
        scaled: Rows,
        y_true: np.ndarray,
        loo_rows: np.ndarray,
        folds: np.ndarray | None,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Fit all classes in one solve, and return the left-out class scores of `loo_rows`."""
        with progress.stage(share=0.96):
            fit = self._solve(scaled, y_true, loo_rows, folds, rng)
        self.coef_ = fit.weights
        self.intercept_ = fit.intercept
        self._record_ridge(fit.ridge)
        return fit.loo_scores

    def _fit_machines(
        self,
        scaled: Rows,
        y_true: np.ndarray,
        loo_rows: np.ndarray,
        folds: np.ndarray | None,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Fit each two-class machine, and return the left-out class scores of `loo_rows`."""
        sides = machine_sides(self.strategy, len(self.classes_))
        self.coef_ = np.empty((scaled.width, len(sides)))
        self.intercept_ = np.empty(len(sides))
        X_loo = scaled.take(loo_rows)
        margins = np.empty((len(loo_rows), len(sides)))
        ridges = []
        with progress.stage(f"Fitting {len(sides):,} two-class machines", 0.96):
            for number, classes in enumerate(progress.track(sides)):
                indices = np.flatnonzero(np.isin(y_true, classes))
                y_binary = (y_true[indices] != classes[0]).astype(int)
                # Where the rows that are in both stand among `loo_rows`, and among this machine's.
                _, in_loo, in_machine = np.intersect1d(
                    loo_rows, indices, assume_unique=True, return_indices=True
                )
                if folds is not None and len(in_machine):
                    machine_folds = folds[indices]
                    left_out = in_machine
                else:
                    machine_folds = None
                    further = sample_index(len(indices), _MACHINE_LOO_ROWS, rng)
                    left_out = np.union1d(in_machine, further)
                with progress.listen(None):
                    fit = self._solve(
                        scaled.subset(indices), y_binary, left_out, machine_folds, rng
                    )
                self.coef_[:, number] = fit.weights @ _FIRST_MINUS_SECOND
                self.intercept_[number] = fit.intercept @ _FIRST_MINUS_SECOND
                ridges.append(fit.ridge)
                # Rows of other classes were never seen. Those that were take their left-out scores.
                margins[:, number] = X_loo @ self.coef_[:, number] + self.intercept_[number]
                loo_scores = fit.loo_scores[left_out.searchsorted(in_machine)]
                margins[in_loo, number] = loo_scores @ _FIRST_MINUS_SECOND
        self._record_ridge(float(np.median(ridges)))
        return class_scores(self.strategy, margins, len(self.classes_))

    def _solve(
        self,
        scaled: Rows,
        y_true: np.ndarray,
        loo_rows: np.ndarray,
        folds: np.ndarray | None,
        rng: np.random.Generator,
    ) -> _LinearFit:
        """Return the ridge regression on one 0-or-1 column a class, mapped to class scores."""
        if self.dtype_ == "float64":
            features = Features.plain(scaled)
            least_ridge = 0.0
        else:
            features = Features.of_rows(scaled)
            least_ridge = FLOAT32_DUAL_RIDGE if len(scaled) <= scaled.width else _FLOAT32_RIDGE
        class_counts = np.bincount(y_true)
        fit = fit_ridge(
            features,
            np.eye(len(class_counts), dtype=np.int8)[y_true],
            ridge=self._given_ridge(),
            min_ridge=least_ridge,
            precision=self.dtype_,
            rng=rng,
            loo_rows=loo_rows,
            folds=folds,
        )
        matrix, offset = self._score_map(fit, class_counts)
        return _LinearFit(
            weights=fit.weights @ matrix,
            intercept=fit.intercept @ matrix + offset,
            loo_scores=fit.loo_scores @ matrix + offset,
            ridge=fit.ridge,
        )

    def _scores(self, rows: Rows) -> np.ndarray:
        """Return one score a class: the linear outputs, combined as the strategy says."""
        scaled = rows.map(self.scaler_.transform)
        rows_per_block = max(1, BLOCK_VALUES // max(self.coef_.shape))
        scores = []
        for block in slices(len(rows), rows_per_block):
            outputs = scaled.take(block) @ self.coef_ + self.intercept_
            scores.append(class_scores(self.strategy, outputs, len(self.classes_)))
        return np.concatenate(scores)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        outputs = self.scaler_.to_onnx(x) @ self.coef_ + self.intercept_
        return class_scores_to_onnx(self.strategy, outputs, len(self.classes_))


def _precision(rows: Rows) -> str:
    """Return "float64" for a small problem, which takes the plain path, and else "float32"."""
    return "float64" if is_small_solve(len(rows), rows.width) else "float32"
