"""The training samples: class counts, and a gallery with the region editor or else a table."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from classifiers.data.display import value_range
from classifiers.models.registry import MODELS
from reml_gui.actions.menus import Actions
from reml_gui.pages.samples.class_balance import ClassBalance
from reml_gui.pages.samples.gallery import Gallery
from reml_gui.pages.samples.region_controls import RegionControls
from reml_gui.pages.samples.region_editor import RegionEditor
from reml_gui.pages.samples.scatter import Scatter
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Button, Card, label, problem_label, row, show_text, tip
from reml_gui.widgets.painting import as_image, heat_image
from reml_gui.widgets.table import Table


class Samples(Card):
    editor: RegionEditor

    def __init__(self, controller: StudyController, actions: Actions) -> None:
        super().__init__("Samples and region", None, "regions.md")
        self._controller, self._rows = controller, np.arange(0)
        self._heat: np.ndarray | None = None
        self.hint = label(look="muted", wrap=True)
        self.notes = label(look="muted", wrap=True)
        self.heat, self.missed = QCheckBox("Heat map"), QCheckBox("Missed only")
        self.heat.setChecked(True)
        self.heat.setToolTip(tip("Bright where the training set's classes differ most."))
        self.missed.setToolTip(tip("Show the images with a dotted box, which you can correct."))
        self.mean = QCheckBox("Mean image")
        self.mean.setToolTip(tip("Draw on the mean of the training set."))
        self.plot = QCheckBox("Scatter")
        self.plot.setToolTip(tip("Plot the training samples on two values or components."))
        self.header.addWidget(self.hint, 1)
        self.header.addLayout(
            row(
                self.heat,
                self.missed,
                self.mean,
                self.plot,
                Button(actions["enlarge_samples"], "Enlarge"),
            )
        )
        self.editor, self.gallery = RegionEditor(controller.regions), Gallery(controller.regions)
        self.table = Table("Training samples", 130, stretch_names=False)
        self.classes, self.scatter = ClassBalance(), Scatter(controller.data, controller.assistant)
        self.empty = label(look="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.controls = RegionControls(controller.regions, actions)
        self.problem = problem_label(controller.problems, "region")
        middle = row()
        views: tuple[QWidget, ...] = (
            self.editor,
            self.gallery,
            self.table,
            self.scatter,
            self.empty,
        )
        for view, stretch in zip(views, (2, 3, 5, 5, 5), strict=True):
            middle.addWidget(view, stretch)
        middle.addWidget(self.classes)
        self.body.addLayout(middle, 1)
        self.body.addWidget(self.controls)
        self.body.addWidget(self.notes)
        self.body.addWidget(self.problem)

        controller.data.changed.connect(self._show_data)
        controller.regions.changed.connect(self._show_hint)
        controller.settings_changed.connect(self._show_hint)
        self.classes.selectionModel().selectionChanged.connect(self._show_samples)
        self.gallery.picked.connect(self._pick)
        controller.finding.advanced.connect(self._show_hint)
        self.heat.toggled.connect(self._show_image)
        self.missed.toggled.connect(self._show_samples)
        self.plot.toggled.connect(self._choose_view)
        self.mean.toggled.connect(self._show_image)
        self._show_data()

    def _choose_view(self) -> None:
        data, plotted = self._controller.data, self.plot.isChecked()
        images = bool(data.dataset and data.dataset.image_shape)
        refused = bool(self._controller.problems["split"])
        shown = data.loaded is not None and not refused
        for widget in (self.editor, self.gallery, self.controls, self.mean):
            widget.setVisible(shown and images and not plotted)
        self.table.setVisible(shown and not images and not plotted)
        self.plot.setVisible(shown)
        self.scatter.setVisible(shown and plotted)
        self.scatter.refresh()
        self.empty.setVisible(not shown)
        self.empty.setText(
            "The training samples show here once the data can be split."
            if refused
            else "Open a file, a folder or an example to see its samples."
        )
        self.classes.setVisible(data.loaded is not None)
        self._show_hint()

    def _show_data(self) -> None:
        self._choose_view()
        if loaded := self._controller.data.loaded:
            self.classes.show_counts(loaded.class_counts)

    def _show_samples(self) -> None:
        data, training = self._controller.data, self._controller.data.training
        if data.dataset is None or data.loaded is None:
            return
        dataset, shades, wanted = (
            data.dataset,
            data.loaded.shades,
            self.classes.currentIndex().row(),
        )
        rows = np.arange(0) if training is None else training.rows
        if training is not None and wanted > 0:
            rows = rows[training.classes == wanted - 1]
        elif training is not None and dataset.image_shape:
            rows = rows[training.mixed]
        regions = self._controller.regions
        if self.missed.isChecked() and regions.found:
            rows = rows[np.isin(rows, regions.found.missed_rows(regions.annotations))]
        self._rows = rows
        self.scatter.show_class(max(wanted, 0) - 1)
        shape = dataset.image_shape

        def image(number: int) -> tuple[QImage, str, int]:
            sample = dataset.X[rows[number]].reshape(shape or (1, -1))
            return as_image(sample, shades), str(dataset.y[rows[number]]), int(rows[number])

        def cell(number: int, column: int) -> str:
            return (
                dataset.cell(rows[number], column - 1) if column else str(dataset.y[rows[number]])
            )

        self._image = image
        self.gallery.show_samples(len(rows) if shape else 0, image)
        names = () if shape else dataset.columns or map(str, range(1, dataset.X.shape[1] + 1))
        self.table.show_cells([dataset.targets or "Class", *names], 0 if shape else len(rows), cell)
        self._show_image()

    def _pick(self) -> None:
        self.mean.setChecked(False)
        if self.heat.isVisible():
            self.heat.setChecked(False)
        self._show_image()

    def _show_image(self) -> None:
        training, regions, sample = self._controller.data.training, self._controller.regions, None
        self._heat = self._heat_map()
        if training is None or training.mean is None:
            image = QImage()
        elif self.mean.isChecked() or not len(self._rows):
            image = as_image(training.mean, value_range(training.mean))
        elif self._heat is not None and self.heat.isChecked():
            image = heat_image(self._heat)
        else:
            image, _, sample = self._image(self.gallery.current)
        self.editor.show_image(image)
        if sample != regions.sample:
            regions.show(regions.found, sample)

    def _heat_map(self) -> np.ndarray | None:
        """It stays while the rectangles that it gave are edited."""
        regions = self._controller.regions
        proposed = regions.drawing and (
            regions.drawing.proposed_on or "auto" in regions.drawing.finders
        )
        return regions.found.heat if proposed and regions.found else None

    def _show_found(self) -> None:
        regions, shown = self._controller.regions, not self.editor.isHidden()
        found = regions.found if regions.crops and shown else None
        show_text(self.notes, " ".join(found.notes(regions.annotations)) if found else "")
        self.heat.setVisible(shown and self._heat_map() is not None)
        self.missed.setVisible(bool(found and found.placement.sources.any()))
        if self.missed.isHidden():
            self.missed.setChecked(False)
        if self._heat_map() is not self._heat:
            self._show_image()

    def _show_hint(self) -> None:
        controller, regions = self._controller, self._controller.regions
        self._show_found()
        if controller.data.training is None or self.plot.isChecked():
            text = ""
        elif regions.shape is None:
            text = "The training set."
        elif controller.finding.stage:
            text = f"{controller.finding.stage}…"
        elif not controller.study.settings.chosen.use_regions:
            title = MODELS[controller.study.settings.model].title
            text = f"{title} uses regions only if you tick Use regions."
        elif regions.is_default:
            text = "Drag to replace the dashed default."
        elif crop := regions.current_crop:
            text = f"{crop.name.capitalize()}. Drag to correct it." if crop.moves else "Proposed."
        else:
            count = len(regions.boxes)
            text = (
                f"Region {(regions.selected or 0) + 1} of {count}."
                if count
                else "Drag to draw a region."
            )
        self.hint.setText(text)
