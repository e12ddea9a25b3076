"""Panel 1: what to read, how to read it, and how to split it."""

from PySide6.QtWidgets import QCheckBox, QMenu, QProgressBar, QPushButton, QWidget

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
    label,
    menu_button,
    problem_label,
    row,
    show_text,
    tip,
)
from reml_gui.widgets.read_options import BASIC, FURTHER, ReadOptions

_OWN, _SHARE, _FOLDS = "Its own test set", "Holdout", "Cross-validation"


def _notices_text(notices: tuple[str, ...]) -> str:
    """Return the notices without the options that undo a choice, since a button does that here."""
    return "\n".join(map(for_window, notices))


class LoadData(Card):
    def __init__(
        self, controller: StudyController, actions: Actions, files: Files, examples: QMenu
    ) -> None:
        super().__init__("Load Data", 1, "data.md")
        self._data, self._problems = controller.data, controller.problems
        self._opened_for: DataSource | None = None  # If Options was opened for the user.
        self._precautions: tuple[Precaution, ...] = ()
        self.open_file = Button(actions["open_file"], "Open file…")
        self.open_folder = Button(actions["open_folder"], "Open folder…")
        self.examples = QPushButton("Examples")
        self.examples.setMenu(examples)
        self.problem = problem_label(controller.problems, "study", "data", "outdated", "split")
        self.reading = label(look="muted", wrap=True)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress of reading")
        self.title, self.description = label(look="heading", wrap=True), label(wrap=True)
        self.notices = label(look="muted", wrap=True)
        self.cancel = Button(actions["cancel"], "Cancel")
        self.basic, self.further = (
            ReadOptions(o, controller.data, files) for o in (BASIC, FURTHER)
        )
        self.fields = self.basic.fields | self.further.fields
        self.columns = Button(actions["columns"], "Columns…")
        self.classes = Button(actions["classes"], "Classes…")
        self.lost = [
            Button(actions["locate"], "Locate…"),
            Button(actions["accept_data"], "Use it as it is"),
        ]
        self.reload = Button(actions["reload"], "Reload")
        self.undo = menu_button("Undo a choice", QMenu(self))
        self.undo.setToolTip(
            tip("Undo what was done to keep the answer from leaking into a score.")
        )
        self.seal = QCheckBox("Seal a final test set")
        self.seal.setToolTip(
            tip("Its own test set, or else a fifth, stays unseen until you test one run on it.")
        )
        self.seal.clicked.connect(self._set_split)
        self.options = Disclosure("Options")
        self.kind = Choice("Test on")
        self.kind.setToolTip(tip("Every class is split in the same proportion."))
        self.share = Number("Share tested", 1, 99, "The share of samples kept for the test.", 62)
        self.share.setSuffix(" %")
        self.folds = Number("Folds", 2, 1000, "Each sample is tested once, by one of these.", 62)
        self.seed = Number(
            "Seed", 0, 2**31 - 1, "Another seed gives another split, and other random weights.", 50
        )
        self.share.show_value(round(100 * DEFAULT_HOLDOUT))
        self.folds.show_value(5)

        self._split_row = QWidget()
        split = row(
            label("Test on"), self.kind, self.share, self.folds, label("seed", "muted"), self.seed
        )
        split.setSpacing(5)
        split.setContentsMargins(0, 0, 0, 0)
        self._split_row.setLayout(split)
        self.body.addLayout(row(self.open_file, self.open_folder, self.examples, None))
        self.body.addWidget(self.problem)
        self.body.addLayout(row(*self.lost, self.reload, None))
        self.body.addLayout(progress := row(self.reading, self.cancel))
        progress.setStretch(0, 1)
        for part in (self.bar, self.title, self.description, self.notices):
            self.body.addWidget(part)
        self.body.addLayout(row(self.undo, None))
        for further_part in (self.basic, self._split_row, self.seal):
            self.body.addWidget(further_part)
        self.body.addLayout(row(self.columns, self.classes, None, self.options))
        self.body.addWidget(self.further)

        self.further.hide()
        self.options.toggled.connect(self.further.setVisible)
        self.kind.activated.connect(self._set_split)
        for number in (self.share, self.folds, self.seed):
            number.valueChanged.connect(self._set_split)
        controller.data.reading.connect(self._show_source)
        controller.data.changed.connect(self._show_split)
        self._show_source()
        self._show_split()

    def _set_split(self) -> None:
        kind, share = self.kind.currentText(), self.share.value() / 100
        # The default share is left unsaid where it can be, so that it is one split, not two.
        sealed = DEFAULT_SEALED if self.seal.isChecked() else None
        said = share != DEFAULT_HOLDOUT or (
            self._data.dataset and self._data.dataset.test and not sealed
        )
        holdout = share if kind == _SHARE and said else None
        folds = self.folds.value() if kind == _FOLDS else None
        self._data.choose_split(Split(holdout, folds, self.seed.value(), sealed))

    def _show_source(self) -> None:
        data, asked, dataset = self._data, self._data.asked, self._data.dataset
        busy = data.progress is not None
        show_text(self.reading, f"{source_title(asked)}: {data.stage}…" if asked and busy else "")
        self.bar.setVisible(busy)
        self.bar.setValue(round(1000 * (data.progress or 0)))
        still = "Still open: " if self._problems["data"] and dataset else ""
        show_text(self.title, still + source_title(data.source) if data.source else "")
        show_text(self.description, data.loaded.description if data.loaded else "")
        show_text(self.notices, _notices_text(dataset.notices) if dataset else "")
        self._offer_undoing()
        self.reload.setVisible(data.is_outdated and not busy)
        self.cancel.setVisible(busy)
        self.lost[0].setVisible(data.is_lost)
        self.lost[1].setVisible(data.has_changed)
        self.columns.setVisible("columns" in data.offers)
        self.classes.setVisible("classes" in data.offers)
        self.options.setVisible(asked is not None)
        needed = self._problems.option("data") is not None  # Its remedy is an option.
        if needed and not self.options.isChecked():
            self.options.setChecked(True)
            self._opened_for = asked
        elif self._opened_for and asked and asked.path != self._opened_for.path and not needed:
            self.options.setChecked(False)
            self._opened_for = None

    def _offer_undoing(self) -> None:
        dataset, menu = self._data.as_asked, self.undo.menu()
        precautions = dataset.precautions if dataset else ()
        if precautions != self._precautions:
            self._precautions = precautions
            menu.clear()
            for precaution in precautions:
                action = menu.addAction(precaution.undo.replace("&", "&&"))
                action.triggered.connect(lambda _=False, chosen=precaution: self._data.undo(chosen))
        self.undo.setVisible(bool(precautions))

    def _show_split(self) -> None:
        dataset, split = self._data.dataset, self._data.split
        self._split_row.setVisible(dataset is not None)
        self.seal.setVisible(dataset is not None)
        self.seal.setChecked(split.sealed is not None)
        if dataset is None:
            return
        kind = _OWN if split.uses_test_set(dataset) else _FOLDS if split.folds else _SHARE
        self.kind.offer(
            [_OWN] * (dataset.test is not None and not split.sealed) + [_SHARE, _FOLDS], kind
        )
        self.share.setVisible(kind == _SHARE)
        self.folds.setVisible(kind == _FOLDS)
        if kind == _SHARE:
            self.share.show_value(round(100 * (split.holdout or DEFAULT_HOLDOUT)))
        self.folds.show_value(split.folds or self.folds.value())
        self.seed.show_value(split.seed)
