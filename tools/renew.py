"""Rewrite the parameters page and every screenshot: python -m tools.renew"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from classifiers.models.registry import MODELS
from classifiers.utils.parameters import Param, as_text

ROOT = Path(__file__).parent.parent


def parameters_page() -> str:
    lines = ["# Presets and parameters", "", "<!-- Written by `python -m tools.renew`. -->"]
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


def take_screenshots() -> None:
    from PySide6.QtCore import QSettings
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from classifiers import Split
    from classifiers.regions.spec import Box
    from reml_gui.app import theme
    from reml_gui.app.window import MainWindow
    from reml_gui.state.controller import StudyController

    def wait(condition: Callable[[], object]) -> None:
        while not condition():
            QTest.qWait(50)

    def shoot(title: str, figure: str, path: str, whole: bool = False) -> None:
        wait(lambda: not controller.work.busy)
        page = (window.results.pages | window.results.reports)[title]
        window.results.tabs.setCurrentIndex(window.results.tab_number(title))
        wait(lambda: getattr(page, "report", True))
        QTest.qWait(1000)
        if figure:
            page.buttons[figure].click()
            wait(lambda: not page.view.image.isNull())
        (window if whole else window.results).grab().save(str(ROOT / path))

    app, folder = QApplication([]), TemporaryDirectory()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder.name)
    theme.apply("light")
    window = MainWindow(controller := StudyController())
    window.resize(1280, 720)
    window.show()
    window.files.open("example:digits-in-clutter")
    wait(lambda: controller.estimate)
    controller.regions.add(Box(8, 8, 8, 8, 2))
    controller.work.train()
    shoot("Confusion", "confusion", "assets/window.png", whole=True)
    controller.work.test_region()
    shoot("Did it help?", "", "docs/pictures/region-test.png")
    window.files.open("example:wine")
    wait(lambda: controller.data.training and not controller.data.dataset.image_shape)
    controller.document.start_anew()
    wait(lambda: controller.data.training)
    controller.study.data.set_split(Split(folds=5))
    controller.work.compare_all()
    shoot("Compare", "ranking", "docs/pictures/compare.png")
    window.leave()
    app.quit()
    folder.cleanup()


if __name__ == "__main__":
    (ROOT / "docs/parameters.md").write_text(parameters_page(), "utf-8")
    take_screenshots()
