"""Naive Bayes, with its smoothing chosen on out-of-fold scores."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import torch

from classifiers.data.rows import Rows, sample_index, slices
from classifiers.execution.device import tensor
from classifiers.linalg.costs import EACH_VALUE
from classifiers.models.base import Classifier, OutOfFold
from classifiers.models.calibration import calibrated_loss
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.learned import Learned, Weights
from classifiers.models.registry import Preset
from classifiers.preprocessing.scaling import Scaler
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

_PROBES = 1500
_SMOOTHINGS = (1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-6)
Tables = tuple[np.ndarray, np.ndarray, np.ndarray]  # Of x² (Gaussian only), of x, and of 1.


@dataclass(eq=False, repr=False, kw_only=True)
class NaiveBayesClassifier(Classifier):
    """Each value is taken to be independent of the others within a class."""

    fitted_state: ClassVar[tuple[str, ...]] = ("centre_", "tables_", "means_")
    presets: ClassVar = {
        "default": Preset("Gaussian, with smoothing that follows the data.", {}),
        "fast": Preset("Gaussian, with fixed smoothing.", {"smoothing": 0.1}),
    }
    to_shrink: ClassVar = "Use fewer values."

    distribution: Annotated[
        str,
        Param(
            "Distribution",
            "'gaussian' suits measurements. 'bernoulli' asks only whether a value is above its "
            "column's mean. 'multinomial' suits counts, such as of words.",
            words=("gaussian", "bernoulli", "multinomial"),
            search=("gaussian", "bernoulli"),
        ),
    ] = "gaussian"
    smoothing: Annotated[
        float | str,
        Param(
            "Smoothing",
            "What is added to each count or, if Gaussian, the share of a variance that is added "
            "to each class's. 'auto' chooses on out-of-fold scores.",
            words=("auto",),
            bounds=(1e-12, 1e6),
            search=(1e-6, 3.0),
        ),
    ] = "auto"
    priors: Annotated[
        str,
        Param(
            "Priors",
            "Whether classes are as likely as they are in the training 'data', or all 'equal'.",
            words=("data", "equal"),
        ),
    ] = "data"
    floor: Annotated[
        str,
        Param(
            "Variance floor",
            "Which variance Gaussian smoothing is a share of: each 'column's own, or the "
            "'overall' mean, which tames near-constant pixels.",
            words=("auto", "column", "overall"),
            advanced=True,
            search=("column", "overall"),
        ),
    ] = "auto"

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        return 8 * rows.width * (12 * n_classes + 3 * min(len(rows) // 5, _PROBES)) + 2**25

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        return EACH_VALUE * (3 * len(rows) * rows.width + 200 * n_classes * (rows.width + _PROBES))

    def learned(self, shown: Rows) -> Learned:
        title = "how each class's mean differs from the others'"
        means = self.means_ - self.means_.mean(0)
        return Learned(Weights.of(title, means, shown.layout[0].shape, by_class=True))

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        chosen, index = self.parameters_, sample_index(len(rows), _PROBES, rng)
        # A Gaussian needs only some centre near the mean, to keep its squares exact.
        seen = rows if self.distribution == "bernoulli" else rows.subset(index)
        self.centre_ = Scaler.fit("column", seen).centre
        with progress.stage("Summing each class", 0.8):
            totals = self._totals(rows, y_true)
        parts = held_out_parts(y_true, rows.groups, rng)
        rests = [totals - self._totals(rows.subset(part), y_true[part]) for part in parts]
        loo_rows = [part[sample_index(len(part), _PROBES, rng)] for part in parts]
        powers, labels = (
            [self._powers(rows.take(p)) for p in loo_rows],
            y_true[np.concatenate(loo_rows)],
        )

        def out_of_fold(choice: tuple[str, float]) -> np.ndarray:
            tables = (self._tables(rest, *choice) for rest in rests)
            return np.concatenate([_apply(*pair) for pair in zip(powers, tables, strict=True)])

        floors = ("column", "overall")[: 1 + (self.distribution == "gaussian")]
        scores = {
            (floor, smoothing): out_of_fold((floor, smoothing))
            for floor in (floors if self.floor == "auto" else [self.floor])
            for smoothing in (_SMOOTHINGS if self.smoothing == "auto" else [chosen["smoothing"]])
        }
        best = min(scores, key=lambda choice: calibrated_loss(scores[choice], labels))
        chosen["floor"], chosen["smoothing"] = best
        self.tables_, self.means_ = self._tables(totals, *best), totals[1] / totals[0]
        return scores[best], labels

    def _powers(self, block: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """x² and x, as the distribution sees x."""
        x = tensor(block).double()
        if self.distribution == "gaussian":
            x = x - tensor(self.centre_)
        elif self.distribution == "bernoulli":
            x = (x > tensor(self.centre_)).double()
        elif x.min() < 0:
            raise InputError(
                f"The multinomial distribution is for counts, but the data has {float(x.min()):g}. "
                "Use the Gaussian one.",
                "parameters",
            )
        return x * x, x

    def _totals(self, rows: Rows, y_true: np.ndarray) -> np.ndarray:
        """Of 1, x and x², each as classes × columns."""
        sums = torch.zeros(3, len(self.classes_), rows.width, dtype=torch.float64)
        sums[0] = tensor(np.bincount(y_true, minlength=len(self.classes_)))[:, None]
        # Parts small enough to stay in cache.
        for part in progress.track(slices(len(rows), max(1, 2**18 // rows.width))):
            powers = self._powers(rows.take(part))
            for total, values in zip((sums[2], sums[1]), powers, strict=True):
                total.index_add_(0, tensor(y_true[part]), values)
        return sums.numpy()

    def _tables(self, totals: np.ndarray, floor: str, smoothing: float) -> Tables:
        counts, sums, squares = np.maximum(totals[0], 1e-9), totals[1], totals[2]
        priors = np.log(counts[:, 0] / counts[:, 0].sum()) * (self.priors == "data")
        if self.distribution == "multinomial":
            shares = (sums.clip(0) + smoothing) / (sums.clip(0) + smoothing).sum(1, keepdims=True)
            return 0 * shares, np.log(shares), priors
        if self.distribution == "bernoulli":
            on, off = (
                np.log((n + smoothing) / (counts + 2 * smoothing)) for n in (sums, counts - sums)
            )
            return 0 * on, on - off, priors + off.sum(1)
        means, count = sums / counts, counts.sum(0)
        spread = squares.sum(0) / count - (sums.sum(0) / count) ** 2
        varies = spread > 1e-12 * squares.sum(0) / count  # A constant column teaches nothing.
        added = smoothing * (spread if floor == "column" else spread.mean())
        variances = np.where(varies, (squares / counts - means**2).clip(0) + added, 1)
        weights = varies / variances
        constant = (np.log(variances) + means**2 * weights).sum(1)
        return -weights / 2, means * weights, priors - constant / 2

    def _scores(self, rows: Rows) -> np.ndarray:
        return np.concatenate(
            [_apply(self._powers(rows.take(p)), self.tables_) for p in rows.blocks()]
        )


def _apply(powers: tuple[torch.Tensor, torch.Tensor], tables: Tables) -> np.ndarray:
    """The joint log likelihood, less its largest value in each row."""
    scores = (powers[0] @ tensor(tables[0]).T + powers[1] @ tensor(tables[1]).T).numpy() + tables[2]
    return scores - scores.max(1, keepdims=True)
