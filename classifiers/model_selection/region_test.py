"""The answer to "did it help?": a region against none, and against the same size elsewhere."""

from dataclasses import asdict, dataclass, replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from classifiers.core.feature_choice import with_settled_features
from classifiers.core.job import Job
from classifiers.core.parallel import Call, map_jobs
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.evaluation.paired import SIGNIFICANCE_LEVEL, Difference, paired_difference
from classifiers.models.registry import find_model
from classifiers.regions.spec import as_specs
from classifiers.utils.errors import InputError, counted
from classifiers.utils.formatting import TextTable, p_text, percent, points

# Each seed has three runs, called arms as in a clinical trial. These are their titles.
ARMS = {"baseline": "No region", "with_region": "With the region", "control": "Control regions"}
SEEDS = 5
_MOST_SEEDS = 1000
_WIDE_INTERVAL = 0.06  # A 95 % interval wider than six points can hide a useful gain.


@dataclass(frozen=True, eq=False)
class RegionTest:
    """A region test holds a region's gain in accuracy over no region, and over control regions.

    A control region has the size of the real one, but lies elsewhere in the image.
    """

    job: Job
    split: str  # In words, with the number of test samples.
    regions: tuple[str, ...]  # As settled in the first run.
    accuracies: dict[str, np.ndarray]  # For each arm, one for each seed.
    over_baseline: Difference
    over_control: Difference
    overlap: float  # The share of the controls' pixels that lie in the real regions.
    warnings: tuple[str, ...]

    @property
    def figures(self) -> list[str]:
        """Return the names of its figures."""
        return ["region-test"]

    @property
    def p_value(self) -> float:
        """Return the p-value of the verdict.

        To help, the region must beat both other arms, so the larger p-value counts. To hurt, it
        need only lose to no region.
        """
        if self.over_baseline.mean < 0:
            return self.over_baseline.p_value
        if self.over_control.mean > 0:
            return max(self.over_baseline.p_value, self.over_control.p_value)
        return 1.0

    @property
    def verdict(self) -> str:
        """Return "helps", "hurts" or "no clear difference"."""
        if self.p_value >= SIGNIFICANCE_LEVEL:
            return "no clear difference"
        return "helps" if self.over_baseline.mean > 0 else "hurts"

    def headline(self) -> str:
        """Return the verdict as a sentence."""
        over_baseline = 100 * self.over_baseline.mean
        over_control = 100 * self.over_control.mean
        if self.verdict == "helps":
            return (
                f"The region helps: accuracy is {over_baseline:.1f} points higher than with no "
                f"region, and {over_control:.1f} higher than with the same size elsewhere."
            )
        if self.verdict == "hurts":
            return (
                f"The region hurts: accuracy is {-over_baseline:.1f} points lower than with no "
                "region."
            )
        if self.over_baseline.low > 0:
            return (
                "No significant difference from the control: the region beats no region, but not "
                "the same size elsewhere."
            )
        return "No significant difference: the region was not shown to help or to hurt."

    def table(self) -> TextTable:
        """Return each arm's mean accuracy, and the region's gain over the other two arms."""
        rows = [
            self._row("with_region", None),
            self._row("baseline", self.over_baseline),
            self._row("control", self.over_control),
        ]
        return ("", "Mean accuracy", "Region beats it by", "95 % interval", "p"), rows

    def _row(self, arm: str, gain: Difference | None) -> tuple[str, ...]:
        """Return one arm's row of the table."""
        accuracy = percent(self.accuracies[arm].mean())
        if gain is None:
            return ARMS[arm], accuracy, "", "", ""
        interval = f"{points(gain.low)} to {points(gain.high)}"
        return ARMS[arm], accuracy, points(gain.mean), interval, p_text(gain.p_value)

    def notes(self) -> list[str]:
        """Return whether the test set is too small to tell, and how the test was made."""
        notes = []
        is_cross_validated = bool(self.job.split.folds)
        gain = self.over_baseline
        if self.p_value >= SIGNIFICANCE_LEVEL and gain.high - gain.low > _WIDE_INTERVAL:
            remedy = "More data" if is_cross_validated else "Cross-validation or more data"
            notes.append(
                f"There are too few test samples to rule out a real gain. {remedy} would tell more."
            )
        test = "the corrected resampled t-test" if is_cross_validated else "a paired t-test"
        title = find_model(self.job.model).title
        if self.job.features == "pretrained":
            title += " on pretrained features"
        notes.append(
            f"{title} with {' '.join(self.regions)}; {self.split}; "
            f"{len(self.accuracies['control'])} seeds. Significance is judged at the "
            f"{100 * SIGNIFICANCE_LEVEL:g} % level, by {test} over test samples and seeds. The "
            f"control regions overlap the region by {100 * self.overlap:.0f} %."
        )
        return [*notes, *self.warnings]

    def summary(self) -> dict[str, Any]:
        """Return the verdict and its numbers as plain values, for JSON."""
        return {
            **{arm: float(values.mean()) for arm, values in self.accuracies.items()},
            "p_value": self.p_value,
            "verdict": self.verdict,
            "over_baseline": asdict(self.over_baseline),
            "over_control": asdict(self.over_control),
            "by_seed": {arm: values.tolist() for arm, values in self.accuracies.items()},
            "regions": list(self.regions),
            "features": self.job.features,
            "overlap": self.overlap,
            "notices": list(self.warnings),
        }


def region_test(job: Job, data: Dataset | None = None, seeds: int = SEEDS) -> RegionTest:
    """Test whether a job's regions improve its accuracy.

    For each seed, the job is trained three times on its split: with no region, with its regions,
    and with control regions of the same sizes elsewhere. Each seed puts those in another place.

    Parameters
    ----------
    job : Job
        A job on images, with at least one region.
    data : Dataset, optional
        The job's data, if it has been read already.
    seeds : int, default=5
        The number of seeds, from 2 to 1,000.

    Returns
    -------
    test : RegionTest
        It has the `verdict` ("helps", "hurts" or "no clear difference") with its `p_value`, and
        the gains `over_baseline` and `over_control`. Its `headline()` puts them in words.

    Examples
    --------
    >>> from classifiers import Job, region_test
    >>> job = Job(
    ...     "example:digits-in-clutter", "elm", regions="rect:8,8,8,8@3",
    ...     parameters={"hidden": 300, "scaling": "overall"},
    ... )
    >>> region_test(job, seeds=2).verdict
    'helps'
    """
    # These, and `fit` below, bring scikit-learn, which the window does without.
    from classifiers.core.pipeline import Pipeline
    from classifiers.core.runner import with_loaded_data

    job, data = with_loaded_data(job, data)
    if not 2 <= seeds <= _MOST_SEEDS:
        raise InputError(
            f"The test takes from 2 to {_MOST_SEEDS:,} seeds, not {seeds}.", "parameters"
        )
    regions = as_specs(Pipeline.build(job, data).enhancer.regions)
    if not regions:
        raise InputError("There is no region to test. Add one.", "region", option="region")

    [job] = with_settled_features([job], data)
    runs: dict[str, list[_Run]] = {arm: [] for arm in ARMS}
    calls = _calls(replace(job, regions=regions), seeds)
    for arm, run in zip(cycle(ARMS), map_jobs(_run, data, calls)):
        runs[arm].append(run)

    # For each arm, (n_seeds, n_samples), with 1 where a sample was classified rightly.
    hits = {arm: np.array([run.result.scores.hits for run in runs[arm]], float) for arm in ARMS}
    first = runs["with_region"][0].result

    def gain_over(arm: str) -> Difference:
        gains = hits["with_region"] - hits[arm]
        return paired_difference(gains, first.scores.folds, first.scores.groups)

    return RegionTest(
        job=job,
        split=f"{first.split}; {counted(len(first.y_true), 'test sample')}",
        regions=first.regions,
        accuracies={arm: hits[arm].mean(axis=1) for arm in ARMS},
        over_baseline=gain_over("baseline"),
        over_control=gain_over("control"),
        overlap=float(np.mean([run.overlap for run in runs["control"]])),
        warnings=first.warnings,
    )


def _calls(job: Job, n_seeds: int) -> list[Call]:
    """Return a call for each seed and arm: the first seed's three, then the next seed's."""
    first_seed = job.parameters.get("random_state")
    if first_seed is None:
        first_seed = job.seed
    calls: list[Call] = []
    for number in range(n_seeds):
        seed = (first_seed + number) % 2**32  # A seed has 32 bits.
        seeded = replace(job, parameters=job.parameters | {"random_state": seed})
        jobs = {
            "baseline": replace(seeded, regions=()),
            "with_region": seeded,
            "control": replace(seeded, control=seed),
        }
        for arm, title in ARMS.items():
            calls.append((f"Seed {number + 1} of {n_seeds}, {title.lower()}: ", jobs[arm]))
    return calls


class _Run(NamedTuple):
    """This is what one arm found with one seed."""

    result: Result
    overlap: float  # The share of its regions' pixels that lie in the real regions.


def _run(data: Dataset, job: Job) -> _Run:
    """Train and score one arm with one seed."""
    from classifiers.core.runner import fit

    fitted = fit(job, data, brief=True)
    if job.control is None:
        return _Run(fitted.result, overlap=1.0)
    test_rows, _ = fitted.test_set()
    return _Run(fitted.result, fitted.pipeline.enhancer.control_overlap(test_rows))
