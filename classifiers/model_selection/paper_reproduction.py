"""The paper's comparison (Jia et al., 2019), on whichever of its three sets are at hand."""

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
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.models.registry import MODELS
from classifiers.utils import progress
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError
from classifiers.utils.formatting import TextTable, percent
from classifiers.utils.writing import make_folder, write_whole

PUBLISHED = {("MNIST", "ml-elm"): 0.9897, ("MNIST", "re-ml-elm"): 0.9912}  # All that we have.
SEEDS = 3
_FAMILY = ("elm", "ml-elm", "re-ml-elm")


@dataclass(frozen=True)
class Case:
    title: str
    names: tuple[str, ...]  # What it may be called in the folder.
    presets: dict[str, str]  # For each classifier.
    regions: str | None = None
    holdout: float | None = None
    size: str | None = None


CASES = (
    Case("MNIST", ("mnist",), dict.fromkeys(_FAMILY, "paper") | {"dbn": "default"}),
    Case("ORL", ("orl", "att_faces", "orl_faces"), dict.fromkeys(_FAMILY, "default"), "face", 0.5),
    Case(
        "NORB",
        ("small-norb", "smallnorb", "small_norb", "norb"),
        dict.fromkeys(_FAMILY, "default"),
        size="32x32",
    ),
)


@dataclass(frozen=True)
class Reproduction:
    scores: dict[tuple[str, str], list[tuple[float, float]]]  # Accuracy and fit time, by seed.
    absent: tuple[str, ...]

    @property
    def figures(self) -> list[str]:
        return ["reproduction"]

    def headline(self) -> str:
        gains = [
            f"{100 * (self._mean(title, 're-ml-elm') - self._mean(title, 'ml-elm')):+.2f} "
            f"on {title}"
            for title, model in self.scores
            if model == "re-ml-elm"
        ]
        found = ", ".join(gains).replace("-", "−")
        return f"Points that the region adds to ML-ELM: {found}. The paper has +0.15 on MNIST."

    def table(self) -> TextTable:
        rows: list[tuple[str, ...]] = []
        for (title, model), runs in self.scores.items():
            accuracies, seconds = np.array(runs).T
            spread = f"{100 * accuracies.std(ddof=1):.2f}" if len(runs) > 1 else ""
            published = percent(PUBLISHED[title, model]) if (title, model) in PUBLISHED else ""
            mean, time = percent(accuracies.mean()), f"{seconds.mean():.1f} s"
            rows.append(
                (f"{title}, {MODELS[model].title}", mean, spread, str(len(runs)), time, published)
            )
        return ("", "Accuracy", "Std. dev.", "Seeds", "Fit", "Published"), rows

    def notes(self) -> list[str]:
        return [
            "MNIST has the authors' settings, with two central rows as the region. Theirs for ORL "
            "and NORB are not known, so those have our defaults: ORL with the face's parts and "
            "half of each person's images held out, NORB at 2×32×32 with the centre.",
            "Our DBN and ML-ELM stand in for the paper's other deep baselines. Only the two "
            "published figures shown are available.",
            *([f"Not in the folder: {', '.join(self.absent)}."] if self.absent else []),
        ]

    def summary(self) -> dict[str, Any]:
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
        return float(np.mean([accuracy for accuracy, _ in self.scores[title, model]]))


def reproduce(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    seeds: int = SEEDS,
    keep: Callable[[str, Result], None] = lambda title, result: None,
) -> Reproduction:
    """Each finished run is recorded under `out`, and is not run again.

    `keep` gets each set's first RE-ML-ELM run, for its figure, before that is recorded.
    """
    from classifiers.core.runner import fit, with_loaded_data

    if seeds < 1:
        raise InputError(f"Give at least 1 seed, not {seeds}.")
    present = _present(Path(folder))
    make_folder(Path(out, "runs"))
    scores: dict[tuple[str, str], list[tuple[float, float]]] = {}
    total = seeds * sum(len(case.presets) for case, _ in present)
    for case, path in present:
        source = DataSource(str(path), size=case.size)
        with progress.stage(f"Reading {case.title}", 0.0):
            data = source.load()
        for seed, (model, preset) in product(range(seeds), case.presets.items()):
            regions = case.regions if model == "re-ml-elm" else None
            split = Split(holdout=case.holdout, seed=seed)
            job = Job(source, model, preset=preset, regions=regions, split=split, seed=seed)
            job, _ = with_loaded_data(job, data)
            record = Path(out, "runs", f"{case.title}-{model}-{seed}-{_fingerprint(job)}.json")
            prefix = f"{case.title}, {MODELS[model].title}, seed {seed + 1} of {seeds}: "
            with progress.stage(share=1 / total, prefix=prefix):
                if (score := _recorded(record)) is None:
                    shown = model == "re-ml-elm" and seed == 0
                    result = fit(job, data, brief=not shown).result
                    if shown:
                        keep(case.title, result)
                    score = result.accuracy, result.fit_seconds
                    write_whole(record, json.dumps(result.summary()).encode())
            scores.setdefault((case.title, model), []).append(score)
    absent = tuple(case.title for case in CASES if all(case is not own for own, _ in present))
    return Reproduction(scores, absent)


def _present(folder: Path) -> list[tuple[Case, Path]]:
    try:
        places = [*sorted(folder.iterdir()), folder.absolute()]
    except (FileNotFoundError, NotADirectoryError):
        places = []
    except OSError as error:
        raise InputError(f"Cannot read '{folder}': {error.strerror}. Check the path.") from error
    present = []
    for case in CASES:
        for path in places:
            if path.name.lower().removesuffix(".zip") in case.names:
                inside = list(path.glob("*.zip"))  # As a download is kept.
                present.append((case, inside[0] if inside else path))
                break
    if not present:
        raise InputError(
            f"'{folder}' has no folder named mnist, orl or small-norb. Give the folder that holds "
            f"those, or open them once from the examples and give '{cache_folder()}'."
        )
    return present


def _fingerprint(job: Job) -> str:
    """The same wherever the data lies, and another if it or a preset changes."""
    form = MODELS[job.model].form()
    moved = replace(job, data=replace(job.data, path=""), parameters=form.values(job.preset))
    return hashlib.sha256(moved.to_json().encode()).hexdigest()[:12]


def _recorded(path: Path) -> tuple[float, float] | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        summary = json.loads(path.read_bytes())
        return float(summary["accuracy"]), float(summary["fit_seconds"])
    return None
