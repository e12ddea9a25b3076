"""Naive Bayes, with its smoothing chosen on out-of-fold scores."""

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from scipy import sparse

from classifiers.data.rows import Rows, sample_index, slices
from classifiers.execution import costs
from classifiers.models.base import Classifier, OutOfFold
from classifiers.models.calibration import calibrated_loss
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.learned import Learned, Weights
from classifiers.models.presets import Preset
from classifiers.preprocessing.scaling import Scaler
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_SAMPLE_ROWS = 1500  # Enough to find a centre, and the most that are scored of a held-out set.
_CACHED_VALUES = 2**17  # A block of this many stays in cache while it is squared and summed.
_SMOOTHINGS = (1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-6)
# A class's log likelihood is x² · quadratic + x · linear + constant. These are the three, with a
# row for each class. Only the Gaussian has a quadratic that is not zero.
Tables = tuple[np.ndarray, np.ndarray, np.ndarray]


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class NaiveBayesClassifier(Classifier):
    """Naive Bayes applies Bayes' rule, taking each feature to be independent within a class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    means_ : ndarray of shape (n_classes, n_features)
        Each class's mean of the features as the distribution sees them: less `centre_` if Gaussian,
        and as 0 or 1 if Bernoulli.
    centre_ : ndarray of shape (n_features,)
        The mean of each feature, or of a sample of it.

    Examples
    --------
    >>> from classifiers import NaiveBayesClassifier, load
    >>> wine = load("example:wine")
    >>> model = NaiveBayesClassifier().fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.85
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("centre_", "tables_", "means_")
    presets: ClassVar = {
        "default": Preset("Gaussian, with the smoothing chosen from the data.", {}),
        "fast": Preset("Gaussian, with fixed smoothing.", {"smoothing": 0.1}),
    }
    to_shrink: ClassVar = "Use fewer features."

    distribution: Annotated[
        str,
        Param(
            "Distribution",
            "The shape that each feature is assumed to have within a class. 'gaussian', a bell "
            "curve, suits measurements. 'bernoulli' asks only whether a feature is above its mean. "
            "'multinomial' suits counts, such as of words.",
            words=("gaussian", "bernoulli", "multinomial"),
            search=("gaussian", "bernoulli"),
        ),
    ] = "gaussian"
    smoothing: Annotated[
        float | str,
        Param(
            "Smoothing",
            "Keeps one unusual feature from ruling a class out. It is added to each count or, if "
            "Gaussian, that share of a variance is added to each class's. 'auto' chooses by "
            "cross-validation on the training set.",
            words=("auto",),
            bounds=(1e-12, 1e6),
            search=(1e-6, 3.0),
        ),
    ] = "auto"
    priors: Annotated[
        str,
        Param(
            "Priors",
            "How likely each class is before a sample is seen: as common as it is in the training "
            "'data', or all 'equal'.",
            words=("data", "equal"),
        ),
    ] = "data"
    floor: Annotated[
        str,
        Param(
            "Variance floor",
            "Which variance Gaussian smoothing is a share of. 'column' takes each feature's own. "
            "'overall' takes the mean of all, which suits images with pixels that hardly change.",
            words=("auto", "column", "overall"),
            advanced=True,
            search=("column", "overall"),
        ),
    ] = "auto"

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes, beyond the data itself."""
        n_scored = min(len(rows) // 5, _SAMPLE_ROWS)  # One of five folds.
        return costs.naive_bayes_memory(rows.width, n_classes, n_scored)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long a fit takes."""
        return costs.naive_bayes_seconds(len(rows), rows.width, n_classes, _SAMPLE_ROWS)

    def learned(self, shown: Rows) -> Learned:
        """Return how each class's mean differs from the mean of all classes."""
        title = "how each class's mean differs from the others'"
        differences = self.means_ - self.means_.mean(0)
        return Learned(Weights.of(title, differences, shown.layout[0].shape, by_class=True))

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        """Sum each class, choose the smoothing on held-out rows, and build the tables."""
        sample = rows.subset(sample_index(len(rows), _SAMPLE_ROWS, rng))
        # A Gaussian needs only some centre near the mean, to keep its squares exact.
        centred_on = rows if self.distribution == "bernoulli" else sample
        self.centre_ = Scaler.fit("column", centred_on).centre
        with progress.stage("Summing each class", 0.8):
            totals = self._class_totals(rows, y_true)

        scores, y_held = self._out_of_fold_scores(rows, y_true, totals, rng)
        floor, smoothing = min(scores, key=lambda choice: calibrated_loss(scores[choice], y_held))
        self.parameters_ |= {"floor": floor, "smoothing": smoothing}
        self.tables_ = self._tables(totals, floor, smoothing)
        counts, sums, _ = totals
        self.means_ = sums / counts
        return scores[floor, smoothing], y_held

    def _candidates(self) -> list[tuple[str, float]]:
        """Return each pair of a variance floor and a smoothing that the fit chooses among."""
        if self.floor != "auto":
            floors = [self.floor]
        elif self.distribution == "gaussian":
            floors = ["column", "overall"]
        else:
            floors = ["column"]  # Only a Gaussian has a floor.
        smoothing = self.parameters_["smoothing"]
        return list(product(floors, _SMOOTHINGS if smoothing == "auto" else [smoothing]))

    def _out_of_fold_scores(
        self, rows: Rows, y_true: np.ndarray, totals: np.ndarray, rng: np.random.Generator
    ) -> tuple[dict[tuple[str, float], np.ndarray], np.ndarray]:
        """Return each candidate's scores of held-out rows, and those rows' classes."""
        scores: dict[tuple[str, float], list[np.ndarray]] = {
            candidate: [] for candidate in self._candidates()
        }
        y_held = []
        for held in held_out_parts(y_true, rows.groups, rng):
            other_totals = totals - self._class_totals(rows.subset(held), y_true[held])
            scored = held[sample_index(len(held), _SAMPLE_ROWS, rng)]
            x = self._as_modelled(rows.take(scored))
            squares = np.square(x)
            for candidate, fold_scores in scores.items():
                tables = self._tables(other_totals, *candidate)
                fold_scores.append(_log_likelihoods(x, squares, tables))
            y_held.append(y_true[scored])
        joined = {candidate: np.concatenate(folds) for candidate, folds in scores.items()}
        return joined, np.concatenate(y_held)

    def _as_modelled(self, block: np.ndarray) -> np.ndarray:
        """Return a float64 copy of the rows as the distribution sees them.

        Bernoulli sees whether each value exceeds `centre_`, Gaussian the values less `centre_`, and
        multinomial the counts as they are.
        """
        if self.distribution == "bernoulli":
            return (block > self.centre_).astype(np.float64)
        x = np.array(block, np.float64, order="C")
        if self.distribution == "gaussian":
            x -= self.centre_
        elif x.min() < 0:
            raise InputError(
                f"The multinomial distribution is for counts, but the data has {x.min():g}. "
                "Use the Gaussian one.",
                "parameters",
            )
        return x

    def _class_totals(self, rows: Rows, y_true: np.ndarray) -> np.ndarray:
        """Return each class's sums of 1, x and x², with the shape (3, n_classes, n_features)."""
        n_classes = len(self.classes_)
        totals = np.zeros((3, n_classes, rows.width))
        counts, sums, squares = totals
        counts[:] = np.bincount(y_true, minlength=n_classes)[:, None]
        for block in progress.track(slices(len(rows), max(1, _CACHED_VALUES // rows.width))):
            x = self._as_modelled(rows.take(block))
            classes, positions = np.unique(y_true[block], return_inverse=True)
            # A row for each class in the block, with 1 for each of its samples.
            members = sparse.csc_array((np.ones(len(x)), positions, np.arange(len(x) + 1)))
            sums[classes] += members @ x
            squares[classes] += members @ np.square(x, out=x)
        return totals

    def _tables(self, totals: np.ndarray, floor: str, smoothing: float) -> Tables:
        """Return the tables of the joint log likelihood, from `_class_totals`."""
        counts, sums, squares = totals
        counts = np.maximum(counts, 1e-9)  # A fold may take a whole class away.
        if self.distribution == "multinomial":
            quadratic, linear, constant = _multinomial_tables(sums, smoothing)
        elif self.distribution == "bernoulli":
            quadratic, linear, constant = _bernoulli_tables(counts, sums, smoothing)
        else:
            quadratic, linear, constant = _gaussian_tables(counts, sums, squares, floor, smoothing)
        if self.priors == "data":
            constant = constant + np.log(counts[:, 0] / counts[:, 0].sum())
        return quadratic, linear, constant

    def _scores(self, rows: Rows) -> np.ndarray:
        """Return each class's log score under the fitted tables."""
        scores = []
        for block in rows.blocks():
            x = self._as_modelled(rows.take(block))
            scores.append(_log_likelihoods(x, np.square(x), self.tables_))
        return np.concatenate(scores)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        if self.distribution == "gaussian":
            x = x - self.centre_
        elif self.distribution == "bernoulli":
            x = x.compare("Greater", self.centre_)
        quadratic, linear, constant = self.tables_
        return (x * x) @ quadratic.T + x @ linear.T + constant


def _multinomial_tables(sums: np.ndarray, smoothing: float) -> Tables:
    """Return the tables for counts, from each class's sum of each feature."""
    smoothed = sums.clip(0) + smoothing
    log_shares = np.log(smoothed / smoothed.sum(1, keepdims=True))
    return np.zeros_like(log_shares), log_shares, np.zeros(len(sums))


def _bernoulli_tables(counts: np.ndarray, n_on: np.ndarray, smoothing: float) -> Tables:
    """Return the tables for features that are 0 or 1, from how often each is 1 in each class."""
    smoothed_counts = counts + 2 * smoothing
    log_on = np.log((n_on + smoothing) / smoothed_counts)
    log_off = np.log((counts - n_on + smoothing) / smoothed_counts)
    return np.zeros_like(log_on), log_on - log_off, log_off.sum(1)


def _gaussian_tables(
    counts: np.ndarray, sums: np.ndarray, squares: np.ndarray, floor: str, smoothing: float
) -> Tables:
    """Return the tables of −((x − mean)² / variance + log variance) / 2, multiplied out."""
    n_samples = counts.sum(0)
    mean_squares = squares.sum(0) / n_samples
    feature_variances = mean_squares - (sums.sum(0) / n_samples) ** 2
    varies = feature_variances > 1e-12 * mean_squares  # A constant feature teaches nothing.
    added = smoothing * (feature_variances if floor == "column" else feature_variances.mean())

    means = sums / counts
    class_variances = (squares / counts - means**2).clip(0)
    variances = np.where(varies, class_variances + added, 1)
    inverse_variances = np.where(varies, 1 / variances, 0)
    constant = (np.log(variances) + means**2 * inverse_variances).sum(1)
    return -inverse_variances / 2, means * inverse_variances, -constant / 2


def _log_likelihoods(x: np.ndarray, squares: np.ndarray, tables: Tables) -> np.ndarray:
    """Return each class's joint log likelihood, less the largest in its row."""
    quadratic, linear, constant = tables
    scores = squares @ quadratic.T + x @ linear.T + constant
    return scores - scores.max(1, keepdims=True)
