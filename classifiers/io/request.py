"""What a reader is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath

from classifiers.data.schema import Schema
from classifiers.io.options import OPTIONS, ReadOptions
from classifiers.utils import progress


@dataclass(frozen=True)
class Request:
    """How to read one file.

    Attributes:
        options: What the user said of this file.
        schema: That of the training data, to apply to a test set or new samples. None for the
            training data itself, whose schema is then inferred.
        labelled: If false, labels are read where there are any, and no sample is dropped.
        files: Collects the path of every file that is read.
    """

    options: ReadOptions
    schema: Schema | None = None
    labelled: bool = True
    files: list[str] = field(default_factory=list)

    @property
    def known_columns(self) -> tuple[str, ...]:
        """The names of the schema's inputs, by which a table's header is known for certain."""
        return self.schema.feature_names if self.schema else ()

    def fewest_columns(self, as_labels: bool) -> int:
        """Return how many columns make a table: one if it is of labels, or of a sole input."""
        sole_input = self.schema is not None and self.schema.n_features == 1
        return 1 if as_labels or sole_input else 2

    def offer(self, option: str, values: Mapping[str, str] | None = None) -> None:
        """Publish an option's values as soon as they are known, so that they outlive a refusal."""
        if self.schema is None:
            progress.publish({option: OPTIONS[option].words if values is None else values})

    def reads(self, *paths: str | PathLike[str]) -> None:
        """Record that these files are inputs, which no output may replace."""
        self.files.extend(fspath(path) for path in paths)

    def setting(self, name: str) -> str | None:
        """Return an option as it was given for this file, or else as the schema has it."""
        return getattr(self.options, name) or getattr(self.schema, name, None)
