"""Models and studies on pretrained features, saved and exported."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image
from sklearn.pipeline import make_pipeline

import classifiers as c
from classifiers import InputError, Job
from classifiers.features import photograph_graph
from classifiers.features.images import Images
from classifiers.features.onnx_operations import StandardOperations
from classifiers.storage import onnx_photographs
from classifiers.storage.run_store import Store
from classifiers.storage.study import open_study, save_study
from classifiers.study import operations
from classifiers.study.study import Study


@pytest.fixture(scope="module")
def fitted(real_weights, small_album):
    return c.fit(Job(small_album, "re-ml-elm", preset="fast"))


@pytest.fixture(scope="module")
def plain(real_weights, small_album):
    """A model with no region, which is twice as quick to check."""
    return c.fit(Job(small_album, "fisher", pca=3))


@pytest.fixture(autouse=True)
def check_on_one_image(monkeypatch):
    monkeypatch.setattr(onnx_photographs, "_CHECKED_IMAGES", 1)
    monkeypatch.setattr(onnx_photographs, "_MADE_UP_SIZES", [(90, 70)])


def test_the_onnx_file_classifies_photographs_alone(fitted, small_album, tmp_path):
    path = tmp_path / "m.onnx"
    report = c.export_onnx(fitted, path)
    assert "1 real image" in report and "own class for 1 of the 1" in report

    proto = onnx.load(path)
    onnx.checker.check_model(proto)
    assert {node.domain for node in proto.graph.node} == {""}
    assert 85e6 < path.stat().st_size < 110e6  # The region shares the image's weights.
    facts = {entry.key: json.loads(entry.value) for entry in proto.metadata_props}
    assert facts["classes"] == ["china", "flower"]
    assert "dinov2-small" in facts["network"] and facts["network_licence"] == "Apache-2.0"
    assert facts["regions"] == list(fitted.result.regions) != []

    scores = fitted.result.scores
    [[probabilities]] = onnxruntime.InferenceSession(path).run(
        None, {"input": np.asarray(Image.open(small_album / scores.origins[-1]))[None]}
    )
    np.testing.assert_allclose(probabilities, scores.probabilities[-1], atol=0.05)


def with_a_linear_filter(patch):
    patch.setattr(photograph_graph, "_cubic_kernel", lambda d: (d * -1 + 1).clip(0, 1))


def with_another_activation(patch):
    patch.setattr(StandardOperations, "gelu", lambda _, x: x * (x * 1.702).op("Sigmoid"))


def with_the_classes_swapped(patch):
    scores = c.FisherClassifier.scores_to_onnx
    patch.setattr(c.FisherClassifier, "scores_to_onnx", lambda *given: scores(*given) * -1)


def with_other_images_than_the_model_reads(patch):
    whole = Images.at_full_size

    def of_the_other_class(images, row):
        provenance = images.rows.provenance
        other = replace(provenance, index=(provenance.index + 6) % 12)
        return whole(replace(images, rows=replace(images.rows, provenance=other)), row)

    patch.setattr(Images, "at_full_size", of_the_other_class)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (with_a_linear_filter, "differ from Pillow's"),
        (with_another_activation, "differ from PyTorch's"),
        (with_the_classes_swapped, "probabilities differ"),
        (with_other_images_than_the_model_reads, "for only 0 of 1 image"),
    ],
)
def test_a_faulty_export_is_not_written(plain, fault, words, tmp_path, monkeypatch):
    fault(monkeypatch)
    with pytest.raises(InputError, match=f"{words}.*no file was written"):
        c.export_onnx(plain, tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


def test_an_export_without_the_data_says_so(plain, tmp_path):
    report = c.export_onnx(replace(c.Model.of(plain), origin=None), tmp_path / "m.onnx")
    assert "made-up image" in report and "own class" not in report


def test_a_saved_model_gives_the_runs_answers_in_another_process(plain, small_album, tmp_path):
    path = tmp_path / "m.reml"
    c.save_model(plain, path)
    assert path.stat().st_size < 1e6

    command = "from classifiers.cli.main import main; main()"
    words = [sys.executable, "-c", command, "predict", path, small_album, "--json"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REML_CACHE", str(tmp_path / "empty"))
        answer = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    by_file = dict(zip(answer["samples"], answer["probabilities"], strict=True))
    scores = plain.result.scores
    np.testing.assert_allclose([by_file[name] for name in scores.origins], scores.probabilities)


@pytest.mark.parametrize("line", ["predict m.reml {}", "export m.reml --onnx m.onnx"])
def test_a_saved_model_says_what_to_fetch(plain, line, small_album, no_weights, reml):
    c.save_model(plain, "m.reml")
    error = reml(line.format(small_album), status=2)
    assert "model.safetensors (88 MB)" in error and "reml weights" in error


def test_a_pipeline_of_scikit_learn(plain, small_album, tmp_path):
    files = sorted(small_album.glob("*/*.png"))
    pipeline = make_pipeline(c.PretrainedFeatures(), c.FisherClassifier())
    pipeline.fit(files[::2], [file.parent.name for file in files[::2]])
    c.save_model(pipeline, tmp_path / "m.reml")
    loaded = c.load_model(tmp_path / "m.reml")
    np.testing.assert_array_equal(loaded.predict_proba(files), pipeline.predict_proba(files))
    assert list(loaded.predict(files)) == [file.parent.name for file in files]


def test_a_study(plain, small_album, tmp_path):
    (tmp_path / "runs").mkdir()
    study = Study(Store(tmp_path / "runs"))
    job = plain.result.job
    data = study.data.open_with_split(job.data, job.split)
    study.history.add(operations.train(job, data, study.history.store))
    save_study(study.state(), study.history.store, tmp_path / "s.remlstudy")
    assert (tmp_path / "s.remlstudy").stat().st_size < 1e6

    state, store = open_study(tmp_path / "s.remlstudy")
    [run] = state.runs
    result = store.result(run)
    assert result.features == "pretrained"
    model = store.model(run)
    probabilities = model.apply(model.read(small_album)).probabilities
    np.testing.assert_allclose(probabilities[result.scores.rows], result.probabilities)
