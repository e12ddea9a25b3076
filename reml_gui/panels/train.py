"""Panel 3: start, follow and stop training."""

from time import monotonic

from PySide6.QtCore import QTimer

from classifiers.models.registry import MODELS
from reml_gui.actions.menus import Actions
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Button, Card, Number, ProgressBar, label, problem_label, row
from reml_gui.widgets.live_curves import LiveCurves

_SECONDS_IN_A_DAY = 86_400
_TICK_MILLISECONDS = 100


class Train(Card):
    """This panel has the buttons that train, and shows the progress or what stands in the way."""

    def __init__(self, controller: StudyController, actions: Actions) -> None:
        super().__init__("Train", 3, "window.md#train")
        self._controller = controller
        self.estimate = label(look="muted")
        self.clock = label()
        self.problem = problem_label(controller.problems, "train")
        self.curves = LiveCurves()
        self.stage = label(look="muted", wrap=True)
        self.bar = ProgressBar("Progress")
        self.tune = Button(actions["tune"], "Tune")
        self.budget = Number(
            "Time to tune", 1, _SECONDS_IN_A_DAY, "How long Tune searches, in seconds.", width=70
        )
        self.budget.setSuffix(" s")
        self.budget.show_value(controller.work.budget)
        self.help = Button(actions["region_test"], "Did it help?")
        self.start = Button(actions["train"], "Train", "primary")
        self.stop = Button(actions["stop"], "Stop")
        self._lay_out()

        self.budget.valueChanged.connect(self._store_budget)
        self._ticker = QTimer(self, interval=_TICK_MILLISECONDS)  # Keeps the clock running.
        self._ticker.timeout.connect(self._refresh)
        controller.work.changed.connect(self._refresh)
        controller.planned.connect(self._refresh)
        controller.settings_changed.connect(self._refresh)
        controller.data.reading.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.header.addLayout(row(None, self.estimate, self.clock))
        for widget in (self.problem, self.curves, self.stage, self.bar):
            self.body.addWidget(widget)
        # Last, so that Stop stays under the pointer when the widgets above it grow.
        self.body.addLayout(row(self.tune, label("for", "muted"), self.budget, None, self.help))
        self.body.addLayout(row(self.start, None, self.stop))

    def _store_budget(self, seconds: int) -> None:
        self._controller.work.budget = seconds

    def _refresh(self) -> None:
        """Show the progress of training or, if none runs, the estimate for the next."""
        training = self._controller.work.training
        if training is None:
            self._show_idle()
            return
        seconds = monotonic() - training.started
        self.estimate.clear()
        self.clock.setText(f"{100 * training.done:.0f} % · {seconds:.1f} s")
        self.curves.show_history(training.history)
        self.stage.setText(f"{training.stage}…")
        self.bar.show_share(training.done)
        self.start.setText(f"Train {MODELS[training.model].title}")
        self._ticker.start()

    def _show_idle(self) -> None:
        """Show the estimate for the next training, and whether it can start."""
        controller = self._controller
        self.estimate.setText(str(controller.estimate) if controller.estimate else "")
        self.clock.clear()
        self.curves.show_history(())
        self.stage.setText(self._idle_status())
        self.bar.show_share(0)
        self.start.setText(f"Train {MODELS[controller.study.settings.model].title}")
        self._ticker.stop()

    def _idle_status(self) -> str:
        """Return why training cannot start, or else how the last work ended."""
        controller = self._controller
        obstacle = controller.work.obstacle()
        if obstacle:
            return obstacle
        if controller.work.busy:
            return "Computing…"
        if controller.problems["parameters"]:
            return "Not ready: see the message in Network Parameters."
        if controller.work.outcome:
            return controller.work.outcome
        return "Ready, with a cluster." if controller.execution.scheduler else "Ready."
