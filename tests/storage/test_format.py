"""The saved format is explicit: it cannot change by accident, and a file must match it."""

import json
import zipfile
from pathlib import Path

import pytest

import classifiers as c
from classifiers import InputError, Job
from classifiers.storage import archive, codec

SNAPSHOT = Path(__file__).parent / f"format-version{archive.VERSION}.json"


def test_the_fields_are_those_of_the_snapshot():
    """If this version was released, raise `archive.VERSION` and add a migration, not an edit."""
    fields = {
        name: sorted(codec.saved_fields(kind)) for name, kind in codec.saved_classes().items()
    }
    assert fields == json.loads(SNAPSHOT.read_text())


def objects_in(value):
    if isinstance(value, dict) and "object" in value:
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


@pytest.fixture
def linear_svm(tmp_path):
    """Its manifest, and a function that writes that back and loads the model."""
    path = tmp_path / "m.reml"
    c.save_model(
        c.fit(
            Job("example:digits", "svm", parameters={"kernel": "linear"}, pca=5, regions="centre")
        ),
        path,
    )
    with zipfile.ZipFile(path) as saved:
        members = {name: saved.read(name) for name in saved.namelist()}
    manifest = json.loads(members["manifest.json"])

    def load():
        with zipfile.ZipFile(path, "w") as saved:
            for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
                saved.writestr(name, content)
        return c.load_model(path)

    return manifest, load


def test_any_missing_or_unknown_field_is_refused(linear_svm):
    manifest, load = linear_svm
    objects = list(objects_in(manifest))
    assert len(objects) > 10
    for entry in objects:
        for field in list(entry["fields"]):
            value = entry["fields"].pop(field)
            with pytest.raises(InputError, match=f"'{entry['object']}' lacks the field '{field}'"):
                load()
            entry["fields"][field] = value
        entry["fields"]["extra"] = 1
        with pytest.raises(InputError, match="has the unknown field 'extra'"):
            load()
        del entry["fields"]["extra"]
    assert load().pipeline.classifier.kernel == "linear"


def test_a_renamed_parameter_is_refused(linear_svm):
    manifest, load = linear_svm
    svm = next(entry for entry in objects_in(manifest) if entry["object"] == "svm")
    next(pair for pair in svm["fields"]["parameters_"]["dict"] if pair[0] == "kernel")[0] = "kind"
    with pytest.raises(InputError, match="lacks the parameter 'kernel' and has the unknown"):
        load()


def test_state_that_a_class_does_not_name_is_not_saved(tmp_path):
    iris = c.load("example:iris")
    model = c.FisherClassifier().fit(iris.X, iris.y)
    model.forgotten_ = 1
    with pytest.raises(InputError, match=r"unknown field 'forgotten_'.*fitted_state"):
        c.save_model(model, tmp_path / "m.reml")
    assert not list(tmp_path.iterdir())
