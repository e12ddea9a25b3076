"""Everything that the window shows: data, regions, each classifier's settings, and the runs."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.data.source import DataSource
from classifiers.errors import InputError
from classifiers.experiment.job import Job
from classifiers.experiment.report import Report
from classifiers.experiment.result import Result
from classifiers.models.learned import Epoch
from classifiers.models.registry import MODELS, Form
from reml_gui import tasks
from reml_gui.client import Client
from reml_gui.state.data import Data
from reml_gui.state.finding import Finding
from reml_gui.state.problems import Problems
from reml_gui.state.regions import Regions


@dataclass
class Settings:
    use_regions: bool
    preset: str = "default"
    pca: int | None = None
    typed: dict[str, str] = field(default_factory=dict)  # Over the preset, as the user wrote it.


@dataclass
class Training:
    """Whatever long work is under way."""

    model: str
    started: float = field(default_factory=monotonic)
    stage: str = "Starting"
    done: float = 0.0
    history: tuple[Epoch, ...] = ()


class Study(QObject):
    settings_changed = Signal()  # Also another classifier, and the arrival of the forms.
    training_changed = Signal()  # Also the expected memory.
    runs_changed = Signal()  # Also which of them are on the open data and split.
    run_ended = Signal()
    reported = Signal(str)  # The title of a new report.

    def __init__(self) -> None:
        super().__init__()
        self._scratch = Path(tempfile.mkdtemp(prefix="reml-"))
        # Two processes, so that reading and drawing go on during training and survive Stop.
        self.assistant = Client(self._scratch)
        self.trainer = Client(self._scratch, tasks.TRAINER_IMPORTS)
        self.problems, self._models = Problems(), self._scratch / "models"
        for folder in (self._models, self._scratch / "data"):
            folder.mkdir()
        self.data = Data(self.assistant, self._scratch / "data", self.problems)
        self.regions = Regions(self.problems)
        self.finding = Finding(self.assistant, self.data, self.regions, self.problems)
        self.reports: dict[str, Report] = {}
        self.model = "re-ml-elm"
        self.all_settings = {name: Settings(bool(e.regions)) for name, e in MODELS.items()}
        self.forms: dict[str, Form] = {}
        self.memory: int | None = None
        self.training: Training | None = None
        self.outcome = ""  # How the last training ended.
        self.runs: list[Result] = []
        self.data.changed.connect(self._follow_data)
        self.regions.changed.connect(self._plan)
        self._ask_for_forms()

    def close(self) -> None:
        self.trainer.close()
        self.assistant.close()
        self.data.dataset = None  # Windows cannot remove a file that is still mapped.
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
        self.settings.preset, self.settings.typed = name, {}
        self._settings_changed()

    def type_parameter(self, name: str, text: str) -> None:
        self.settings.typed[name] = text
        self._settings_changed()

    def use_regions(self, on: bool) -> None:
        self.settings.use_regions = on
        self._settings_changed()

    def use_pca(self, components: int | None) -> None:
        self.settings.pca = components
        self._settings_changed()

    def job(self, with_regions: bool = False) -> Job:
        """The job that Train would run now. Raises `InputError` for a mistyped parameter."""
        assert self.data.source
        settings = self.settings
        regions = with_regions or settings.use_regions
        parameters: dict[str, Any] = {
            name: self.forms[self.model].parameters[name].parse(text)
            for name, text in settings.typed.items()
        }
        return Job(
            self.data.source,
            self.model,
            preset=settings.preset,
            parameters=parameters,
            regions=self.regions.specs if regions else (),
            boxes=self.regions.supplied if regions else None,
            pca=settings.pca,
            split=self.data.split,
        )

    def why_not_train(self) -> str:
        """Empty if Train may be pressed."""
        if self.training:
            return "Training is under way."
        if self.data.progress is not None:
            return "The data is being read."
        if self.data.loaded is None:
            return "Open data first."
        return "Mend what Load Data reports first." if self.problems["split"] else ""

    def train(self) -> None:
        if (job := self._checked_job(False)) and self.data.loaded:
            done = partial(self._finish, self._leak_warning(job))
            self._start(done, tasks.train, job, self.data.loaded.shared, self._models)

    def test_region(self) -> None:
        if (job := self._checked_job(True)) and self.data.loaded:
            warnings = self._leak_warning(job)

            def done(test: Any) -> None:
                self._report("Did it help?", replace(test, warnings=warnings + test.warnings))

            self._start(done, tasks.region_test, job, self.data.loaded.shared)

    def reproduce(self, folder: str, out: str) -> None:
        if not self.training:
            self._start(partial(self._report, "Paper"), tasks.reproduce, folder, out)

    def ask(
        self, key: str, result: Result, question: str, options: dict[str, Any], **answers: Any
    ) -> None:
        """Put a question to a run's model. `answers` are as `Client.submit` takes them."""
        loaded = self.data.loaded
        if loaded is None or loaded.shared.digest != result.job.data.digest:
            answers["failed"](InputError("This needs the run's data. Open that again."))
        else:
            arguments = question, result, loaded.shared, self._models, options
            self.trainer.submit(key, tasks.ask, *arguments, **answers)

    def _checked_job(self, with_regions: bool) -> Job | None:
        try:
            return None if self.why_not_train() else self.job(with_regions)
        except InputError as error:
            self._fail(error)
            return None

    def _leak_warning(self, job: Job) -> tuple[str, ...]:
        origin = self.regions.drawing and self.regions.drawing.proposed_on
        leaks = job.regions and origin and (origin != job.split or job.split.folds)
        text = (
            "These rectangles were edited from ones proposed on samples that this split tests, "
            "which flatters the score. Delete them, and have them found anew without editing."
        )
        return (text,) * bool(leaks)

    def _start(
        self, done: Callable[[Any], None], task: Callable[..., Any], *arguments: Any
    ) -> None:
        def finish(value: Any) -> None:
            assert self.training
            self.problems.clear("parameters")
            self._end(f"Done in {monotonic() - self.training.started:.1f} s.")
            done(value)
            self.run_ended.emit()

        self.problems.clear("train")
        self.training = Training(self.model)
        self.trainer.submit(
            "train",
            task,
            *arguments,
            done=finish,
            failed=self._fail,
            progress=self._advance,
            interim=self._take_history,
        )
        self.training_changed.emit()

    def stop(self) -> None:
        if self.training:
            self.trainer.cancel("train")
            self._end(f"Stopped after {monotonic() - self.training.started:.1f} s.")

    def is_current(self, job: Job) -> bool:
        """Whether a run is on the open data and split, and so can be set beside new ones."""
        source = self.data.source
        return bool(source and source.digest == job.data.digest and job.split == self.data.split)

    def latest(self, model: str) -> Result | None:
        own = (run for run in reversed(self.runs) if run.job.model == model)
        return next((run for run in own if self.is_current(run.job)), None)

    def _ask_for_forms(self) -> None:
        self.trainer.submit(
            "forms",
            tasks.forms,
            done=self._take_forms,
            failed=lambda error: self.problems.report("train", error),
        )

    def _take_forms(self, forms: dict[str, Form]) -> None:
        self.forms = forms
        self._settings_changed()

    def _follow_data(self) -> None:
        dataset = self.data.dataset
        if dataset and dataset.image_shape is None and self.model == "re-ml-elm":
            self.model = "ml-elm"  # The same network, less the regions.
        if not self.training:
            self.data.remove_old_copies()
        self._settings_changed()
        self.runs_changed.emit()

    def _settings_changed(self) -> None:
        preset = self.form and self.form.preset(self.settings.preset).regions
        shape = self.data.dataset.image_shape if self.data.dataset else None
        path = self.data.source.path if self.data.source else ""
        self.regions.follow(path, shape, preset or MODELS[self.model].regions or ("centre",))
        self.settings_changed.emit()
        self._plan()

    def _plan(self) -> None:
        """Have the job checked, and its memory estimated, before Train is pressed."""
        self.trainer.drop("plan")
        if self.data.loaded is None or self.data.training is None:
            self._planned(None)
            return
        if not self.forms and not self.trainer.waiting_for("forms"):
            self._ask_for_forms()
        try:
            job, shared = self.job(), self.data.loaded.shared
        except InputError as error:
            self._planned(error)
        else:
            self.trainer.submit(
                "plan", tasks.expected_memory, job, shared, done=self._planned, failed=self._planned
            )

    def _planned(self, answer: int | Exception | None) -> None:
        self.memory = answer if isinstance(answer, int) else None
        if isinstance(answer, InputError):
            self.problems.report("parameters", answer)
        else:
            self.problems.clear("parameters")
        self.training_changed.emit()

    def _advance(self, stage: str, done: float) -> None:
        assert self.training
        self.training.stage, self.training.done = stage, max(done, self.training.done)
        self.training_changed.emit()

    def _take_history(self, interim: Any) -> None:
        if self.training and isinstance(interim, tuple):
            self.training.history = interim
            self.training_changed.emit()

    def _finish(self, warnings: tuple[str, ...], result: Result) -> None:
        self.runs.append(replace(result, warnings=warnings + result.warnings))
        self.runs_changed.emit()

    def _report(self, title: str, report: Report) -> None:
        self.reports[title] = report
        self.reported.emit(title)

    def _fail(self, error: Exception) -> None:
        elsewhere = isinstance(error, InputError) and error.topic == "parameters"
        self.problems.report("parameters" if elsewhere else "train", error)
        self._end("Not trained: see Network Parameters." if elsewhere else "Not trained.")

    def _end(self, outcome: str) -> None:
        self.training, self.outcome = None, outcome
        self.data.remove_old_copies()
        self.training_changed.emit()
