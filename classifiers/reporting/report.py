"""A report in one file: data, split, settings, versions, figures and comparison."""

import base64
import os
import platform
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from classifiers.core.result import Result
from classifiers.model_selection.comparison import Comparison, Standing
from classifiers.model_selection.report import Report
from classifiers.models.registry import find_model
from classifiers.reporting import markup, result_tables
from classifiers.reporting.figures.catalogue import figure_bytes
from classifiers.reporting.figures.look import Look
from classifiers.reporting.pdf import Block, pdf
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import as_text
from classifiers.utils.paths import printable
from classifiers.utils.writing import write_whole

_PACKAGES = ("reml-toolbox", "numpy", "scipy", "scikit-learn", "torch")
_STYLE = (
    "body{font:15px/1.5 sans-serif;max-width:56em;margin:2em auto;padding:0 1em;color:#1a1a1a;"
    "background:#fff}img{max-width:100%;display:block;margin:1em 0}table{border-collapse:collapse;"
    "margin:1em 0}td,th{border-bottom:1px solid #ddd;padding:.2em .8em;text-align:right}"
    "td:first-child,th:first-child{text-align:left}h2{margin-top:2em}"
)


def save_report(
    runs: Result | Sequence[Result] | Mapping[str, Result],
    path: str | os.PathLike[str],
    reports: Mapping[str, Report] | None = None,
) -> None:
    """HTML that needs no other file, or PDF, by the path's ending. `runs` may have names."""
    path = Path(path)
    if (kind := path.suffix.lower()) not in (".html", ".htm", ".pdf"):
        raise InputError(f"End the name '{path.name}' in .html or .pdf.", "results")
    if not isinstance(runs, Mapping):
        listed = [runs] if isinstance(runs, Result) else runs
        runs = {f"{n}. {find_model(r.job.model).title}": r for n, r in enumerate(listed, 1)}
    blocks = list(_blocks(runs, reports or {}))
    with progress.stage("Drawing the report"):
        write_whole(path, pdf(blocks) if kind == ".pdf" else _html(blocks).encode())


def _blocks(runs: Mapping[str, Result], reports: Mapping[str, Report]) -> Iterator[Block]:
    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    yield "h1", "REML Toolbox report"
    yield "p", f"Written on {date.today()} with Python {platform.python_version()}, {versions}."
    by_split: dict[Any, dict[str, Result]] = {}
    for name, result in runs.items():  # Runs on different samples are never ranked together.
        by_split.setdefault((result.job.data.digest, result.job.split), {})[name] = result
    for own in by_split.values():
        first = next(iter(own.values()))
        source = first.job.data
        yield "h2", f"Data: {printable(Path(source.path).name)}"
        digest = str(source.digest)[:12]
        yield "p", f"{first.data}. Tested on {first.split}. The data's hash starts {digest}."
        yield from (("p", notice) for notice in first.notices)
        if len(own) > 1:
            yield from _report(
                "Comparison", Comparison.of([Standing.of(*pair) for pair in own.items()], {})
            )
        for name, result in own.items():
            yield from _run(name, result)
    for title, report in reports.items():
        yield from _report(title, report)


def _run(name: str, result: Result) -> Iterator[Block]:
    settings = "; ".join(f"{key} {as_text(value, 4)}" for key, value in result.parameters.items())
    yield "h2", name
    yield "p", result_tables.headline(result)
    facts = result_tables.facts(result) | {
        "Settings": f"{find_model(result.job.model).title}; {settings}"
    }
    yield from (("p", f"{title}: {text}") for title, text in facts.items())
    yield from (
        ("table", table(result)) for table in (result_tables.overall, result_tables.by_class)
    )
    yield from (
        ("p", text) for text in (result_tables.why_undefined(result), *result.warnings) if text
    )
    yield from (("figure", (result, own)) for own in result.figures if own != "confusion-percent")


def _report(title: str, report: Report) -> Iterator[Block]:
    yield from (("h2", title), ("p", report.headline()), ("table", report.table()))
    yield from (("p", note) for note in report.notes())
    yield from (("figure", (report, name)) for name in report.figures)


def _html(blocks: list[Block]) -> str:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Report</title>',
        f"<style>{_STYLE}</style>",
    ]
    for kind, content in progress.track(blocks):
        if kind == "figure":
            image = base64.b64encode(
                figure_bytes(content[0], content[1], "png", Look(dpi=130))
            ).decode()
            parts.append(f'<img alt="{content[1]}" src="data:image/png;base64,{image}">')
        else:
            parts.append(
                markup.html(content) if kind == "table" else f"<{kind}>{escape(content)}</{kind}>"
            )
    return "\n".join([*parts, "</html>"])
