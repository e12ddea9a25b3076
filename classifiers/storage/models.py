"""`.reml` files."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from classifiers.core.model import Model
from classifiers.core.runner import Fitted
from classifiers.io.inputs import input_files
from classifiers.storage import archive
from classifiers.storage.paths import absolute_from, relative_to
from classifiers.utils.errors import InputError
from classifiers.utils.writing import require_not_an_input


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """A `Model`, what `fit` gave, one of our estimators, or a scikit-learn pipeline of ours."""
    model = Model.of(model) if isinstance(model, Fitted) else model
    if isinstance(model, Model) and model.origin:
        require_not_an_input(path, input_files(model.origin))
    model = _with_paths(model, relative_to(path))
    try:
        steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
        for step in (step for step in steps if not isinstance(step, Model)):
            check_is_fitted(step)
        archive.write(path, "model", model.steps if isinstance(model, Pipeline) else model)
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"This cannot be saved ({str(error).rstrip('.')}). Give one of our models, trained."
        ) from error


def open_model(path: str | os.PathLike[str]) -> Model:
    """As `load_model`, for files: a bare estimator is taken to read plain rows or images."""
    model = load_model(path)
    if isinstance(model, Pipeline):
        raise InputError(
            f"'{path}' holds a scikit-learn pipeline, which does not say how files are read. Open "
            "it with load_model, or save what `fit` gives."
        )
    return model if isinstance(model, Model) else Model.around(model)


def load_model(path: str | os.PathLike[str]) -> Any:
    """An estimator that takes raw rows. No code from the file is ever run."""
    model = archive.read(path, "model")
    if isinstance(model, list):
        return Pipeline(model)
    if not hasattr(model, "get_params"):
        raise InputError(f"'{path}' holds no model. Open one that this toolbox saved.")
    return _with_paths(model, absolute_from(path))


def _with_paths(model: Any, change: Callable[[str], str]) -> Any:
    located = isinstance(model, Model) and model.origin
    return replace(model, origin=model.origin.with_paths(change)) if located else model
