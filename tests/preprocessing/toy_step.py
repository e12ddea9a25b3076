"""All that a new step takes: one class, and one registration."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from classifiers.preprocessing.base import Step
from classifiers.preprocessing.registry import STEPS, StepEntry
from classifiers.utils.parameters import Param


@dataclass(eq=False, repr=False)
class ClipStep(Step):
    """This step clips each column at a quantile of its training values."""

    fitted_state: ClassVar[tuple[str, ...]] = ("low_", "high_")

    tail: Annotated[float, Param("Tail", "The share to clip at an end.", bounds=(0.0, 0.5))] = 0.01
    ends: Annotated[str, Param("Ends", "Which ends to clip.", words=("both", "upper"))] = "both"

    def _fit(self, rows, y):
        self.low_, self.high_ = np.quantile(rows.take(slice(None)), [self.tail, 1 - self.tail], 0)

    def _transform(self, rows):
        low = self.low_ if self.ends == "both" else None
        return rows.map(lambda block: block.clip(low, self.high_))


STEPS["clip"] = StepEntry(
    "Clip", "toy_step:ClipStep", "Clip the extreme values of each column.", "tail", "SHARE"
)
