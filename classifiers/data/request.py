"""What a reader is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

from classifiers import progress
from classifiers.data.dataset import Dataset
from classifiers.data.source import WORDS, DataSource


@dataclass(frozen=True)
class Request:
    source: DataSource
    like: Dataset | None = None  # The training part, when further samples are read to match it.
    labelled: bool = True  # If not, labels are read where there are any, and no sample is dropped.

    def offer(self, option: str, values: Mapping[str, str] | None = None) -> None:
        """Publish an option's values as soon as they are known, so that they outlive a refusal."""
        if self.like is None:
            progress.publish({option: WORDS.get(option, {}) if values is None else values})
