"""A trained pipeline that stands alone: it takes raw rows, data frames or files."""

import os
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from classifiers.core.feature_choice import FELL_BACK_ON_PIXELS, with_settled_features
from classifiers.core.job import Job
from classifiers.core.pipeline import Pipeline
from classifiers.core.predictions import Predictions
from classifiers.core.raw_samples import checked_rows
from classifiers.core.runner import Fitted, fit_pipeline, with_loaded_data
from classifiers.core.unfamiliar import Bounds, Unfamiliar, find_unfamiliar
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.data.schema import Column, ImageFormat, Schema
from classifiers.data.shapes import shape_text
from classifiers.evaluation.threshold import Threshold, checked_threshold, predicted_classes
from classifiers.features import weights
from classifiers.io.images.stack import without_resizing
from classifiers.io.options import ReadOptions
from classifiers.io.reading import read_new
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
    """A model is a trained pipeline, with all that it needs to read new samples.

    It holds no sample. Get one from `refit` or `load_model`, and use it as a fitted scikit-learn
    classifier, or give it files through `read` and `apply`.

    Parameters
    ----------
    pipeline : Pipeline
        The fitted steps and classifier.
    labels : ndarray of shape (n_classes,)
        The label of each of the classifier's class numbers.
    schema : Schema
        What its inputs are.
    bounds : Bounds, optional
        The values past which a sample is unfamiliar, if they are known.
    positive : str, optional
        Of two classes, the one that is predicted where its probability exceeds `threshold`.
    threshold : float, optional
        The probability that the positive class must exceed.
    origin : DataSource, optional
        Where its data was, for an export to check itself on.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `predict_proba`.
    n_features_in_ : int
        The number of features in a raw sample.

    Examples
    --------
    >>> from classifiers import Job, refit
    >>> model = refit(Job("example:iris", "fisher"))
    >>> model.predict([[5.1, 3.5, 1.4, 0.2]]).tolist()
    ['setosa']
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
        """Return a run's model. Cross-validation has no one model, so train on all its folds."""
        job = fitted.result.job
        data = fitted.data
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
            raise InputError("This is a step, not a classifier. Give a saved model.")
        shape = getattr(classifier, "image_shape", None)
        names = tuple(getattr(classifier, "feature_names_in_", ()))
        schema = Schema(
            n_features=classifier.n_features_in_,
            columns=tuple(map(Column, names)),
            feature_names=names,
            image=ImageFormat(tuple(shape)) if shape else None,
        )
        rows = Rows.of(np.zeros((1, schema.n_features)), schema.image_shape)
        encoder = TableEncoder().fit(rows)
        encoder.medians_ *= np.nan  # It has seen no training set to fill gaps from.
        enhancer, without_regions = classifier.split_off_regions()
        steps = {"encoder": encoder, "regions": enhancer or RegionEnhancer(()).fit(rows)}
        pipeline = Pipeline(steps, without_regions)
        return cls(pipeline, classifier.classes_, schema)

    @property
    def classes_(self) -> np.ndarray:
        """Return the labels, under the name that scikit-learn looks for."""
        return self.labels

    @property
    def n_features_in_(self) -> int:
        """Return the number of features in a raw sample."""
        return self.schema.n_features

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"Model({self.pipeline.classifier!r})"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> "Model":
        """Raise InputError. This exists because scikit-learn's tools for fitted models need it."""
        raise InputError("This model is trained already. To train anew, give its job to `refit`.")

    def at_threshold(self, positive: str | None = None, threshold: float | None = None) -> "Model":
        """Return a model of two classes with another positive class or threshold.

        Parameters
        ----------
        positive : str, optional
            The class that is predicted above the threshold. By default, it stays as it is.
        threshold : float, optional
            A probability, from 0 to 1. By default, it stays as it is.

        Returns
        -------
        model : Model
            A copy that shares the trained pipeline.

        Examples
        --------
        >>> from classifiers import Job, refit
        >>> refit(Job("example:xor", "fisher")).at_threshold(threshold=0.2).threshold
        0.2
        """
        changed = replace(
            self,
            positive=self.positive if positive is None else str(positive),
            threshold=self.threshold if threshold is None else threshold,
        )
        changed.decision_rule()  # It refuses a class or a threshold that cannot be used.
        return changed

    def decision_rule(self) -> Threshold | None:
        """Return the positive class's number and its threshold, or None if the likeliest wins."""
        return checked_threshold(self._class_names, self.positive, self.threshold)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the classifier's scores, before they become probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or DataFrame
            Raw samples, as the training data had them. Images may also keep their shape.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes)
            Higher is likelier. With two classes, the shape is (n_samples,), for the second class.

        Examples
        --------
        >>> from classifiers import Job, load, refit
        >>> model = refit(Job("example:iris", "fisher"))
        >>> model.decision_function(load("example:iris").X).shape
        (150, 3)
        """
        return self.pipeline.classifier.decision_function(self._inputs(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or DataFrame
            Raw samples, as the training data had them. Images may also keep their shape.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.

        Examples
        --------
        >>> from classifiers import Job, load, refit
        >>> model = refit(Job("example:iris", "fisher"))
        >>> model.predict_proba(load("example:iris").X).shape
        (150, 3)
        """
        return self.pipeline.classifier.predict_proba(self._inputs(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return each sample's class: the likeliest, unless the model has a threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or DataFrame
            Raw samples, as the training data had them. Images may also keep their shape.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,)
            Labels, of the type that the training data had.

        Examples
        --------
        >>> from classifiers import Job, refit
        >>> model = refit(Job("example:iris", "fisher"))
        >>> model.predict([[6.3, 3.3, 6.0, 2.5]]).tolist()
        ['virginica']
        """
        class_numbers = predicted_classes(self.predict_proba(X), self.decision_rule())
        return self.labels[class_numbers]

    def unfamiliar(self, X: Any) -> np.ndarray:
        """Return which samples are unlike the training set, so that their class is a guess.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or DataFrame
            Raw samples, as the training data had them. Images may also keep their shape.

        Returns
        -------
        mask : ndarray of shape (n_samples,)
            True where a sample has an unknown category, or is far outside the training range.

        Examples
        --------
        >>> from classifiers import Job, refit
        >>> model = refit(Job("example:iris", "fisher"))
        >>> model.unfamiliar([[5.1, 3.5, 1.4, 0.2], [51, 35, 14, 2]]).tolist()
        [False, True]
        """
        rows, _ = checked_rows(X, self.schema, self.pipeline.encoder)
        return self._unfamiliar(rows).marks

    def describe(self) -> str:
        """Return, in words, what the model takes and what it gives.

        Returns
        -------
        text : str
            A few sentences on its inputs, its classes, and any threshold or moving region.

        Examples
        --------
        >>> from classifiers import Job, refit
        >>> print(refit(Job("example:digits", "fisher")).describe())
        It takes images of 8×8, and tells apart '0', '1', ...
        """
        schema = self.schema
        if self.pipeline.pretrained:
            inputs = f"images of any size, through the pretrained network {weights.TITLE}"
        elif schema.image_shape:
            inputs = f"images of {shape_text(schema.image_shape)}"
        elif schema.feature_names:
            inputs = f"the columns {listing(schema.feature_names)}"
        else:
            inputs = f"{schema.n_features:,} features"
        sentences = [f"It takes {inputs}, and tells apart {listing(self.labels)}."]
        if rule := self.decision_rule():
            positive, cutoff = rule
            sentences.append(f"It predicts '{self.labels[positive]}' above {cutoff:g}.")
        sentences += for_new_images(self.pipeline.enhancer.crops_)
        return " ".join(sentences)

    def read(self, path: str | os.PathLike[str], **options: Any) -> Dataset:
        """Read new samples, labelled or not, in the form that the model was trained on.

        Parameters
        ----------
        path : str or path
            A file, or a folder of images.
        **options
            The options of `load`.

        Returns
        -------
        data : Dataset
            The samples, for `apply`.

        Examples
        --------
        >>> import numpy as np
        >>> from classifiers import Job, refit
        >>> model = refit(Job("example:iris", "fisher"))
        >>> np.save("new.npy", [[5.1, 3.5, 1.4, 0.2], [6.3, 3.3, 6.0, 2.5]])
        >>> model.read("new.npy").X.shape
        (2, 4)
        """
        return read_new(os.fspath(path), ReadOptions(**options), self.schema, self._class_names)

    def apply(self, data: Dataset, boxes: str | os.PathLike[str] | None = None) -> Predictions:
        """Classify the samples that `read` gave.

        Parameters
        ----------
        data : Dataset
            The new samples.
        boxes : str or path, optional
            A table with a box for each image, if the model was trained with such boxes.

        Returns
        -------
        predictions : Predictions
            It has each sample's `predicted` class and `probabilities`. `save_tables` writes it.

        Examples
        --------
        >>> import numpy as np
        >>> from classifiers import Job, refit
        >>> model = refit(Job("example:iris", "fisher"))
        >>> np.save("new.npy", [[5.1, 3.5, 1.4, 0.2], [6.3, 3.3, 6.0, 2.5]])
        >>> model.apply(model.read("new.npy")).predicted.tolist()
        ['setosa', 'virginica']
        """
        pipeline = self.pipeline.with_boxes(read_boxes(boxes, data) if boxes else None)
        rows = data.rows()
        probabilities = pipeline.classifier.predict_proba(pipeline.transform(rows))
        unscored = np.flatnonzero(np.isnan(probabilities[:, 0]))
        if len(unscored):
            locations = data.describe_locations(unscored)
            raise InputError(f"This model cannot fill the gaps in {locations}. Fill them in.")

        unfamiliar = self._unfamiliar(rows)
        reading_notices = without_resizing(data.notices) if pipeline.pretrained else data.notices
        notices = [*unfamiliar.notices(), *reading_notices]
        enhancer = pipeline.enhancer
        if any(crop.moves for crop in enhancer.crops_):
            notices += placement_notes(enhancer.crops_, enhancer.locate(rows).sources, "new")
        return Predictions(
            classes=tuple(self._class_names),
            place=data.place,
            origins=np.arange(1, len(rows) + 1) if data.origins is None else data.origins,
            labels=data.y.astype(str),
            probabilities=probabilities,
            unfamiliar=unfamiliar.marks,
            notices=tuple(notices),
            images=self._first_images(data),
            threshold=self.decision_rule(),
            ids=None if data.ids is None else data.ids.astype(str),
            id_column=data.id_column,
            files=data.files if boxes is None else (*data.files, os.fspath(boxes)),
            image_files=data.image_files,
            sizes=data.sizes,
            fit=data.fit,
        )

    def _first_images(self, data: Dataset) -> np.ndarray | None:
        """Return the first few samples as images to show, or None for a table."""
        shape = self.schema.image_shape
        if not shape:
            return None
        n_images = _MOST_PIXELS_SHOWN // data.X.shape[1] + 1
        return data.X[:n_images].reshape(-1, *shape)

    @property
    def _class_names(self) -> list[str]:
        return list(map(str, self.labels))

    def _unfamiliar(self, rows: Rows) -> Unfamiliar:
        return find_unfamiliar(rows, self.bounds, self.pipeline.encoder, self.schema)

    def _inputs(self, X: Any) -> Rows:
        """Return raw samples as the classifier takes them, and warn of what is doubtful in them."""
        rows, notices = checked_rows(X, self.schema, self.pipeline.encoder)
        for notice in (*notices, *self._unfamiliar(rows).notices()):
            warnings.warn(notice, Notice, stacklevel=3)
        return self.pipeline.transform(rows)


def refit(job: Job, data: Dataset | None = None, everything: bool = True) -> Model:
    """Train a job on all the data, test set included, to get a model for real use.

    Do this once the job's score is known, since no sample is left to test this model on.

    Parameters
    ----------
    job : Job
        What to train, on which data.
    data : Dataset, optional
        The job's data, if it has been read already.
    everything : bool, default=True
        If False, the data's own test set and a sealed set stay out.

    Returns
    -------
    model : Model
        The trained model, which takes raw samples.

    Examples
    --------
    >>> from classifiers import Job, refit
    >>> refit(Job("example:iris", "fisher")).classes_.tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    job, data = with_loaded_data(job, data)
    [job] = with_settled_features([job], data)
    if FELL_BACK_ON_PIXELS in job.caveats:  # There is no result to say so.
        warnings.warn(FELL_BACK_ON_PIXELS, Notice, stacklevel=2)
    if everything:
        data = data.joined()
        indices = np.arange(len(data.y))
    else:
        indices = job.split.unsealed(data).train
    pipeline = fit_pipeline(job, data, indices)
    bounds = Bounds.fit(data.rows().subset(indices))
    return _model(pipeline, bounds, job, data)


def _model(pipeline: Pipeline, bounds: Bounds, job: Job, data: Dataset) -> Model:
    """Return the model of a pipeline that was fitted on this job's data."""
    class_names = np.array(data.all_classes())[pipeline.classifier.classes_]
    return Model(
        pipeline=pipeline.with_boxes(None),  # No sample's name or box goes with it.
        labels=_as_labels(class_names, data.y.dtype),
        schema=data.schema,
        bounds=bounds,
        positive=job.positive,
        threshold=job.threshold,
        origin=job.data,
    )


def _as_labels(class_names: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Return the names of classes as booleans or numbers, if the data's labels were such."""
    if dtype.kind == "b":
        return class_names == "True"
    if dtype.kind in "iuf":
        return class_names.astype(dtype)
    return class_names
