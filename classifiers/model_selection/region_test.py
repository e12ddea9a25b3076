"""The answer to "did it help?": a region against none, and against the same size elsewhere."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from classifiers.core.job import Job
from classifiers.core.parallel import map_jobs
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.evaluation.paired import SIGNIFICANCE_LEVEL, Difference, paired_difference
from classifiers.models.registry import find_model
from classifiers.regions.spec import as_specs
from classifiers.utils.errors import InputError
from classifiers.utils.formatting import TextTable, p_text, percent, points

ARMS = {"baseline": "No region", "with_region": "With the region", "control": "Control regions"}
SEEDS = 5


@dataclass(frozen=True, eq=False)
class RegionTest:
    job: Job
    split: str
    regions: tuple[str, ...]  # As settled in the first run.
    accuracies: dict[str, np.ndarray]  # For each arm, one a seed.
    over_baseline: Difference
    over_control: Difference
    overlap: float  # The share of the controls' pixels that lie in the real regions.
    warnings: tuple[str, ...]

    @property
    def figures(self) -> list[str]:
        return ["region-test"]

    @property
    def p_value(self) -> float:
        """To help it must beat both, so the larger p counts. To hurt it need only lose to none."""
        none, control = self.over_baseline, self.over_control
        if none.mean < 0:
            return none.p_value
        return max(none.p_value, control.p_value) if control.mean > 0 else 1.0

    @property
    def verdict(self) -> str:
        if self.p_value >= SIGNIFICANCE_LEVEL:
            return "no clear difference"
        return "helps" if self.over_baseline.mean > 0 else "hurts"

    def headline(self) -> str:
        none, control = (100 * d.mean for d in (self.over_baseline, self.over_control))
        if self.verdict == "helps":
            return (
                f"The region helps: {none:.1f} points over no region, and {control:.1f} over the "
                "same size elsewhere."
            )
        if self.verdict == "hurts":
            return f"The region hurts: it is {-none:.1f} points below no region."
        if self.over_baseline.low > 0:
            return "No clear difference: it beats no region, but not the same size elsewhere."
        return "The region makes no clear difference."

    def table(self) -> TextTable:
        rows: list[tuple[str, ...]] = []
        gains = {"with_region": None, "baseline": self.over_baseline, "control": self.over_control}
        for arm, d in gains.items():
            test = (
                (points(d.mean), f"{points(d.low)} to {points(d.high)}", p_text(d.p_value))
                if d
                else ("",) * 3
            )
            rows.append((ARMS[arm], percent(self.accuracies[arm].mean()), *test))
        return ("", "Accuracy", "Region's gain", "95 % interval", "p"), rows

    def notes(self) -> list[str]:
        test = "the corrected resampled t-test" if self.job.split.folds else "a paired t-test"
        gain = self.over_baseline
        vague = bool(
            self.p_value >= SIGNIFICANCE_LEVEL
            and gain.high - gain.low > 0.06
            and not self.job.split.folds
        )
        return [
            *["So few test samples can hide a real gain: test on folds, or add samples."] * vague,
            f"{find_model(self.job.model).title} with {' '.join(self.regions)}; {self.split}; "
            f"{len(self.accuracies['control'])} seeds. "
            f"Judged at {100 * SIGNIFICANCE_LEVEL:g} % by {test} over "
            f"test samples and seeds. Controls overlap the region by {100 * self.overlap:.0f} %.",
            *self.warnings,
        ]

    def summary(self) -> dict[str, Any]:
        return {
            **{arm: float(values.mean()) for arm, values in self.accuracies.items()},
            "p_value": self.p_value,
            "verdict": self.verdict,
            "over_baseline": asdict(self.over_baseline),
            "over_control": asdict(self.over_control),
            "by_seed": {arm: values.tolist() for arm, values in self.accuracies.items()},
            "regions": list(self.regions),
            "overlap": self.overlap,
            "notices": list(self.warnings),
        }


def region_test(job: Job, data: Dataset | None = None, seeds: int = SEEDS) -> RegionTest:
    """Three runs a seed, on the job's split. Each seed puts the controls in another place."""
    from classifiers.core.pipeline import Pipeline
    from classifiers.core.runner import with_loaded_data

    job, data = with_loaded_data(job, data)
    if not 2 <= seeds <= 1000:
        raise InputError(f"The test takes from 2 to 1,000 seeds, not {seeds}.", "parameters")
    if not (regions := as_specs(Pipeline.build(job, data).enhancer.regions)):
        raise InputError("There is no region to test. Add one.", "region", option="region")
    first = job.parameters.get("random_state")
    if first is None:
        first = job.seed
    calls = []
    for number in range(seeds):
        seed = (first + number) % 2**32
        own = replace(job, regions=regions, parameters=job.parameters | {"random_state": seed})
        jobs = replace(own, regions=()), own, replace(own, control=seed)
        for title, arm in zip(ARMS.values(), jobs, strict=True):
            calls.append((f"Seed {number + 1} of {seeds}, {title.lower()}: ", arm))
    results, overlaps = zip(*map_jobs(_run, data, calls), strict=True)
    shown, overlaps = results[1], overlaps[2::3]
    right = {
        arm: np.array([result.scores.hits for result in results[place::3]], float)
        for place, arm in enumerate(ARMS)
    }
    gains = (right["with_region"] - right[arm] for arm in ("baseline", "control"))
    none, control = (
        paired_difference(gain, shown.scores.folds, shown.scores.groups) for gain in gains
    )
    accuracies = {arm: values.mean(1) for arm, values in right.items()}
    overlap = float(np.mean(overlaps))
    return RegionTest(
        job, shown.split, shown.regions, accuracies, none, control, overlap, shown.warnings
    )


def _run(data: Dataset, job: Job) -> tuple[Result, float]:
    """With the share of a control's pixels that lie in the real regions."""
    from classifiers.core.runner import fit

    fitted = fit(job, data, brief=True)
    if job.control is None:
        return fitted.result, 1.0
    return fitted.result, fitted.pipeline.enhancer.control_overlap(fitted.test_set()[0])
