"""The cells of delimited UTF-8 text, parsed by pandas."""

import io
import mmap
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classifiers.io.formats.layout import Layout
from classifiers.io.tables.columns import MISSING
from classifiers.utils.errors import InputError

Content = bytes | mmap.mmap
_PIECE = 2**19
_PEEKED_LINES = 5000


@dataclass(frozen=True)
class Text:
    name: str
    content: Content
    layout: Layout
    path: Path | None = None  # If it holds just that content. From it, pandas uses all cores.

    def cells(self) -> pd.DataFrame:
        """Indexed by line. A column is numbers, or else a categorical of its text as spelled."""
        frame = self._read(na_values=list(MISSING))
        words = [column for column, kind in frame.dtypes.items() if kind.kind not in "iuf"]
        for column in words:
            codes, levels = pd.factorize(np.asarray(frame[column]))
            frame[column] = pd.Categorical.from_codes(
                codes, pd.Index(levels, object), validate=False
            )
        # Among words "NA" is a word too, and pandas may have taken some of them for numbers.
        if again := [
            c
            for c in words
            if frame[c].hasnans or frame[c].cat.categories.inferred_type != "string"
        ]:
            frame[again] = self._words(again)
        return frame

    def spelled(self, numbers: pd.Series) -> pd.Series:
        """A column of `cells` as it is written, since 007 is not 7."""
        if numbers.dtype.kind == "i":
            codes, levels = pd.factorize(numbers.to_numpy())
            levels = levels.astype(str)
            if self._has_lengths(numbers.name, np.char.str_len(levels)[codes]):
                return pd.Series(pd.Categorical.from_codes(codes, levels), numbers.index)
        return self._words([numbers.name])[numbers.name]

    def is_padded(self, column: str) -> bool:
        """Return whether a column of whole numbers is written as 007 is, in its first lines."""
        cells = self._read(usecols=[column], dtype=object, nrows=_PEEKED_LINES)[column]
        return bool(cells.str.strip().str.match(r"0\d|\+").any())

    def _has_lengths(self, column: str, lengths: np.ndarray) -> bool:
        """Whether the first or last column's cells are so long, which spares parsing it again."""
        layout, text = self.layout, np.frombuffer(self.content, np.uint8)
        if column not in (layout.names[0], layout.names[-1]) or layout.spaced:
            return False
        starts = range(0, len(text), _PIECE)
        feeds = [[-1], *(np.flatnonzero(text[s : s + _PIECE] == 10) + s for s in starts)]
        ends = np.concatenate([*feeds, *[[len(text)]] * int(text[-1] != 10)])[layout.skip :]
        if len(ends) != len(lengths) + 1:
            return False
        last = ends[1:] - (text[ends[1:] - 1] == 13) - lengths - 1
        places = ends[:-1] + 1 + lengths if column == layout.names[0] else last
        return bool((text.take(places, mode="clip") == ord(layout.separator)).all())

    def _words(self, columns: list[str]) -> pd.DataFrame:
        return self._read(usecols=columns, dtype=object, na_values=[""])[columns].astype("category")

    def _read(self, **options: Any) -> pd.DataFrame:
        layout = self.layout
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                warnings.simplefilter("error", pd.errors.ParserWarning)  # Of cells that it drops.
                frame = pd.read_csv(
                    self.path or io.BytesIO(self.content),
                    sep=layout.separator,
                    decimal=layout.decimal or ".",
                    header=None,
                    names=layout.names,
                    index_col=False,
                    compression=None,
                    skiprows=layout.skip,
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
        frame.index += layout.skip + 1
        return frame
