"""A trained pipeline that stands alone: it takes raw rows, data frames or files."""

import os
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.rows import Rows
from classifiers.data.source import DataSource
from classifiers.data.unseen import frame_rows, read_unseen
from classifiers.data.validation import as_rows
from classifiers.errors import InputError, listing
from classifiers.evaluation.splits import Fold
from classifiers.experiment.job import Job
from classifiers.experiment.pipeline import Pipeline
from classifiers.experiment.predictions import Predictions
from classifiers.models.base import Classifier
from classifiers.preprocessing.encoding import TableEncoder
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.regions.notes import for_new_pictures, placement_notes
from classifiers.regions.supplied import read_boxes

if TYPE_CHECKING:
    from classifiers.experiment.runner import Fitted


@dataclass(eq=False, repr=False)
class Model(ClassifierMixin, BaseEstimator):
    """`like` is its data without any sample, and `reading` the options that new files follow."""

    pipeline: Pipeline
    labels: np.ndarray  # For each of the classifier's class numbers.
    like: Dataset
    reading: DataSource
    origin: DataSource | None = None  # Where its data was, for an export to check itself on.

    @classmethod
    def of(cls, fitted: "Fitted") -> "Model":
        return _model(fitted.pipeline, fitted.result.job, fitted.data)

    @classmethod
    def around(cls, classifier: Classifier) -> "Model":
        """For an estimator that was fitted on an array."""
        if not isinstance(classifier, Classifier):
            raise InputError("This is a step, and no classifier. Give a saved model.")
        shape, names = (
            getattr(classifier, "image_shape", None),
            getattr(classifier, "feature_names_in_", None),
        )
        shape, X = shape and tuple(shape), np.zeros((1, classifier.n_features_in_))
        like = Dataset(
            X[:0],
            classifier.classes_[:0],
            shape,
            columns=None if names is None else tuple(names),
            stored_shape=shape,
        )
        encoder = TableEncoder().fit(Rows.of(X, shape))
        encoder.medians_ *= np.nan  # It has seen no training part to fill gaps from.
        pipeline = Pipeline(encoder, RegionEnhancer(()).fit(Rows.of(X, shape)), None, classifier)
        return cls(
            pipeline,
            classifier.classes_,
            like,
            DataSource("", image_shape=None if shape else "none"),
        )

    @property
    def classes_(self) -> np.ndarray:
        return self.labels

    @property
    def n_features_in_(self) -> int:
        return self.like.X.shape[1]

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"Model({self.pipeline.classifier!r})"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> "Model":
        """scikit-learn's tools for fitted models ask that this exists."""
        raise InputError("This model is trained already. To train anew, give its job to `refit`.")

    def decision_function(self, X: Any) -> np.ndarray:
        return self.pipeline.classifier.decision_function(self._inputs(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.pipeline.classifier.predict_proba(self._inputs(X))

    def predict(self, X: Any) -> np.ndarray:
        return self.labels[self.pipeline.classifier.class_scores(self._inputs(X)).argmax(1)]

    def describe(self) -> str:
        like, enhancer = self.like, self.pipeline.enhancer
        takes = (
            f"pictures of {shape_text(like.image_shape)}"
            if like.image_shape
            else f"{self.n_features_in_:,} values"
        )
        takes = (
            f"the columns {listing(like.columns)}"
            if like.columns and not like.image_shape
            else takes
        )
        classes = f"It takes {takes}, and tells apart {listing(self.labels)}."
        return " ".join([classes, *for_new_pictures(enhancer.cuts_)])

    def read(self, path: str | os.PathLike[str], **options: Any) -> Dataset:
        """New samples, labelled or not, as the training data was read. See `DataSource`."""
        return read_unseen(replace(self.reading, path=os.fspath(path), **options), self.like)

    def apply(self, data: Dataset, boxes: str | os.PathLike[str] | None = None) -> Predictions:
        """To what `read` gave. `boxes` is a table with a box for each picture."""
        enhancer = copy(self.pipeline.enhancer).set_params(boxes=boxes and read_boxes(boxes, data))
        model, rows = replace(self, pipeline=replace(self.pipeline, enhancer=enhancer)), data.rows()
        probabilities, notices = model.predict_proba(rows), data.notices
        if len(lost := np.flatnonzero(np.isnan(probabilities[:, 0]))):
            raise InputError(
                f"This model cannot fill the gaps in {data.places(lost)}. Fill them in."
            )
        if any(cut.moves for cut in enhancer.cuts_):
            notices += tuple(placement_notes(enhancer.cuts_, enhancer.locate(rows).how, "new"))
        origins = np.arange(1, len(rows) + 1) if data.origins is None else data.origins
        classes = tuple(map(str, self.labels))
        shape = self.like.image_shape
        pictures = data.X[: 2**22 // data.X.shape[1] + 1].reshape(-1, *shape) if shape else None
        return Predictions(
            classes, data.place, origins, data.y.astype(str), probabilities, notices, pictures
        )

    def _inputs(self, X: Any) -> Rows:
        if hasattr(X, "columns") and self.like.columns:
            X = frame_rows(X, self.like, self.reading)
        if not isinstance(X, Rows):
            shape = self.like.image_shape
            X = np.reshape(X, (len(X), -1)) if shape and np.shape(X)[1:] == shape else X
            if np.ndim(X) != 2 or np.shape(X)[1] != self.n_features_in_:
                raise InputError(
                    f"The model takes rows of {self.n_features_in_:,} values, and these samples "
                    f"have the shape {np.shape(X)}. Give them as it was trained on them."
                )
            plain = as_rows(self.pipeline.encoder, X, reset=False)
            X = replace(plain, layout=Rows.of(self.like.X, shape).layout)
            if shape and any(np.isnan(X.take(part)).any() for part in X.blocks()):
                raise InputError("Pictures cannot have missing values. Fill them in.")
        return self.pipeline.inputs(X)


def refit(job: Job, data: Dataset | None = None, everything: bool = True) -> Model:
    """Train on all the data, test part and all, once its score is known.

    Without `everything`, the data's own test part and a sealed part stay out.
    """
    from classifiers.experiment.runner import loaded

    job, data = loaded(job, data)
    whole = data.joined() if everything else data
    rows = np.arange(len(whole.y)) if everything else job.split.unsealed(data).train
    pipeline = Pipeline.build(job, whole)
    pipeline.fit(*Fold(rows, rows[:0]).parts(whole, whole.all_classes())[0])
    return _model(pipeline, job, whole)


def _model(pipeline: Pipeline, job: Job, data: Dataset) -> Model:
    names = np.array(data.all_classes())[pipeline.classifier.classes_]
    labels = names.astype(data.y.dtype) if data.y.dtype.kind in "iuf" else names
    labels = names == "True" if data.y.dtype == bool else labels
    # No sample goes with it, nor any sample's name or box.
    like = Dataset(
        data.X[:0].copy(),
        labels[:0],
        data.image_shape,
        columns=data.columns,
        inputs=data.inputs,
        targets=data.targets,
        categories=data.categories,
        stored_shape=data.stored_shape,
    )
    kept = ("image_shape", "transpose", "size", "fit", "grey", "samples_in", "rename", "sheet")
    reading = DataSource("", **{name: getattr(job.data, name) for name in kept})
    enhancer = copy(pipeline.enhancer).set_params(boxes=None)
    return Model(replace(pipeline, enhancer=enhancer), labels, like, reading, job.data)
