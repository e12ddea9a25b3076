"""Panel 1: what to read, how to read it, and how to split it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QMenu, QProgressBar, QPushButton

from classifiers.data.dataset import shape_text
from classifiers.data.examples import PREFIX
from classifiers.evaluation.splits import DEFAULT_HOLDOUT, Split
from reml_gui.actions import Actions
from reml_gui.state.data import source_title
from reml_gui.state.study import Study
from reml_gui.views.parts import (
    Button,
    Card,
    Choice,
    Number,
    label,
    problem_label,
    row,
    show_text,
    tip,
)

_OWN, _SHARE, _FOLDS = "Its own test part", "A share", "Folds"


class LoadData(Card):
    def __init__(self, study: Study, actions: Actions, examples: QMenu) -> None:
        super().__init__("Load Data", 1)
        self._data, self._problems = study.data, study.problems
        self.open_file = Button(actions["open_file"], "Open file…")
        self.open_folder = Button(actions["open_folder"], "Open folder…")
        self.examples = QPushButton("Examples")
        self.examples.setMenu(examples)
        self.problem = problem_label(study.problems, "data", "split")
        self.reading = label(look="muted", wrap=True)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.title, self.description = label(look="heading", wrap=True), label(wrap=True)
        self.notices = label(look="muted", wrap=True)
        self.inputs, self.targets = Choice("Inputs"), Choice("Targets")
        self.inputs.setToolTip(tip("The array to learn from."))
        self.targets.setToolTip(tip("The array or column that holds each sample's class."))
        self.shape = QLineEdit(placeholderText="if pixels: 28x28")
        self.shape.setAccessibleName("Picture size")
        self.shape.setToolTip(tip("If each row is a picture: its height x width, then Enter."))
        self.kind = Choice("Test on")
        self.kind.setToolTip(tip("Every class is split in the same proportion."))
        self.share = Number("Share tested", 1, 99, "The share of samples kept for the test.", 62)
        self.share.setSuffix(" %")
        self.folds = Number("Folds", 2, 1000, "Each sample is tested once, by one of these.", 62)
        self.seed = Number("Split seed", 0, 2**31 - 1, "Another seed gives another split.", 50)
        self._seed_title = label("seed", "muted")
        self.share.show_value(round(100 * DEFAULT_HOLDOUT))
        self.folds.show_value(5)

        self._form = QFormLayout(verticalSpacing=4)
        self._form.addRow("Inputs", self.inputs)
        self._form.addRow("Targets", self.targets)
        self._form.addRow("Picture size", self.shape)
        self._split_row = row(self.kind, self.share, self.folds, self._seed_title, self.seed)
        self._split_row.setSpacing(5)
        self._form.addRow("Test on", self._split_row)
        self.body.addLayout(row(self.open_file, self.open_folder, self.examples, None))
        for part in (
            self.problem,
            self.reading,
            self.bar,
            self.title,
            self.description,
            self.notices,
        ):
            self.body.addWidget(part)
        self.body.addLayout(self._form)

        self.inputs.textActivated.connect(partial(self._reopen, "inputs"))
        self.targets.textActivated.connect(partial(self._reopen, "targets"))
        self.shape.editingFinished.connect(
            lambda: self._reopen("image_shape", self.shape.text().strip() or None)
        )
        self.kind.activated.connect(self._set_split)
        for number in (self.share, self.folds, self.seed):
            number.valueChanged.connect(self._set_split)
        study.data.reading.connect(self._show_source)
        study.data.changed.connect(self._show_split)
        self._show_source()
        self._show_split()

    def _reopen(self, option: str, value: Any) -> None:
        asked = self._data.asked
        if asked and getattr(asked, option) != value:
            self._data.open(replace(asked, **{option: value}))

    def _set_split(self) -> None:
        kind, share = self.kind.currentText(), self.share.value() / 100
        # The default share is left unsaid where it can be, so that it is one split, not two.
        said = share != DEFAULT_HOLDOUT or (self._data.dataset and self._data.dataset.test)
        holdout = share if kind == _SHARE and said else None
        folds = self.folds.value() if kind == _FOLDS else None
        if (split := Split(holdout, folds, self.seed.value())) != self._data.split:
            self._data.set_split(split)

    def _show_source(self) -> None:
        data, asked, dataset = self._data, self._data.asked, self._data.dataset
        busy = data.progress is not None
        show_text(self.reading, f"Reading {source_title(asked)}…" if asked and busy else "")
        self.bar.setVisible(busy)
        self.bar.setValue(round(1000 * (data.progress or 0)))
        still = "Still open: " if self._problems["data"] else ""
        show_text(self.title, still + source_title(data.source) if data.source else "")
        show_text(self.description, data.loaded.description if data.loaded else "")
        show_text(self.notices, "\n".join(dataset.notices) if dataset else "")
        # The options are those of the file asked for, which may not be the one that is open.
        same = dataset if asked and data.source and asked.path == data.source.path else None
        for name, names in zip(("inputs", "targets"), data.choices, strict=True):
            field: Choice = getattr(self, name)
            field.offer(names, getattr(asked, name, None) or getattr(same, name, None))
            self._form.setRowVisible(field, bool(names))
        given = asked and asked.image_shape
        flat = bool(asked and same and not same.image_shape and not asked.path.startswith(PREFIX))
        self._form.setRowVisible(self.shape, flat or bool(given))
        if not self.shape.hasFocus():
            self.shape.setText(shape_text(given) if isinstance(given, tuple) else given or "")

    def _show_split(self) -> None:
        dataset, split = self._data.dataset, self._data.split
        self._form.setRowVisible(self._split_row, dataset is not None)
        if dataset is None:
            return
        kind = _OWN if split.uses_test_part(dataset) else _FOLDS if split.folds else _SHARE
        self.kind.offer([_OWN] * (dataset.test is not None) + [_SHARE, _FOLDS], kind)
        self.share.setVisible(kind == _SHARE)
        self.folds.setVisible(kind == _FOLDS)
        self.seed.setVisible(kind != _OWN)
        self._seed_title.setVisible(kind != _OWN)
        if kind == _SHARE:
            self.share.show_value(round(100 * (split.holdout or DEFAULT_HOLDOUT)))
        self.folds.show_value(split.folds or self.folds.value())
        self.seed.show_value(split.seed)
