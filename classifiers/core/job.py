"""One training run, described as plain data."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.spec import as_specs
from classifiers.utils.errors import InputError


@dataclass(frozen=True, init=False)
class Job:
    """`parameters` override the preset's. With `regions` None, the classifier uses its own.

    `seed` is the classifier's `random_state`, unless `parameters` has one; the split has its own.
    Of two classes, `positive` is predicted where its probability exceeds `threshold`.
    """

    data: DataSource
    model: str
    preset: str
    parameters: dict[str, Any] = field(hash=False)
    by_fold: tuple[dict[str, Any], ...] = field(hash=False)  # Further ones, as tuning finds them.
    regions: tuple[str, ...] | None
    boxes: BoxAnnotations = field(hash=False)  # For single images, as `read_boxes` gives them.
    control: int | None  # A seed by which every region is moved off its place.
    pca: int | None  # The number of components to keep before the classifier.
    split: Split
    seed: int
    positive: str | None
    threshold: float | None
    tuned: tuple[str, ...]  # Those of the `parameters` that a search of the training set chose,
    tuning_trials: int  # and that search's number of trials, or 0 if there was none.

    def __init__(
        self,
        data: DataSource | str | os.PathLike[str],
        model: str,
        *,
        preset: str = "default",
        parameters: dict[str, Any] | None = None,
        by_fold: Sequence[dict[str, Any]] = (),
        regions: str | Sequence[str] | None = None,
        boxes: BoxAnnotations | None = None,
        control: int | None = None,
        pca: int | None = None,
        split: Split | None = None,
        seed: int = 0,
        positive: str | None = None,
        threshold: float | None = None,
        tuned: Sequence[str] = (),
        tuning_trials: int = 0,
    ) -> None:
        vars(self).update(
            data=data if isinstance(data, DataSource) else DataSource(os.fspath(data)),
            model=model,
            preset=preset,
            parameters=_plain(parameters or {}),
            by_fold=tuple(map(_plain, by_fold)),
            regions=None if regions is None else as_specs(regions),
            boxes={
                region: {name: tuple(map(float, box)) for name, box in own.items()}
                for region, own in (boxes or {}).items()
            },
            control=control,
            pca=pca,
            split=split or Split(seed=seed),
            seed=seed,
            positive=None if positive is None else str(positive),
            threshold=None if threshold is None else float(threshold),
            tuned=tuple(tuned),
            tuning_trials=tuning_trials,
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2, default=lambda value: value.tolist())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Job":
        try:
            fields = json.loads(text)
            if isinstance(fields["data"], dict):
                fields["data"] = DataSource(**fields["data"])
            if "split" in fields:
                fields["split"] = Split(**fields["split"])
            job = cls(**fields)
            for text in (
                job.model,
                job.preset,
                job.split.sides or "",
                job.split.sealed_sides or "",
            ):
                if not isinstance(text, str):
                    raise TypeError(f"{text} should be text")
            for number in (
                job.split.seed,
                job.split.folds or 0,
                job.control or 0,
                job.tuning_trials,
            ):
                if not isinstance(number, int):
                    raise TypeError(f"{number} should be a whole number")
            if any(len(box) != 4 for own in job.boxes.values() for box in own.values()):
                raise TypeError("a box should have four numbers")
            return job
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(
                f"This is not a job file ({type(error).__name__}: {error}). "
                'It needs at least {"data": PATH, "model": NAME}.'
            ) from error


def _plain(parameters: dict[str, Any]) -> dict[str, Any]:
    """Lists, as JSON gives them, and NumPy's values, as tuples and Python's own."""
    values = {name: getattr(v, "tolist", lambda v=v: v)() for name, v in parameters.items()}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
