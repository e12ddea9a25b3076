"""The long work of the training process: one thing at a time, which Stop ends."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.data.shared import SharedDataset
from classifiers.model_selection.comparison import suitable
from classifiers.model_selection.tuning import Tuning
from classifiers.models.learned import Epoch
from classifiers.models.registry import MODELS
from classifiers.storage.study import Drawing, Run
from classifiers.utils.errors import InputError
from reml_gui.state.questions import Questions
from reml_gui.workers import data_tasks, tasks

if TYPE_CHECKING:
    from reml_gui.state.study import Study

_OUTDATED = "Not trained: the data has changed. See Load Data."


@dataclass
class Training:
    model: str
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
        self.questions = Questions(study)
        self.questions.changed.connect(self.changed)
        self.training: Training | None = None
        self.outcome = ""  # How the last one ended.
        self.budget = 60
        study.data.changed.connect(self._forget_refusal)

    @property
    def busy(self) -> bool:
        return bool(self.training or self.questions.open)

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
            self._train(order, checked=True)

    def test_region(self) -> None:
        if order := self._order(with_regions=True):

            def done(answer: Any) -> None:
                self._history.report(
                    "Did it help?", replace(answer[0], warnings=order.caveats + answer[0].warnings)
                )

            self._start(done, *self._checked(tasks.call, "region_test", order.job, order.shared))

    def tune(self) -> None:
        if (order := self._order()) is None:
            return
        found: list[Tuning] = []
        started = monotonic()

        def take(tuning: Any) -> None:
            if isinstance(tuning, Tuning):
                self._history.report("Tune", tuning, show=not found)
                found[:] = [tuning]

        def finish(tuning: Tuning | None = None) -> None:
            take(tuning)
            if found:
                self._train(replace(order, job=found[0].best_job()), ", tuned")
                assert self.training
                self.training.started = started  # The search counts too.

        work = self._checked(tasks.search, order.job, order.shared, self.budget)
        self._start(finish, *work, interim=take)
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

        if orders:
            self._train_all(orders, len(orders))

    def test_sealed(self, run: Run) -> None:
        job = replace(
            run.job, split=replace(run.job.split, final=True), by_fold=run.job.by_fold[:1]
        )
        alike = (r for r in self._history.runs if r.job.data.path == job.data.path)
        seen = sum(other.job.split.final for other in alike)
        caveat = f"The sealed set has been used {seen + 1} times now. The best flatters itself."
        if shared := self._study.data_of(run):
            self._train(_Order(job, shared, run.drawing, (caveat,) * bool(seen)), ", sealed test")

    def reproduce(self, folder: str, out: str) -> None:
        if not self.training:
            self._start(partial(self._history.report, "Paper"), tasks.reproduce, folder, out)

    def save_model(
        self, run: Run, everything: bool, path: str, done: Callable[[str], None]
    ) -> None:
        """A run of folds has no one model, so it is trained again on all of its folds."""
        again = everything or self._history.store.lacks_final_model(run)
        if not self.training and (not again or (shared := self._study.data_of(run))):
            arguments = run, self._history.store, shared if again else None, everything, path
            self._start(done, tasks.save_model, *arguments, spread=again)

    def stop(self) -> None:
        self.questions.stop()
        if training := self.training:
            self._study.trainer.cancel("train")
            self._end(f"Stopped after {monotonic() - training.started:.1f} s.")
            training.on_stop()

    def abandon(self) -> None:
        """Stop, and keep nothing of it."""
        if self.training:
            self.training.on_stop = lambda: None
        self.stop()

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
        caveats = [caveat] if origin and (origin != job.split or job.split.folds) else []
        if tuned := self._tuned_alike(job):
            if tuned.split == job.split and tuned.data.digest == job.data.digest and tuned.tuned:
                job = replace(job, tuned=tuned.tuned, tuning_trials=tuned.tuning_trials)
            else:
                caveats.append(
                    "These settings were tuned on samples that this split tests, which flatters "
                    "the score. For a fair one, choose the preset again and press Tune."
                )
        return _Order(job, loaded.shared, drawing, tuple(caveats))

    def _tuned_alike(self, job: Job) -> Job | None:
        """Return the job of a tuned run on this file whose findings are this job's settings."""
        for run in reversed(self._history.runs):
            other = run.job
            found = {name: other.parameters[name] for name in other.tuned}
            found |= other.by_fold[0] if other.by_fold else {}
            same_work = (other.model, other.data.path) == (job.model, job.data.path)
            if same_work and found and all(job.parameters.get(n) == v for n, v in found.items()):
                return other
        return None

    def _checked(self, *work: Any) -> tuple[Any, ...]:
        """Return the work, to be refused if the data has changed and the user does not know."""
        data = self._study.data
        if data.loaded is None or data.is_outdated:
            return work
        return (data_tasks.if_unchanged, data.loaded.on_disk, *work)

    def _train(self, order: _Order, note: str = "", checked: bool = False) -> None:
        work = tasks.train, order.job, order.shared, self._history.store, order.caveats
        done = partial(self._history.add, drawing=order.drawing, note=note)
        self._start(done, *(self._checked(*work) if checked else work), model=order.job.model)

    def _train_all(self, orders: list[_Order], total: int) -> None:
        """`orders` loses each one that ends. If the process dies, the rest go on in a new one."""

        def take(outcome: Any) -> None:
            if isinstance(outcome, list):
                orders.sort(key=lambda order: outcome.index(order.job.model))
                return
            if not isinstance(outcome, Result | str):
                self._take_history(outcome)
                return
            order = orders.pop(0)
            if isinstance(outcome, str):
                self._history.failures[MODELS[order.job.model].title] = outcome
                self._history.changed.emit()
            else:
                self._history.add(outcome, order.drawing)
            if self.training and orders:
                self.training.model, self.training.history = orders[0].job.model, ()
            if total - len(orders) == 2:
                self._history.reported.emit("Compare")

        def failed(error: Exception) -> None:
            if isinstance(error, InputError) or not orders:
                self._fail(error)
                return
            take(str(error))
            self._end("")
            if orders:
                self._train_all(orders, total)

        jobs, first = [(order.job, order.caveats) for order in orders], orders[0]
        work = self._checked(tasks.train_all, jobs, first.shared, self._history.store)
        self._start(lambda nothing: None, *work, failed=failed, interim=take, model=first.job.model)

    def _start(
        self,
        done: Callable[[Any], None],
        *work: Any,
        failed: Callable[[Exception], None] | None = None,
        interim: Callable[[Any], None] | None = None,
        model: str | None = None,
        spread: bool = True,
    ) -> None:
        def finish(value: Any) -> None:
            self._study.problems.clear("parameters")
            self._end(f"Done in {monotonic() - training.started:.1f} s.")
            done(value)
            self.ended.emit()

        self.questions.stop()
        self._study.problems.clear("train", "results")
        self.training = training = Training(model or self._study.model)
        self._study.trainer.submit(
            "train",
            tasks.at,
            self._study.execution if spread else self._study.execution.here,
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
        if isinstance(error, data_tasks.DataChanged):
            self._study.data.report_outdated(error)
            self._end(_OUTDATED)
            return
        elsewhere = isinstance(error, InputError) and error.topic == "parameters"
        self._study.problems.report("parameters" if elsewhere else "train", error)
        self._end("" if elsewhere else "Not done.")

    def _forget_refusal(self) -> None:
        if self.outcome == _OUTDATED and not self._study.data.is_outdated:
            self._end("")

    def _end(self, outcome: str) -> None:
        self.training, self.outcome = None, outcome
        self.changed.emit()
