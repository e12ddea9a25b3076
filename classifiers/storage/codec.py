"""The toolbox's own objects as JSON and numeric arrays, and back.

Only the classes listed here are ever made, and none of their code runs to make them. Each is saved
with the fields that it names, no more and no fewer.
"""

from collections.abc import Callable, Collection
from dataclasses import fields
from functools import cache, cached_property
from importlib import import_module
from math import isfinite
from typing import Any

import numpy as np

from classifiers.models.registry import MODELS, Entry
from classifiers.preprocessing.registry import STEPS, StepEntry
from classifiers.utils.errors import listing
from classifiers.utils.parameters import declarations

Fetch = Callable[[str], np.ndarray]  # It gives the stored array of a name.
_CLASSES_BY_MODULE = {
    "data.schema": ["Column", "ImageFormat", "Schema"],
    "evaluation.ledger": ["Ledger"],
    "evaluation.metrics": ["Metrics"],
    "evaluation.paired": ["Difference"],
    "evaluation.splits": ["Split"],
    "core.unfamiliar": ["Bounds"],
    "core.job": ["Job"],
    "core.model": ["Model"],
    "core.pipeline": ["Pipeline"],
    "model_selection.region_test": ["RegionTest"],
    "model_selection.paper_reproduction": ["Reproduction"],
    "core.result": ["Reconstruction", "Result", "Scores"],
    "model_selection.tuning": ["Trial", "Tuning"],
    "features.step": ["PretrainedFeatures"],
    "io.source": ["DataSource"],
    "models.elm.autoencoder": ["AutoEncoder"],
    "models.layers": ["Layer"],
    "models.learned": ["Epoch", "FeatureScatter", "Learned", "Weights"],
    "preprocessing.encoding": ["TableEncoder"],
    "preprocessing.scaling": ["Scaler"],
    "regions.enhancer": ["RegionEnhancer"],
    "regions.placement": ["Crop"],
    "regions.spec": ["Box"],
    "storage.study_state": ["Drawing", "Run", "Settings", "SplitMemory", "StudyState"],
}
_HOMES = {name: module for module, names in _CLASSES_BY_MODULE.items() for name in names}
# scikit-learn gives an estimator these. It has the second only if it was fitted on a data frame.
_N_FEATURES = "n_features_in_"
_FEATURE_NAMES = "feature_names_in_"


def saved_classes() -> dict[str, type]:
    """Return every class that a file may hold, by the name that it has there."""
    return {name: _class_named(name) for name in (*_HOMES, *STEPS, *MODELS)}


@cache
def saved_fields(kind: type) -> tuple[str, ...]:
    """Return the fields that a class is saved with.

    Those of plain data are its dataclass fields. Those of an estimator are its parameters, and the
    `fitted_state` that it and each of its bases declare.
    """
    if not hasattr(kind, "fitted_state"):
        return tuple(field.name for field in fields(kind))
    fitted: list[str] = []
    for base in kind.__mro__:
        fitted += vars(base).get("fitted_state", ())
    parameters = kind._get_param_names()  # type: ignore[attr-defined]
    return tuple(dict.fromkeys([*parameters, _N_FEATURES, _FEATURE_NAMES, *fitted]))


def encode(value: Any, keep: Callable[[np.ndarray], str]) -> Any:
    """Return a value as JSON's types. `keep` stores an array, and gives its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not isfinite(value):
        return {"float": str(value)}  # JSON has no NaN and no infinity.
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return {"objects": encode(value.tolist(), keep)}
        return {"array": keep(value)}
    if isinstance(value, list | tuple):
        items = [encode(item, keep) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict):
        # JSON's keys can only be text, so it is saved as pairs.
        return {"dict": [[encode(key, keep), encode(item, keep)] for key, item in value.items()]}
    kind: type = type(value)
    name = _saved_name(kind)
    state = {field: encode(item, keep) for field, item in _state(value, name).items()}
    return {"object": name, "fields": state}


def decode(value: Any, fetch: Fetch) -> Any:
    """Return what `encode` was given.

    Raises `KeyError`, `TypeError` or `ValueError` for what `encode` cannot have written.
    """
    match value:
        case list():
            return [decode(item, fetch) for item in value]
        case {"object": name, "fields": state}:
            return _restored(name, {field: decode(item, fetch) for field, item in state.items()})
        case {"tuple": items}:
            return tuple(decode(items, fetch))
        case {"float": text}:
            return float(text)
        case {"array": name}:
            return fetch(name)
        case {"objects": items}:
            return np.array(decode(items, fetch), object)
        case {"dict": pairs}:
            return dict(decode(pairs, fetch))
        case dict():
            raise ValueError(f"an entry has the unknown keys {list(value)}")
    return value


def _state(value: Any, name: str) -> dict[str, Any]:
    """Return an object's saved fields. An attribute that its class does not name is an error."""
    kind: type = type(value)
    # scikit-learn keeps settings such as `set_output` under names with an underscore.
    state = {field: item for field, item in vars(value).items() if not field.startswith("_")}
    for field in _derived_fields(kind):
        state.pop(field, None)
    if _FEATURE_NAMES in saved_fields(kind):
        state.setdefault(_FEATURE_NAMES, None)
    if difference := _difference(state, saved_fields(kind), "field"):
        raise TypeError(f"'{name}' {difference}; its class must name each in `fitted_state`")
    return state


@cache
def _derived_fields(kind: type) -> list[str]:
    """Return the attributes that a class computes from its others, when they are first wanted."""
    return [name for name, member in vars(kind).items() if isinstance(member, cached_property)]


def _restored(name: str, state: dict[str, Any]) -> Any:
    """Return an object of the named class with these fields, without running its constructor.

    Raise ValueError unless they are just the fields that the class is saved with.
    """
    kind = _class_named(name)
    difference = _difference(state, saved_fields(kind), "field")
    if not difference and name in MODELS:
        difference = _difference(state["parameters_"], declarations(kind), "parameter")
    if difference:
        raise ValueError(f"'{name}' {difference}")
    if _FEATURE_NAMES in state and state[_FEATURE_NAMES] is None:
        del state[_FEATURE_NAMES]  # scikit-learn expects it to be absent, and never None.
    instance: Any = object.__new__(kind)
    vars(instance).update(state)
    return instance


def _difference(present: Collection[str], wanted: Collection[str], noun: str) -> str:
    """Return, in words, how the names differ from those wanted; or nothing if they do not."""
    faults = []
    if lacking := [name for name in wanted if name not in present]:
        faults.append(f"lacks the {noun} {listing(lacking)}")
    if unknown := [name for name in present if name not in wanted]:
        faults.append(f"has the unknown {noun} {listing(unknown)}")
    return " and ".join(faults)


def _registered() -> dict[str, Entry | StepEntry]:
    """Return the classifiers and the steps, which a file holds under their registered names."""
    return {**MODELS, **STEPS}


@cache
def _saved_name(kind: type) -> str:
    """Return the name that a class has in a file. Raise TypeError if it may not be saved."""
    home = f"{kind.__module__}:{kind.__name__}"
    if home == f"classifiers.{_HOMES.get(kind.__name__)}:{kind.__name__}":
        return kind.__name__
    for name, entry in _registered().items():
        if entry.home == home:
            return name
    raise TypeError(f"{home} is none of the toolbox's own steps")


@cache
def _class_named(name: str) -> type:
    """Return the class that has this name in a file. Raise ValueError if there is none."""
    if name in _registered():
        return _registered()[name].estimator()
    if name not in _HOMES:
        raise ValueError(f"it names '{name}', which this version does not have")
    return getattr(import_module(f"classifiers.{_HOMES[name]}"), name)
