"""The paper's comparison, written out: its table and its figures."""

import os
from pathlib import Path

from classifiers.core.result import Result
from classifiers.model_selection.paper_reproduction import Reproduction, reproduce
from classifiers.reporting.figures.catalogue import save_figure
from classifiers.reporting.markup import markdown
from classifiers.utils.writing import write_whole


def reproduce_into(
    folder: str | os.PathLike[str], out: str | os.PathLike[str], seeds: int
) -> Reproduction:
    """Repeat the paper's runs on the data in `folder`, and write `table.md` and figures to `out`.

    Runs that `out` already holds are not repeated.
    """

    def save_reconstruction(dataset: str, result: Result) -> None:
        save_figure(result, "reconstruction", Path(out, f"reconstruction-{dataset.lower()}.png"))

    reproduction = reproduce(folder, out, seeds, save_reconstruction)
    paragraphs = [reproduction.headline(), markdown(reproduction.table()), *reproduction.notes()]
    page = "\n\n".join(paragraphs) + "\n"
    write_whole(Path(out, "table.md"), page.encode())
    save_figure(reproduction, "reproduction", Path(out, "reproduction.png"))
    return reproduction
