"""The steps that a job can ask for, by name. Listing them imports none of them.

A step's name is its keyword in `Job` and its option of the command. Both take the value of its main
parameter. Steps run in the order of `STEPS`, after the table is encoded and the regions are added.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from classifiers.utils.errors import InputError, listing
from classifiers.utils.parameters import Param, declarations, find

if TYPE_CHECKING:
    from classifiers.preprocessing.base import Step


@dataclass(frozen=True)
class StepEntry:
    """An entry says what the window and the command know of a step without importing it."""

    title: str
    home: str  # "module:Class"
    about: str
    main_parameter: str
    metavar: str  # What stands for the main parameter's value in the command's help.
    gives_table: bool = False  # Whether images leave it as plain columns.

    def estimator(self) -> type["Step"]:
        """Import the step's class, and return it."""
        module, name = self.home.split(":")
        return getattr(import_module(module), name)

    def parameters(self) -> dict[str, Param]:
        """Return the step's declared parameters."""
        return declarations(self.estimator())

    def build(self, values: Mapping[str, Any]) -> "Step":
        """Return the step with these parameters, or raise InputError if one is not legal."""
        declared = self.parameters()
        checked = {name: find(declared, name).check(value) for name, value in values.items()}
        return self.estimator()(**checked)


STEPS = {
    "pca": StepEntry(
        "PCA",
        "classifiers.preprocessing.pca:PCAStep",
        "Keep only the strongest principal components of the training set.",
        main_parameter="n_components",
        metavar="N",
        gives_table=True,
    ),
}


def find_step(name: str) -> StepEntry:
    """Return the entry of a step, or raise InputError if there is none of that name."""
    if name not in STEPS:
        raise InputError(f"There is no step '{name}'. There are {listing(STEPS)}.", "parameters")
    return STEPS[name]
