"""Linear classifiers that come from one ridge regression on the classes."""

from dataclasses import dataclass
from math import comb
from typing import Annotated, ClassVar

import numpy as np

from classifiers.data.rows import Rows, sample_index, slices
from classifiers.execution.device import tensor
from classifiers.linalg.costs import ridge_memory, ridge_seconds
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import EIGEN_SIZE, FLOAT32_DUAL_RIDGE
from classifiers.linalg.products import SMALL_WORK
from classifiers.linalg.ridge import LOO_ROWS, RidgeFit, fit_ridge
from classifiers.models.base import OutOfFold
from classifiers.models.inner_splits import group_folds
from classifiers.models.learned import Learned, Weights
from classifiers.models.multiclass import class_scores, machine_sides
from classifiers.models.scaled import Scaled
from classifiers.utils import progress
from classifiers.utils.parameters import Param

_FLOAT32_RIDGE = 1e-5  # The least at which plain float32 sums are safe.


@dataclass(eq=False, repr=False, kw_only=True)
class BaseLinearClassifier(Scaled):
    """Fitted: `coef_` (values × classes, or × pairs of classes) and `intercept_`."""

    fitted_state: ClassVar[tuple[str, ...]] = ("coef_", "intercept_")
    to_shrink: ClassVar = "Reduce the number of values with PCA, or use the joint strategy."

    strategy: Annotated[
        str,
        Param(
            "Strategy",
            "'joint' fits all classes at once. 'one-against-one' fits each pair and lets them "
            "vote, which is slower and often more accurate. 'one-against-all' fits each class "
            "against the rest. With either, each machine chooses its own ridge or shrinkage, and "
            "the result lists their median.",
            words=("joint", "one-against-one", "one-against-all"),
            search=("joint", "one-against-one"),
        ),
    ] = "joint"

    def _given_ridge(self) -> float | None:
        """The relative ridge, or None to have it chosen."""
        raise NotImplementedError

    def _record_ridge(self, ridge: float) -> None:
        raise NotImplementedError

    def _mapping(self, fit: RidgeFit, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(M, b) such that class scores are the regression's outputs @ M + b."""
        raise NotImplementedError

    def _scalings(self, rows: Rows) -> list[str]:
        return ["overall", "column"]  # Scaling each image would not be linear.

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        pairs = n_classes**2 // 2 if self.strategy == "one-against-one" else n_classes
        solving = ridge_memory(len(rows), rows.width, rows.width, n_classes, _precision(rows))
        return solving + 16 * pairs * (rows.width + min(len(rows), EIGEN_SIZE))

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        pairwise = self.strategy == "one-against-one"
        count = 2 * len(rows) // n_classes if pairwise else len(rows)
        machines = 1 if self.strategy == "joint" else comb(n_classes, 1 + pairwise)
        each = ridge_seconds(
            count, rows.width, 0, n_classes if machines == 1 else 2, _precision(rows)
        )
        return self._scaling_seconds(rows) + machines * (each + 0.005)

    def learned(self, shown: Rows) -> Learned:
        by_class = self.strategy != "one-against-one"
        title = "weights of each class" if by_class else "weights of the first pairs of classes"
        return Learned(Weights.of(title, self.coef_.T, shown.layout[0].shape, by_class))

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        scaled = self._fit_scaler(rows, y_true, _precision(rows), rng)
        loo_rows = sample_index(
            len(rows), EIGEN_SIZE if rows.width <= EIGEN_SIZE else LOO_ROWS, rng
        )
        if (folds := group_folds(y_true, rows.groups, rng)) is not None:
            loo_rows = np.flatnonzero(folds >= 0)
        if self.strategy == "joint":
            with progress.stage(share=0.96):
                self.coef_, self.intercept_, scores, ridge = self._machine(
                    scaled, y_true, loo_rows, folds, rng
                )
            self._record_ridge(ridge)
            return scores, y_true[loo_rows]
        sides = machine_sides(self.strategy, len(self.classes_))
        self.coef_, self.intercept_ = np.empty((rows.width, len(sides))), np.empty(len(sides))
        margins, ridges = np.empty((len(loo_rows), len(sides))), []
        probed = scaled.take(loo_rows)
        with progress.stage(f"Fitting {len(sides):,} two-class machines", 0.96):
            for number, side in enumerate(progress.track(sides)):
                index = np.flatnonzero(np.isin(y_true, side))
                _, inside, places = np.intersect1d(loo_rows, index, True, return_indices=True)
                inner = None if folds is None or not len(places) else folds[index]
                own = places
                if inner is None:
                    own = np.union1d(places, sample_index(len(index), 500, rng))
                with progress.listen(None):
                    weights, bias, scores, ridge = self._machine(
                        scaled.subset(index), 1 * (y_true[index] != side[0]), own, inner, rng
                    )
                self.coef_[:, number], self.intercept_[number] = weights @ [1, -1], bias @ [1, -1]
                margins[:, number] = probed @ self.coef_[:, number] + self.intercept_[number]
                margins[inside, number] = scores[own.searchsorted(places)] @ [1, -1]
                ridges.append(ridge)
        self._record_ridge(float(np.median(ridges)))
        return self._combine(margins), y_true[loo_rows]

    def _machine(
        self,
        scaled: Rows,
        y_true: np.ndarray,
        loo_rows: np.ndarray,
        folds: np.ndarray | None,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Weights, intercept, the probe rows' left-out scores, and the ridge."""
        counts = np.bincount(y_true)
        least = FLOAT32_DUAL_RIDGE if len(scaled) <= scaled.width else _FLOAT32_RIDGE
        fit = fit_ridge(
            Features(len(scaled), scaled.width, lambda part: tensor(scaled.take(part))),
            np.eye(len(counts), dtype=np.int8)[y_true],
            ridge=self._given_ridge(),
            least=least * (self.dtype_ == "float32"),
            precision=self.dtype_,
            rng=rng,
            loo_rows=loo_rows,
            folds=folds,
        )
        M, b = self._mapping(fit, counts)
        return fit.weights @ M, fit.intercept @ M + b, fit.loo_scores @ M + b, fit.ridge

    def _combine(self, outputs: np.ndarray) -> np.ndarray:
        return class_scores(self.strategy, outputs, len(self.classes_))

    def _scores(self, rows: Rows) -> np.ndarray:
        scaled = rows.map(self.scaler_.transform)
        parts = slices(len(rows), max(1, 2**21 // max(self.coef_.shape)))
        outputs = (scaled.take(part) @ self.coef_ + self.intercept_ for part in parts)
        return np.concatenate([self._combine(block) for block in outputs])


def _precision(rows: Rows) -> str:
    small = len(rows) * rows.width * min(len(rows), rows.width) / 2 <= SMALL_WORK
    return "float64" if small else "float32"
