"""The ridge solve β = (HᵀH + λI)⁻¹HᵀT, with λ chosen by leave-one-out error."""

from dataclasses import dataclass
from math import inf

import numpy as np
import torch
from torch import Tensor

from classifiers import progress
from classifiers.data.rows import sample_index, slices
from classifiers.errors import InputError
from classifiers.linalg.features import TILE_COLUMNS, Features, block_rows
from classifiers.linalg.frame import Frame
from classifiers.linalg.gram import FLOAT_ROWS, Gram
from classifiers.linalg.systems import CholeskySystem, EigenSystem, Solution

LADDER = 10.0 ** np.arange(-10, 3.1, 0.5)  # Relative to the mean diagonal of HᵀH.
EIGEN_SIZE = 2000  # Up to here, trying every λ costs under a second.
_PILOT_SIZE = 768
_PROBES = 1000
_FRAME_ROWS = 2048
_AMPLE_ROWS = 3  # With this many rows a unit, the error is flat around the best λ.


@dataclass(frozen=True)
class RidgeFit:
    weights: np.ndarray
    intercept: np.ndarray
    ridge: float  # Relative to the mean diagonal of HᵀH.
    kernel: str
    probe_rows: np.ndarray
    probe_scores: np.ndarray  # Each probe row's scores from the fit that leaves it out.
    probe_error: float


def fit_ridge(
    features: Features,
    targets: np.ndarray,
    *,
    ridge: float | None = None,
    C: float | None = None,
    kernel: str = "float64",
    rng: np.random.Generator,
) -> RidgeFit:
    """Fit with an intercept at a relative `ridge`, which is chosen if None.

    Given `C`, solve the published form instead: no centring, no intercept, and λ = 1/C.
    """
    form = _Dual if features.count <= features.width else _Primal
    with progress.stage("Summing the Gram matrix", 0.65):
        problem = form(features, torch.tensor(targets).double(), C is None, kernel, ridge, rng)
    if C is not None:
        ridge = 1 / C / problem.unit
    with progress.stage("Solving for the output weights", 0.35):
        best = _search(problem) if ridge is None else _try(problem, problem.cholesky(), ridge)
    if best.solution is None:
        if kernel != "float64" and form is _Primal:
            return fit_ridge(features, targets, ridge=ridge, C=C, rng=rng)
        raise InputError(
            f"The equations have no stable solution at a ridge of {best.ridge:.1e}, even in "
            "float64. Use a larger ridge, or a smaller C.",
            "parameters",
        )
    weights, feature_mean = problem.weights(best.solution.x)
    intercept = (problem.target_mean - feature_mean @ weights) * (C is None)
    scores = problem.probe_targets - problem.left_out_residuals(best.solution)
    return RidgeFit(
        weights.contiguous().numpy(),
        intercept.numpy(),
        best.ridge,
        problem.kernel,
        problem.probe_rows,
        scores.numpy(),
        best.error,
    )


def ridge_memory(count: int, width: int, input_width: int, n_targets: int, kernel: str) -> int:
    """About how many bytes `fit_ridge` takes at its peak."""
    size, item = min(count, width), 8 if kernel == "float64" else 4
    square = 8 * size**2 * (6 if size <= EIGEN_SIZE else 1)
    sides = 8 * n_targets * (3 * width + 2 * count) + 8 * 4 * size * min(count, _PROBES)
    if count <= width:
        return square + sides + count * (2 * item * input_width + 8 * 3 * TILE_COLUMNS)
    rows = min(count, block_rows(input_width))
    block = rows * width if kernel == "int8" else item * min(rows, FLOAT_ROWS) * width
    return square + sides + block + 3 * item * rows * input_width


class _Problem:
    """A square system (A + λI)x = B, and probe rows whose leave-one-out error judges λ."""

    upper: Tensor
    right: Tensor
    probes: Tensor
    unit: float  # The mean diagonal of HᵀH.
    kernel: str

    def __init__(
        self, features: Features, targets: Tensor, centred: bool, rng: np.random.Generator
    ) -> None:
        self.features = features
        self.centred = centred
        self.target_mean = targets.mean(0) * centred
        small = min(features.count, features.width) <= EIGEN_SIZE
        self.probe_rows = sample_index(features.count, EIGEN_SIZE if small else _PROBES, rng)
        self.probe_targets = targets[self.probe_rows]

    def cholesky(self) -> CholeskySystem:
        return CholeskySystem(self.upper, self.right, self.probes)

    def _set_unit(self) -> None:
        self.unit = float(self.upper.diagonal().sum()) / self.features.width or 1.0

    def left_out_residuals(self, solution: Solution) -> Tensor:
        raise NotImplementedError

    def weights(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The output weights, and the mean of H."""
        raise NotImplementedError

    def first_guess(self) -> float:
        """A relative ridge from a corner of A, which is a smaller problem of the same kind."""
        raise NotImplementedError

    def _corner(self, probes: Tensor) -> EigenSystem:
        part = slice(_PILOT_SIZE)
        return EigenSystem(self.upper[part, part], self.right[part], probes[:, part])


class _Primal(_Problem):
    """More rows than units: A = HᵀH."""

    def __init__(
        self,
        features: Features,
        targets: Tensor,
        centred: bool,
        kernel: str,
        ridge: float | None,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(features, targets, centred, rng)
        # A better frame is cheap beside a very wide Gram matrix.
        frame_rows = _FRAME_ROWS * (2 if features.width > 8192 else 1)
        sample = features.inputs(sample_index(features.count, frame_rows, rng))
        frame = Frame.fit(kernel, sample, features.units, ridge or 0.0)
        gram = Gram(frame, targets.shape[1], centred)
        gram.add_all(features, targets)
        moments = gram.finish()
        self.kernel, self.upper, self.right = frame.name, moments.upper, moments.cross
        self._mean = moments.feature_mean * centred
        self._energy = float((targets - self.target_mean).square().sum())
        self.probes = frame.as_summed(features.inputs(self.probe_rows), features.units)
        self.probes -= self._mean
        self._set_unit()

    def left_out_residuals(self, solution: Solution) -> Tensor:
        leverage = solution.probe_form + self.centred / self.features.count
        residuals = self.probe_targets - self.target_mean - solution.probe_fit
        return residuals / (1 - leverage).clamp(min=1e-12)[:, None]

    def weights(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return x, self._mean

    def first_guess(self) -> float:
        """Generalised cross-validation on the first units, which needs no further pass."""
        corner = self._corner(self.probes[:0])
        ridges = torch.from_numpy(LADDER * self.unit)[:, None]
        inverse = 1 / (corner.values + ridges)
        explained = ((corner.values + 2 * ridges) * inverse.square()) @ corner.right.square().sum(1)
        freedom = self.features.count - inverse @ corner.values
        return float(LADDER[((self._energy - explained) / freedom.square()).argmin()])


class _Dual(_Problem):
    """No more rows than units: A = HHᵀ, the Gram matrix of Hᵀ, always in float64."""

    def __init__(
        self,
        features: Features,
        targets: Tensor,
        centred: bool,
        kernel: str,
        ridge: float | None,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(features, targets, centred, rng)
        count = features.count
        self._inputs = features.inputs(slice(None))
        self.kernel = "float64" + " with float32 features" * (self._inputs.dtype == torch.float32)
        self._panels = slices(features.width, TILE_COLUMNS)
        gram = Gram(Frame.plain(count), 0, centred=False)
        for columns in progress.track(self._panels):
            panel, _ = self._panel(columns)
            gram.add(panel.T, torch.zeros(panel.shape[1], 0))
        self.upper, self.right = gram.finish().upper, targets - self.target_mean
        # Centred rows of the identity: that is how the intercept's leverage, 1/N, comes in.
        self.probes = torch.zeros(len(self.probe_rows), count, dtype=torch.float64)
        self.probes[np.arange(len(self.probe_rows)), self.probe_rows] = 1
        self.probes -= centred / count
        self._set_unit()

    def _panel(self, columns: slice) -> tuple[Tensor, Tensor]:
        panel = self.features.units(self._inputs, columns).double()
        mean = panel.mean(0) * self.centred
        return panel.sub_(mean), mean

    def left_out_residuals(self, solution: Solution) -> Tensor:
        return solution.probe_fit / solution.probe_form[:, None]

    def weights(self, x: Tensor) -> tuple[Tensor, Tensor]:
        parts = [(panel.T @ x, mean) for panel, mean in map(self._panel, self._panels)]
        return torch.cat([part for part, _ in parts]), torch.cat([mean for _, mean in parts])

    def first_guess(self) -> float:
        """The weakest direction among the first rows: a ridge far below it changes nothing."""
        weakest = float(self._corner(self.probes[:0]).values[0]) / self.unit
        return float(np.clip(weakest, LADDER[0], LADDER[-1]))


@dataclass(frozen=True)
class _Attempt:
    ridge: float
    error: float
    solution: Solution | None


def _try(problem: _Problem, system: EigenSystem | CholeskySystem, ridge: float) -> _Attempt:
    try:
        solution = system.solve(ridge * problem.unit)
    except np.linalg.LinAlgError:
        return _Attempt(ridge, inf, None)
    error = problem.left_out_residuals(solution).square().mean().nan_to_num(inf, inf)
    return _Attempt(float(ridge), float(error), solution)


def _search(problem: _Problem) -> _Attempt:
    if len(problem.upper) <= EIGEN_SIZE:
        spectrum = EigenSystem(problem.upper, problem.right, problem.probes)
        return min((_try(problem, spectrum, r) for r in LADDER[::-1]), key=lambda a: a.error)
    system = problem.cholesky()
    best = _try(problem, system, problem.first_guess())
    if best.solution and problem.features.count >= _AMPLE_ROWS * problem.features.width:
        return best
    # Near N = L the error has a peak at small λ that no corner foresees, so walk downhill.
    with progress.listen(None):
        for factor in (10, 0.1):
            start = best
            while LADDER[0] <= best.ridge * factor <= LADDER[-1]:
                step = _try(problem, system, best.ridge * factor)
                if best.solution and step.error >= best.error:
                    break
                best = step
            if best is not start:
                break
    return best
