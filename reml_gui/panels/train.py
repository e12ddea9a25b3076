"""Panel 3: start, follow and stop training."""

from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from classifiers.models.registry import MODELS
from reml_gui.actions.menus import Actions
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Button, Card, Number, label, problem_label, row
from reml_gui.widgets.live_curves import LiveCurves


class Train(Card):
    def __init__(self, controller: StudyController, actions: Actions) -> None:
        super().__init__("Train", 3, "window.md#train")
        self._controller = controller
        self.estimate, self.clock = label(look="muted"), label()
        self.header.addLayout(row(None, self.estimate, self.clock))
        self.start, self.stop = (
            Button(actions["train"], "Train", "primary"),
            Button(actions["stop"], "Stop"),
        )
        self.help = Button(actions["region_test"], "Did it help?")
        self.tune = Button(actions["tune"], "Tune")
        self.budget = Number("Time to tune", 1, 86_400, "How long Tune searches.", 70)
        self.budget.setSuffix(" s")
        self.budget.show_value(controller.work.budget)
        self.budget.valueChanged.connect(
            lambda seconds: setattr(controller.work, "budget", seconds)
        )
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.curves = LiveCurves()
        self.stage = label(look="muted", wrap=True)
        self.problem = problem_label(controller.problems, "train")
        for part in (self.problem, self.curves, self.stage, self.bar):
            self.body.addWidget(part)
        # Last, so that Stop stays under the pointer when the parts above it grow.
        self.body.addLayout(row(self.tune, label("for", "muted"), self.budget, None, self.help))
        self.body.addLayout(row(self.start, None, self.stop))
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._refresh)
        for signal in (
            controller.work.changed,
            controller.planned,
            controller.settings_changed,
            controller.data.reading,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        controller, training = self._controller, self._controller.work.training
        self.estimate.setText(
            str(controller.estimate) if controller.estimate and not training else ""
        )
        self.start.setText(
            f"Train {MODELS[training.model if training else controller.study.settings.model].title}"
        )
        self.bar.setValue(round(1000 * training.done) if training else 0)
        self.curves.show_history(training.history if training else ())
        if training:
            self.stage.setText(f"{training.stage}…")
            self.clock.setText(
                f"{100 * training.done:.0f} % · {monotonic() - training.started:.1f} s"
            )
            self._ticker.start()
        else:
            self.stage.setText(
                controller.work.obstacle()
                or "Working it out…" * controller.work.busy
                or "Not ready: see Network Parameters." * bool(controller.problems["parameters"])
                or controller.work.outcome
                or ("Ready, with a cluster." if controller.execution.scheduler else "Ready.")
            )
            self.clock.clear()
            self._ticker.stop()
