"""The main job, through the command and the window, by the Python of an installed toolbox.

Run it as a file, from a folder that may be written in.
"""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import monotonic

EXAMPLE = "example:digits-in-clutter"


def command(line: str) -> dict:
    words = [Path(sysconfig.get_path("scripts")) / "reml", *line.split(), "--json"]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)


def window() -> None:
    from PySide6.QtCore import QSettings
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from reml_gui.app import theme
    from reml_gui.app.window import MainWindow
    from reml_gui.state.controller import StudyController

    def wait(condition: Callable[[], object]) -> None:
        end = monotonic() + 120
        while not condition():
            assert monotonic() < end
            QTest.qWait(20)

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "settings")
    app, own = QApplication([]), MainWindow(StudyController())
    theme.apply("light")
    own.show()
    own.files.open(EXAMPLE)
    wait(lambda: own.controller.estimate)
    own.training.start.click()
    wait(lambda: own.controller.study.history.runs)
    own.results.tabs.setCurrentIndex(1)
    wait(lambda: not own.results.pages["Confusion"].view.image.isNull())
    own.commands["tutorial"].trigger()
    assert "Ten minutes" in own.manual.browser.toPlainText()
    assert (own.manual.folder / "pictures/compare.png").exists()
    assert own.controller.study.history.runs[0].accuracy > 0.88 and not theme.icon().isNull()
    own.leave()
    app.quit()


if __name__ == "__main__":
    os.environ.update(QT_QPA_PLATFORM="offscreen", REML_CACHE="cache", REML_STATE="state")
    for package in ("classifiers", "reml_gui"):
        installed = Path(import_module(package).__file__).parent
        assert installed.is_relative_to(sys.prefix), f"{installed} is not the installed one."
        source = Path(__file__).parent.parent / package
        lacking = {p.relative_to(source) for p in source.rglob("*.py")}
        lacking -= {p.relative_to(installed) for p in installed.rglob("*.py")}
        assert not lacking, f"The installed {package} lacks {lacking}."
    line = f"train {EXAMPLE} --model re-ml-elm --region rect:8,8,8,8@2 --plots plots --save m.reml"
    assert command(line)["accuracy"] > 0.94 and Path("plots/confusion.png").exists()
    assert command(f"predict m.reml {EXAMPLE}")["accuracy"] > 0.97
    window()
    print("The installed toolbox does the main job.")
