"""Naive Bayes, with its smoothing chosen on out-of-fold scores."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import torch

from classifiers import progress
from classifiers.data.rows import Rows, sample_index
from classifiers.errors import InputError
from classifiers.models.base import Classifier, OutOfFold
from classifiers.models.calibration import calibrated_loss
from classifiers.models.layers import tensor
from classifiers.models.learned import Learned, Weights
from classifiers.models.registry import Preset
from classifiers.parameters import Param
from classifiers.preprocessing.scaling import Scaler

_PROBES, _FOLDS = 1500, 5
_SMOOTHINGS = (1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-6)
Tables = tuple[np.ndarray, np.ndarray, np.ndarray]  # Of x² (Gaussian only), of x, and of 1.


@dataclass(eq=False, repr=False, kw_only=True)
class NaiveBayesClassifier(Classifier):
    """Each value is taken to be independent of the others within a class."""

    presets: ClassVar = {
        "default": Preset("Gaussian, with smoothing that follows the data.", {}),
        "fast": Preset("Gaussian, with fixed smoothing.", {"smoothing": 0.1, "floor": "column"}),
    }
    to_shrink: ClassVar = "Use fewer values."

    distribution: Annotated[
        str,
        Param(
            "Distribution",
            "'gaussian' suits measurements. 'bernoulli' asks only whether a value is above its "
            "column's mean. 'multinomial' suits counts, such as of words.",
            words=("gaussian", "bernoulli", "multinomial"),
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
        ),
    ] = "auto"

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        return 8 * rows.width * (12 * n_classes + 5 * min(len(rows), _PROBES)) + 2**25

    def learned(self, shown: Rows) -> Learned:
        title = "how each class's mean differs from the others'"
        means = self.means_ - self.means_.mean(0)
        return Learned(Weights.of(title, means, shown.layout[0].shape, by_class=True))

    def _fit(self, rows: Rows, truth: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        chosen, index = self.parameters_, sample_index(len(rows), _PROBES, rng)
        # A Gaussian needs only some centre near the mean, to keep its squares exact.
        seen = rows if self.distribution == "bernoulli" else rows.subset(index)
        self.centre_ = Scaler.fit("column", seen).centre
        with progress.stage("Summing each class", 0.8):
            totals = sum(self._sums(rows.take(p), truth[p]) for p in progress.track(rows.blocks()))
        assert isinstance(totals, np.ndarray)
        index = index[truth[index].argsort(kind="stable")]
        folds = [index[start::_FOLDS] for start in range(min(_FOLDS, len(index)))]
        held = [rows.take(fold) for fold in folds]
        rests = [totals - self._sums(x, truth[f]) for x, f in zip(held, folds, strict=True)]
        powers, labels = [self._powers(x) for x in held], truth[np.concatenate(folds)]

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

    def _sums(self, block: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Of 1, x and x², each as classes × columns."""
        sums = torch.zeros(3, len(self.classes_), block.shape[1], dtype=torch.float64)
        sums[0] = tensor(np.bincount(truth, minlength=len(self.classes_)))[:, None]
        for start in range(0, len(block), 256):  # Small enough to stay in cache.
            part = slice(start, start + 256)
            for total, values in zip((sums[2], sums[1]), self._powers(block[part]), strict=True):
                total.index_add_(0, tensor(truth[part]), values)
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
