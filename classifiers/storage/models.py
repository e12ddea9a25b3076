"""`.reml` files."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from classifiers.core.model import Model
from classifiers.core.runner import Fitted
from classifiers.io.input_files import input_files
from classifiers.storage import archive
from classifiers.storage.paths import absolute_from, relative_to
from classifiers.utils.errors import InputError
from classifiers.utils.writing import require_not_an_input


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Save a trained model as a `.reml` file, which holds no code and no sample.

    Parameters
    ----------
    model : Model, Fitted or estimator
        A `Model`, what `fit` gave, one of our fitted estimators, or a scikit-learn pipeline of
        ours. A run of folds is first trained on all its folds.
    path : path
        Where to write it. An earlier file there is replaced, unless it is the model's own data.

    Returns
    -------
    None

    Examples
    --------
    >>> from classifiers import Job, fit, save_model
    >>> save_model(fit(Job("example:iris", "fisher")), "iris.reml")
    """
    if isinstance(model, Fitted):
        model = Model.of(model)
    if isinstance(model, Model) and model.origin:
        require_not_an_input(path, input_files(model.origin))
    model = _with_paths(model, relative_to(path))
    if isinstance(model, Pipeline):
        content = model.steps
        estimators = [step for _, step in model.steps]
    else:
        content = model
        estimators = [model]
    try:
        for estimator in estimators:
            check_is_fitted(estimator)
        archive.write(path, "model", content)
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"This cannot be saved ({str(error).rstrip('.')}). Give one of our models, trained."
        ) from error


def open_model(path: str | os.PathLike[str]) -> Model:
    """Load a saved model as a `Model`, which can read files of new samples.

    A bare estimator is taken to read plain rows or images.
    """
    model = load_model(path)
    if isinstance(model, Pipeline):
        raise InputError(
            f"'{path}' holds a scikit-learn pipeline, which does not say how files are read. Open "
            "it with load_model, or save what `fit` gives."
        )
    return model if isinstance(model, Model) else Model.around(model)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Load a `.reml` file. No code from the file is ever run.

    Parameters
    ----------
    path : path
        A file that `save_model`, the command or the window wrote, in this or an earlier version.

    Returns
    -------
    model : Model or estimator
        What was saved. It takes raw rows.

    Examples
    --------
    >>> from classifiers import Job, fit, load_model, save_model
    >>> save_model(fit(Job("example:iris", "fisher")), "iris.reml")
    >>> print(load_model("iris.reml").predict([[5.1, 3.5, 1.4, 0.2]]))
    ['setosa']
    """
    model = archive.read(path, "model")
    if isinstance(model, list):
        return Pipeline(model)
    if not hasattr(model, "get_params"):
        raise InputError(f"'{path}' holds no model. Open one that this toolbox saved.")
    return _with_paths(model, absolute_from(path))


def _with_paths(model: Any, change: Callable[[str], str]) -> Any:
    """Return a model with the paths of its data changed. A bare estimator has none."""
    if isinstance(model, Model) and model.origin:
        return replace(model, origin=model.origin.with_paths(change))
    return model
