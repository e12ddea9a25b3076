"""Everything that the window shows: data, regions, each classifier's settings, and the runs."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from classifiers.core.estimate import Estimate
from classifiers.core.job import Job
from classifiers.data.shared import SharedDataset
from classifiers.io.source import DataSource
from classifiers.models.registry import MODELS, Form
from classifiers.preprocessing.registry import STEPS
from classifiers.storage.study import Run, Settings, Store, StudyState
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param, as_text, find, parse_values
from classifiers.utils.writing import require_not_an_input
from reml_gui.state.data import Data
from reml_gui.state.document import Document
from reml_gui.state.execution_settings import ExecutionSettings
from reml_gui.state.finding import Finding
from reml_gui.state.history import History
from reml_gui.state.problems import Problems
from reml_gui.state.recovery import Recovery
from reml_gui.state.regions import Regions
from reml_gui.state.work import Work
from reml_gui.workers import scratch, tasks
from reml_gui.workers.client import Client


class Study(QObject):
    settings_changed = Signal()  # Also another classifier, and the arrival of the forms.
    planned = Signal()  # The estimate.
    runs_changed = Signal()  # Also which of them are on the open data and split.

    def __init__(self) -> None:
        super().__init__()
        self._scratch = scratch.new_folder()
        recovery = Recovery.new()
        # Two processes, so that reading and drawing go on during training and survive Stop.
        self.assistant = Client(self._scratch)
        self.trainer = Client(self._scratch, tasks.TRAINER_IMPORTS)
        self.problems = Problems()
        self.data = Data(self.assistant, self._scratch, self.problems)
        self.regions = Regions(self.problems)
        self.finding = Finding(self.assistant, self.data, self.regions, self.problems)
        self.history = History(recovery.runs)
        self.work: Work = Work(self)
        self.model, self.all_settings = "re-ml-elm", _default_settings()
        self.forms: dict[str, Form] = {}
        self.step_parameters: dict[str, dict[str, Param]] = {}
        self.estimate: Estimate | None = None
        self.execution = ExecutionSettings.remembered()
        self.data.changed.connect(self._follow_data)
        self.regions.changed.connect(self._plan)
        self.history.changed.connect(self.runs_changed)
        for signal in (self.work.changed, self.history.changed):
            signal.connect(lambda: self.work.busy or QTimer.singleShot(0, self, self._tidy))
        self.document: Document = Document(self, recovery)
        self._ask_for_forms()
        self.assistant.submit("sweep", scratch.remove_abandoned)

    def close(self) -> None:
        self.trainer.close()
        self.assistant.close()
        self.document.close()
        # Windows cannot remove a file that is still mapped.
        self.data.loaded = self.data.dataset = None
        shutil.rmtree(self._scratch, ignore_errors=True)

    def open(self, source: DataSource) -> None:
        self.data.open(source)

    @property
    def settings(self) -> Settings:
        return self.all_settings[self.model]

    @property
    def form(self) -> Form | None:
        return self.forms.get(self.model)

    def choose_model(self, name: str) -> None:
        self.model = name
        self._settings_changed()
        self.runs_changed.emit()

    def choose_preset(self, name: str) -> None:
        self._set(preset=name, typed={})

    def type_parameter(self, name: str, text: str) -> None:
        self._set(typed=self.settings.typed | {name: text})

    def use_regions(self, on: bool) -> None:
        self._set(use_regions=on)

    def use_step(self, step: str, on: bool) -> None:
        """Switch a step on, with its default parameters, or off."""
        steps = {name: texts for name, texts in self.settings.steps.items() if name != step}
        if on:
            main = self.step_parameters[step][STEPS[step].main_parameter]
            steps[step] = {main.name: as_text(main.default)}
        self._set(steps=steps)

    def type_step_parameter(self, step: str, name: str, text: str) -> None:
        """Record what the user typed for a parameter of a step that is on."""
        steps = self.settings.steps
        self._set(steps=steps | {step: steps[step] | {name: text}})

    def choose_execution(self, execution: ExecutionSettings) -> None:
        self.execution = execution
        execution.remember()
        self._plan()

    def job(self, with_regions: bool = False, model: str | None = None) -> Job:
        """The job that Train would run now. Raises `InputError` for a mistyped parameter."""
        assert self.data.source
        model = model or self.model
        settings = self.all_settings[model]
        if (settings.typed or settings.steps) and not self.forms:
            raise InputError(
                "The classifiers are still starting. Try again in a moment.", "parameters"
            )
        parameters = {
            n: find(self.forms[model].parameters, n).parse(t) for n, t in settings.typed.items()
        }
        regions = with_regions or settings.use_regions
        return Job(
            self.data.source,
            model,
            preset=settings.preset,
            parameters=parameters,
            regions=self.regions.specs if regions else (),
            boxes=self.regions.annotations if regions else None,
            steps={
                name: parse_values(self.step_parameters[name], texts)
                for name, texts in settings.steps.items()
            },
            split=self.data.split,
        )

    def is_current(self, job: Job) -> bool:
        """Whether a run is on the open data and split, and so can be set beside new ones."""
        source = self.data.source
        return bool(source and source.digest == job.data.digest and job.split == self.data.split)

    def data_of(
        self, run: Run, failed: Callable[[Exception], None] | None = None
    ) -> SharedDataset | None:
        """The open data, if it is the run's. If not, `failed` or else Results is told."""
        loaded = self.data.loaded
        if loaded and loaded.shared.digest == run.job.data.digest:
            return loaded.shared
        failed = failed or partial(self.problems.report, "results")
        if loaded and self.data.source and self.data.source.path == run.job.data.path:
            text = (
                "This run is on the data as it was before. If only the options or classes have "
                "changed, restore its settings. If the file has, train again."
            )
        else:
            text = "This needs the run's data. Open that again."
        failed(InputError(text))
        return None

    def require_not_an_input(self, path: str | Path, is_study: bool = False) -> None:
        """Raise InputError if an output would replace data that was read, or else the study."""
        study = [] if is_study or self.document.path is None else [self.document.path]
        require_not_an_input(path, chain(self.data.files_read, study, self.state().input_files()))

    def latest(self, model: str) -> Run | None:
        own = (run for run in reversed(self.history.runs) if run.job.model == model)
        return next((run for run in own if self.is_current(run.job)), None)

    def restore_run(self, run: Run) -> None:
        """Its classifier, settings, regions, data and split."""
        job, self.model = run.job, run.job.model
        given = job.parameters | (job.by_fold[0] if job.by_fold else {})
        typed = {name: as_text(value, 17) for name, value in given.items()}
        steps = {
            step: {name: as_text(value, 17) for name, value in values.items()}
            for step, values in job.steps.items()
        }
        self.all_settings[job.model] = Settings(bool(job.regions), job.preset, steps, typed)
        split = replace(job.split, final=False)
        if job.regions:
            self.regions.adopt(job.data.path, run.drawing)
        if self.data.source != job.data or self.data.loaded is None:
            self.data.restore(job.data, split)
        elif split != self.data.split:
            self.data.set_split(split)
        self.choose_model(job.model)

    def state(self) -> StudyState:
        data, history = self.data, self.history
        drawing, runs = self.regions.settled, tuple(history.runs)
        used = {source.path for source in (data.source, *(r.job.data for r in runs)) if source}
        return StudyState(
            data.source,
            data.split,
            self.model,
            dict(self.all_settings),
            drawing,
            runs,
            dict(history.reports),
            memories=tuple(memory for path, memory in data.memories.items() if path in used),
        )

    def restore(self, state: StudyState, store: Store) -> None:
        self.work.abandon()
        self.model, self.all_settings = state.model, _default_settings() | state.settings
        self.history.reset(state.runs, state.reports, store)
        self.regions.adopt(state.source.path if state.source else "", state.drawing)
        self.data.memories = {memory.source.path: memory for memory in state.memories}
        self.data.restore(state.source, state.split)

    def _set(self, **changes: Any) -> None:
        self.all_settings[self.model] = replace(self.settings, **changes)
        self._settings_changed()

    def _ask_for_forms(self) -> None:
        self.trainer.submit(
            "forms",
            tasks.forms,
            done=self._take_forms,
            failed=lambda error: self.problems.report("train", error),
        )

    def _take_forms(self, forms: tuple[dict[str, Form], dict[str, dict[str, Param]]]) -> None:
        self.forms, self.step_parameters = forms
        self._settings_changed()

    def _follow_data(self) -> None:
        dataset = self.data.dataset
        if dataset and dataset.image_shape is None and self.model == "re-ml-elm":
            self.model = "ml-elm"  # The same network, less the regions.
        self._tidy()
        self._settings_changed()
        self.runs_changed.emit()

    def _tidy(self) -> None:
        if not self.work.busy:
            self.data.remove_old_copies()
            self.document.sweep()

    def _settings_changed(self) -> None:
        preset = self.form and self.form.preset(self.settings.preset).regions
        shape = self.data.dataset.image_shape if self.data.dataset else None
        path = self.data.source.path if self.data.source else ""
        self.regions.follow(path, shape, preset or MODELS[self.model].regions or ("centre",))
        self.settings_changed.emit()
        self._plan()

    def _plan(self) -> None:
        """Have the job checked, and its time and memory estimated, before Train is pressed."""
        self.trainer.drop("plan")
        if not self.forms and not self.trainer.waiting_for("forms"):
            self._ask_for_forms()
        if self.data.loaded is None or self.data.training is None or not self.forms:
            self._planned(None)
            return
        try:
            job, shared = self.job(), self.data.loaded.shared
        except InputError as error:
            self._planned(error)
        else:
            work = tasks.at, self.execution.here, tasks.call, "estimate", job, shared
            self.trainer.submit(
                "plan", *work, done=lambda answer: self._planned(answer[0]), failed=self._planned
            )

    def _planned(self, answer: Estimate | Exception | None) -> None:
        self.estimate = answer if isinstance(answer, Estimate) else None
        if isinstance(answer, InputError):
            self.problems.report("parameters", answer)
        else:
            self.problems.clear("parameters")
        self.planned.emit()


def _default_settings() -> dict[str, Settings]:
    return {name: Settings(bool(entry.regions)) for name, entry in MODELS.items()}
