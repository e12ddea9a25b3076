"""The options that ask for files, and the writing of those files.

Imports are inside the functions, since most commands need neither matplotlib nor pandas.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from classifiers.cli.options import option
from classifiers.reporting.figures.look import FONT, FORMATS, Look
from classifiers.utils.errors import InputError
from classifiers.utils.writing import make_folder, require_not_an_input


@dataclass(frozen=True)
class Outputs:
    """These are the figures, tables and report that a command is to write."""

    plots: Path | None  # A folder.
    plot_format: str
    look: Look
    exports: list[Path]
    report: Path | None

    def require_none_among(self, inputs: Sequence[str | Path], *further: Path | None) -> None:
        """Raise InputError if one of its files, or of the `further` outputs, is an input."""
        paths = [*self.exports, self.report, *further]
        if self.plots is not None:
            from classifiers.reporting.figures.catalogue import FIGURES

            paths += [self.plots / f"{name}.{self.plot_format}" for name in FIGURES]
        for path in paths:
            if path is not None:
                require_not_an_input(path, inputs)

    def draw(self, subject: Any) -> None:
        """Write all figures of a result or a report, if figures were asked for."""
        if self.plots is not None:
            from classifiers.reporting.figures.catalogue import save_figures

            save_figures(subject, self.plots, self.plot_format, self.look)

    def write(self, subject: Any, runs: list[Any], reports: dict[str, Any] | None = None) -> None:
        """Write the subject's figures and tables, and the report of the runs and `reports`."""
        self.draw(subject)
        for path in self.exports:
            from classifiers.reporting.table_export import save_tables

            save_tables(subject, path)
        if self.report is not None:
            from classifiers.reporting.report import save_report

            save_report(runs, self.report, reports)


def output_options(
    plots: Annotated[Path | None, option("Write the figures into this folder.", "DIR")] = None,
    plot_format: Annotated[str, option("png (the default), svg or pdf.", "FORMAT")] = "png",
    plot_size: Annotated[str | None, option("Width x height in cm, such as 12x9.", "WxH")] = None,
    dpi: Annotated[int, option("The figures' resolution (200).", "N")] = 200,
    font_size: Annotated[float, option("In points (9).", "N")] = FONT,
    export: Annotated[
        list[Path] | None, option("Write tables to .csv, .xlsx, .mat, .tex or .md.", "FILE")
    ] = None,
    report: Annotated[Path | None, option("Write a report, as .html or .pdf.", "FILE")] = None,
) -> Outputs:
    """Return the files to write. Raise InputError now, not after training, if one has no place."""
    if plot_format not in FORMATS:
        raise InputError(f"--plot-format takes {', '.join(FORMATS)}, not '{plot_format}'.")
    look = Look(_centimetres(plot_size) if plot_size else None, dpi, font_size)
    if plots is not None:
        make_folder(plots)
    for path in export or ():
        require_place(path, ".csv", ".xlsx", ".mat", ".tex", ".md")
    require_place(report, ".html", ".pdf")
    return Outputs(plots, plot_format, look, export or [], report)


def _centimetres(size: str) -> tuple[float, float]:
    """Return the width and the height in a text such as "12x9"."""
    try:
        width, height = map(float, size.lower().split("x"))
    except ValueError:
        raise InputError(f"--plot-size takes centimetres, such as 12x9, not '{size}'.") from None
    return width, height


def require_place(path: Path | None, *endings: str) -> None:
    """Raise InputError if a file cannot be written at `path`, or has none of the `endings`."""
    if path is None:
        return
    if endings and path.suffix.lower() not in endings:
        raise InputError(f"End the name '{path.name}' in {' or '.join(endings)}.")
    try:
        has_no_place = path.is_dir() or not path.absolute().parent.is_dir()
        os.lstat(path)  # It fails for a name that is too long, or in a closed folder.
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Choose another place."
        ) from None
    if has_no_place:
        raise InputError(f"Cannot write '{path}'. Give a file's name in a folder that exists.")
