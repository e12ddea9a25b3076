"""A job's steps, built but not yet fitted."""

from dataclasses import dataclass, replace

import numpy as np

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, View
from classifiers.models.base import Classifier
from classifiers.models.registry import find_model
from classifiers.preprocessing.encoding import TableEncoder
from classifiers.preprocessing.pca import PCAStep
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.regions.spec import parse
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import find


@dataclass(frozen=True)
class Pipeline:
    """Encoding, regions, PCA, then the classifier: the steps that Python users call."""

    encoder: TableEncoder
    enhancer: RegionEnhancer
    pca: PCAStep | None
    classifier: Classifier

    @classmethod
    def build(cls, job: Job, data: Dataset, fold: int = 0) -> "Pipeline":
        """Raises `InputError` for whatever is wrong with the job, before any training."""
        entry = find_model(job.model)
        form = entry.form()
        given = form.values(job.preset) | {"random_state": job.seed} | job.parameters
        given |= job.by_fold[fold] if fold < len(job.by_fold) else {}
        values = {name: find(form.parameters, name).check(value) for name, value in given.items()}
        if isinstance(values["class_weight"], dict):
            raise InputError("In a job, class_weight is 'balanced' or none.", "parameters")
        regions = job.regions
        if regions is None:
            regions = form.preset(job.preset).regions or entry.regions
        if data.image_shape is None and (entry.needs_images or regions):
            raise InputError(
                f"{entry.title if entry.needs_images else 'A region'} needs images, and this "
                "data is a table. Use another classifier, without a region, or, if the columns are "
                "pixels, give the image size (--image-shape HxW).",
                "parameters",
            )
        if job.pca is not None and entry.needs_images:
            raise InputError(
                f"{entry.title} needs images, and PCA turns them into a table. Turn PCA off, or "
                "use another classifier.",
                "parameters",
            )
        parse(regions, data.image_shape or ())
        enhancer = RegionEnhancer(regions, boxes=job.boxes, control=job.control)
        classifier = entry.estimator()(**values)
        if "regions" in classifier.get_params():
            classifier.set_params(regions=None)  # Its rows come with them already.
        pca = None if job.pca is None else PCAStep(job.pca)
        return cls(TableEncoder(data.categories), enhancer, pca, classifier)

    def plan(self, rows: Rows, n_classes: int) -> tuple[float, int, str | None]:
        """The seconds, bytes and GPU of a fit on `rows`, or an error if the bytes are not free."""
        rows = self.enhancer.planned(self.encoder.fit_transform(rows))
        seconds, memory, model = 0.0, 0, self.classifier
        if self.pca is not None:
            seconds, memory = self.pca.expected_seconds(rows), self.pca.check_memory(rows)
            rows = replace(rows, layout=(View("components", (self.pca.n_components,)),))
        memory = max(memory, model.check_memory(rows, n_classes))
        return seconds + model.expected_seconds(rows, n_classes), memory, model.gpu(rows, n_classes)

    def is_blind(self, data: Dataset) -> bool:
        """Whether nothing before the classifier's ridge solve is fitted to the rows."""
        regions = parse(self.enhancer.regions, data.image_shape or ())
        fixed = all(region.kind == "rect" for region in regions)
        return bool(data.image_shape) and fixed and not self.pca and self.classifier.is_blind()

    def prepare(self, rows: Rows, y_true: np.ndarray) -> Rows:
        """Fit the steps before the classifier, and give its rows."""
        rows = self.enhancer.fit_transform(self.encoder.fit_transform(rows), y_true)
        if self.pca is not None:
            with progress.stage(share=0.2):
                self.pca.fit(rows)
        return self.reduced(rows)

    def fit(self, rows: Rows, y_true: np.ndarray) -> Rows:
        """Returns the rows as the classifier took them."""
        rows = self.prepare(rows, y_true)
        with progress.stage(share=progress.remaining()):
            self.classifier.fit(rows, y_true)
        return rows

    def inputs(self, rows: Rows) -> Rows:
        """The rows as the classifier takes them."""
        return self.reduced(self.enhancer.transform(self.encoder.transform(rows)))

    def probabilities(self, inputs: Rows, n_classes: int) -> np.ndarray:
        """A class that training lacked gets 0."""
        known = self.classifier.predict_proba(inputs)
        if known.shape[1] == n_classes:
            return known
        probabilities = np.zeros((len(inputs), n_classes))
        probabilities[:, self.classifier.classes_] = known
        return probabilities

    def reduced(self, rows: Rows) -> Rows:
        return rows if self.pca is None else self.pca.transform(rows).kept()
