"""The training samples: class counts, and a gallery with the region editor or else a table."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QSplitter, QVBoxLayout

from classifiers.data.dataset import Dataset
from classifiers.data.display import ImageSet, value_range
from classifiers.regions.placement import BoxSource
from reml_gui.actions.menus import Actions
from reml_gui.pages.samples.class_balance import ClassBalance
from reml_gui.pages.samples.gallery import Gallery
from reml_gui.pages.samples.hints import hint_for
from reml_gui.pages.samples.region_controls import RegionControls
from reml_gui.pages.samples.region_editor import RegionEditor
from reml_gui.pages.samples.scatter import Scatter
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Button, Card, label, problem_label, row, show_text, tip
from reml_gui.widgets.painting import as_image, heat_image
from reml_gui.widgets.table import Table

# The editor's and the gallery's shares of their room, side by side and one above the other.
_SHARES_BESIDE = [2000, 3000]
_SHARES_ENLARGED = [6500, 3500]


class Samples(Card):
    """This card shows the training set as images, as a table or as a scatter plot."""

    editor: RegionEditor

    def __init__(self, controller: StudyController, actions: Actions) -> None:
        super().__init__("Samples and region", None, "regions.md")
        self._controller = controller
        self._last_heat_map: np.ndarray | None = None  # When the editor last got its image.
        self._build_header(actions)
        self._build_views()
        self._build_footer(actions)
        self._connect()
        actions["enlarge_samples"].toggled.connect(self._arrange_images)
        self._arrange_images(enlarged=False)
        self._show_data()

    def _build_header(self, actions: Actions) -> None:
        """Add the hint, and the check boxes that choose what is shown."""
        self.hint = label(look="muted", wrap=True)
        self.heat = _check_box(
            "Heat map",
            "Show where the classes of the training set differ. Yellow is most, dark blue least.",
        )
        self.heat.setChecked(True)
        self.missed = _check_box(
            "Estimated only",
            "Show only the images in which a region was estimated, not detected. "
            "Its box is dotted, and you can drag it to correct it.",
        )
        self.mean = _check_box(
            "Mean image", "Show the average of all training images, and draw regions on that."
        )
        self.plot = _check_box(
            "Scatter plot", "Plot the training samples on two features or principal components."
        )
        enlarge = Button(actions["enlarge_samples"], "Enlarge")
        self.header.addWidget(self.hint, stretch=1)
        self.header.addLayout(row(self.heat, self.missed, self.mean, self.plot, enlarge))

    def _build_views(self) -> None:
        """Add the views of the samples, of which `_choose_view` hides those that do not suit."""
        controller = self._controller
        self.editor = RegionEditor(controller.regions)
        self.gallery = Gallery(controller.regions)
        self.table = Table("Training samples", column_width=130, stretch_names=False)
        self.classes = ClassBalance()
        self.scatter = Scatter(controller.data, controller.assistant)
        self.empty = label(look="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._image_views = QSplitter(childrenCollapsible=False)
        self._image_views.addWidget(self.editor)
        self._image_views.addWidget(self.gallery)
        self.gallery.size_control.setFixedWidth(self.classes.maximumWidth())
        side_column = QVBoxLayout()
        side_column.addWidget(self.classes)
        side_column.addWidget(self.gallery.size_control)
        views = row()
        views.addWidget(self._image_views, stretch=5)
        views.addWidget(self.table, stretch=5)
        views.addWidget(self.scatter, stretch=5)
        views.addWidget(self.empty, stretch=5)
        views.addLayout(side_column)
        self.body.addLayout(views, stretch=1)

    def _build_footer(self, actions: Actions) -> None:
        """Add the region's controls, and the messages about regions."""
        self.controls = RegionControls(self._controller.regions, actions)
        self.notes = label(look="muted", wrap=True)
        self.problem = problem_label(self._controller.problems, "region")
        self.body.addWidget(self.controls)
        self.body.addWidget(self.notes)
        self.body.addWidget(self.problem)

    def _connect(self) -> None:
        """Have the card follow the study, and its own controls."""
        controller = self._controller
        controller.data.changed.connect(self._show_data)
        controller.regions.changed.connect(self._show_region_state)
        controller.settings_changed.connect(self._show_region_state)
        controller.finding.advanced.connect(self._show_region_state)
        self.classes.selectionModel().selectionChanged.connect(self._show_samples)
        self.gallery.picked.connect(self._show_picked_image)
        self.heat.toggled.connect(self._show_editor_image)
        self.mean.toggled.connect(self._show_editor_image)
        self.missed.toggled.connect(self._show_samples)
        self.plot.toggled.connect(self._choose_view)

    def _arrange_images(self, enlarged: bool) -> None:
        """Put the editor beside the gallery or, when enlarged, above it with the whole width."""
        orientation = Qt.Orientation.Vertical if enlarged else Qt.Orientation.Horizontal
        self._image_views.setOrientation(orientation)
        self._image_views.setSizes(_SHARES_ENLARGED if enlarged else _SHARES_BESIDE)

    def _show_data(self) -> None:
        """Follow a change of the data or of its split."""
        self._choose_view()
        loaded = self._controller.data.loaded
        if loaded is not None:
            # This selects "All classes", which in turn shows the samples.
            self.classes.show_counts(loaded.class_counts)

    def _choose_view(self) -> None:
        """Show the images, the table or the scatter plot, or else say why there is none."""
        data = self._controller.data
        has_images = bool(data.dataset and data.dataset.image_shape)
        split_failed = bool(self._controller.problems["split"])
        has_samples = data.loaded is not None and not split_failed
        wants_plot = self.plot.isChecked()
        for widget in (self._image_views, self.controls, self.mean, self.gallery.size_control):
            widget.setVisible(has_samples and has_images and not wants_plot)
        self.table.setVisible(has_samples and not has_images and not wants_plot)
        self.plot.setVisible(has_samples)
        self.scatter.setVisible(has_samples and wants_plot)
        self.scatter.refresh()
        self.empty.setVisible(not has_samples)
        if split_failed:
            self.empty.setText("The data cannot be split. See the message under Load Data.")
        else:
            self.empty.setText("Open a file, a folder or an example to see its samples.")
        self.classes.setVisible(data.loaded is not None)
        self._show_region_state()

    def _show_samples(self) -> None:
        """Show the chosen training samples in the gallery if they are images, or in the table."""
        data = self._controller.data
        if data.dataset is None or data.loaded is None:
            return
        rows = self._chosen_rows()
        no_rows = np.arange(0)
        has_images = bool(data.dataset.image_shape)
        self.scatter.show_class(self.classes.chosen_class)
        self._fill_gallery(data.dataset, rows, data.loaded.pixel_range)
        self._fill_table(data.dataset, no_rows if has_images else rows)
        self._show_editor_image()

    def _chosen_rows(self) -> np.ndarray:
        """Return the training set's rows that the chosen class and "Estimated only" leave."""
        data = self._controller.data
        regions = self._controller.regions
        training = data.training
        if training is None or data.dataset is None:
            return np.arange(0)
        rows = training.rows
        if self.classes.chosen_class is not None:
            rows = rows[training.classes == self.classes.chosen_class]
        elif data.dataset.image_shape:
            rows = rows[training.mixed]  # The first screenful then has every class.
        if self.missed.isChecked() and regions.found:
            estimated_rows = regions.found.estimated_rows(regions.annotations)
            rows = rows[np.isin(rows, estimated_rows)]
        return rows

    def _fill_gallery(
        self, dataset: Dataset, rows: np.ndarray, pixel_range: tuple[float, float]
    ) -> None:
        """Show these rows as images, each captioned with its class. A table has none to show."""

        def class_at(position: int) -> str:
            return str(dataset.y[rows[position]])

        if dataset.image_shape:
            images = ImageSet.of(dataset, pixel_range)
            self.gallery.show_samples(images, rows, class_at, [list(dataset.class_counts)])
        else:
            self.gallery.clear()
        self.editor.use(self.gallery.sharp.images)

    def _fill_table(self, dataset: Dataset, rows: np.ndarray) -> None:
        """Show these rows as a table, with the class first and then the features."""

        def cell_text(position: int, column: int) -> str:
            if column == 0:
                return str(dataset.y[rows[position]])
            return dataset.cell(rows[position], column - 1)

        titles = [dataset.targets or "Class", *_feature_titles(dataset)]
        self.table.show_cells(titles, len(rows), cell_text)

    def _show_picked_image(self) -> None:
        """Put the gallery's current image in the editor, in place of the mean or the heat map."""
        self.mean.setChecked(False)
        if self.heat.isVisible():
            self.heat.setChecked(False)
        self._show_editor_image()

    def _show_editor_image(self) -> None:
        """Show the mean image, the heat map or the gallery's current image, with its regions."""
        training = self._controller.data.training
        regions = self._controller.regions
        heat_map = self._heat_map()
        self._last_heat_map = heat_map
        data_row = None
        if training is None or training.mean is None:
            self.editor.show_image(QImage())
        elif self.mean.isChecked() or self.gallery.count == 0:
            self.editor.show_image(as_image(training.mean, value_range(training.mean)))
        elif heat_map is not None and self.heat.isChecked():
            self.editor.show_image(heat_image(heat_map))
        else:
            data_row = self.gallery.data_row(self.gallery.current)
            self.editor.show_sample(data_row)
        if data_row != regions.sample:
            regions.show(regions.found, data_row)

    def _heat_map(self) -> np.ndarray | None:
        """Return the map from which rectangles were proposed, even after they have been edited."""
        drawing = self._controller.regions.drawing
        found_regions = self._controller.regions.found
        if drawing is None or found_regions is None:
            return None
        has_proposals = "auto" in drawing.finders or drawing.proposed_on is not None
        return found_regions.heat if has_proposals else None

    def _show_region_state(self) -> None:
        """Bring the hint, and all that concerns found regions, up to date."""
        self._show_placement()
        heat_map = self._heat_map()
        self.heat.setVisible(heat_map is not None and not self._image_views.isHidden())
        if heat_map is not self._last_heat_map:
            self._show_editor_image()
        self.hint.setText("" if self.plot.isChecked() else hint_for(self._controller))

    def _show_placement(self) -> None:
        """Say how the found regions were placed, and offer "Estimated only" if any were."""
        regions = self._controller.regions
        notes: list[str] = []
        has_undetected = False
        if regions.found and regions.crops and not self._image_views.isHidden():
            notes = regions.found.notes(regions.annotations)
            has_undetected = bool((regions.found.placement.sources != BoxSource.FOUND).any())
        show_text(self.notes, " ".join(notes))
        self.missed.setVisible(has_undetected)
        if not has_undetected:
            self.missed.setChecked(False)


def _check_box(title: str, help_text: str) -> QCheckBox:
    check_box = QCheckBox(title)
    check_box.setToolTip(tip(help_text))
    return check_box


def _feature_titles(dataset: Dataset) -> list[str]:
    """Return a table's feature names, or their numbers from 1 if it has none. Images have none."""
    if dataset.image_shape:
        return []
    if dataset.columns:
        return list(dataset.columns)
    n_features = dataset.X.shape[1]
    return [str(number) for number in range(1, n_features + 1)]
