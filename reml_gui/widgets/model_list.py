"""The classifiers by group, each with its latest accuracy on the open data and split."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from classifiers.models.registry import MODELS
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import tip


class ModelList(QTreeWidget):
    def __init__(self, controller: StudyController) -> None:
        super().__init__(columnCount=2)
        self.setObjectName("models")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self._controller = controller
        self.setAccessibleName("Classifiers")
        self.setFixedWidth(160)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.entries: dict[str, QTreeWidgetItem] = {}
        small = self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        for group in dict.fromkeys(entry.group for entry in MODELS.values()):
            heading = QTreeWidgetItem(self, [group.upper()])
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(0, small)
            for name, entry in MODELS.items():
                if entry.group == group:
                    self.entries[name] = QTreeWidgetItem(self, [f" {entry.title}"])
                    self.entries[name].setToolTip(0, tip(entry.about))
                    self.entries[name].setToolTip(1, "Latest test accuracy, in per cent")
        self._refresh()
        self.currentItemChanged.connect(self._choose)
        controller.runs_changed.connect(self._refresh)

    def _choose(self, item: QTreeWidgetItem) -> None:
        for name, own in self.entries.items():
            if own is item and name != self._controller.study.settings.model:
                self._controller.choose_model(name)

    def _refresh(self) -> None:
        self.setCurrentItem(self.entries[self._controller.study.settings.model])
        for name, item in self.entries.items():
            run = self._controller.study.latest(name)
            item.setText(1, f"{100 * run.accuracy:.1f}" if run else "")
