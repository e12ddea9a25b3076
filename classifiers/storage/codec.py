"""The toolbox's own objects as JSON and numeric arrays, and back.

Only the classes listed here are ever made, and none of their code runs to make them.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from classifiers.models.registry import MODELS

_MODULES = {
    "data.dataset": ["Dataset"],
    "data.source": ["DataSource"],
    "evaluation.metrics": ["Metrics"],
    "evaluation.paired": ["Difference"],
    "evaluation.splits": ["Split"],
    "experiment.job": ["Job"],
    "experiment.model": ["Model"],
    "experiment.pipeline": ["Pipeline"],
    "experiment.region_test": ["RegionTest"],
    "experiment.reproduction": ["Reproduction"],
    "experiment.result": ["Reconstruction", "Result", "Scores"],
    "experiment.tuning": ["Trial", "Tuning"],
    "models.autoencoder": ["AutoEncoder"],
    "models.layers": ["Layer"],
    "models.learned": ["Epoch", "Learned", "Weights"],
    "preprocessing.encoding": ["TableEncoder"],
    "preprocessing.pca": ["PCAStep"],
    "preprocessing.scaling": ["Scaler"],
    "regions.enhancer": ["RegionEnhancer"],
    "regions.placing": ["Cut"],
    "regions.spec": ["Box"],
    "storage.study": ["Drawing", "Run", "Settings", "StudyState"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def encode(value: Any, keep: Callable[[np.ndarray], str]) -> Any:
    """`keep` stores an array, and gives its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return (
            {"objects": encode(value.tolist(), keep)}
            if value.dtype == object
            else {"array": keep(value)}
        )
    if isinstance(value, list | tuple):
        items = [encode(item, keep) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict):
        return {"dict": [[encode(key, keep), encode(item, keep)] for key, item in value.items()]}
    fields = {name: encode(item, keep) for name, item in vars(value).items()}
    return {"object": _name(type(value)), "fields": fields}


def decode(value: Any, fetch: Callable[[str], np.ndarray]) -> Any:
    """Raises `KeyError`, `TypeError` or `ValueError` for what `encode` cannot have written."""
    match value:
        case list():
            return [decode(item, fetch) for item in value]
        case {"float": text}:
            return float(text)
        case {"array": name}:
            return fetch(name)
        case {"objects": items}:
            return np.array(decode(items, fetch), object)
        case {"tuple": items}:
            return tuple(decode(items, fetch))
        case {"dict": pairs}:
            return dict(decode(pairs, fetch))
        case {"object": name, "fields": fields}:
            kind = _class(name)
            made: Any = object.__new__(kind)
            # A field named like a method would stand in for it.
            if hidden := [field for field in fields if callable(getattr(kind, field, None))]:
                raise ValueError(f"'{name}' cannot have the field '{hidden[0]}'")
            vars(made).update({field: decode(item, fetch) for field, item in fields.items()})
            return made
        case dict():
            raise ValueError(f"an entry has the unknown keys {list(value)}")
    return value


def _name(kind: type) -> str:
    home = f"{kind.__module__}:{kind.__name__}"
    for name, entry in MODELS.items():
        if entry.home == home:
            return name
    if home != f"classifiers.{_HOMES.get(kind.__name__)}:{kind.__name__}":
        raise TypeError(f"{home} is none of the toolbox's own steps")
    return kind.__name__


def _class(name: str) -> type:
    if name in MODELS:
        return MODELS[name].estimator()
    if name not in _HOMES:
        raise ValueError(f"it names '{name}', which this version does not have")
    return getattr(import_module(f"classifiers.{_HOMES[name]}"), name)
