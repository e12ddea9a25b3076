"""A ridge problem as a square system: the primal form, or the dual where that is smaller.

Both forms take plain features or tensors; see `arrays`. What only tensors need is imported inside
the functions, to keep PyTorch out of the plain path.
"""

from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.rows import slices
from classifiers.execution.sizes import TILE_COLUMNS
from classifiers.linalg.arrays import Array, as_type, contiguous, library_of
from classifiers.linalg.features import Features
from classifiers.linalg.moments import Moments, plain_moments
from classifiers.linalg.systems import CholeskySystem, EigenSystem, Solution, SplitSystem
from classifiers.utils import progress

if TYPE_CHECKING:
    from classifiers.linalg.gram import Gram

LADDER = 10.0 ** np.arange(-10, 3.1, 0.5)  # Relative to the mean diagonal of HᵀH.
FLOAT32_DUAL_RIDGE = 1e-3  # The least at which the dual's products may be in float32.
_PILOT_SIZE = 768


class Problem:
    """A square system (A + λI)x = B, and probe rows whose leave-one-out error judges λ."""

    sums: Moments  # Holds A.
    right: Array
    loo_vectors: Array
    unit: float  # The mean diagonal of HᵀH.
    precision: str

    def __init__(
        self, features: Features, targets: np.ndarray, centred: bool, loo_rows: np.ndarray
    ) -> None:
        self.features, self.targets, self.centred = features, targets, centred
        self.target_mean = features.convert(targets.mean(0, np.float64)) * centred
        self.loo_rows = loo_rows
        self.loo_targets = features.convert(targets[loo_rows].astype(np.float64))

    def sum_up(self, precision: str, least: float, rng: np.random.Generator) -> None:
        """Set A, B and the probes, for relative ridges of at least `least`."""
        raise NotImplementedError

    def explained(self, x: Array, ridge: float) -> Array:
        raise NotImplementedError

    def eigen(self) -> EigenSystem:
        return EigenSystem(self.sums.full(), self.right, self.loo_vectors)

    def cholesky(self) -> CholeskySystem:
        if self.sums.strong:
            return SplitSystem(self.sums.upper, self.sums.strong, self.right, self.loo_vectors)
        return CholeskySystem(self.sums.upper, self.right, self.loo_vectors)

    def _set_unit(self) -> None:
        self.unit = self.sums.trace() / self.features.width or 1.0

    def left_out_residuals(self, solution: Solution) -> Array:
        raise NotImplementedError

    def weights(self, x: Array) -> tuple[Array, Array]:
        """The output weights, and the mean of H."""
        raise NotImplementedError

    def first_guess(self) -> float:
        """A relative ridge from a corner of A, which is a smaller problem of the same kind."""
        raise NotImplementedError

    def _corner(self) -> EigenSystem:
        part = slice(_PILOT_SIZE)
        return EigenSystem(
            self.sums.full(_PILOT_SIZE), self.right[part], self.loo_vectors[:0, part]
        )


class Primal(Problem):
    """More rows than units: A = HᵀH."""

    def sum_up(self, precision: str, least: float, rng: np.random.Generator) -> None:
        if self.features.is_plain:
            moments = plain_moments(self.features, self.targets, centred=self.centred)
            self._take_moments(moments, self.features.inputs(self.loo_rows), "float64")
            return
        from classifiers.linalg.distributed_gram import summed
        from classifiers.linalg.quantizer import quantizer_for

        quantizer = quantizer_for(self.features, precision, least, rng)
        self.take_sums(summed(quantizer, self.features, self.targets, self.centred, self.loo_rows))

    def take_sums(self, gram: "Gram") -> None:
        """Set A, B and the left-out rows from a Gram matrix that holds just this problem's rows."""
        moments = gram.finish()
        loo_inputs = self.features.inputs(self.loo_rows)
        loo_features = gram.quantizer.as_summed(loo_inputs, self.features.units)
        self._take_moments(moments, loo_features, gram.quantizer.name)

    def _take_moments(self, moments: Moments, loo_features: Array, precision: str) -> None:
        """Set A and B. The left-out rows' features are centred in place, and kept."""
        self.precision = precision
        self.sums = moments
        self.right = moments.cross
        self._mean = moments.feature_mean * self.centred
        self._energy = float(np.einsum("ij,ij->", self.targets, self.targets, dtype=np.float64))
        self._energy -= len(self.targets) * float((self.target_mean**2).sum())
        self.loo_vectors = loo_features
        self.loo_vectors -= self._mean
        self._set_unit()

    def left_out_residuals(self, solution: Solution) -> Array:
        leverage = solution.loo_form + self.centred / self.features.count
        residuals = self.loo_targets - self.target_mean - solution.loo_fit
        return residuals / (1 - leverage).clip(min=1e-12)[:, None]

    def weights(self, x: Array) -> tuple[Array, Array]:
        return x, self._mean

    def explained(self, x: Array, ridge: float) -> Array:
        return self.right.T @ x

    def first_guess(self) -> float:
        """Generalised cross-validation on the first units, which needs no further pass."""
        corner = self._corner()
        ridges = self.features.convert(LADDER * self.unit)[:, None]
        inverse = 1 / (corner.values + ridges)
        explained = ((corner.values + 2 * ridges) * inverse**2) @ (corner.right**2).sum(1)
        freedom = self.features.count - inverse @ corner.values
        return float(LADDER[((self._energy - explained) / freedom**2).argmin()])


class Dual(Problem):
    """No more rows than units: A = HHᵀ, the Gram matrix of Hᵀ, summed in float64."""

    def sum_up(self, precision: str, least: float, rng: np.random.Generator) -> None:
        features = self.features
        n_samples = features.count
        self._inputs = features.inputs(slice(None))
        xp = library_of(self._inputs)
        has_float32_features = self._inputs.dtype == xp.float32
        is_coarse = has_float32_features and least >= FLOAT32_DUAL_RIDGE
        self._type = "float32" if is_coarse else "float64"
        self.precision = self._type
        if has_float32_features and not is_coarse:
            self.precision += " with float32 features"
        self._panels = slices(features.width, TILE_COLUMNS)
        upper = self._row_products()
        self.right = features.convert(self.targets) - self.target_mean
        self.sums = Moments(n_samples, upper, None, self.right, upper[:0, 0], self.target_mean)
        # Centred rows of the identity: that is how the intercept's leverage, 1/N, comes in.
        self.loo_vectors = xp.zeros((len(self.loo_rows), n_samples), dtype=xp.float64)
        self.loo_vectors[np.arange(len(self.loo_rows)), self.loo_rows] = 1
        if self.centred:
            self.loo_vectors -= 1 / n_samples
        self._set_unit()

    def _row_products(self) -> Array:
        """Return HHᵀ in float64, valid on and above the diagonal."""
        panels = (self._panel(columns)[0] for columns in progress.track(self._panels))
        if self.features.is_plain:
            return sum(panel @ panel.T for panel in panels)
        import torch

        from classifiers.linalg.gram import add_upper
        from classifiers.linalg.products import zeros

        upper = zeros(self.features.count, self.features.count, torch.float64)
        for panel in panels:
            add_upper(upper, panel.T, panel.T)
        return upper

    def _panel(self, columns: slice) -> tuple[Array, Array]:
        """Return some columns of H, centred if the problem is, and what was taken from them."""
        panel = as_type(self.features.units(self._inputs, columns), self._type)
        mean = panel.mean(0) * self.centred
        panel -= mean
        return panel, mean

    def left_out_residuals(self, solution: Solution) -> Array:
        return solution.loo_fit / solution.loo_form[:, None]

    def explained(self, x: Array, ridge: float) -> Array:
        return self.right.T @ (self.right - ridge * x)

    def weights(self, x: Array) -> tuple[Array, Array]:
        rows = as_type(contiguous(x.T), self._type)
        parts = [(rows @ panel, mean) for panel, mean in map(self._panel, self._panels)]
        weights, means = zip(*parts, strict=True)
        xp = library_of(x)
        all_weights = xp.concatenate(weights, 1).T
        return as_type(all_weights, "float64"), as_type(xp.concatenate(means), "float64")

    def first_guess(self) -> float:
        """The weakest direction among the first rows: a ridge far below it changes nothing."""
        weakest = float(self._corner().values[0]) / self.unit
        return float(np.clip(weakest, LADDER[0], LADDER[-1]))


def form_of(features: Features) -> type[Problem]:
    return Dual if features.count <= features.width else Primal
