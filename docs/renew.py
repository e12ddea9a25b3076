"""Rewrite the parameters page and the README's screenshot: python -m docs.renew"""

from collections.abc import Callable
from pathlib import Path

from classifiers.models.registry import MODELS
from classifiers.parameters import Param, as_text

ROOT = Path(__file__).parent.parent


def parameters_page() -> str:
    lines = ["# Presets and parameters", "", "<!-- Written by `python -m docs.renew`. -->"]
    owners: dict[Param, list[str]] = {}
    for name, entry in MODELS.items():
        form = entry.form()
        lines += ["", f"## {entry.title}", "", f"`{name}`, `{entry.estimator().__name__}`", ""]
        lines += ["| Preset | About | Sets |", "|---|---|---|"]
        for title, preset in form.presets.items():
            sets = [f"`{key}={as_text(value)}`" for key, value in preset.parameters.items()]
            sets += [f"region `{spec}`" for spec in preset.regions or ()]
            lines.append(f"| `{title}` | {preset.summary} | {', '.join(sets)} |")
        for param in form.parameters.values():
            owners.setdefault(param, []).append(entry.title)
    lines += [
        "",
        "## Parameters",
        "",
        "| Name | Of | Default | Takes | Meaning |",
        "|---" * 5 + "|",
    ]
    for param, titles in owners.items():
        of = "all" if len(titles) == len(MODELS) else ", ".join(titles)
        default = as_text(param.default)
        lines.append(f"| `{param.name}` | {of} | `{default}` | {param.legal} | {param.help} |")
    return "\n".join(lines) + "\n"


def take_screenshot(path: Path) -> None:
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from classifiers import DataSource
    from classifiers.regions.spec import Box
    from reml_gui import theme
    from reml_gui.state.study import Study
    from reml_gui.window import MainWindow

    def wait(condition: Callable[[], object]) -> None:
        while not condition():
            QTest.qWait(50)

    app = QApplication([])
    theme.apply("light")
    study = Study()
    window = MainWindow(study)
    window.resize(1280, 720)
    window.show()
    study.open(DataSource("example:digits-in-clutter"))
    wait(lambda: study.estimate)
    study.regions.add(Box(8, 8, 8, 8, 2))
    study.work.train()
    wait(lambda: study.work.training is None)
    window.results.tabs.setCurrentIndex(1)
    wait(lambda: not window.results.pages["Confusion"].view.image.isNull())
    window.grab().save(str(path))
    window.leave()
    app.quit()


if __name__ == "__main__":
    (ROOT / "docs/parameters.md").write_text(parameters_page(), "utf-8")
    take_screenshot(ROOT / "assets/window.png")
