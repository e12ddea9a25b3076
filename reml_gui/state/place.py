"""Where training runs. It belongs to this computer, and so is kept with its settings."""

from typing import NamedTuple

from reml_gui.state.recent import settings


class Place(NamedTuple):
    device: str = "auto"
    scheduler: str = ""

    @classmethod
    def remembered(cls) -> "Place":
        return cls(*(str(settings().value(*pair)) for pair in cls._field_defaults.items()))

    def remember(self) -> None:
        for pair in self._asdict().items():
            settings().setValue(*pair)

    @property
    def here(self) -> "Place":
        """For work that a cluster would not share."""
        return Place(self.device)
