"""Rewrite the parameters page and every screenshot: python -m tools.renew"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from classifiers import Split
from classifiers.models.registry import MODELS, Entry
from classifiers.regions.spec import Box
from classifiers.utils.parameters import Param, as_text
from reml_gui.app import theme
from reml_gui.app.window import MainWindow
from reml_gui.state.controller import StudyController

ROOT = Path(__file__).parent.parent


def parameters_page() -> str:
    """Return the manual's page of presets and parameters, as Markdown."""
    lines = ["# Presets and parameters", "", "<!-- Written by `python -m tools.renew`. -->"]
    for name, entry in MODELS.items():
        lines += _presets_section(name, entry)
    lines += _parameters_section()
    return "\n".join(lines) + "\n"


def _presets_section(name: str, entry: Entry) -> list[str]:
    """Return the lines on one classifier: its names, and a table of its presets."""
    lines = ["", f"## {entry.title}", "", f"`{name}`, `{entry.estimator().__name__}`", ""]
    lines += ["| Preset | About | Sets |", "|---|---|---|"]
    for title, preset in entry.form().presets.items():
        settings = [f"`{key}={as_text(value)}`" for key, value in preset.parameters.items()]
        settings += [f"region `{spec}`" for spec in preset.regions or ()]
        lines.append(f"| `{title}` | {preset.summary} | {', '.join(settings)} |")
    return lines


def _parameters_section() -> list[str]:
    """Return the lines of the table that has each parameter once, with its classifiers."""
    classifiers_by_param: dict[Param, list[str]] = {}
    for entry in MODELS.values():
        for param in entry.form().parameters.values():
            classifiers_by_param.setdefault(param, []).append(entry.title)
    lines = ["", "## Parameters", ""]
    lines += ["| Name | Of | Default | Takes | Meaning |", "|---|---|---|---|---|"]
    for param, titles in classifiers_by_param.items():
        owners = "all" if len(titles) == len(MODELS) else ", ".join(titles)
        default = as_text(param.default)
        lines.append(f"| `{param.name}` | {owners} | `{default}` | {param.legal} | {param.help} |")
    return lines


def take_screenshots() -> None:
    """Open the window with settings that are not the user's, and save each screenshot."""
    app = QApplication([])
    with TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        theme.apply("light")
        window = MainWindow(StudyController())
        window.resize(1280, 720)
        window.show()
        _shoot_a_region(window)
        _shoot_a_comparison(window)
        window.leave()
        app.quit()


def _shoot_a_region(window: MainWindow) -> None:
    """Save the whole window after training with a region, and then the test of that region."""
    controller = window.controller
    window.files.open("example:digits-in-clutter")
    _wait_until(lambda: controller.estimate)
    controller.regions.add(Box(8, 8, 8, 8, weight=2))
    controller.work.train()
    _open_tab(window, "Confusion", "confusion")
    window.grab().save(str(ROOT / "assets/window.png"))
    controller.work.test_region()
    _open_tab(window, "Did it help?")
    window.results.grab().save(str(ROOT / "docs/pictures/region-test.png"))


def _shoot_a_comparison(window: MainWindow) -> None:
    """Save the ranking of all classifiers on a table, in a new study."""
    controller = window.controller
    data = controller.data
    window.files.open("example:wine")
    _wait_until(lambda: data.training and data.dataset and not data.dataset.image_shape)
    controller.document.start_anew()
    _wait_until(lambda: data.training)
    controller.study.data.set_split(Split(folds=5))
    controller.work.compare_all()
    _open_tab(window, "Compare", "ranking")
    window.results.grab().save(str(ROOT / "docs/pictures/compare.png"))


def _open_tab(window: MainWindow, title: str, figure: str | None = None) -> None:
    """Wait for the work to end, open a tab of Results, and wait until it is filled."""
    results = window.results
    _wait_until(lambda: not window.controller.work.busy)
    results.tabs.setCurrentIndex(results.tab_number(title))
    if title in results.reports:
        _wait_until(lambda: results.reports[title].report)
    QTest.qWait(1000)  # For the layout to settle.
    if figure:
        page = (results.pages | results.reports)[title]
        page.buttons[figure].click()
        _wait_until(lambda: not page.view.image.isNull())


def _wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QTest.qWait(50)


if __name__ == "__main__":
    (ROOT / "docs/parameters.md").write_text(parameters_page(), "utf-8")
    take_screenshots()
