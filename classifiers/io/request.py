"""What a reader is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath

from classifiers.data.schema import Schema
from classifiers.io.options import OPTIONS, ReadOptions
from classifiers.utils import progress


@dataclass(frozen=True)
class Request:
    """A request says how to read one file, and collects the paths that are read.

    Attributes
    ----------
    options
        The options that the user gave for this file.
    schema
        The training data's schema, to apply to a test set or new samples. None for the training
        data itself, whose schema is then inferred.
    labelled
        If false, labels are read where there are any, and no sample is dropped.
    files
        Collects the path of every file that is read.
    """

    options: ReadOptions
    schema: Schema | None = None
    labelled: bool = True
    files: list[str] = field(default_factory=list)

    @property
    def known_columns(self) -> tuple[str, ...]:
        """The names of the schema's features, by which a table's header is known for certain."""
        return self.schema.feature_names if self.schema else ()

    def fewest_columns(self, as_labels: bool) -> int:
        """Return how many columns a table needs: two, unless it is of labels or one feature."""
        has_one_feature = self.schema is not None and self.schema.n_features == 1
        return 1 if as_labels or has_one_feature else 2

    def offer(self, option: str, values: Mapping[str, str] | None = None) -> None:
        """Tell the window or the command that an option applies to this training data.

        `values` describes each value that it can take; by default, its declared words. They are
        published at once, so that the user can choose from them even if the reading then fails.
        """
        if self.schema is None:
            progress.publish({option: OPTIONS[option].words if values is None else values})

    def reads(self, *paths: str | PathLike[str]) -> None:
        """Record that these files are inputs, which no output may replace."""
        self.files.extend(fspath(path) for path in paths)

    def setting(self, name: str) -> str | None:
        """Return an option as it was given for this file, or else as the schema has it."""
        return getattr(self.options, name) or getattr(self.schema, name, None)
