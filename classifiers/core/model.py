"""A trained pipeline that stands alone: it takes raw rows, data frames or files."""

import os
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from classifiers.core.job import Job
from classifiers.core.pipeline import Pipeline
from classifiers.core.predictions import Predictions
from classifiers.core.runner import Fitted, fit_pipeline, with_loaded_data
from classifiers.core.unfamiliar import Bounds, Unfamiliar, find_unfamiliar
from classifiers.data.dataset import Dataset
from classifiers.data.pixels import looks_transposed, on_training_scale
from classifiers.data.rows import Rows
from classifiers.data.schema import Column, ImageFormat, Schema
from classifiers.data.shapes import shape_text
from classifiers.data.validation import as_rows
from classifiers.evaluation.threshold import Threshold, checked_threshold, predicted_classes
from classifiers.io.options import ReadOptions
from classifiers.io.reading import read_frame, read_new
from classifiers.io.source import DataSource
from classifiers.models.base import Classifier
from classifiers.preprocessing.encoding import TableEncoder
from classifiers.regions.annotations import read_boxes
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.regions.notices import for_new_images, placement_notes
from classifiers.utils.errors import InputError, Notice, listing

_MOST_PIXELS_SHOWN = 2**22


@dataclass(eq=False, repr=False)
class Model(ClassifierMixin, BaseEstimator):
    """A trained pipeline, with all that it needs to read new samples. It holds no sample.

    Attributes:
        labels: The label of each of the classifier's class numbers.
        schema: What its inputs are.
        bounds: Past which values a sample is unfamiliar, if that is known.
        positive, threshold: Of two classes, the one that is predicted above that probability.
        origin: Where its data was, for an export to check itself on.
    """

    pipeline: Pipeline
    labels: np.ndarray
    schema: Schema
    bounds: Bounds | None = None
    positive: str | None = None
    threshold: float | None = None
    origin: DataSource | None = None

    @classmethod
    def of(cls, fitted: Fitted) -> "Model":
        """Return a run's model. A run of folds has no one model, so it trains on all its folds."""
        job, data = fitted.result.job, fitted.data
        if not job.split.has_folds:
            return cls.as_tested(fitted)
        rows = data.rows().subset(job.split.unsealed(data).train)
        return _model(fitted.pipeline_of_all_folds, Bounds.fit(rows), job, data)

    @classmethod
    def as_tested(cls, fitted: Fitted) -> "Model":
        """Return the model that gave a run's scores or, with folds, those of the first."""
        bounds = fitted.bounds or Bounds.fit(fitted.training_set()[0])
        return _model(fitted.pipeline, bounds, fitted.result.job, fitted.data)

    @classmethod
    def around(cls, classifier: Classifier) -> "Model":
        """Return the model of an estimator that was fitted on an array or a data frame."""
        if not isinstance(classifier, Classifier):
            raise InputError("This is a step, and no classifier. Give a saved model.")
        shape = getattr(classifier, "image_shape", None)
        names = tuple(getattr(classifier, "feature_names_in_", ()))
        schema = Schema(
            classifier.n_features_in_,
            tuple(map(Column, names)),
            names,
            image=ImageFormat(tuple(shape)) if shape else None,
        )
        rows = Rows.of(np.zeros((1, schema.n_features)), schema.image_shape)
        encoder = TableEncoder().fit(rows)
        encoder.medians_ *= np.nan  # It has seen no training set to fill gaps from.
        enhancer, rest = classifier.split_off_regions()
        steps = {"encoder": encoder, "regions": enhancer or RegionEnhancer(()).fit(rows)}
        pipeline = Pipeline(steps, rest)
        return cls(pipeline, classifier.classes_, schema)

    @property
    def classes_(self) -> np.ndarray:
        return self.labels

    @property
    def n_features_in_(self) -> int:
        return self.schema.n_features

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"Model({self.pipeline.classifier!r})"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> "Model":
        """Refuse. scikit-learn's tools for fitted models ask that this method exists."""
        raise InputError("This model is trained already. To train anew, give its job to `refit`.")

    def at_threshold(self, positive: str | None = None, threshold: float | None = None) -> "Model":
        """Return it with another positive class or threshold. What is not given stays as it is."""
        changed = replace(
            self,
            positive=self.positive if positive is None else str(positive),
            threshold=self.threshold if threshold is None else threshold,
        )
        changed.decision_rule()
        return changed

    def decision_rule(self) -> Threshold | None:
        """Return the positive class's number and its threshold, or None if the likeliest wins."""
        return checked_threshold(self._class_names, self.positive, self.threshold)

    def decision_function(self, X: Any) -> np.ndarray:
        return self.pipeline.classifier.decision_function(self._inputs(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.pipeline.classifier.predict_proba(self._inputs(X))

    def predict(self, X: Any) -> np.ndarray:
        return self.labels[predicted_classes(self.predict_proba(X), self.decision_rule())]

    def unfamiliar(self, X: Any) -> np.ndarray:
        """Return whether each sample has an unknown level, or is far outside the training range."""
        return self._unfamiliar(self._rows(X)[0]).marks

    def describe(self) -> str:
        """Return, in words, what it takes and what it gives."""
        schema = self.schema
        if schema.image_shape:
            takes = f"images of {shape_text(schema.image_shape)}"
        elif schema.feature_names:
            takes = f"the columns {listing(schema.feature_names)}"
        else:
            takes = f"{schema.n_features:,} values"
        sentences = [f"It takes {takes}, and tells apart {listing(self.labels)}."]
        if rule := self.decision_rule():
            sentences.append(f"It predicts '{self.labels[rule[0]]}' above {rule[1]:g}.")
        return " ".join([*sentences, *for_new_images(self.pipeline.enhancer.crops_)])

    def read(self, path: str | os.PathLike[str], **options: Any) -> Dataset:
        """Read new samples, labelled or not, by its schema. The options are those of `load`."""
        return read_new(os.fspath(path), ReadOptions(**options), self.schema, self._class_names)

    def apply(self, data: Dataset, boxes: str | os.PathLike[str] | None = None) -> Predictions:
        """Classify what `read` gave. `boxes` is a table with a box for each image."""
        pipeline = self.pipeline.with_boxes(read_boxes(boxes, data) if boxes else None)
        enhancer = pipeline.enhancer
        rows = data.rows()
        probabilities = pipeline.classifier.predict_proba(pipeline.transform(rows))
        if len(lost := np.flatnonzero(np.isnan(probabilities[:, 0]))):
            raise InputError(
                f"This model cannot fill the gaps in {data.describe_locations(lost)}. Fill them in."
            )
        unfamiliar = self._unfamiliar(rows)
        notices = (*unfamiliar.notices(), *data.notices)
        if any(crop.moves for crop in enhancer.crops_):
            notices += tuple(placement_notes(enhancer.crops_, enhancer.locate(rows).sources, "new"))
        images = None
        if shape := self.schema.image_shape:
            images = data.X[: _MOST_PIXELS_SHOWN // data.X.shape[1] + 1].reshape(-1, *shape)
        return Predictions(
            tuple(self._class_names),
            data.place,
            np.arange(1, len(rows) + 1) if data.origins is None else data.origins,
            data.y.astype(str),
            probabilities,
            unfamiliar.marks,
            notices,
            images,
            threshold=self.decision_rule(),
            ids=None if data.ids is None else data.ids.astype(str),
            id_column=data.id_column,
            files=data.files if boxes is None else (*data.files, os.fspath(boxes)),
        )

    @property
    def _class_names(self) -> list[str]:
        return list(map(str, self.labels))

    def _unfamiliar(self, rows: Rows) -> Unfamiliar:
        return find_unfamiliar(rows, self.bounds, self.pipeline.encoder, self.schema)

    def _inputs(self, X: Any) -> Rows:
        """Return raw samples as the classifier takes them, and warn of what is doubtful in them."""
        rows, notices = self._rows(X)
        for notice in (*notices, *self._unfamiliar(rows).notices()):
            warnings.warn(notice, Notice, stacklevel=3)
        return self.pipeline.transform(rows)

    def _rows(self, X: Any) -> tuple[Rows, list[str]]:
        image, shape = self.schema.image, self.schema.image_shape
        if isinstance(X, Rows):
            return X, []
        if hasattr(X, "columns") and self.schema.feature_names:
            data = read_frame(X, self.schema)
            return Rows.of(data.X, shape), list(data.notices)
        if shape and np.shape(X)[1:] == shape:
            X = np.reshape(X, (len(X), -1))
        if np.ndim(X) != 2 or np.shape(X)[1] != self.n_features_in_:
            raise InputError(
                f"The model takes rows of {self.n_features_in_:,} values, and these samples "
                f"have the shape {np.shape(X)}. Give them as it was trained on them."
            )
        rows = as_rows(self.pipeline.encoder, X, reset=False)
        if image is None:
            return rows, []
        if any(np.isnan(rows.take(part)).any() for part in rows.blocks()):
            raise InputError("Images cannot have missing values. Fill them in.")
        pixels, _ = on_training_scale(rows.take(slice(None)), image)
        notices = []
        if looks_transposed(pixels, image):
            notices.append(
                "These rows look transposed. A model takes each image flattened row by row (C "
                "order), and MATLAB flattens by column: reshape them, or use `read` on the file."
            )
        return Rows.of(pixels, shape), notices


def refit(job: Job, data: Dataset | None = None, everything: bool = True) -> Model:
    """Train on all the data, test set and all, once its score is known.

    Without `everything`, the data's own test set and a sealed set stay out.
    """
    job, data = with_loaded_data(job, data)
    whole = data.joined() if everything else data
    rows = np.arange(len(whole.y)) if everything else job.split.unsealed(data).train
    return _model(fit_pipeline(job, whole, rows), Bounds.fit(whole.rows().subset(rows)), job, whole)


def _model(pipeline: Pipeline, bounds: Bounds, job: Job, data: Dataset) -> Model:
    names = np.array(data.all_classes())[pipeline.classifier.classes_]
    labels = names.astype(data.y.dtype) if data.y.dtype.kind in "iuf" else names
    labels = names == "True" if data.y.dtype == bool else labels
    # No sample's name or box goes with it.
    pipeline = pipeline.with_boxes(None)
    return Model(pipeline, labels, data.schema, bounds, job.positive, job.threshold, job.data)
