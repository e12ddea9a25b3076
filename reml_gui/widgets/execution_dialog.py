"""Which device trains, and whether a cluster helps."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from reml_gui.state.execution_settings import ExecutionSettings
from reml_gui.widgets.controls import Choice, label, ok_cancel

_DEVICES = {
    "auto": "Automatic: a GPU when that is faster",
    "cpu": "Always the processor (CPU)",
    "cuda": "Always the GPU (CUDA)",
}
_ABOUT = (
    "To use a cluster, give the address of its Dask scheduler. Its workers then share "
    "cross-validation, comparisons, tuning and large fits. Your data is sent to it, so use only a "
    "cluster that you trust."
)


class ExecutionDialog(QDialog):
    """This dialog edits the device and the cluster's address, and on OK gives them to `chosen`."""

    def __init__(
        self,
        parent: QWidget,
        execution: ExecutionSettings,
        chosen: Callable[[ExecutionSettings], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Where to run")
        self.device = Choice("Device", 32)
        self.device.offer_values(_DEVICES, execution.device)
        self.scheduler = QLineEdit(execution.scheduler, placeholderText="none, or tcp://host:8786")
        self.scheduler.setAccessibleName("Scheduler")
        self.buttons = ok_cancel(self)
        form = QFormLayout(self)
        form.addRow("Device", self.device)
        form.addRow("Scheduler", self.scheduler)
        form.addRow(label(_ABOUT, "muted", wrap=True))
        form.addRow(self.buttons)
        self.accepted.connect(lambda: chosen(self._settings()))

    def _settings(self) -> ExecutionSettings:
        return ExecutionSettings(self.device.currentData(), self.scheduler.text().strip())
