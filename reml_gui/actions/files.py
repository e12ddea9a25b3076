"""Opening data, studies and models, and saving studies."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.io.source import DataSource
from classifiers.io.streams import SUFFIXES
from classifiers.storage.study import SUFFIX
from classifiers.utils.errors import InputError, counted
from reml_gui.state.data import source_title
from reml_gui.state.recovery import Recovery
from reml_gui.widgets import dialogs

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow

DATA = f"Data ({' '.join(f'*{suffix}' for suffix in SUFFIXES)} *idx*)"


class Files:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._controller = window, window.controller

    def open(self, path: str) -> None:
        """Whatever it is."""
        if path.lower().endswith(SUFFIX):
            self.open_study(path)
        elif path.lower().endswith(".reml"):
            self._window.results.open_model(path)
        else:
            self._controller.open(DataSource(path))

    def open_study(self, path: str) -> None:
        self.after_saving(partial(self._controller.document.open, path))

    def choose(
        self, title: str, chosen: dialogs.Chosen, folder: bool = False, kinds: str = DATA
    ) -> None:
        dialogs.choose(self._window, title, chosen, None if folder else kinds)

    def choose_reproduction(self) -> None:
        def ask_for_output(folder: str) -> None:
            start = partial(self._controller.work.reproduce, folder)
            self.choose("Choose a folder for the results, or one to go on in", start, True)

        self.choose("Choose the folder that holds mnist, orl or small-norb", ask_for_output, True)

    def locate_data(self) -> None:
        source = self._controller.data.source
        assert source
        self.choose(
            f"Where is '{source_title(source)}' now?",
            self._controller.document.relink,
            not Path(source.path).suffix,
        )

    def choose_target(
        self, title: str, name: str, kinds: Mapping[str, str], chosen: dialogs.Chosen
    ) -> None:
        """Ask where to write a file. One of the study's inputs is refused."""
        is_study = SUFFIX[1:] in kinds

        def check(path: str) -> None:
            try:
                self._controller.require_not_an_input(path, is_study)
            except InputError as error:
                self._controller.problems.report("study" if is_study else "results", error)
            else:
                chosen(path)

        dialogs.choose_target(self._window, title, name, kinds, check)

    def save(self, ask: bool = False, then: Callable[[], object] = lambda: None) -> None:
        document = self._controller.document
        if document.path and not ask:
            self._save_to(document.path, then)
        else:
            name, kinds = document.path.name if document.path else "study", {SUFFIX[1:]: "Study"}
            self.choose_target(
                "Save the study", name, kinds, lambda p: self._save_to(Path(p), then)
            )

    def _save_to(self, path: Path, then: Callable[[], object]) -> None:
        document = self._controller.document
        if not document.was_changed_elsewhere(path):
            document.save(path, then)
            return
        text = (
            f"'{path.name}' may have changed since this window opened or saved it, as when it is "
            "open in a second window. You can save the runs of both, with this window's settings, "
            "or save this study under another name."
        )
        answers: dialogs.Answers = {
            "Keep the runs of both": partial(document.save_with_runs_on_disk, then),
            "Save As…": partial(self.save, True, then),
            "Cancel": lambda: None,
        }
        dialogs.ask(self._window, "The study has changed on the disk", text, answers)

    def after_saving(self, then: Callable[[], object]) -> None:
        """Do what would lose a training or unsaved changes, once the user has agreed to that."""
        if not self._controller.work.training:
            self._after_changes_are_saved(then)
            return

        def stop() -> None:
            self._controller.work.abandon()
            self._after_changes_are_saved(then)

        text = "Training is under way. If you go on, it is stopped, and that run is lost."
        answers: dialogs.Answers = {"Stop training": stop, "Cancel": lambda: None}
        dialogs.ask(self._window, "Stop training?", text, answers, default="Cancel")

    def _after_changes_are_saved(self, then: Callable[[], object]) -> None:
        if not self._controller.document.modified:
            then()
            return
        answers: dialogs.Answers = {
            "Save": partial(self.save, then=then),
            "Discard": then,
            "Cancel": lambda: None,
        }
        dialogs.ask(
            self._window, "Unsaved changes", "The study has changes that are not saved.", answers
        )

    def offer_recovery(self) -> None:
        if (found := next(Recovery.abandoned(), None)) is None:
            return
        recovery, state = found
        data = f" on {source_title(state.source)}" if state.source else ""
        runs = counted(len(state.runs), "run")
        text = f"A window ended without saving its study{data}, with {runs}."

        def discard() -> None:
            recovery.remove()
            self.offer_recovery()

        answers: dialogs.Answers = {
            "Restore": partial(self._controller.document.recover, recovery, state),
            "Discard": discard,
            "Later": recovery.release,
        }
        dialogs.ask(self._window, "Restore the study?", text, answers)
