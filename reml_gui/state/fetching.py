"""The pretrained network's weights come only after the user has agreed."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal

from classifiers.features import weights
from classifiers.study.study import Study
from reml_gui.state.data import DataController
from reml_gui.state.long_work import LongWork, Training
from reml_gui.state.problems import Problems
from reml_gui.state.questions import Questions
from reml_gui.state.weights import WeightsRequest
from reml_gui.workers.tasks import Task


class WorkWithWeights(LongWork):
    """This holds back work that needs the weights, fetches them if asked to, and resumes it."""

    weights_wanted = Signal(object)  # A `WeightsRequest`, which the window puts to the user.
    weights_settled = Signal()  # They have come, or the user does without them.

    def __init__(
        self, study: Study, data: DataController, questions: Questions, problems: Problems
    ) -> None:
        super().__init__(data, questions, problems)
        self._study = study
        self._has_declined = False
        questions.weights_wanted.connect(self.weights_wanted)

    @property
    def does_without_weights(self) -> bool:
        """Return whether "auto" trains on pixels, with no question, for want of the weights."""
        return self._has_declined and not weights.has_weights()

    def fetch_weights(self, request: WeightsRequest | None, folder: str | None) -> None:
        """Get the weights from a folder, or else download them, and resume the request's work."""
        if self.training:
            return

        def finish(path: object) -> None:
            self._end("The pretrained network is on this computer now.")
            self.weights_settled.emit()
            if request is not None:
                request.resume()

        def fail(error: Exception) -> None:
            self._end("Not done.")
            # A wrong folder is a slip, which the user will want to mend.
            if folder is None and request is not None and request.can_use_pixels:
                self.go_on_without_weights(request)
            self._problems.report("train", error)  # Last, since new work clears it.

        training = Training(self._study.settings.model, stage="Getting the pretrained network")
        task = Task(weights.fetch_weights, folder)
        self._start(training, task, done=finish, failed=fail, use_cluster=False)

    def go_on_without_weights(self, request: WeightsRequest) -> None:
        """Resume the request's work on pixels. Training asks no more while this window is open."""
        self._has_declined = True
        self.weights_settled.emit()
        request.resume()

    def _waits_for_weights(self, models: Iterable[str], resume: Callable[[], object]) -> bool:
        """Return whether training these classifiers must wait. If so, the user is asked."""
        settings = self._study.settings
        data = self._study.data.dataset
        if data is None or self._has_declined or weights.has_weights():
            return False
        choices = [
            settings.by_model[model].features
            for model in models
            if settings.takes_pretrained(model, data)
        ]
        if choices:
            self.weights_wanted.emit(WeightsRequest(resume, can_use_pixels="auto" in choices))
        return bool(choices)

    def _fail_or_ask(self, resume: Callable[[], object], error: Exception) -> None:
        """End a task that has failed and, if it lacked the weights, offer to get them."""
        self._fail(error)
        if isinstance(error, weights.NoWeights):
            self.weights_wanted.emit(WeightsRequest(resume))
