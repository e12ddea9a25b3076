"""A ridge problem as a square system: the primal form, or the dual where that is smaller."""

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import sample_index, slices
from classifiers.execution.device import tensor
from classifiers.linalg.distributed_gram import summed
from classifiers.linalg.features import TILE_COLUMNS, Features
from classifiers.linalg.gram import Gram, Moments, add_upper
from classifiers.linalg.products import zeros
from classifiers.linalg.quantizer import Quantizer
from classifiers.linalg.systems import CholeskySystem, EigenSystem, Solution, SplitSystem
from classifiers.utils import progress

LADDER = 10.0 ** np.arange(-10, 3.1, 0.5)  # Relative to the mean diagonal of HᵀH.
EIGEN_SIZE = 2000  # Up to here, trying every λ costs under a second.
FLOAT32_DUAL_RIDGE = 1e-3  # The least at which the dual's products may be in float32.
_PILOT_SIZE = 768
_FRAME_ROWS = 2048


class Problem:
    """A square system (A + λI)x = B, and probe rows whose leave-one-out error judges λ."""

    sums: Moments  # Holds A.
    right: Tensor
    loo_vectors: Tensor
    unit: float  # The mean diagonal of HᵀH.
    precision: str

    def __init__(
        self, features: Features, targets: np.ndarray, centred: bool, loo_rows: np.ndarray
    ) -> None:
        self.features, self.targets, self.centred = features, targets, centred
        self.target_mean = tensor(targets.mean(0, np.float64)) * centred
        self.loo_rows, self.loo_targets = loo_rows, tensor(targets[loo_rows]).double()

    def sum_up(self, precision: str, least: float, rng: np.random.Generator) -> None:
        """Set A, B and the probes, for relative ridges of at least `least`."""
        raise NotImplementedError

    def explained(self, x: Tensor, ridge: float) -> Tensor:
        raise NotImplementedError

    def eigen(self) -> EigenSystem:
        return EigenSystem(self.sums.full(), self.right, self.loo_vectors)

    def cholesky(self) -> CholeskySystem:
        if self.sums.strong:
            return SplitSystem(self.sums.upper, self.sums.strong, self.right, self.loo_vectors)
        return CholeskySystem(self.sums.upper, self.right, self.loo_vectors)

    def _set_unit(self) -> None:
        self.unit = self.sums.trace() / self.features.width or 1.0

    def left_out_residuals(self, solution: Solution) -> Tensor:
        raise NotImplementedError

    def weights(self, x: Tensor) -> tuple[Tensor, Tensor]:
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
        quantizer = quantizer_for(self.features, precision, least, rng)
        self.take_sums(summed(quantizer, self.features, self.targets, self.centred, self.loo_rows))

    def take_sums(self, gram: Gram) -> None:
        """From a Gram matrix that holds just this problem's rows."""
        features, targets, centred, quantizer = (
            self.features,
            self.targets,
            self.centred,
            gram.quantizer,
        )
        moments = gram.finish()
        self.precision, self.sums, self.right = quantizer.name, moments, moments.cross
        self._mean = moments.feature_mean * centred
        self._energy = float(np.einsum("ij,ij->", targets, targets, dtype=np.float64))
        self._energy -= len(targets) * float(self.target_mean.square().sum())
        self.loo_vectors = quantizer.as_summed(features.inputs(self.loo_rows), features.units)
        self.loo_vectors -= self._mean
        self._set_unit()

    def left_out_residuals(self, solution: Solution) -> Tensor:
        leverage = solution.loo_form + self.centred / self.features.count
        residuals = self.loo_targets - self.target_mean - solution.loo_fit
        return residuals / (1 - leverage).clamp(min=1e-12)[:, None]

    def weights(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return x, self._mean

    def explained(self, x: Tensor, ridge: float) -> Tensor:
        return self.right.T @ x

    def first_guess(self) -> float:
        """Generalised cross-validation on the first units, which needs no further pass."""
        corner = self._corner()
        ridges = tensor(LADDER * self.unit)[:, None]
        inverse = 1 / (corner.values + ridges)
        explained = ((corner.values + 2 * ridges) * inverse.square()) @ corner.right.square().sum(1)
        freedom = self.features.count - inverse @ corner.values
        return float(LADDER[((self._energy - explained) / freedom.square()).argmin()])


class Dual(Problem):
    """No more rows than units: A = HHᵀ, the Gram matrix of Hᵀ, summed in float64."""

    def sum_up(self, precision: str, least: float, rng: np.random.Generator) -> None:
        features, targets, centred = self.features, self.targets, self.centred
        count = features.count
        self._inputs = features.inputs(slice(None))
        narrow = self._inputs.dtype == torch.float32
        if narrow and least >= FLOAT32_DUAL_RIDGE:
            self._type, self.precision = torch.float32, "float32"
        else:
            self._type, self.precision = (
                torch.float64,
                "float64" + " with float32 features" * narrow,
            )
        self._panels = slices(features.width, TILE_COLUMNS)
        upper = zeros(count, count, torch.float64)
        for columns in progress.track(self._panels):
            panel, _ = self._panel(columns)
            add_upper(upper, panel.T, panel.T)
        self.right = tensor(targets) - self.target_mean
        self.sums = Moments(count, upper, None, self.right, upper[:0, 0], self.target_mean)
        # Centred rows of the identity: that is how the intercept's leverage, 1/N, comes in.
        self.loo_vectors = torch.zeros(len(self.loo_rows), count, dtype=torch.float64)
        self.loo_vectors[np.arange(len(self.loo_rows)), self.loo_rows] = 1
        self.loo_vectors -= centred / count
        self._set_unit()

    def _panel(self, columns: slice) -> tuple[Tensor, Tensor]:
        panel = self.features.units(self._inputs, columns).to(self._type)
        mean = panel.mean(0) * self.centred
        return panel.sub_(mean), mean

    def left_out_residuals(self, solution: Solution) -> Tensor:
        return solution.loo_fit / solution.loo_form[:, None]

    def explained(self, x: Tensor, ridge: float) -> Tensor:
        return self.right.T @ (self.right - ridge * x)

    def weights(self, x: Tensor) -> tuple[Tensor, Tensor]:
        rows = x.T.contiguous().to(self._type)
        parts = [(rows @ panel, mean) for panel, mean in map(self._panel, self._panels)]
        weights, means = zip(*parts, strict=True)
        return torch.cat(weights, 1).T.double(), torch.cat(means).double()

    def first_guess(self) -> float:
        """The weakest direction among the first rows: a ridge far below it changes nothing."""
        weakest = float(self._corner().values[0]) / self.unit
        return float(np.clip(weakest, LADDER[0], LADDER[-1]))


def tries_every_ridge(size: int, precision: str) -> bool:
    """Otherwise a few factorisations find one, which is quicker and a little coarser."""
    return size <= (EIGEN_SIZE if precision == "float64" else EIGEN_SIZE // 2)


def form_of(features: Features) -> type[Problem]:
    return Dual if features.count <= features.width else Primal


def quantizer_for(
    features: Features, precision: str, least: float, rng: np.random.Generator
) -> Quantizer:
    # A better frame is cheap beside a very wide Gram matrix.
    rows = sample_index(features.count, _FRAME_ROWS * (2 if features.width > 8192 else 1), rng)
    quantizer = Quantizer.fit(precision, features.inputs(rows), features.units, least)
    if precision != "int8" or not len(quantizer.reader) or features.count < 3 * len(rows):
        return quantizer
    spread = np.linspace(0, features.count - 1, min(_FRAME_ROWS, features.count // 10), dtype=int)
    return quantizer.widened(features.inputs(np.setdiff1d(spread, rows)), features.units)
