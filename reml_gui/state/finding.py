"""Has a worker place the regions that are found, not drawn, on the training samples."""

from PySide6.QtCore import QObject, Signal

from classifiers.regions.annotations import OWN_BOX, BoxAnnotations
from reml_gui.state.data import Data
from reml_gui.state.problems import Problems
from reml_gui.state.regions import Regions
from reml_gui.workers import tasks
from reml_gui.workers.client import Client
from reml_gui.workers.found_regions import Found


class Finding(QObject):
    advanced = Signal()

    def __init__(self, client: Client, data: Data, regions: Regions, problems: Problems) -> None:
        super().__init__()
        self._client, self._data, self._regions, self._problems = client, data, regions, problems
        self._asked: tuple[object, ...] = ()
        self.stage = ""  # Empty unless it is under way.
        regions.changed.connect(self._follow)
        data.changed.connect(self._follow)

    def import_boxes(self, path: str) -> None:
        def take(answer: tuple[BoxAnnotations, list[str]]) -> None:
            annotations = answer[0]
            kind = (
                "boxes"
                if OWN_BOX in annotations
                else "saliency"
                if "saliency" in annotations
                else "face"
            )
            self._regions.add_finder(kind, annotations)

        assert self._data.loaded
        shared = self._data.loaded.shared
        self._data.files_read.add(path)
        self._client.submit(
            "boxes", tasks.call, "read_boxes", path, shared, done=take, failed=self._fail
        )

    def _follow(self) -> None:
        data, regions = self._data, self._regions
        # A correction is shown at once, and needs no new search.
        wanted = (data.training, regions.finders, bool(regions.annotations.get(OWN_BOX)))
        if wanted == self._asked:
            return
        other_samples, self._asked = wanted[:1] != self._asked[:1], wanted
        self._client.cancel("find")
        if other_samples and regions.found:
            regions.show(None, None)
        self._advance("")
        if data.loaded and data.training and regions.finders:
            self._advance("Finding the regions")
            self._client.submit(
                "find",
                tasks.find_regions,
                data.loaded.shared,
                data.split,
                regions.finders,
                regions.annotations,
                done=self._take,
                failed=self._fail,
                progress=self._advance,
            )

    def _take(self, found: Found) -> None:
        self.stage = ""
        self._regions.show(found, self._regions.sample)

    def _fail(self, error: Exception) -> None:
        self._problems.report("region", error)
        self._advance("")

    def _advance(self, stage: str, done: float = 0.0) -> None:
        self.stage = stage
        self.advanced.emit()
