"""Where training runs. It belongs to this computer, and so is kept with its settings."""

from dataclasses import dataclass

from reml_gui.state.recent import settings
from reml_gui.workers import tasks
from reml_gui.workers.tasks import Task, Value


@dataclass(frozen=True)
class ExecutionSettings:
    """These are the device to train on, and the address of a cluster's scheduler, if any."""

    device: str = "auto"
    scheduler: str = ""

    @classmethod
    def remembered(cls) -> "ExecutionSettings":
        """Return those that the user last chose, in any window."""
        device = settings().value("device", cls.device)
        scheduler = settings().value("scheduler", cls.scheduler)
        return cls(str(device), str(scheduler))

    def remember(self) -> None:
        """Keep them for later windows."""
        settings().setValue("device", self.device)
        settings().setValue("scheduler", self.scheduler)

    def applied_to(self, task: Task[Value], *, use_cluster: bool) -> Task[Value]:
        """Return the task, to be run on the device and, if it can share its work, the cluster."""
        scheduler = self.scheduler if use_cluster else ""
        return Task(tasks.using, self.device, scheduler, task)
