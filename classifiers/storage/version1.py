"""The migration from format version 1 to version 2. No other code knows version 1.

It rewrites a manifest's content before any object is made from it. So every value here is in the
form that `codec.encode` gives: an object is {"object": name, "fields": {...}}, a tuple is
{"tuple": [...]}, and a dict is {"dict": [[key, value], ...]}.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from classifiers.storage import version1_sizes
from classifiers.storage.codec import Fetch

Fields = dict[str, Any]
ReadRun = Callable[[str], Any]  # It gives the version 1 content of one of a study's run files.
# The fields that version 2 added, with the values that give version 1's behaviour.
_ADDED_FIELDS: dict[str, Fields] = {
    "Job": {
        "caveats": {"tuple": []},
        "features": "pixels",
        "positive": None,
        "threshold": None,
        "tuned": {"tuple": []},
        "tuning_trials": 0,
    },
    "h-elm": {"projection_": None, "beta_": None},  # With one hidden layer, it had neither.
    "RegionEnhancer": {"cuts_originals": True},
    "Learned": {"scatter": None, "would_reconstruct_pixels": False},
    "Result": {"feature_seconds": 0.0, "has_photographs": False},
    "Settings": {"features": "auto"},
    "Split": {"sides": None, "sealed_sides": None},
    "Scores": {"ids": None, "id_column": None, "unfamiliar": None},
    "StudyState": {
        "memories": {"tuple": []},
        "former_jobs": {"dict": []},
        "carried_seals": {"dict": []},
    },
    "Drawing": {"proposed_in": None},
    # Version 1 grouped only when told to, and kept no copies together but exact ones of images.
    "DataSource": {"copies": "apart", "keep": {"tuple": []}},
}
_RENAMED_CLASSES = {"Cut": "Crop", "PCAStep": "pca"}
_RENAMED_FIELDS = {
    "Box": {"rate": "weight"},
    "Drawing": {"supplied": "annotations"},
    "Metrics": {"crowding": "design_effect"},
    "RegionEnhancer": {"cuts_": "crops_"},
    "Result": {
        "kernel": "precision",
        "largest": "majority_class",
        "shown_truth": "projection_y_true",
    },
    "Scores": {"in_test_part": "in_test_set", "truth": "y_true"},
}
_USUAL_TRIALS = 30  # For a tuned run whose search is no longer on record.


def migrated(content: Any, fetch: Fetch, read_run: ReadRun) -> Any:
    """Return the content of a version 1 manifest as version 2 has it."""
    content = _upgraded(content, fetch)
    if isinstance(content, dict) and content.get("object") == "StudyState":
        _upgrade_study(content["fields"], read_run)
    return content


def _upgraded(value: Any, fetch: Fetch) -> Any:
    """Return an encoded value with every object in it upgraded, the innermost first."""
    if isinstance(value, list):
        return [_upgraded(item, fetch) for item in value]
    if not isinstance(value, dict):
        return value
    if "object" not in value:
        return {key: _upgraded(item, fetch) for key, item in value.items()}
    old_name: str = value["object"]
    name = _RENAMED_CLASSES.get(old_name, old_name)
    new_names = _RENAMED_FIELDS.get(name, {})
    fields = {
        new_names.get(field, field): _upgraded(item, fetch)
        for field, item in value["fields"].items()
    }
    fields = _ADDED_FIELDS.get(name, {}) | fields
    if "n_features_in_" in fields:
        fields.setdefault("feature_names_in_", None)
    return {"object": name, "fields": _restructured(name, fields, fetch)}


def _restructured(name: str, fields: Fields, fetch: Fetch) -> Fields:
    """Return an object's fields after the changes that need more than a new name or a default."""
    if name == "cnn" and "strided_from" not in fields:
        fields["strided_from"] = None
        fields["parameters_"]["dict"].append(["strided_from", None])
    elif name == "dbn":
        fields["back_gain_"] = fields.pop("_gain", 1.0)
    elif name == "DataSource":
        fields["groups"] = fields["groups"] or "none"
    elif name == "Job":
        _keep_split(fields["split"], fields["data"])
        fields["steps"] = _steps(fields.pop("pca"))
    elif name == "Result":
        # Version 1 marked these notices only by this word.
        notices = fields["notices"]["tuple"]
        fields["inflating_notices"] = {"tuple": [text for text in notices if "flatters" in text]}
    elif name == "Settings":
        n_components = fields.pop("pca")
        fields["steps"] = _steps(None if n_components is None else str(n_components))
    elif name == "Pipeline":
        fields = _pipeline(fields)
    elif name == "Model":
        fields = _model(fields, fetch)
    return fields


def _steps(n_components: int | str | None) -> Fields:
    """Return the steps of a job or of a classifier's settings. PCA was the only one."""
    if n_components is None:
        return {"dict": []}
    return {"dict": [["pca", {"dict": [["n_components", n_components]]}]]}


def _pipeline(fields: Fields) -> Fields:
    """Replace a pipeline's fixed slots by named steps, and drop RE-ML-ELM's idle region step."""
    steps = [["encoder", fields["encoder"]], ["regions", fields["enhancer"]]]
    if fields["pca"] is not None:
        steps.append(["pca", fields["pca"]])
    classifier = fields["classifier"]
    if classifier["object"] == "re-ml-elm":
        state = classifier["fields"]
        inner_step = state.pop("enhancer_")
        if state["regions"] is not None:  # A model around a bare estimator used this one instead.
            steps[1] = ["regions", inner_step]
        del state["regions"], state["image_shape"]
        classifier = _object("ml-elm", **state)
    return {"steps": {"dict": steps}, "classifier": classifier}


def _keep_split(split: Fields | None, source: Fields | None) -> None:
    """Make a split divide the samples after any class is renamed or left out, as version 1 did."""
    if not split or not source:
        return
    options = source["fields"]
    has_edited_classes = options["rename"]["dict"] or options["leave_out"]["tuple"]
    if has_edited_classes:
        split_fields = split["fields"]
        split_fields["sides"] = ""
        split_fields["sealed_sides"] = "" if split_fields["sealed"] else None


def _model(fields: Fields, fetch: Fetch) -> Fields:
    """Replace the empty data set and the reading options that a model had by a schema."""
    empty_data = fields.pop("like")["fields"]
    reading = fields.pop("reading")["fields"]
    X = fetch(empty_data["X"]["array"])
    n_features = X.shape[1]
    names = empty_data["columns"]["tuple"] if empty_data["columns"] else []
    levels = dict(empty_data["categories"]["dict"])
    if levels and not names:
        names = [f"column {number + 1}" for number in range(n_features)]
    columns = [
        _object("Column", name=name, role="input", levels=levels.get(number), unit=None, sizes=None)
        for number, name in enumerate(names)
    ]
    origin = fields["origin"]
    version1_sizes.pin_in_model(origin, empty_data)
    schema = _object(
        "Schema",
        n_features=n_features,
        columns={"tuple": columns},
        feature_names={"tuple": names},
        inputs=empty_data["inputs"],
        targets=empty_data["targets"],
        groups=None,
        image=_image_format(empty_data, reading, X.dtype.name),
        decimal=None,
        encoding=origin["fields"]["encoding"] if origin else None,
        sheet=reading["sheet"],
        samples_in=reading["samples_in"],
        renamed=reading["rename"],
    )
    return fields | {"schema": schema, "bounds": None, "positive": None, "threshold": None}


def _image_format(empty_data: Fields, reading: Fields, dtype: str) -> Fields | None:
    """Return the format of a model's images, or None if it takes a table."""
    shape = empty_data["image_shape"]
    if not shape:
        return None
    stored_shape = empty_data["stored_shape"]
    return _object(
        "ImageFormat",
        shape=shape,
        stored_shape=None if stored_shape == shape else stored_shape,
        fit=reading["fit"] or "pad",
        dtype=dtype,
        value_range=None,
        layout=None,
        transposed=reading["transpose"],
        mean=None,
    )


def _upgrade_study(study: Fields, read_run: ReadRun) -> None:
    """Make the changes that need the whole study, after each of its objects has been upgraded."""
    runs = [run["fields"] for run in study["runs"]["tuple"]]
    reports = [report["fields"] for _, report in study["reports"]["dict"]]
    jobs = [owner["job"]["fields"] for owner in (*runs, *reports) if "job" in owner]
    _keep_split(study["split"], study["source"])

    searches = [report for report in reports if "trials" in report]
    for run in runs:
        _mark_if_tuned(run, searches)

    sources = [study["source"], *(job["data"] for job in jobs)]
    _keep_columns([source["fields"] for source in sources if source], runs, read_run)
    version1_sizes.pin_in_study(study, jobs, read_run)

    if study["source"] and not jobs:  # Nothing rests on how it was read, so it takes the defaults.
        options = study["source"]["fields"]
        groups = None if options["groups"] == "none" else options["groups"]
        options |= {"digest": None, "copies": None, "groups": groups}


def _keep_columns(sources: list[Fields], runs: list[Fields], read_run: ReadRun) -> None:
    """Name in each data source the columns that its runs used. Version 2 would leave more out."""
    options_by_digest: dict[str, Fields] = {}
    # A model tells more than a result does, so the runs that have one come last and prevail.
    for run in sorted(runs, key=lambda run: run["has_model"]):
        source = _source_of(run)
        with suppress(KeyError, OSError):  # The run's file is missing.
            options = options_by_digest.setdefault(source["digest"], {})
            options.update(_column_options(run, read_run))
    for source in sources:
        if source["inputs"] is None and not source["path"].startswith("example:"):
            source |= options_by_digest.get(source["digest"], {})


def _source_of(run: Fields) -> Fields:
    """Return the fields of a run's data source."""
    return run["job"]["fields"]["data"]["fields"]


def _column_options(run: Fields, read_run: ReadRun) -> Fields:
    """Return the reading options that give a run's own columns, if its files say what they were."""
    if not run["has_model"]:
        result = read_run(f"{run['identity']}.result")["fields"]
        if not result["columns"] or result["image_shape"]:
            return {}
        # A column of categories became one input for each, named as in "colour = red".
        names = (name.partition(" = ")[0] for name in result["columns"]["tuple"])
        return {"keep": {"tuple": list(dict.fromkeys(names))}}
    empty_data = read_run(f"{run['identity']}.reml")["fields"]["like"]["fields"]
    if not empty_data["columns"] or empty_data["image_shape"]:
        return {}
    options = {"inputs": empty_data["columns"], "keep": {"tuple": []}}
    if _source_of(run)["labels_file"] is None:
        options["targets"] = empty_data["targets"]
    return options


def _mark_if_tuned(run: Fields, searches: list[Fields]) -> None:
    """Record in a run's job which parameters a search chose, and in how many trials.

    Version 1 kept neither. They are worked out from the study's searches, or from the run's name.
    """
    job = run["job"]["fields"]
    given_parameters = []
    n_trials = _USUAL_TRIALS if run["name"].endswith(", tuned") else 0
    for search in searches:
        if _was_tried(job, search):
            given_parameters = search["job"]["fields"]["parameters"]["dict"]
            n_trials = len(search["trials"]["tuple"])

    if job["by_fold"]["tuple"]:  # Each fold was tuned by itself, and `parameters` were all given.
        job["tuned"] = {"tuple": []}
        job["tuning_trials"] = n_trials or _USUAL_TRIALS
    elif n_trials:
        parameters = job["parameters"]["dict"]
        tuned = [name for name, value in parameters if [name, value] not in given_parameters]
        job["tuned"] = {"tuple": tuned}
        job["tuning_trials"] = n_trials


def _was_tried(job: Fields, search: Fields) -> bool:
    """Return whether one of a search's trials had this job's classifier and parameters."""
    start = search["job"]["fields"]
    if start["model"] != job["model"]:
        return False
    trials = search["trials"]["tuple"][1:]  # The first only repeats the starting settings.
    return any(
        start["parameters"]["dict"] + trial["fields"]["parameters"]["dict"]
        == job["parameters"]["dict"]
        for trial in trials
    )


def _object(kind: str, /, **fields: Any) -> Fields:
    """Return an encoded object of the named class."""
    return {"object": kind, "fields": fields}
