"""Sends the study's jobs to the training process, and files what comes back in its history."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.data.shared import SharedDataset
from classifiers.features.weights import has_weights
from classifiers.model_selection.comparison import Attempt, Lineup, suitable
from classifiers.model_selection.tuning import FinishedSearch, Tuning
from classifiers.storage.study_state import Drawing, Run
from classifiers.study.study import Study
from classifiers.utils.errors import InputError
from reml_gui.state.data import DataController
from reml_gui.state.fetching import WorkWithWeights
from reml_gui.state.long_work import Training
from reml_gui.state.problems import Problems
from reml_gui.state.questions import Questions
from reml_gui.state.weights import WeightsRequest
from reml_gui.workers import model_tasks, training_tasks
from reml_gui.workers.tasks import Task


class Work(WorkWithWeights):
    """This has a method for each long task that the user can start.

    A task takes the study's drawing and data as it starts, since the user may change them later.
    """

    run_added = Signal(object)
    reported = Signal(str)  # The title of a report that should come into sight.

    def __init__(
        self, study: Study, data: DataController, questions: Questions, problems: Problems
    ) -> None:
        super().__init__(study, data, questions, problems)
        self._history = study.history
        self.budget = 60  # The seconds that Tune searches for.

    def train(self) -> None:
        """Train and test the chosen classifier."""
        if (job := self._job(self.train)) is None:
            return
        drawing = self._study.drawing
        task = Task(training_tasks.train, job, self._data.shared_for(job), self._history.store)
        self._start(
            Training(job.model),
            self._if_data_unchanged(task),
            done=lambda result: self._add_run(result, drawing),
        )

    def test_sealed(self, run: Run) -> None:
        """Train as a run did, on all open samples, and test the sealed set."""
        try:
            self._repeat(run, self._study.sealed_test_job(run), partial(self.test_sealed, run))
        except InputError as error:
            self._problems.report("results", error)

    def train_again(self, run: Run, features: str) -> None:
        """Train as a run did, but on "pixels" or on "pretrained" features."""
        job = self._study.job_on_other_features(run, features)
        try:
            self._repeat(run, job, partial(self.train_again, run, features))
        except InputError as error:
            self._problems.report("results", error)

    def test_region(self) -> None:
        """Find out whether the regions help the chosen classifier."""
        if (job := self._job(self.test_region, with_regions=True)) is None:
            return
        task = Task(training_tasks.judge_region, job, self._data.shared_for(job))
        self._start(
            Training(job.model),
            self._if_data_unchanged(task),
            done=lambda test: self._add_report("Did it help?", test),
        )

    def tune(self) -> None:
        """Search for better settings, and train the best. Stop trains the best so far."""
        if (job := self._job(self.tune)) is None:
            return
        drawing = self._study.drawing
        shared = self._data.shared_for(job)
        store = self._history.store
        training = Training(job.model)

        def add_run(result: Result) -> None:
            self._add_run(result, drawing, tuned=True)

        def train_best(tuning: Tuning) -> None:
            task = Task(training_tasks.train, tuning.best_job(), shared, store)
            # Its clock goes on from the search's.
            self._start(Training(job.model, training.started), task, done=add_run)

        def take(interim: object) -> None:
            if isinstance(interim, Tuning):
                is_first = training.after_stop is None
                training.after_stop = lambda: train_best(interim)
                self._add_report("Tune", interim, show=is_first)
            elif isinstance(interim, FinishedSearch):
                training.after_stop = None
                self._add_report("Tune", interim.tuning, show=False)
            else:
                self._take_curves(interim)

        task = Task(training_tasks.tune, job, shared, store, self.budget)
        self._start(
            training,
            self._if_data_unchanged(task),
            done=lambda result_and_tuning: add_run(result_and_tuning[0]),
            interim=take,
        )

    def compare_all(self) -> None:
        """Train every classifier that suits the data, each with its own settings."""
        data = self._study.data.dataset
        if self.obstacle() or data is None:
            return
        if self._waits_for_weights(suitable(data), self.compare_all):
            return
        if jobs := self._study.start_comparison():
            self._compare(jobs, len(jobs), self._data.shared_for(jobs[0]), self._study.drawing)

    def reproduce(self, folder: str, out: str) -> None:
        """Run the paper's comparison on the data sets in `folder`."""
        if not self.training:
            self._start(
                Training(self._study.settings.model),
                Task(training_tasks.reproduce, folder, out),
                done=lambda reproduction: self._add_report("Paper", reproduction),
            )

    def save_model(
        self, run: Run, path: str, *, everything: bool, done: Callable[[str], object]
    ) -> None:
        """Save a run's final model. With `everything`, it is first trained on all the data."""
        if self.training:
            return
        must_refit = self._study.must_refit(run, everything=everything)
        try:
            stored = self._questions.stored(run, with_data=must_refit)
        except InputError as error:
            self._problems.report("results", error)
            return
        task = Task(model_tasks.save_model, stored, path, everything)
        resume = partial(self.save_model, run, path, everything=everything, done=done)
        failed = partial(self._fail_or_ask, resume)
        self._start(Training(run.job.model), task, done=done, failed=failed, use_cluster=must_refit)

    def _job(self, resume: Callable[[], None], *, with_regions: bool = False) -> Job | None:
        """Return the study's job, or None if training cannot start or a value is mistyped.

        If the job has to wait for the weights, `resume` is called once the user has answered.
        """
        if self.obstacle():
            return None
        try:
            job = self._study.job(with_regions=with_regions)
        except InputError as error:
            self._fail(error)
            return None
        return None if self._waits_for_weights([job.model], resume) else job

    def _repeat(self, run: Run, job: Job, resume: Callable[[], None]) -> None:
        """Train a job that was made from a run. Raise InputError if its data is not open."""
        task = Task(training_tasks.train, job, self._data.shared_for(job), self._history.store)
        if job.features == "pretrained" and not has_weights():
            self.weights_wanted.emit(WeightsRequest(resume))
            return
        self._start(
            Training(job.model), task, done=lambda result: self._add_run(result, run.drawing)
        )

    def _compare(
        self, waiting: list[Job], n_jobs: int, shared: SharedDataset, drawing: Drawing | None
    ) -> None:
        """Train the jobs of a comparison that are still waiting, out of `n_jobs` in all.

        If the process dies, the job that it was on has failed, and the rest go on in a new one.
        """
        training = Training(waiting[0].model)

        def go_on_to_next() -> None:
            if waiting:
                training.model = waiting[0].model
                training.history = ()
            if n_jobs - len(waiting) == 2:  # Now there is something to compare.
                self.reported.emit("Compare")

        def take(interim: object) -> None:
            if isinstance(interim, Lineup):
                waiting[:] = interim.jobs
                training.model = waiting[0].model
            elif isinstance(interim, Attempt):
                waiting.pop(0)
                if interim.result is not None:
                    self._add_run(interim.result, drawing)
                elif interim.failure is not None:
                    self._history.add_failure(interim.job.model, interim.failure)
                go_on_to_next()
            else:
                self._take_curves(interim)

        def fail(error: Exception) -> None:
            if isinstance(error, InputError) or not waiting:
                self._fail(error)
                return
            self._history.add_failure(waiting.pop(0).model, str(error))
            go_on_to_next()
            self._end("")
            if waiting:
                self._compare(waiting, n_jobs, shared, drawing)

        task = Task(training_tasks.compare, list(waiting), shared, self._history.store)
        task = self._if_data_unchanged(task)
        self._start(training, task, done=lambda nothing: None, failed=fail, interim=take)

    def _add_run(self, result: Result, drawing: Drawing | None, *, tuned: bool = False) -> None:
        self.run_added.emit(self._history.add(result, drawing, tuned=tuned))

    def _add_report(self, title: str, report: object, *, show: bool = True) -> None:
        self._history.add_report(title, report)
        if show:
            self.reported.emit(title)
