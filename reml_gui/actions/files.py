"""Opening data, studies and models, and saving studies."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from classifiers.io.source import DataSource
from classifiers.io.streams import SUFFIXES as DATA_SUFFIXES
from classifiers.storage.study import SUFFIX as STUDY_SUFFIX
from classifiers.utils.errors import InputError, counted
from reml_gui.state.controller import StudyController
from reml_gui.state.data import source_title
from reml_gui.state.recovery import Recovery
from reml_gui.widgets import dialogs

_DATA_PATTERNS = " ".join(f"*{suffix}" for suffix in DATA_SUFFIXES)
_DATA_FILTER = f"Data ({_DATA_PATTERNS} *idx*)"  # MNIST's files have "idx" in their names.
_STUDY_EXTENSION = STUDY_SUFFIX.removeprefix(".")


def _do_nothing() -> None:
    pass


class Files:
    """This asks the user which file to open or save, and whether unsaved work may be lost.

    No dialog blocks. So a method returns at once, and calls its `chosen` or `then` argument
    later, unless the user cancels.
    """

    def __init__(
        self, parent: QWidget, controller: StudyController, open_model: Callable[[str], None]
    ) -> None:
        self._parent = parent
        self._controller = controller
        self._open_model = open_model

    def open(self, path: str) -> None:
        """Open a study, a model or data, according to the path's extension."""
        if path.lower().endswith(STUDY_SUFFIX):
            self.open_study(path)
        elif path.lower().endswith(".reml"):
            self._open_model(path)
        else:
            self._controller.open(DataSource(path))

    def open_study(self, path: str) -> None:
        """Open a saved study, once the open one has been saved or given up."""
        self.after_saving(partial(self._controller.document.open, path))

    def choose(
        self,
        title: str,
        chosen: dialogs.Chosen,
        *,
        folder: bool = False,
        name_filter: str = _DATA_FILTER,
    ) -> None:
        """Ask for an existing file or folder, and call `chosen` with its path."""
        dialogs.choose(self._parent, title, chosen, None if folder else name_filter)

    def choose_reproduction(self) -> None:
        """Ask for the folders of the paper's data and of the results, then reproduce the paper."""

        def ask_for_output(data_folder: str) -> None:
            title = "Choose a folder for the results, or one with earlier results to continue"
            self.choose(title, partial(self._controller.work.reproduce, data_folder), folder=True)

        title = "Choose the folder that holds mnist, orl or small-norb"
        self.choose(title, ask_for_output, folder=True)

    def locate_data(self) -> None:
        """Ask where the study's missing data is now, and read it from there."""
        source = self._controller.data.source
        assert source
        was_folder = not Path(source.path).suffix
        title = f"Where is '{source_title(source)}' now?"
        self.choose(title, self._controller.document.relink, folder=was_folder)

    def choose_target(
        self, title: str, default_name: str, formats: Mapping[str, str], chosen: dialogs.Chosen
    ) -> None:
        """Ask where to write a file, and refuse a path that is one of the study's inputs.

        `formats` maps each extension that is offered to its name, as in {"csv": "CSV"}.
        """
        is_study = _STUDY_EXTENSION in formats

        def accept_unless_input(path: str) -> None:
            try:
                self._controller.require_not_an_input(path, is_study=is_study)
            except InputError as error:
                self._controller.problems.report("study" if is_study else "results", error)
            else:
                chosen(path)

        dialogs.choose_target(self._parent, title, default_name, formats, accept_unless_input)

    def save(self, then: Callable[[], object] = _do_nothing) -> None:
        """Save the study in its file, asking for one if it has none, and afterwards call `then`."""
        path = self._controller.document.path
        if path:
            self._save_to(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = _do_nothing) -> None:
        """Ask for a file, save the study in it, and afterwards call `then`."""

        def save_to_chosen(path: str) -> None:
            self._save_to(Path(path), then)

        old_path = self._controller.document.path
        name = old_path.name if old_path else "study"
        self.choose_target("Save the study", name, {_STUDY_EXTENSION: "Study"}, save_to_chosen)

    def _save_to(self, path: Path, then: Callable[[], object]) -> None:
        """Save the study, but ask first if that could overwrite what another window saved."""
        document = self._controller.document
        if not document.was_changed_elsewhere(path):
            document.save(path, then)
            return
        text = (
            f"'{path.name}' may have changed since this window opened or saved it, perhaps because "
            "it is open in a second window. You can keep the runs of both, with this window's "
            "settings, or save this study under another name."
        )
        answers: dialogs.Answers = {
            "Keep the runs of both": partial(document.save_with_runs_on_disk, then),
            "Save As…": partial(self.save_as, then),
            "Cancel": _do_nothing,
        }
        dialogs.ask(self._parent, "The study has changed on the disk", text, answers)

    def after_saving(self, then: Callable[[], object]) -> None:
        """Call `then`, which would lose a training or unsaved changes, once the user agrees."""
        if not self._controller.work.training:
            self._after_changes_are_saved(then)
            return

        def stop_training() -> None:
            self._controller.work.abandon()
            self._after_changes_are_saved(then)

        text = "Training is under way. If you stop it now, that run is lost."
        answers: dialogs.Answers = {"Stop training": stop_training, "Cancel": _do_nothing}
        dialogs.ask(self._parent, "Stop training?", text, answers, default="Cancel")

    def _after_changes_are_saved(self, then: Callable[[], object]) -> None:
        """Call `then` once any changes to the study have been saved or discarded."""
        if not self._controller.document.modified:
            then()
            return
        text = "The study has changes that are not saved."
        answers: dialogs.Answers = {
            "Save": partial(self.save, then),
            "Discard": then,
            "Cancel": _do_nothing,
        }
        dialogs.ask(self._parent, "Unsaved changes", text, answers)

    def offer_recovery(self) -> None:
        """Offer to restore a study that a window left unsaved, as after a crash."""
        abandoned = next(Recovery.abandoned(), None)
        if abandoned is None:
            return
        recovery, state = abandoned

        def discard_and_offer_next() -> None:
            recovery.remove()
            self.offer_recovery()

        study = f"A study on {source_title(state.source)}" if state.source else "A study"
        runs = counted(len(state.runs), "run")
        text = f"{study}, with {runs}, had not been saved when the toolbox ended unexpectedly."
        answers: dialogs.Answers = {
            "Restore": partial(self._controller.document.recover, recovery, state),
            "Discard": discard_and_offer_next,
            "Later": recovery.release,
        }
        dialogs.ask(self._parent, "Restore the study?", text, answers)
