"""Check that an installed toolbox does the main job, through the command and the window.

Run this as a file, with the installation's Python, from a folder that may be written in.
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
CHECKOUT = Path(__file__).parent.parent
TIMEOUT_SECONDS = 120
POLL_MILLISECONDS = 20


def python_files(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*.py")}


def check_package(package: str) -> None:
    """Assert that the package is imported from the installation, and has all of its files."""
    installed = Path(import_module(package).__file__).parent
    assert installed.is_relative_to(sys.prefix), f"{installed} is not the installed one."
    missing = python_files(CHECKOUT / package) - python_files(installed)
    assert not missing, f"The installed {package} lacks {missing}."


def run_reml(arguments: str) -> dict:
    """Run the installed `reml` command, and return the JSON that it prints."""
    reml = Path(sysconfig.get_path("scripts")) / "reml"
    command = [reml, *arguments.split(), "--json"]
    finished = subprocess.run(command, check=True, stdout=subprocess.PIPE)
    return json.loads(finished.stdout)


def check_command() -> None:
    """Assert that the command trains, draws figures, saves a model and predicts with it."""
    training = run_reml(
        f"train {EXAMPLE} --model re-ml-elm --region rect:8,8,8,8@2 --plots plots --save m.reml"
    )
    assert training["accuracy"] > 0.94
    assert Path("plots/confusion.png").exists()
    prediction = run_reml(f"predict m.reml {EXAMPLE}")
    assert prediction["accuracy"] > 0.97


def check_window() -> None:
    """Assert that the window trains, draws a figure, and has its manual and icon."""
    # Worker processes import this file again, and must not load Qt.
    from PySide6.QtCore import QSettings
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from reml_gui.app import theme
    from reml_gui.app.window import MainWindow
    from reml_gui.state.controller import StudyController

    def wait_until(condition: Callable[[], object]) -> None:
        """Let Qt work until the condition holds."""
        deadline = monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert monotonic() < deadline, f"The window took over {TIMEOUT_SECONDS} seconds."
            QTest.qWait(POLL_MILLISECONDS)

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "settings")
    app = QApplication([])
    controller = StudyController()
    window = MainWindow(controller)
    theme.apply("light")
    window.show()

    window.files.open(EXAMPLE)
    wait_until(lambda: controller.estimate)
    window.training.start.click()
    wait_until(lambda: controller.study.history.runs)
    assert controller.study.history.runs[0].accuracy > 0.88

    results = window.results
    results.tabs.setCurrentIndex(results.tab_number("Confusion"))
    wait_until(lambda: not results.pages["Confusion"].view.image.isNull())

    window.commands["tutorial"].trigger()
    assert "Ten minutes" in window.manual.browser.toPlainText()
    assert (window.manual.folder / "pictures/compare.png").exists()
    assert not theme.icon().isNull()
    window.leave()
    app.quit()


if __name__ == "__main__":
    os.environ.update(QT_QPA_PLATFORM="offscreen", REML_CACHE="cache", REML_STATE="state")
    check_package("classifiers")
    check_package("reml_gui")
    check_command()
    check_window()
    print("The installed toolbox does the main job.")
