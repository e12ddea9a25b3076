"""This module states a ridge problem as a square system (A + λI)x = B, in its smaller form.

The primal form, for more rows than features, has A = HᵀH, B = HᵀT and β = x. The dual form has
A = HHᵀ, B = T and β = Hᵀx. Both give the same β. Their leave-one-out formulas are those of Rifkin
and Lippert (2007), "Notes on Regularized Least Squares", which scikit-learn's `RidgeCV` uses too.

Both forms take plain features or tensors; see `arrays`. What only tensors need is imported inside
the functions, to keep PyTorch out of the plain path.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.rows import slices
from classifiers.execution.sizes import TILE_COLUMNS
from classifiers.linalg.arrays import Array, as_type, contiguous, library_of
from classifiers.linalg.features import ALL, Features
from classifiers.linalg.moments import Moments, plain_moments
from classifiers.linalg.systems import CholeskySystem, EigenSystem, Solution, SplitSystem
from classifiers.utils import progress

if TYPE_CHECKING:
    from classifiers.linalg.gram import Gram

# The 27 ridges that a search chooses from, 10⁻¹⁰ to 10³, relative to the mean diagonal of HᵀH.
RIDGE_GRID = 10.0 ** np.arange(-10, 3.1, 0.5)
FLOAT32_DUAL_RIDGE = 1e-3  # The smallest ridge at which the dual's products may be in float32.
_CORNER_SIZE = 768  # The rows and columns of A from which a ridge is guessed.
_MIN_LOO_DIVISOR = 1e-12


class Problem(ABC):
    """This is a ridge problem as a system (A + λI)x = B, with rows to leave out to judge λ.

    Call `sum_up` first. It makes the pass over H, and sets the attributes below.

    Parameters
    ----------
    features : Features
        H.
    targets : ndarray of shape (n_samples, n_targets)
        T.
    centred : bool
        Whether the means of H and T are removed, which fits an intercept that is not penalised.
    loo_rows : ndarray of shape (n_loo,)
        The indices of the rows whose leave-one-out residuals are wanted.

    Attributes
    ----------
    moments : Moments
        The sums that hold A, of shape (size, size).
    right_side : array of shape (size, n_targets)
        B.
    loo_vectors : array of shape (n_loo, size)
        Z: a vector for each row to leave out, from which a `Solution` gives its residual.
    ridge_unit : float
        The mean diagonal of HᵀH. A relative ridge times this is λ.
    precision : str
        The arithmetic that was used, in the words that a result reports.
    """

    moments: Moments
    right_side: Array
    loo_vectors: Array
    ridge_unit: float
    precision: str

    def __init__(
        self, features: Features, targets: np.ndarray, *, centred: bool, loo_rows: np.ndarray
    ) -> None:
        self.features = features
        self.targets = targets
        self.centred = centred
        self.loo_rows = loo_rows
        self.loo_targets = features.convert(targets[loo_rows].astype(np.float64))
        # What centring takes from each row of T.
        offset = targets.mean(axis=0, dtype=np.float64) if centred else np.zeros(targets.shape[1])
        self.target_offset = features.convert(offset)

    @abstractmethod
    def sum_up(self, precision: str, min_ridge: float, rng: np.random.Generator) -> None:
        """Compute A, B and Z, exactly enough for relative ridges from `min_ridge` up."""

    @abstractmethod
    def weights_and_offset(self, x: Array) -> tuple[Array, Array]:
        """Return the weights β for a solution x, and what centring took from each row of H.

        The shapes are (n_features, n_targets) and (n_features,).
        """

    @abstractmethod
    def loo_residuals(self, solution: Solution) -> Array:
        """Return each loo row's targets less its scores from the fit that leaves it out.

        The shape is (n_loo, n_targets).
        """

    @abstractmethod
    def explained(self, x: Array, penalty: float) -> Array:
        """Return TᵀHβ, of shape (n_targets, n_targets), for the solution x at λ = `penalty`."""

    @abstractmethod
    def guess_ridge(self) -> float:
        """Return a relative ridge from a corner of A, which is a smaller problem of its kind."""

    @property
    def size(self) -> int:
        """Return the number of equations: n_features in the primal, and n_samples in the dual."""
        return len(self.right_side)

    def eigen_system(self) -> EigenSystem:
        """Return the system that is slow to set up, and then solves for any λ nearly for free."""
        return EigenSystem(self.moments.full(), self.right_side, self.loo_vectors)

    def cholesky_system(self) -> CholeskySystem:
        """Return the system that takes one factorisation for each λ."""
        moments = self.moments
        if moments.strong is None:
            return CholeskySystem(moments.upper, self.right_side, self.loo_vectors)
        return SplitSystem(moments.upper, moments.strong, self.right_side, self.loo_vectors)

    def _corner_system(self) -> EigenSystem:
        """Return the system of the first rows and columns of A, with no rows to leave out."""
        corner = slice(_CORNER_SIZE)
        no_loo_vectors = self.loo_vectors[:0, corner]
        return EigenSystem(self.moments.full(_CORNER_SIZE), self.right_side[corner], no_loo_vectors)

    def _set_ridge_unit(self) -> None:
        """Set the unit of a ridge to the mean diagonal of HᵀH, or to 1 if that is 0."""
        mean_diagonal = self.moments.trace() / self.features.n_features  # HHᵀ has the same trace.
        self.ridge_unit = mean_diagonal if mean_diagonal != 0 else 1.0


class Primal(Problem):
    """This is the form for more rows than features: (HᵀH + λI)β = HᵀT.

    The loo vectors are the rows of H that are left out.
    """

    def sum_up(self, precision: str, min_ridge: float, rng: np.random.Generator) -> None:
        """Compute HᵀH and HᵀT: by the plain path for plain features, or else at `precision`."""
        features = self.features
        if features.is_plain:
            moments = plain_moments(features, self.targets, centred=self.centred)
            self._use_moments(moments, features.inputs(self.loo_rows), "float64")
            return
        from classifiers.linalg.distributed_gram import sum_gram
        from classifiers.linalg.quantizer import fit_quantizer

        quantizer = fit_quantizer(features, precision, min_ridge, rng)
        self.use_gram(sum_gram(quantizer, features, self.targets, self.centred, self.loo_rows))

    def use_gram(self, gram: "Gram") -> None:
        """Take A and B from unfinished sums over just this problem's rows, instead of `sum_up`."""
        moments = gram.finish()
        loo_inputs = self.features.inputs(self.loo_rows)
        loo_features = gram.quantizer.rebuilt_rows(loo_inputs, self.features.units)
        self._use_moments(moments, loo_features, gram.quantizer.description)

    def _use_moments(self, moments: Moments, loo_features: Array, precision: str) -> None:
        """Set A, B and Z. `loo_features` (n_loo, n_features) is centred in place, and becomes Z."""
        self.precision = precision
        self.moments = moments
        self.right_side = moments.cross
        self.loo_vectors = loo_features
        if self.centred:
            self._feature_offset = moments.feature_mean
            self.loo_vectors -= self._feature_offset
        else:
            self._feature_offset = library_of(loo_features).zeros_like(moments.feature_mean)
        self._set_ridge_unit()

    def weights_and_offset(self, x: Array) -> tuple[Array, Array]:
        """Return β, which is x itself, and what centring took from each row of H."""
        return x, self._feature_offset

    def loo_residuals(self, solution: Solution) -> Array:
        """Return each loo row's residual in the full fit, divided by 1 − its leverage.

        The leverage of a row h is h(HᵀH + λI)⁻¹hᵀ, plus 1 / n_samples for the intercept.
        """
        intercept_leverage = 1 / self.features.n_samples if self.centred else 0.0
        leverage = solution.loo_diagonal + intercept_leverage
        residuals = self.loo_targets - self.target_offset - solution.loo_fit
        return residuals / (1 - leverage).clip(min=_MIN_LOO_DIVISOR)[:, None]

    def explained(self, x: Array, penalty: float) -> Array:
        """Return TᵀHβ, which is Bᵀx."""
        return self.right_side.T @ x

    def guess_ridge(self) -> float:
        """Return the ridge that generalised cross-validation chooses for the first features.

        It minimises ‖T − Hβ‖² / (n_samples − Σ w / (w + λ))², where w are the eigenvalues of HᵀH
        (Golub, Heath and Wahba, 1979). With b the rows of HᵀT in the eigenvectors' coordinates,
        ‖T − Hβ‖² = ‖T‖² − Σ ‖b‖² (w + 2λ) / (w + λ)², so it needs no further pass over H.
        """
        n_samples = self.features.n_samples
        total_squares = float(np.einsum("ij,ij->", self.targets, self.targets, dtype=np.float64))
        total_squares -= n_samples * float((self.target_offset**2).sum())

        corner = self._corner_system()
        eigenvalues = corner.eigenvalues
        b_squares = (corner.rotated_right_side**2).sum(1)
        penalties = self.features.convert(RIDGE_GRID * self.ridge_unit)[:, None]
        inverses = 1 / (eigenvalues + penalties)  # (n_ridges, corner size)
        explained_squares = ((eigenvalues + 2 * penalties) * inverses**2) @ b_squares
        degrees_of_freedom = n_samples - inverses @ eigenvalues
        errors = (total_squares - explained_squares) / degrees_of_freedom**2
        return float(RIDGE_GRID[errors.argmin()])


class Dual(Problem):
    """This is the form for no more rows than features: (HHᵀ + λI)x = T, and then β = Hᵀx.

    The inputs of all rows are held, and H is computed from them in panels: strips of its columns.
    The loo vectors are rows of the identity matrix.
    """

    def sum_up(self, precision: str, min_ridge: float, rng: np.random.Generator) -> None:
        """Compute HHᵀ. Its precision follows from the features' type and from `min_ridge` alone."""
        features = self.features
        self._inputs = features.inputs(ALL)
        self._panels = slices(features.n_features, TILE_COLUMNS)
        self._choose_precision(min_ridge)
        upper = self._row_products()
        self.right_side = features.convert(self.targets) - self.target_offset
        self.moments = Moments(
            n_samples=features.n_samples,
            upper=upper,
            strong=None,
            cross=self.right_side,
            feature_mean=upper[:0, 0],  # Empty: `weights_and_offset` finds it, panel by panel.
            target_mean=self.target_offset,
        )
        self.loo_vectors = self._identity_rows()
        self._set_ridge_unit()

    def _choose_precision(self, min_ridge: float) -> None:
        """Set the type of the products: float64, unless the fast path "float32 dual" is safe."""
        has_float32_features = self._inputs.dtype == library_of(self._inputs).float32
        if not has_float32_features:
            self._dtype = "float64"
            self.precision = "float64"
        elif min_ridge >= FLOAT32_DUAL_RIDGE:
            self._dtype = "float32"
            self.precision = "float32"
        else:
            self._dtype = "float64"
            self.precision = "float64 with float32 features"

    def _identity_rows(self) -> Array:
        """Return the loo rows of the identity matrix, with the shape (n_loo, n_samples).

        They are centred if the problem is. That brings in the intercept's leverage, 1 / n_samples.
        """
        xp = library_of(self._inputs)
        n_samples = self.features.n_samples
        n_loo = len(self.loo_rows)
        rows = xp.zeros((n_loo, n_samples), dtype=xp.float64)
        rows[np.arange(n_loo), self.loo_rows] = 1
        if self.centred:
            rows -= 1 / n_samples
        return rows

    def _row_products(self) -> Array:
        """Return HHᵀ (n_samples, n_samples) in float64, valid on and above the diagonal."""
        panels = (self._panel_and_offset(columns)[0] for columns in progress.track(self._panels))
        if self.features.is_plain:
            return sum(panel @ panel.T for panel in panels)
        import torch

        from classifiers.linalg.products import add_upper, zeros

        upper = zeros(self.features.n_samples, self.features.n_samples, torch.float64)
        for panel in panels:
            add_upper(upper, panel.T, panel.T)
        return upper

    def _panel_and_offset(self, columns: slice) -> tuple[Array, Array]:
        """Return some columns of H, centred if the problem is, and what was taken from each."""
        panel = as_type(self.features.units(self._inputs, columns), self._dtype)
        if not self.centred:
            return panel, library_of(panel).zeros_like(panel[0])
        mean = panel.mean(0)
        panel -= mean
        return panel, mean

    def weights_and_offset(self, x: Array) -> tuple[Array, Array]:
        """Return β = Hᵀx, and what centring took from each row of H. It computes H once more."""
        x_rows = as_type(contiguous(x.T), self._dtype)
        panel_weights = []
        panel_offsets = []
        for columns in self._panels:
            panel, offset = self._panel_and_offset(columns)
            panel_weights.append(x_rows @ panel)
            panel_offsets.append(offset)
        xp = library_of(x)
        weights = xp.concatenate(panel_weights, axis=1).T
        offsets = xp.concatenate(panel_offsets)
        return as_type(weights, "float64"), as_type(offsets, "float64")

    def loo_residuals(self, solution: Solution) -> Array:
        """Return x[i] / (HHᵀ + λI)⁻¹[i, i] for each loo row i, its leave-one-out residual."""
        return solution.loo_fit / solution.loo_diagonal[:, None]

    def explained(self, x: Array, penalty: float) -> Array:
        """Return TᵀHβ, which is Tᵀ(T − λx), since Hβ = HHᵀx."""
        return self.right_side.T @ (self.right_side - penalty * x)

    def guess_ridge(self) -> float:
        """Return the smallest eigenvalue of HHᵀ for the first rows, as a relative ridge.

        A ridge far below it changes nothing.
        """
        smallest = float(self._corner_system().eigenvalues[0]) / self.ridge_unit
        return float(np.clip(smallest, RIDGE_GRID[0], RIDGE_GRID[-1]))


def make_problem(
    features: Features, targets: np.ndarray, *, centred: bool, loo_rows: np.ndarray
) -> Problem:
    """Return the ridge problem in the form that has fewer equations, not yet summed up."""
    form = Dual if features.n_samples <= features.n_features else Primal
    return form(features, targets, centred=centred, loo_rows=loo_rows)
