"""The paper's comparison (Jia et al., 2019), on whichever of its three data sets are at hand."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.models.registry import MODELS
from classifiers.utils import progress
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError
from classifiers.utils.formatting import TextTable, percent, points
from classifiers.utils.writing import make_folder, write_whole

PUBLISHED = {("MNIST", "ml-elm"): 0.9897, ("MNIST", "re-ml-elm"): 0.9912}  # All that we have.
SEEDS = 3
_FAMILY = ("elm", "ml-elm", "re-ml-elm")

Score = tuple[float, float]  # A run's accuracy, and its seconds of training.


@dataclass(frozen=True)
class Case:
    """A case is one of the paper's data sets, with the settings that it is run with."""

    title: str
    names: tuple[str, ...]  # What it may be called in the folder.
    presets: dict[str, str]  # For each classifier.
    regions: str | None = None  # For RE-ML-ELM, in place of its preset's.
    holdout: float | None = None  # By default, the data's own test set is used.
    size: str | None = None  # What the images are resized to.


CASES = (
    Case("MNIST", ("mnist",), dict.fromkeys(_FAMILY, "paper") | {"dbn": "default"}),
    Case(
        "ORL",
        ("orl", "att_faces", "orl_faces"),
        dict.fromkeys(_FAMILY, "default"),
        regions="face",
        holdout=0.5,
    ),
    Case(
        "NORB",
        ("small-norb", "smallnorb", "small_norb", "norb"),
        dict.fromkeys(_FAMILY, "default"),
        size="32x32",
    ),
)


@dataclass(frozen=True)
class Reproduction:
    """A reproduction holds our scores on the paper's data sets, beside the published ones."""

    scores: dict[tuple[str, str], list[Score]]  # By data set and classifier, one for each seed.
    absent: tuple[str, ...]  # The data sets that were not in the folder.

    @property
    def figures(self) -> list[str]:
        """Return the names of its figures."""
        return ["reproduction"]

    def headline(self) -> str:
        """Return how much accuracy the region adds on each data set."""
        gains = []
        for title, model in self.scores:
            if model == "re-ml-elm":
                gain = self._mean(title, "re-ml-elm") - self._mean(title, "ml-elm")
                gains.append(f"{points(gain)} on {title}")
        return (
            f"Percentage points that the region adds to ML-ELM's accuracy: {', '.join(gains)}. "
            "The paper reports +0.15 on MNIST."
        )

    def table(self) -> TextTable:
        """Return a row for each data set and classifier, with its means over the seeds."""
        rows: list[tuple[str, ...]] = []
        for (title, model), runs in self.scores.items():
            accuracies, seconds = np.array(runs).T
            published = PUBLISHED.get((title, model))
            row = (
                f"{title}, {MODELS[model].title}",
                percent(accuracies.mean()),
                f"{100 * accuracies.std(ddof=1):.2f}" if len(runs) > 1 else "",
                str(len(runs)),
                f"{seconds.mean():.1f} s",
                "" if published is None else percent(published),
            )
            rows.append(row)
        return ("", "Accuracy", "Std. dev.", "Seeds", "Fit", "Published"), rows

    def notes(self) -> list[str]:
        """Return how these runs differ from the paper's, and which data sets were missing."""
        notes = [
            "MNIST uses the authors' settings, with two central rows as the region. Their settings "
            "for ORL and NORB are not known, so those use our defaults. For ORL, the regions are "
            "the parts of the face, and half of each person's images are held out. For NORB, the "
            "images are 2×32×32, and the region is the centre.",
            "Our DBN and ML-ELM stand in for the paper's other deep baselines. Only the two "
            "published accuracies shown are available.",
        ]
        if self.absent:
            notes.append(f"Not in the folder: {', '.join(self.absent)}.")
        return notes

    def summary(self) -> dict[str, Any]:
        """Return every run's accuracy and time as plain values, for JSON."""
        rows = [
            {
                "data": title,
                "model": model,
                "accuracy": self._mean(title, model),
                "accuracies": [accuracy for accuracy, _ in runs],
                "fit_seconds": [seconds for _, seconds in runs],
                "published": PUBLISHED.get((title, model)),
            }
            for (title, model), runs in self.scores.items()
        ]
        return {"rows": rows, "absent": list(self.absent)}

    def _mean(self, title: str, model: str) -> float:
        """Return a classifier's mean accuracy on a data set, over the seeds."""
        return float(np.mean([accuracy for accuracy, _ in self.scores[title, model]]))


def reproduce(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    seeds: int = SEEDS,
    keep: Callable[[str, Result], None] = lambda title, result: None,
) -> Reproduction:
    """Run the paper's classifiers on those of its data sets that are in `folder`.

    Each finished run is recorded under `out`, and is not run again. `keep` gets each data set's
    first RE-ML-ELM run, for its figure, before that is recorded.
    """
    from classifiers.core.runner import fit  # It brings scikit-learn.

    if seeds < 1:
        raise InputError(f"Give at least 1 seed, not {seeds}.")
    present = _present(Path(folder))
    make_folder(Path(out, "runs"))
    scores: dict[tuple[str, str], list[Score]] = {}
    n_runs = seeds * sum(len(case.presets) for case, _ in present)
    for case, path in present:
        source = DataSource(str(path), size=case.size)
        with progress.stage(f"Reading {case.title}", 0.0):
            data = source.load()
        for seed, model in product(range(seeds), case.presets):
            job = _job(case, source, data, model, seed)
            record = Path(out, "runs", f"{case.title}-{model}-{seed}-{_fingerprint(job)}.json")
            prefix = f"{case.title}, {MODELS[model].title}, seed {seed + 1} of {seeds}: "
            with progress.stage(share=1 / n_runs, prefix=prefix):
                score = _recorded(record)
                if score is None:
                    has_figure = model == "re-ml-elm" and seed == 0
                    result = fit(job, data, brief=not has_figure).result
                    if has_figure:
                        keep(case.title, result)
                    score = (result.accuracy, result.fit_seconds)
                    write_whole(record, json.dumps(result.summary()).encode())
            scores.setdefault((case.title, model), []).append(score)
    present_titles = {case.title for case, _ in present}
    absent = tuple(case.title for case in CASES if case.title not in present_titles)
    return Reproduction(scores, absent)


def _job(case: Case, source: DataSource, data: Dataset, model: str, seed: int) -> Job:
    """Return the job of one classifier and seed, with the hash of its data."""
    return Job(
        replace(source, digest=data.digest),
        model,
        preset=case.presets[model],
        regions=case.regions if model == "re-ml-elm" else None,
        split=Split(holdout=case.holdout, seed=seed),
        seed=seed,
    )


def _present(folder: Path) -> list[tuple[Case, Path]]:
    """Return the cases whose data is in the folder, or is the folder itself, with their paths."""
    try:
        candidates = [*sorted(folder.iterdir()), folder.absolute()]
    except (FileNotFoundError, NotADirectoryError):
        candidates = []
    except OSError as error:
        raise InputError(f"Cannot read '{folder}': {error.strerror}. Check the path.") from error
    present = []
    for case in CASES:
        for path in candidates:
            if path.name.lower().removesuffix(".zip") in case.names:
                archives = list(path.glob("*.zip"))  # A download is kept as one.
                present.append((case, archives[0] if archives else path))
                break
    if not present:
        raise InputError(
            f"'{folder}' has no folder named mnist, orl or small-norb. Give the folder that holds "
            f"those, or open them once from the examples and give '{cache_folder()}'."
        )
    return present


def _fingerprint(job: Job) -> str:
    """Return a hash that changes with the job, its data or its preset, but not with its path."""
    form = MODELS[job.model].form()
    pathless = replace(job, data=replace(job.data, path=""), parameters=form.values(job.preset))
    return hashlib.sha256(pathless.to_json().encode()).hexdigest()[:12]


def _recorded(path: Path) -> Score | None:
    """Return the score in a run's record, or None if that is missing or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        summary = json.loads(path.read_bytes())
        return float(summary["accuracy"]), float(summary["fit_seconds"])
    return None
