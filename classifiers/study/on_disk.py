"""Notice that the files of the open data have changed, without reading them again."""

from dataclasses import dataclass

from classifiers.io.file_changes import stamp
from classifiers.utils.errors import InputError


class DataChanged(InputError):
    """This error says that the files are no longer those that the open data was read from."""


@dataclass(frozen=True)
class OnDisk:
    """This records the files that data was read from, and how they stood then."""

    files: tuple[str, ...]
    places: tuple[str, ...]  # What the user named. An image may be added to a folder among them.
    stamp: str

    @classmethod
    def of(cls, files: tuple[str, ...], places: tuple[str, ...]) -> "OnDisk":
        """Return how they stand now."""
        return cls(files, places, stamp(files, places))

    def require_unchanged(self) -> None:
        """Raise DataChanged if they stand otherwise now."""
        if stamp(self.files, self.places) != self.stamp:
            raise DataChanged(
                "The data has changed on the disk since it was opened. Reload keeps the study, and "
                "each sample's side of the split. If you train again instead, the data is used as "
                "it was opened."
            )
