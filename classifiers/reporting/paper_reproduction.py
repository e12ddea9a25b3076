"""The paper's comparison, written out: its table and its figures."""

import os
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from classifiers.core.result import Result
from classifiers.model_selection.paper_reproduction import PUBLISHED, Reproduction
from classifiers.models.registry import MODELS
from classifiers.reporting.figures.style import line_style, open_frame


def draw_reproduction(figure: Figure, found: Reproduction, names: list[str]) -> None:
    titles = list(dict.fromkeys(title for title, _ in found.scores))
    for axes, title in zip(figure.subplots(1, len(titles), squeeze=False)[0], titles, strict=True):
        models = [model for own, model in found.scores if own == title]
        for place, model in enumerate(models):
            values = 100 * np.array(found.scores[title, model])[:, 0]
            axes.plot(values, [place] * len(values), "o", alpha=0.6, color=line_style(0)["color"])
            if (title, model) in PUBLISHED:
                axes.plot(100 * PUBLISHED[title, model], place, "x", color=line_style(3)["color"])
        axes.set_yticks(range(len(models)), [MODELS[model].title for model in models])
        axes.set(title=title, xlabel="Test accuracy, %", ylim=(len(models) - 0.5, -0.5))
        open_frame(axes)
    figure.suptitle("Each seed (dots), and the published figures (crosses)")


def reproduce_into(
    folder: str | os.PathLike[str], out: str | os.PathLike[str], seeds: int
) -> Reproduction:
    """Run what `out` does not hold yet, and write `table.md` and the figures there."""
    from classifiers.model_selection.paper_reproduction import reproduce
    from classifiers.reporting.figures.catalogue import save_figure
    from classifiers.reporting.markup import markdown
    from classifiers.utils.writing import write_whole

    def keep(title: str, result: Result) -> None:
        save_figure(result, "reconstruction", Path(out, f"reconstruction-{title.lower()}.png"))

    found = reproduce(folder, out, seeds, keep)
    page = "\n\n".join([found.headline(), markdown(found.table()), *found.notes()])
    write_whole(Path(out, "table.md"), f"{page}\n".encode())
    save_figure(found, "reproduction", Path(out, "reproduction.png"))
    return found
