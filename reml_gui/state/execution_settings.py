"""Where training runs. It belongs to this computer, and so is kept with its settings."""

from typing import NamedTuple

from reml_gui.state.recent import settings


class ExecutionSettings(NamedTuple):
    device: str = "auto"
    scheduler: str = ""

    @classmethod
    def remembered(cls) -> "ExecutionSettings":
        return cls(*(str(settings().value(*pair)) for pair in cls._field_defaults.items()))

    def remember(self) -> None:
        for pair in self._asdict().items():
            settings().setValue(*pair)

    @property
    def here(self) -> "ExecutionSettings":
        """For work that a cluster would not share."""
        return ExecutionSettings(self.device)
