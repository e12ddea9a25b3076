"""The migration from format version 1 to version 2. No other code knows version 1.

It rewrites a manifest's content before any object is made from it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from classifiers.storage.codec import Fetch

Fields = dict[str, Any]
ReadRun = Callable[[str], Any]  # It gives the version 1 content of one of a study's run files.
_ADDED: dict[str, Fields] = {
    "Job": {
        "caveats": {"tuple": []},
        "positive": None,
        "threshold": None,
        "tuned": {"tuple": []},
        "tuning_trials": 0,
    },
    "Split": {"sides": None, "sealed_sides": None},
    "Scores": {"ids": None, "id_column": None, "unfamiliar": None},
    "StudyState": {"memories": {"tuple": []}},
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
    fields = _ADDED.get(name, {}) | fields
    if "n_features_in_" in fields:
        fields.setdefault("feature_names_in_", None)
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
    return {"object": name, "fields": fields}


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
    """Have a split dealt after its classes were edited, as version 1 did, and not before."""
    if split and source:
        options = source["fields"]
        if options["rename"]["dict"] or options["leave_out"]["tuple"]:
            split["fields"] |= {
                "sides": "",
                "sealed_sides": "" if split["fields"]["sealed"] else None,
            }


def _model(fields: Fields, fetch: Fetch) -> Fields:
    """Replace the empty data set and the reading options that a model had by a schema."""
    like, reading = fields.pop("like")["fields"], fields.pop("reading")["fields"]
    X, names = fetch(like["X"]["array"]), like["columns"]["tuple"] if like["columns"] else []
    levels = dict(like["categories"]["dict"])
    if levels and not names:
        names = [f"column {number + 1}" for number in range(X.shape[1])]
    columns = [
        _object("Column", name=name, role="input", levels=levels.get(number), unit=None, sizes=None)
        for number, name in enumerate(names)
    ]
    image = like["image_shape"] and _object(
        "ImageFormat",
        shape=like["image_shape"],
        stored_shape=like["stored_shape"] if like["stored_shape"] != like["image_shape"] else None,
        fit=reading["fit"] or "pad",
        dtype=X.dtype.name,
        value_range=None,
        layout=None,
        transposed=reading["transpose"],
        mean=None,
    )
    schema = _object(
        "Schema",
        n_features=X.shape[1],
        columns={"tuple": columns},
        feature_names={"tuple": names},
        inputs=like["inputs"],
        targets=like["targets"],
        groups=None,
        image=image,
        decimal=None,
        encoding=fields["origin"] and fields["origin"]["fields"]["encoding"],
        sheet=reading["sheet"],
        samples_in=reading["samples_in"],
        renamed=reading["rename"],
    )
    return fields | {"schema": schema, "bounds": None, "positive": None, "threshold": None}


def _upgrade_study(study: Fields, read_run: ReadRun) -> None:
    runs = [run["fields"] for run in study["runs"]["tuple"]]
    reports = [report["fields"] for _, report in study["reports"]["dict"]]
    jobs = [owner["job"]["fields"] for owner in (*runs, *reports) if "job" in owner]
    _keep_split(study["split"], study["source"])
    for run in runs:
        _mark_if_tuned(run, [report for report in reports if "trials" in report])

    # More columns are left out by default now, so each run's own are named.
    by_digest: dict[str, Fields] = {}
    for run in sorted(runs, key=lambda run: run["has_model"]):
        source = run["job"]["fields"]["data"]["fields"]
        with suppress(KeyError, OSError):
            by_digest.setdefault(source["digest"], {}).update(_column_options(run, read_run))
    for source in filter(None, [study["source"], *(job["data"] for job in jobs)]):
        options = source["fields"]
        if options["inputs"] is None and not options["path"].startswith("example:"):
            options |= by_digest.get(options["digest"], {})
    if study["source"] and not jobs:  # Nothing rests on how it was read, so it takes the defaults.
        options = study["source"]["fields"]
        groups = None if options["groups"] == "none" else options["groups"]
        options |= {"digest": None, "copies": None, "groups": groups}


def _column_options(run: Fields, read_run: ReadRun) -> Fields:
    """Return the reading options that give a run's own columns, if its files say what they were."""
    if not run["has_model"]:
        result = read_run(f"{run['identity']}.result")["fields"]
        if not result["columns"] or result["image_shape"]:
            return {}
        names = (name.partition(" = ")[0] for name in result["columns"]["tuple"])  # A level's.
        return {"keep": {"tuple": list(dict.fromkeys(names))}}
    like = read_run(f"{run['identity']}.reml")["fields"]["like"]["fields"]
    if not like["columns"] or like["image_shape"]:
        return {}
    has_labels_file = run["job"]["fields"]["data"]["fields"]["labels_file"] is not None
    options = {"inputs": like["columns"], "keep": {"tuple": []}}
    return options if has_labels_file else options | {"targets": like["targets"]}


def _mark_if_tuned(run: Fields, searches: list[Fields]) -> None:
    job = run["job"]["fields"]
    parameters = job["parameters"]["dict"]
    given, n_trials = [], _USUAL_TRIALS if run["name"].endswith(", tuned") else 0
    for search in searches:
        start, trials = search["job"]["fields"], search["trials"]["tuple"]
        tried = (
            start["parameters"]["dict"] + t["fields"]["parameters"]["dict"] for t in trials[1:]
        )
        if start["model"] == job["model"] and parameters in tried:
            given, n_trials = start["parameters"]["dict"], len(trials)
    if n_trials or job["by_fold"]["tuple"]:
        found = () if job["by_fold"]["tuple"] else (n for n, v in parameters if [n, v] not in given)
        job |= {"tuned": {"tuple": list(found)}, "tuning_trials": n_trials or _USUAL_TRIALS}


def _object(kind: str, /, **fields: Any) -> Fields:
    return {"object": kind, "fields": fields}
