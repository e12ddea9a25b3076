"""The wide benchmark's tables and plot, as the manual has them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks import interfaces
from classifiers.models.registry import MODELS

if TYPE_CHECKING:
    from benchmarks.measuring import Run
    from benchmarks.wide import Contest

DOCS = Path(__file__).parent.parent / "docs"
HEADER = (
    "| Data | Classifier | Peer | Fit, s | Speed-up | In float32 | Batch, ms | One row, ms "
    "| Accuracy, % | Memory, MiB |\n" + "|---" * 10 + "|"
)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.2g}"


def line(case: "Contest") -> str:
    def both(field: str, factor: float = 1, form: str = "") -> str:
        values = (run and factor * getattr(run, field) for run in (case.ours, case.theirs))
        return " / ".join(
            "–" if v is None else f"{v:{form}}" if form else _short(v) for v in values
        )

    def ratio(run: "Run") -> str:
        return ("> " if case.theirs is None else "") + f"{_short(case.their_seconds / run.fit)}×"

    cells = (
        *(case.shape, MODELS[case.name].title, case.peer, both("fit")),
        *(
            f"**{ratio(case.ours)}**",
            "" if case.in_float32 is case.ours else ratio(case.in_float32),
        ),
        *(both("predict", 1000), both("one_row", 1000), both("accuracy", form=".1f")),
        both("growth", form=",.0f"),
    )
    return f"| {' | '.join(cells)} |"


def estimates(contests: list["Contest"]) -> str:
    """How the estimates compare with fits that take over a second, or over 100 MiB."""
    lines = []
    for place, (name, field, least) in enumerate((("Time", "fit", 1), ("Memory", "growth", 100))):
        ratios = {
            f"{MODELS[c.name].title} on {c.shape}": c.ours.expected[place] / getattr(c.ours, field)
            for c in contests
            if getattr(c.ours, field) > least
        }
        wrong = [f"{case} ({r:.1f}×)" for case, r in ratios.items() if not 0.5 <= r <= 2]
        lines.append(
            f"- {name}: within a factor of two in {len(ratios) - len(wrong)} of {len(ratios)} cases"
            + (f". Not for {', '.join(wrong)}." if wrong else ".")
        )
    return "\n".join(lines)


def plot(lines: list[str], path: Path) -> None:
    """From the table's own lines. A peer that was stopped stands at the time that it had."""
    from matplotlib.figure import Figure

    figure = Figure((7.5, 5.2), layout="constrained")
    axes = figure.subplots()
    ends = [3e-4, 300]
    for ratio, style in ((1, "-"), (2, "--")):
        name = "twice as fast" if ratio == 2 else "level"
        axes.plot(ends, [end / ratio for end in ends], style, color="0.5", lw=1, label=name)
    cells = [line.strip("| ").split(" | ") for line in lines]
    for shape, marker in zip(dict.fromkeys(row[0] for row in cells), "osD^vP", strict=True):
        pairs = [(row[3].split()[0], row[4].strip("*>× ")) for row in cells if row[0] == shape]
        points = [(float(fit) * float(ratio), float(fit)) for fit, ratio in pairs]
        axes.scatter(*zip(*points, strict=True), marker=marker, label=shape, alpha=0.8)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends)
    axes.set(xlabel="The peer's fit, s", ylabel="Our fit, s (lower is better)")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def write(contests: list["Contest"], ways: dict[str, interfaces.Ways], hardware: str) -> None:
    """Into the page, between its marks. With no `ways`, only these contests' lines change."""
    page = DOCS / "speed.md"
    text = page.read_text("utf-8")

    def between(name: str) -> re.Match[str]:
        return re.search(rf"(?s)<!-- {name} -->\n\n?(.*?)\n?\n<!-- end -->", text)

    earlier = [] if ways else between("contests")[1].splitlines()[2:]
    by_case = {tuple(row.split("|")[1:3]): row for row in [*earlier, *map(line, contests)]}
    parts = {"contests": "\n".join([HEADER, *by_case.values()])}
    if ways:
        parts |= {"machine": f"{hardware}.", "estimates": estimates(contests)}
        parts["interfaces"] = interfaces.table(ways)
    for name, part in parts.items():
        text = text.replace(between(name)[0], f"<!-- {name} -->\n\n{part}\n\n<!-- end -->")
    page.write_text(text, "utf-8")
    plot(list(by_case.values()), DOCS / "pictures/speed.png")
