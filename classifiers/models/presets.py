"""Presets: named sets of parameter values, which each classifier declares for itself."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Preset:
    """A preset is a named set of parameter values, with a sentence on what it is for."""

    summary: str
    parameters: dict[str, Any]
    regions: tuple[str, ...] | None = None  # Replaces the classifier's default regions.
