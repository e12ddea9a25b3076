"""Parse the cells of delimited UTF-8 text with pandas."""

import io
import mmap
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classifiers.io.formats.layout import TextLayout
from classifiers.io.tables.notation import MISSING
from classifiers.io.tables.table import non_numeric_columns
from classifiers.utils.errors import InputError

Buffer = bytes | mmap.mmap
_BLOCK_BYTES = 2**19  # Line ends are sought a block at a time, which keeps the masks small.
_N_LINES_CHECKED_FOR_PADDING = 5000
_PADDED = r"0\d|\+"  # A start that parsing a whole number would lose, as in 007 or +7.
_LINE_FEED = ord("\n")
_CARRIAGE_RETURN = ord("\r")


@dataclass(frozen=True)
class DelimitedText:
    """This holds a text whose layout is known, and parses it on request.

    Attributes
    ----------
    name : str
        The file's name, for messages.
    content : bytes or mmap
        The text, in UTF-8.
    layout : TextLayout
        How the table lies in it.
    path : Path or None
        A file that holds just that content, if there is one. From a file, pandas uses all cores.
    """

    name: str
    content: Buffer
    layout: TextLayout
    path: Path | None = None

    def cells(self) -> pd.DataFrame:
        """Return the cells, indexed by line. A column is numbers, or a categorical of its text."""
        frame = self._read(na_values=list(MISSING))
        misread = []
        for column in non_numeric_columns(frame):
            codes, levels = pd.factorize(np.asarray(frame[column]))
            categories = pd.Index(levels, object)
            frame[column] = pd.Categorical.from_codes(codes, categories, validate=False)
            # Among words "NA" is a word too, and pandas may have taken some of them for numbers.
            if frame[column].hasnans or categories.inferred_type != "string":
                misread.append(column)
        if misread:
            frame[misread] = self._read_as_text(misread)
        return frame

    def spelled(self, numbers: pd.Series) -> pd.Series:
        """Return a numeric column of `cells` as it is written, since 007 is not 7."""
        column = numbers.name
        if numbers.dtype.kind == "i":
            # Whole numbers that are as long as their plain spelling need not be parsed again.
            codes, levels = pd.factorize(numbers.to_numpy())
            spellings = levels.astype(str)
            if self._cells_have_lengths(column, np.char.str_len(spellings)[codes]):
                return pd.Series(pd.Categorical.from_codes(codes, spellings), numbers.index)
        return self._read_as_text([column])[column]

    def is_padded(self, column: str) -> bool:
        """Return whether a column of whole numbers is written as 007 is, in its first lines."""
        head = self._read(usecols=[column], dtype=object, nrows=_N_LINES_CHECKED_FOR_PADDING)
        return bool(head[column].str.strip().str.match(_PADDED).any())

    def _cells_have_lengths(self, column: str, lengths: np.ndarray) -> bool:
        """Return True if a column's cells are known to be this many bytes long, row by row.

        That can be seen quickly only for the first or the last column: each line must have a
        separator just that far from its start or its end.
        """
        layout = self.layout
        if column not in (layout.names[0], layout.names[-1]) or layout.spaced:
            return False
        text = np.frombuffer(self.content, np.uint8)
        boundaries = _line_boundaries(text)[layout.n_skipped :]
        if len(boundaries) != len(lengths) + 1:  # A quoted cell spans lines.
            return False

        if column == layout.names[0]:
            line_starts = boundaries[:-1] + 1
            separators = line_starts + lengths
        else:
            line_ends = boundaries[1:]
            line_ends = np.where(text[line_ends - 1] == _CARRIAGE_RETURN, line_ends - 1, line_ends)
            separators = line_ends - lengths - 1
        return bool((text.take(separators, mode="clip") == ord(layout.separator)).all())

    def _read_as_text(self, columns: list[str]) -> pd.DataFrame:
        """Return these columns as categoricals of their text. Only an empty cell is missing."""
        return self._read(usecols=columns, dtype=object, na_values=[""])[columns].astype("category")

    def _read(self, **options: Any) -> pd.DataFrame:
        """Return what `pandas.read_csv` gives with these options, indexed by line number."""
        layout = self.layout
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                # pandas only warns when it drops cells.
                warnings.simplefilter("error", pd.errors.ParserWarning)
                frame = pd.read_csv(
                    self.path or io.BytesIO(self.content),
                    sep=layout.separator,
                    decimal=layout.decimal or ".",
                    header=None,
                    names=layout.names,
                    index_col=False,
                    compression=None,
                    skiprows=layout.n_skipped,
                    skip_blank_lines=False,
                    skipinitialspace=layout.spaced,
                    keep_default_na=False,
                    **options,
                )
        except UnicodeDecodeError as error:
            raise InputError(
                f"'{self.name}' starts as UTF-8 and goes on in another encoding. Save it again as "
                "UTF-8."
            ) from error
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            cause = str(error).split(": ")[-1].strip().rstrip(".")
            raise InputError(
                f"'{self.name}' is not a regular table ({cause}). Give every line the same number "
                "of cells, and quote cells that hold the separator."
            ) from error
        frame.index += layout.n_skipped + 1
        return frame


def _line_boundaries(text: np.ndarray) -> np.ndarray:
    """Return -1, and then the position at which each line of these bytes ends."""
    boundaries = [np.array([-1])]
    for start in range(0, len(text), _BLOCK_BYTES):
        block = text[start : start + _BLOCK_BYTES]
        boundaries.append(start + np.flatnonzero(block == _LINE_FEED))
    if text[-1] != _LINE_FEED:
        boundaries.append(np.array([len(text)]))
    return np.concatenate(boundaries)
