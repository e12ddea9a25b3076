"""Panel 1: what to read, how to read it, and how to split it."""

from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from classifiers.data.dataset import Precaution
from classifiers.evaluation.splits import DEFAULT_HOLDOUT, DEFAULT_SEALED, Split
from classifiers.io.source import DataSource
from reml_gui.actions.files import Files
from reml_gui.actions.menus import Actions
from reml_gui.state.controller import StudyController
from reml_gui.state.data import source_title
from reml_gui.state.problems import for_window
from reml_gui.widgets.controls import (
    Button,
    Card,
    Choice,
    Disclosure,
    Number,
    ProgressBar,
    label,
    menu_button,
    problem_label,
    row,
    show_text,
    tip,
)
from reml_gui.widgets.read_options import BASIC, FURTHER, ReadOptions

_ITS_TEST_SET = "Its own test set"
_HOLDOUT = "Holdout"
_CROSS_VALIDATION = "Cross-validation"
_DEFAULT_FOLDS = 5
_LARGEST_SEED = 2**31 - 1

_KIND_HELP = (
    "Holdout keeps some samples out of training, and tests on them. Cross-validation trains once "
    "for each fold, so that every sample is tested. Every class is split in the same proportion."
)
_HOLDOUT_HELP = "The percentage of samples that is kept out of training, as the test set."
_FOLDS_HELP = "The number of folds. Each is tested on once, by a model trained on the others."
_SEED_HELP = "Another seed gives another split, and other random weights."
_SEAL_HELP = (
    "Set samples aside for one fair, final score: the data's own test set, or else a fifth of it. "
    "No model sees them until you choose Test on the Sealed Set, under History."
)
_UNDO_HELP = (
    "The toolbox took precautions so that the score is not too good, such as leaving out a column "
    "that gives the answer away. You can undo each of them."
)


class LoadData(Card):
    """This panel opens data, says what was read, and sets how it is split for testing."""

    def __init__(
        self, controller: StudyController, actions: Actions, files: Files, examples: QMenu
    ) -> None:
        super().__init__("Load Data", 1, "data.md")
        self._data = controller.data
        self._problems = controller.problems
        self._options_opened_for: DataSource | None = None  # If an error opened Options.
        self._precautions: tuple[Precaution, ...] = ()  # Those that the Undo menu lists.
        self._add_open_buttons(actions, examples)
        self._add_status(actions)
        self.basic = ReadOptions(BASIC, controller.data, files)
        self.body.addWidget(self.basic)
        self._add_split_fields()
        self._add_further_options(actions, files)
        self.fields = self.basic.fields | self.further.fields

        controller.data.reading.connect(self._show_source)
        controller.data.changed.connect(self._show_split)
        self._show_source()
        self._show_split()

    def _add_open_buttons(self, actions: Actions, examples: QMenu) -> None:
        self.open_file = Button(actions["open_file"], "Open file…")
        self.open_folder = Button(actions["open_folder"], "Open folder…")
        self.examples = QPushButton("Examples")
        self.examples.setMenu(examples)
        self.body.addLayout(row(self.open_file, self.open_folder, self.examples, None))

    def _add_status(self, actions: Actions) -> None:
        """Add any error and its remedies, the progress of reading, and what was read."""
        self.problem = problem_label(self._problems, "study", "data", "outdated", "split")
        self.locate = Button(actions["locate"], "Locate…")
        self.accept_data = Button(actions["accept_data"], "Use it as it is")
        self.reload = Button(actions["reload"], "Reload")
        self.body.addWidget(self.problem)
        self.body.addLayout(row(self.locate, self.accept_data, self.reload, None))

        self.reading = label(look="muted", wrap=True)
        self.cancel = Button(actions["cancel"], "Cancel")
        self.bar = ProgressBar("Progress of reading")
        reading_row = row(self.reading, self.cancel)
        reading_row.setStretchFactor(self.reading, 1)
        self.body.addLayout(reading_row)
        self.body.addWidget(self.bar)

        self.title = label(look="heading", wrap=True)
        self.description = label(wrap=True)
        self.notices = label(look="muted", wrap=True)
        self.undo = menu_button("Undo a precaution", QMenu(self))
        self.undo.setToolTip(tip(_UNDO_HELP))
        for widget in (self.title, self.description, self.notices):
            self.body.addWidget(widget)
        self.body.addLayout(row(self.undo, None))

    def _add_split_fields(self) -> None:
        """Add the fields that set the test samples, the seed and the sealed set."""
        self.kind = Choice("Test on")
        self.kind.setToolTip(tip(_KIND_HELP))
        self.holdout = Number("Holdout", 1, 99, _HOLDOUT_HELP, width=62)
        self.holdout.setSuffix(" %")
        self.holdout.show_value(round(100 * DEFAULT_HOLDOUT))
        self.folds = Number("Folds", 2, 1000, _FOLDS_HELP, width=62)
        self.folds.show_value(_DEFAULT_FOLDS)
        self.seed = Number("Seed", 0, _LARGEST_SEED, _SEED_HELP, width=50)
        self.seal = QCheckBox("Seal a final test set")
        self.seal.setToolTip(tip(_SEAL_HELP))

        layout = row(
            label("Test on"), self.kind, self.holdout, self.folds, label("seed", "muted"), self.seed
        )
        layout.setSpacing(5)
        layout.setContentsMargins(0, 0, 0, 0)
        self._split_row = QWidget()
        self._split_row.setLayout(layout)
        self.body.addWidget(self._split_row)
        self.body.addWidget(self.seal)

        self.kind.activated.connect(self._store_split)
        self.seal.clicked.connect(self._store_split)
        for number in (self.holdout, self.folds, self.seed):
            number.valueChanged.connect(self._store_split)

    def _add_further_options(self, actions: Actions, files: Files) -> None:
        """Add the buttons for columns and classes, and the options that are folded away."""
        self.columns = Button(actions["columns"], "Columns…")
        self.classes = Button(actions["classes"], "Classes…")
        self.options = Disclosure("Options")
        self.further = ReadOptions(FURTHER, self._data, files)
        self.body.addLayout(row(self.columns, self.classes, None, self.options))
        self.body.addWidget(self.further)
        self.further.hide()
        self.options.toggled.connect(self.further.setVisible)

    def _store_split(self) -> None:
        """Make the split that the fields describe the study's."""
        kind = self.kind.currentText()
        holdout = self._holdout_to_store() if kind == _HOLDOUT else None
        folds = self.folds.value() if kind == _CROSS_VALIDATION else None
        sealed = DEFAULT_SEALED if self.seal.isChecked() else None
        self._data.choose_split(Split(holdout, folds, self.seed.value(), sealed))

    def _holdout_to_store(self) -> float | None:
        """Return the holdout, or None where that means the same, so that it is one split, not two.

        None does not mean the default holdout if the data's own test set could be used instead.
        """
        holdout = self.holdout.value() / 100
        dataset = self._data.dataset
        could_use_test_set = dataset and dataset.test and not self.seal.isChecked()
        return holdout if holdout != DEFAULT_HOLDOUT or could_use_test_set else None

    def _show_source(self) -> None:
        """Show what is being read and what is open, with the buttons that apply."""
        data = self._data
        self._show_progress()
        self._show_description()
        self._offer_undoing()
        self.reload.setVisible(data.is_outdated and data.progress is None)
        self.locate.setVisible(data.is_lost)
        self.accept_data.setVisible(data.has_changed)
        self.columns.setVisible("columns" in data.offers)
        self.classes.setVisible("classes" in data.offers)
        self.options.setVisible(data.asked is not None)
        self._open_options_if_needed()

    def _show_progress(self) -> None:
        """Show the stage, the bar and Cancel while data is being read."""
        data = self._data
        is_reading = data.progress is not None
        stage = f"{source_title(data.asked)}: {data.stage}…" if data.asked and is_reading else ""
        show_text(self.reading, stage)
        self.bar.setVisible(is_reading)
        self.bar.show_share(data.progress or 0)
        self.cancel.setVisible(is_reading)

    def _show_description(self) -> None:
        """Show the open data's name and size, and the reader's notices."""
        data = self._data
        prefix = "Still open: " if self._problems["data"] and data.dataset else ""
        show_text(self.title, prefix + source_title(data.source) if data.source else "")
        show_text(self.description, data.loaded.description if data.loaded else "")
        notices = data.dataset.notices if data.dataset else ()
        show_text(self.notices, "\n".join(map(for_window, notices)))

    def _open_options_if_needed(self) -> None:
        """Open Options when one would mend the error, and close them again for the next file."""
        asked = self._data.asked
        opened_for = self._options_opened_for
        is_needed = self._problems.option("data") is not None
        if is_needed and not self.options.isChecked():
            self.options.setChecked(True)
            self._options_opened_for = asked
        elif not is_needed and opened_for and asked and asked.path != opened_for.path:
            self.options.setChecked(False)
            self._options_opened_for = None

    def _offer_undoing(self) -> None:
        """List the reader's precautions in the Undo menu, which is hidden if there are none."""
        dataset = self._data.as_asked
        precautions = dataset.precautions if dataset else ()
        self.undo.setVisible(bool(precautions))
        if precautions == self._precautions:
            return
        self._precautions = precautions
        menu = self.undo.menu()
        menu.clear()
        for precaution in precautions:
            action = menu.addAction(precaution.undo.replace("&", "&&"))  # A lone & marks a key.
            action.triggered.connect(lambda _=False, chosen=precaution: self._data.undo(chosen))

    def _show_split(self) -> None:
        """Show the study's split in the fields, which are hidden until data is open."""
        dataset = self._data.dataset
        split = self._data.split
        self._split_row.setVisible(dataset is not None)
        self.seal.setVisible(dataset is not None)
        self.seal.setChecked(split.sealed is not None)
        if dataset is None:
            return
        if split.uses_test_set(dataset):
            kind = _ITS_TEST_SET
        elif split.folds:
            kind = _CROSS_VALIDATION
            self.folds.show_value(split.folds)
        else:
            kind = _HOLDOUT
            self.holdout.show_value(round(100 * (split.holdout or DEFAULT_HOLDOUT)))
        kinds = [_HOLDOUT, _CROSS_VALIDATION]
        if dataset.test is not None and not split.sealed:
            kinds.insert(0, _ITS_TEST_SET)
        self.kind.offer(kinds, kind)
        self.holdout.setVisible(kind == _HOLDOUT)
        self.folds.setVisible(kind == _CROSS_VALIDATION)
        self.seed.show_value(split.seed)
