"""The step that turns each image, and each of its regions, into a pretrained network's features."""

import os
import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from classifiers.data.rows import Rows, View
from classifiers.data.shapes import is_much_reduced, shape_text
from classifiers.execution import costs
from classifiers.features import weights
from classifiers.features.extraction import extract
from classifiers.features.images import Images, black_and_white
from classifiers.features.network import N_FEATURES
from classifiers.io.images.known_rows import rows_of_files, with_known_files
from classifiers.preprocessing.base import Step
from classifiers.utils import computed
from classifiers.utils.errors import InputError, Notice

_REDUCED_ROWS = (
    "This model learned from full-size photographs, and these rows hold only small copies, on "
    "which it is less accurate. Give it the files, through `read` and `apply`."
)
_ROWS_LOOKED_UP = 200  # For an estimate, so many show what share of the rows is cached.


class PretrainedFeatures(Step):
    """This step replaces each image by 1,920 features from the network DINOv2-small.

    The network is not trained further. Its weights are downloaded once (88 MB, Apache-2.0), and no
    image leaves the computer. Features are cached, so each image passes through it only once.

    `fit` and `transform` take a list of image files, an array of images, or rows of pixels. Rows
    that `load` has reduced are known again, and their files are read instead.

    Parameters
    ----------
    image_shape : tuple of int, optional
        The shape of each image, (H, W) or (H, W, 3), if the images come as rows of pixels.

    Attributes
    ----------
    weights_ : str
        The name and hash of the network's weights. A saved model has this, and not the weights.
    dtype_ : str
        The type of the training images' pixels.
    value_range_ : tuple of float
        The pixel values that count as black and white, in arrays and in files of over 8 bits.
    from_originals_ : bool
        Whether the training images were read from originals that are much larger than their rows.

    References
    ----------
    Oquab et al. (2023), "DINOv2: learning robust visual features without supervision".

    Examples
    --------
    >>> from classifiers import PretrainedFeatures, load
    >>> data = load("example:digits")
    >>> step = PretrainedFeatures(data.image_shape).fit(data.X)
    >>> step.value_range_
    (0.0, 16.0)
    >>> step.transform(data.X[:2]).shape  # doctest: +SKIP
    (2, 1920)
    """

    fitted_state: ClassVar[tuple[str, ...]] = (
        "weights_",
        "dtype_",
        "value_range_",
        "from_originals_",
    )

    def __init__(self, image_shape: tuple[int, ...] | None = None) -> None:
        self.image_shape = image_shape

    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the range of the training images' pixels. Nothing else is learned.

        Parameters
        ----------
        X : list of paths, or array-like of shape (n, H, W), (n, H, W, 3) or (n, n_pixels)
            The training images.
        y : None
            It is not used.

        Returns
        -------
        self : PretrainedFeatures
            The fitted step.
        """
        return super().fit(_as_rows_unless_flat(X), y)

    def transform(self, X: Any) -> Any:
        """Return the features of images.

        Parameters
        ----------
        X : list of paths, or array-like of shape (n, H, W), (n, H, W, 3) or (n, n_pixels)
            The images. Only rows of pixels must be of the training images' size.

        Returns
        -------
        X_new : ndarray of shape (n_samples, 1920)
            The features.
        """
        features = super().transform(_as_rows_unless_flat(X))
        wants_array = isinstance(features, Rows) and not isinstance(X, Rows)
        return features.take(slice(None)) if wants_array else features

    def _fit(self, rows: Rows, y: Any) -> None:
        require_grey_or_colour(rows.layout[0].shape)
        self.weights_ = weights.NAME
        known = with_known_files(rows)
        self.dtype_ = rows.take(slice(1)).dtype.name
        self.value_range_ = black_and_white(known)
        sizes = None if known.provenance is None else known.provenance.sizes
        self.from_originals_ = is_much_reduced(sizes, rows.layout[0].shape)

    def _transform(self, rows: Rows) -> Rows:
        images = self.images(rows)
        if self.from_originals_ and images.has_only_reduced_pixels():
            warnings.warn(_REDUCED_ROWS, Notice, stacklevel=2)
        features = extract(images, images.patches()).reshape(len(rows), -1, N_FEATURES)
        if rows.regions is not None:
            features[:, 1:] *= region_gains(rows.regions)[..., np.newaxis]
        planned = self.planned(rows)
        return replace(planned, take=features.reshape(len(rows), planned.width).__getitem__)

    def images(self, rows: Rows) -> Images:
        """Return what the fitted step shows the network of these rows."""
        require_grey_or_colour(rows.layout[0].shape)
        if self.weights_ != weights.NAME:
            raise InputError(
                f"This model was trained on the network {self.weights_}, and this version of the "
                f"toolbox has {weights.NAME}. Use the version that saved it, or train it again."
            )
        return Images(with_known_files(rows), self.dtype_, self.value_range_)

    def planned(self, rows: Rows) -> Rows:
        """Return rows with the features of the image, followed by those of each region."""
        layout = tuple(View(view.name, (N_FEATURES,), is_pretrained=True) for view in rows.layout)
        return replace(rows, layout=layout, regions=None)

    def check_memory(self, rows: Rows) -> int:
        """Return about how many bytes the network and the features take."""
        return costs.network_memory(len(rows) * self.planned(rows).width)

    def seconds_for_new_features(self, rows: Rows) -> float:
        """Return about how long the features of these rows take, apart from those in the cache."""
        sample = rows.sample(_ROWS_LOOKED_UP, np.random.default_rng(0))
        images = Images(sample, rows.take(slice(1)).dtype.name, black_and_white(rows))
        keys = [images.key(patch) for patch in images.patches()]
        n_missing = len(set(keys) - set(computed.recall(keys)))
        sizes = rows.provenance.sizes if rows.provenance else None
        n_pixels = 0 if sizes is None else float(sizes.prod(axis=1).mean())
        return costs.network_seconds(n_missing * len(rows) / len(sample), n_pixels)


def region_gains(regions: np.ndarray) -> np.ndarray:
    """Return what the features of these regions are multiplied by.

    At weight 2, a region counts as much as the whole image, as the centre does on pixels.
    """
    return regions[..., 4] / 2


def require_grey_or_colour(shape: tuple[int, ...]) -> None:
    """Raise InputError unless samples of this shape are grey or colour images."""
    if len(shape) < 2:
        raise InputError(
            "Pretrained features need images, and this data is a table. Do without them or, if "
            "the columns are pixels, give the image size.",
            "parameters",
            option="image_shape",
            usage="--image-shape HxW",
        )
    if shape[2:] not in ((), (1,), (3,)):
        raise InputError(
            f"Pretrained features need grey or colour images, and these of {shape_text(shape)} "
            f"have {shape[2]} channels. Train on their pixels.",
            "parameters",
            option="features",
            usage="--features pixels",
        )


def _as_rows_unless_flat(X: Any) -> Any:
    """Return image files, or an array of whole images, as `Rows`, and anything else as it is."""
    if isinstance(X, Rows) or hasattr(X, "toarray"):
        return X
    if isinstance(next(iter(np.asarray(X).flat), None), str | os.PathLike):
        return rows_of_files(list(np.asarray(X).flat))
    if np.ndim(X) < 3:
        return X
    images = np.asarray(X)
    if not np.isfinite(images).all():
        raise InputError("Images cannot have missing values. Fill them in.")
    return Rows.of(images.reshape(len(images), -1), images.shape[1:])
