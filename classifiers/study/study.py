"""The open study: its parts, and the rules that concern several of them."""

from collections.abc import Iterator
from dataclasses import replace

from classifiers.core.feature_choice import without_fallback_caveat
from classifiers.core.job import Job
from classifiers.io.source import DataSource
from classifiers.model_selection.comparison import suitable
from classifiers.storage.run_store import Store
from classifiers.storage.study_state import Drawing, Run, StudyState
from classifiers.study import caveats
from classifiers.study.data import StudyData
from classifiers.study.drawing import RegionLayout
from classifiers.study.history import History
from classifiers.study.seals import SealedSet
from classifiers.study.settings import ClassifierSettings
from classifiers.utils.errors import InputError


class Study:
    """A study is the data, split, regions, settings and runs that belong together.

    It trains nothing. It gives jobs, `operations` runs them, and `history` takes their results:

        result = operations.train(study.job(), study.data.dataset, study.history.store)
        study.history.add(result, study.drawing)

    Attributes
    ----------
    data : StudyData
        The open data and its split.
    settings : ClassifierSettings
        The chosen classifier, and every classifier's settings.
    drawings : dict
        By path, the regions of each data set that was open. They come back with it.
    history : History
        The runs and reports.
    n_sealed_tests_elsewhere : int or None
        How often the sealed set was tested outside `history`, or None if nobody counted.
    """

    def __init__(self, store: Store) -> None:
        self.data = StudyData()
        self.settings = ClassifierSettings()
        self.drawings: dict[str, Drawing | None] = {}
        self.history = History(store)
        self.n_sealed_tests_elsewhere: int | None = 0

    def open(self, source: DataSource) -> None:
        """Read data in this process, and make it the study's."""
        self.data.open(source)
        self.suit_model_to_data()

    def suit_model_to_data(self) -> None:
        """Choose ML-ELM in place of RE-ML-ELM for a table. It is the same, less the regions."""
        if self.data.dataset is not None:
            self.settings.suit_features_to(self.data.dataset)
        is_table = self.data.dataset is not None and self.data.image_shape is None
        if is_table and self.settings.model == "re-ml-elm":
            self.settings.model = "ml-elm"

    @property
    def drawing(self) -> Drawing | None:
        """Return the open data's drawing, or None while its regions are the default ones."""
        return self.drawings.get(self.data.path)

    @property
    def layout(self) -> RegionLayout:
        """Return the regions as they lie on the open images."""
        return RegionLayout(self.drawing, self.data.image_shape, self.settings.default_regions)

    def job(self, model: str | None = None, *, with_regions: bool = False) -> Job:
        """Return the job of a classifier, by default the chosen one, with its caveats.

        `with_regions` gives it the regions even if its settings leave them out. Raise InputError
        for a mistyped parameter.
        """
        assert self.data.source
        model = model or self.settings.model
        job = self.settings.job(model, self.data.source, self.data.split)
        if with_regions or self.settings.by_model[model].use_regions:
            job = replace(job, regions=self.layout.specs, boxes=self.layout.annotations)
        else:
            job = replace(job, regions=())
        return self.with_caveats(job)

    def start_comparison(self) -> list[Job]:
        """Return a job for each classifier that suits the data, each with its own settings.

        The history's failures start anew, with the classifiers whose settings are mistyped.
        """
        assert self.data.dataset is not None
        self.history.failures = {}
        jobs = []
        for model in suitable(self.data.dataset):
            try:
                jobs.append(self.job(model))
            except InputError as error:
                self.history.add_failure(model, error.message)
        return jobs

    def sealed_test_job(self, run: Run) -> Job:
        """Return the job that trains as a run did, on all open samples, and tests the sealed set.

        Raise InputError if the run's data is not open.
        """
        self.data.require_data_of(run.job)
        split = replace(run.job.split, final=True)
        assert self.data.dataset is not None
        sealed_set = SealedSet(run.job, self.data.dataset, self.data.carried_seals)
        leaks = caveats.on_sealed_set(run, sealed_set, self.history.all_jobs())
        job = replace(run.job, split=split, by_fold=run.job.by_fold[:1], caveats=leaks)
        return self.with_caveats(job)

    def job_on_other_features(self, run: Run, features: str) -> Job:
        """Return a run's job with other features. Repeating a sealed test is one more use of it."""
        job = replace(without_fallback_caveat(run.job), features=features)
        return self.with_caveats(job) if job.split.final else job

    def count_sealed_tests(self, path: str) -> int:
        """Return how often the sealed set of the data at this path has been tested.

        Tests count even if their runs were deleted.
        """
        on_this_file = [job for job in self.history.all_jobs() if job.data.path == path]
        return (self.n_sealed_tests_elsewhere or 0) + sum(job.split.final for job in on_this_file)

    def with_caveats(self, job: Job, n_jobs: int = 1) -> Job:
        """Return the job with the reasons, if any, why its score will be too good.

        It is one of `n_jobs` that are about to be tested on the same samples.
        """
        if not job.split.final:
            job = caveats.with_region_caveat(job, self.drawing)
            return caveats.with_tuning_record(job, self.history.all_jobs())
        n_uses = self.count_sealed_tests(job.data.path) + n_jobs
        all_counted = self.n_sealed_tests_elsewhere is not None
        return caveats.with_sealed_set_caveat(job, n_uses, all_counted=all_counted)

    def is_current(self, job: Job) -> bool:
        """Return whether a job is on the open data and split, and so ranks with new ones."""
        source = self.data.source
        same_data = source is not None and source.digest == job.data.digest
        return same_data and job.split == self.data.split

    def current_runs(self) -> list[Run]:
        """Return the runs on the open data and split, oldest first."""
        return [run for run in self.history.runs if self.is_current(run.job)]

    def latest(self, model: str) -> Run | None:
        """Return a classifier's last run on the open data and split.

        One on the features that its settings call for comes before any on other features.
        """
        runs = [run for run in self.current_runs() if run.job.model == model]
        data = self.data.dataset
        if data is not None:
            features = "pretrained" if self.settings.takes_pretrained(model, data) else "pixels"
            runs = [run for run in runs if run.job.features == features] or runs
        return runs[-1] if runs else None

    def must_refit(self, run: Run, *, everything: bool = False) -> bool:
        """Return whether `operations.final_model` has to train, and so needs the run's data."""
        return everything or self.history.store.lacks_final_model(run)

    def input_files(self) -> Iterator[str]:
        """Yield the files that no output may replace: all that were read, and the runs' data."""
        yield from self.data.files_read
        yield from self.state().input_files()

    def restore_run(self, run: Run) -> None:
        """Bring back a run's classifier, settings, regions, data source and split.

        If its data is not the open data, `data.dataset` is None until `data.source` is opened.
        """
        job = run.job
        self.settings.restore_job(job)
        if job.regions:
            self.drawings[job.data.path] = run.drawing
        split = replace(job.split, final=False)
        if self.data.source != job.data or self.data.dataset is None:
            self.data.restore(job.data, split)
            return
        self.settings.suit_features_to(self.data.dataset)
        if split != self.data.split:
            self.data.set_split(split)

    def state(self) -> StudyState:
        """Return the study as it is now, to be saved or compared."""
        runs = tuple(self.history.runs)
        paths_in_use = {self.data.path, *(job.data.path for job in self.history.all_jobs())}
        memories = [memory for path, memory in self.data.memories.items() if path in paths_in_use]
        return StudyState(
            source=self.data.source,
            split=self.data.split,
            model=self.settings.model,
            settings=dict(self.settings.by_model),
            drawing=self.drawing,
            runs=runs,
            reports=dict(self.history.reports),
            former_jobs=dict(self.history.former_jobs),
            memories=tuple(memories),
            carried_seals=dict(self.data.carried_seals),
        )

    def restore(self, state: StudyState, store: Store) -> None:
        """Become a saved study. `data.dataset` is None until `data.source` is opened."""
        self.settings.restore(state.model, state.settings)
        self.history.restore(state, store)
        self.data.memories = {memory.source.path: memory for memory in state.memories}
        self.data.carried_seals = dict(state.carried_seals)
        self.data.restore(state.source, state.split)
        self.drawings[self.data.path] = state.drawing
