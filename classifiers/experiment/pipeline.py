"""A job's steps, built but not yet fitted."""

from dataclasses import dataclass

from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.errors import InputError
from classifiers.experiment.job import Job
from classifiers.models.base import Classifier
from classifiers.models.registry import find_model
from classifiers.parameters import find
from classifiers.regions.enhancer import RegionEnhancer


@dataclass(frozen=True)
class Pipeline:
    """Regions, then the classifier. Both steps are the ones that Python users call."""

    enhancer: RegionEnhancer
    classifier: Classifier

    @classmethod
    def build(cls, job: Job, data: Dataset) -> "Pipeline":
        """Raises `InputError` for whatever is wrong with the job, before any training."""
        entry = find_model(job.model)
        form = entry.form()
        given = form.values(job.preset) | {"random_state": job.seed} | job.parameters
        values = {name: find(form.parameters, name).check(value) for name, value in given.items()}
        regions = job.regions
        if regions is None:
            regions = form.preset(job.preset).regions or entry.regions
        if data.image_shape is None and (entry.needs_pictures or regions):
            raise InputError(
                f"{entry.title if entry.needs_pictures else 'A region'} needs pictures, and this "
                "data is a table. Use ELM or ML-ELM without a region or, if the columns are "
                "pixels, give the picture size (--image-shape HxW).",
                "parameters",
            )
        enhancer = RegionEnhancer(regions).fit(Rows.of(data.X, data.image_shape))
        classifier = entry.estimator()(**values)
        if "regions" in classifier.get_params():
            classifier.set_params(regions=None)  # Its rows come with them already.
        return cls(enhancer, classifier)

    def check_memory(self, rows: Rows, n_classes: int) -> int:
        """The bytes that fitting on `rows` will take, or an error if they are not free."""
        width = self.enhancer.transform(rows).width
        return self.classifier.check_memory(len(rows), width, n_classes)
