"""The long work of the training process: one thing at a time, which Stop ends."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from classifiers.data.shared import SharedDataset
from classifiers.errors import InputError
from classifiers.experiment.comparison import suitable
from classifiers.experiment.job import Job
from classifiers.experiment.tuning import Tuning
from classifiers.models.learned import Epoch
from classifiers.models.registry import MODELS
from classifiers.storage.study import Drawing, Run
from reml_gui import tasks

if TYPE_CHECKING:
    from reml_gui.state.study import Study


@dataclass
class Training:
    model: str
    prefix: str = ""
    started: float = field(default_factory=monotonic)
    stage: str = "Starting"
    done: float = 0.0
    history: tuple[Epoch, ...] = ()
    on_stop: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class _Order:
    """A job with all that it is filed under, fixed when it is asked for."""

    job: Job
    shared: SharedDataset
    drawing: Drawing | None
    caveats: tuple[str, ...]


class Work(QObject):
    changed = Signal()
    ended = Signal()

    def __init__(self, study: "Study") -> None:
        super().__init__()
        self._study, self._history = study, study.history
        self._questions: dict[str, Callable[[Exception], None]] = {}
        self.training: Training | None = None
        self.outcome = ""  # How the last one ended.
        self.budget = 60

    @property
    def busy(self) -> bool:
        return bool(self.training or self._questions)

    def obstacle(self) -> str:
        """Empty if training may start."""
        data = self._study.data
        if self.training:
            return "Training is under way."
        if data.progress is not None:
            return "The data is being read."
        if data.loaded is None:
            return "Open data first."
        return "Mend what Load Data reports first." if self._study.problems["split"] else ""

    def train(self) -> None:
        if order := self._order():
            self._train(order)

    def test_region(self) -> None:
        if order := self._order(with_regions=True):

            def done(answer: Any) -> None:
                self._history.report(
                    "Did it help?", replace(answer[0], warnings=order.caveats + answer[0].warnings)
                )

            self._start(done, tasks.call, "region_test", order.job, order.shared)

    def tune(self) -> None:
        if (order := self._order()) is None:
            return
        found: list[Tuning] = []

        def take(tuning: Any) -> None:
            if isinstance(tuning, Tuning):
                self._history.report("Tune", tuning, show=not found)
                found[:] = [tuning]

        def finish(tuning: Tuning | None = None) -> None:
            take(tuning)
            if found:
                self._train(replace(order, job=found[0].best_job()), ", tuned")

        self._start(finish, tasks.search, order.job, order.shared, self.budget, interim=take)
        assert self.training
        self.training.on_stop = finish

    def compare_all(self) -> None:
        study, self._history.failures = self._study, {}
        if self.obstacle() or study.data.dataset is None:
            return
        names, orders = suitable(study.data.dataset), []
        for name in names:
            try:
                orders.append(self._make_order(study.job(model=name)))
            except InputError as error:
                self._history.failures[MODELS[name].title] = str(error)

        def go_on(place: int, error: Exception | None = None) -> None:
            if error is not None:
                self._history.failures[MODELS[orders[place - 1].job.model].title] = str(error)
                self._end("")
                self._history.changed.emit()
            if place < len(orders):
                title = MODELS[orders[place].job.model].title
                self._train(orders[place], then=partial(go_on, place + 1))
                assert self.training
                self.training.prefix = f"{place + 1} of {len(orders)}, {title}: "
            if place == 2:
                self._history.reported.emit("Compare")

        go_on(0)

    def test_sealed(self, run: Run) -> None:
        job = replace(
            run.job, split=replace(run.job.split, final=True), by_fold=run.job.by_fold[:1]
        )
        alike = (r for r in self._history.runs if r.job.data.digest == job.data.digest)
        seen = sum(other.job.split.final for other in alike)
        caveat = f"The sealed part has been used {seen + 1} times now. The best flatters itself."
        if shared := self._data_of(run):
            self._train(_Order(job, shared, run.drawing, (caveat,) * bool(seen)), ", sealed test")

    def reproduce(self, folder: str, out: str) -> None:
        if not self.training:
            self._start(partial(self._history.report, "Paper"), tasks.reproduce, folder, out)

    def save_model(
        self, run: Run, everything: bool, path: str, done: Callable[[str], None]
    ) -> None:
        """A run of folds has no one model, so it is trained again on all of its folds."""
        again = everything or bool(run.job.split.folds and not run.job.split.final)
        if not self.training and (not again or (shared := self._data_of(run))):
            arguments = run, self._history.store, shared if again else None, everything, path
            self._start(done, tasks.save_model, *arguments)

    def ask(
        self, key: str, run: Run, question: str, options: dict[str, Any], **answers: Any
    ) -> None:
        """Put a question to a run's model. `answers` are as `Client.submit` takes them."""
        if shared := self._data_of(run, answers["failed"]):
            store = self._history.store
            self.submit(key, tasks.ask, question, run, store, shared, options, **answers)

    def submit(self, key: str, *work: Any, done: Any, failed: Any, progress: Any = None) -> None:
        """Shorter work, which waits for training, and gives way to new training."""

        def answer(receiver: Callable[[Any], None], value: Any) -> None:
            self._questions.pop(key, None)
            self.changed.emit()
            receiver(value)

        self._questions[key] = failed
        done, failed = partial(answer, done), partial(answer, failed)
        self._study.trainer.submit(key, *work, done=done, failed=failed, progress=progress)
        self.changed.emit()

    def forget(self, key: str) -> None:
        """Its answer is no longer wanted."""
        if self._questions.pop(key, None):
            self._study.trainer.drop(key)
            self.changed.emit()

    def stop(self) -> None:
        self._stop_questions()
        if training := self.training:
            self._study.trainer.cancel("train")
            self._end(f"Stopped after {monotonic() - training.started:.1f} s.")
            training.on_stop()

    def abandon(self) -> None:
        """Stop, and keep nothing of it."""
        if self.training:
            self.training.on_stop = lambda: None
        self.stop()

    def _stop_questions(self) -> None:
        questions, self._questions = self._questions, {}
        for key, failed in questions.items():
            self._study.trainer.cancel(key)
            failed(InputError("Stopped. Choose it again to start anew."))
        self.changed.emit()

    def _data_of(
        self, run: Run, failed: Callable[[Exception], None] | None = None
    ) -> SharedDataset | None:
        loaded = self._study.data.loaded
        if loaded and loaded.shared.digest == run.job.data.digest:
            return loaded.shared
        failed = failed or partial(self._study.problems.report, "results")
        failed(InputError("This needs the run's data. Open that again."))
        return None

    def _order(self, with_regions: bool = False) -> _Order | None:
        try:
            return None if self.obstacle() else self._make_order(self._study.job(with_regions))
        except InputError as error:
            self._fail(error)
            return None

    def _make_order(self, job: Job) -> _Order:
        loaded, drawing = self._study.data.loaded, self._study.regions.drawing
        assert loaded
        origin = job.regions and drawing and drawing.proposed_on
        caveat = (
            "These rectangles were edited from ones proposed on samples that this split tests, "
            "which flatters the score. Delete them, and have them found anew without editing."
        )
        leaks = origin and (origin != job.split or job.split.folds)
        return _Order(job, loaded.shared, drawing, (caveat,) * bool(leaks))

    def _train(
        self, order: _Order, note: str = "", then: Callable[..., None] | None = None
    ) -> None:
        def done(result: Any) -> None:
            self._history.add(result, order.drawing, note)
            if then:
                then()

        arguments = order.job, order.shared, self._history.store, order.caveats
        self._start(done, tasks.train, *arguments, failed=then, model=order.job.model)

    def _start(
        self,
        done: Callable[[Any], None],
        *work: Any,
        failed: Callable[[Exception], None] | None = None,
        interim: Callable[[Any], None] | None = None,
        model: str | None = None,
    ) -> None:
        def finish(value: Any) -> None:
            self._study.problems.clear("parameters")
            self._end(f"Done in {monotonic() - training.started:.1f} s.")
            done(value)
            self.ended.emit()

        self._stop_questions()
        self._study.problems.clear("train", "results")
        self.training = training = Training(model or self._study.model)
        self._study.trainer.submit(
            "train",
            *work,
            done=finish,
            failed=failed or self._fail,
            progress=self._advance,
            interim=interim or self._take_history,
        )
        self.changed.emit()

    def _advance(self, stage: str, done: float) -> None:
        assert self.training
        self.training.stage, self.training.done = stage, max(done, self.training.done)
        self.changed.emit()

    def _take_history(self, interim: Any) -> None:
        if self.training and isinstance(interim, tuple):
            self.training.history = interim
            self.changed.emit()

    def _fail(self, error: Exception) -> None:
        elsewhere = isinstance(error, InputError) and error.topic == "parameters"
        self._study.problems.report("parameters" if elsewhere else "train", error)
        self._end("Not trained: see Network Parameters." if elsewhere else "Not done.")

    def _end(self, outcome: str) -> None:
        self.training, self.outcome = None, outcome
        self.changed.emit()
