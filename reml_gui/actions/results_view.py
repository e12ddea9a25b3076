"""What commands need to know of the Results panel."""

from typing import Any, Protocol

from classifiers.core.result import Result
from classifiers.storage.study_state import Run


class ResultsView(Protocol):
    """A results view tells which run, figure and tables the user is looking at."""

    @property
    def run(self) -> Run | None:
        """The run that is shown, if any."""

    @property
    def result(self) -> Result | None:
        """That run's result, for the set and threshold that are shown."""

    def figure(self) -> tuple[Any, str] | None:
        """Return the subject and the name of the figure in the open tab, if it has one."""

    def subject(self) -> Any:
        """Return what the open tab shows: a report, predictions, the run's result, or None."""
