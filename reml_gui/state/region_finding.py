"""Has a worker place the regions that are found, not drawn, on the training samples."""

from PySide6.QtCore import QObject, Signal

from classifiers.regions.annotations import OWN_BOX, BoxAnnotations
from classifiers.study.drawing import finder_for
from classifiers.study.study import Study
from reml_gui.state.data import DataController
from reml_gui.state.problems import Problems
from reml_gui.state.regions import Regions
from reml_gui.workers import data_tasks
from reml_gui.workers.client import Client
from reml_gui.workers.found_regions import FoundRegions
from reml_gui.workers.tasks import Task


class Finding(QObject):
    """This has the regions found anew whenever the training set or the kinds of region change."""

    advanced = Signal()

    def __init__(
        self,
        study: Study,
        client: Client,
        data: DataController,
        regions: Regions,
        problems: Problems,
    ) -> None:
        super().__init__()
        self._study = study
        self._client = client
        self._data = data
        self._regions = regions
        self._problems = problems
        self._searched_samples: data_tasks.TrainingSet | None = None
        # The finders' specs, and whether the user had imported a box for each image.
        self._searched_for: tuple[tuple[str, ...], bool] | None = None
        self.stage = ""  # What the search is doing; empty unless one is under way.
        regions.changed.connect(self._follow)
        data.changed.connect(self._follow)

    def import_boxes(self, path: str) -> None:
        """Read a table with a box for each image, and add its boxes to the regions."""

        def add_boxes(annotations: BoxAnnotations) -> None:
            self._regions.add_finder(finder_for(annotations), annotations)

        assert self._data.loaded
        self._study.data.files_read.add(path)
        task = Task(data_tasks.read_boxes, path, self._data.loaded.shared)
        self._client.submit("boxes", task, done=add_boxes, failed=self._fail)

    def _follow(self) -> None:
        """Start a new search if the last was on other samples, or for other regions."""
        data = self._data
        regions = self._regions
        # A correction is shown at once, and needs no new search.
        has_imported_boxes = bool(regions.annotations.get(OWN_BOX))
        wanted = (regions.finders, has_imported_boxes)
        samples_changed = data.training is not self._searched_samples
        if not samples_changed and wanted == self._searched_for:
            return
        self._searched_samples = data.training
        self._searched_for = wanted
        self._client.cancel("find")
        if samples_changed and regions.found:
            regions.show(found_regions=None, sample=None)
        self._advance("")
        if data.loaded and data.training and regions.finders:
            self._search(data.loaded)

    def _search(self, loaded: data_tasks.Loaded) -> None:
        """Have the worker place the regions in each training image."""
        assert self._data.source
        self._advance("Finding the regions")
        task = Task(
            data_tasks.find_regions,
            loaded.shared,
            self._data.source,
            self._data.split,
            self._regions.finders,
            self._regions.annotations,
        )
        self._client.submit(
            "find", task, done=self._show_regions, failed=self._fail, progress=self._advance
        )

    def _show_regions(self, found_regions: FoundRegions) -> None:
        self.stage = ""
        self._regions.show(found_regions, self._regions.sample)

    def _fail(self, error: Exception) -> None:
        self._problems.report("region", error)
        self._advance("")

    def _advance(self, stage: str, fraction_done: float = 0.0) -> None:
        """Announce the stage that the search has reached. How far it has got is not shown."""
        self.stage = stage
        self.advanced.emit()
