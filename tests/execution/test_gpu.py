"""On a CUDA GPU where there is one, and always on a stand-in for one."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from mock_gpu import NAME, mock_gpu

import classifiers
from classifiers import InputError, Job, Split, load, load_model, run, save_model, using
from classifiers.execution.device import run_on, tensor
from classifiers.linalg.products import single_threaded
from classifiers.models.registry import MODELS
from classifiers.utils import computed

ABLE = [name for name, entry in MODELS.items() if entry.estimator().takes_gpu]
REAL = pytest.param(
    "real", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="No GPU.")
)
WIDE = {"hidden": (200, 1100), "precision": "float32"}  # Factored by Cholesky, with a quantizer.
CASES = [(name, {"epochs": 3} if name in ("mlp", "cnn", "dbn") else {}) for name in ABLE] + [
    ("ml-elm", WIDE),
    ("ml-elm", {"hidden": (64, 1500), "encoder": "sparse", "ridge": 1e-6, "precision": "float32"}),
    ("ml-elm", {"hidden": (64, 300), "encoder": "plain", "C": 100.0}),
    ("h-elm", WIDE | {"last_layer": "published"}),
    ("elm", {"hidden": 300, "activation": "hard-limit", "precision": "float32"}),
    ("svm", {"strategy": "one-against-all", "kernel": "poly"}),
    ("conv-elm", {"hidden": 300, "deskew": "yes", "shifts": 1, "mirror": "yes"}),
]


@pytest.fixture(scope="module")
def digits():
    return load("example:digits")


@pytest.fixture(params=["mock", REAL])
def gpu(request):
    with single_threaded():  # The stand-in sees only the thread that it was started on.
        yield mock_gpu if request.param == "mock" else nullcontext


def test_the_stand_in_refuses_what_cuda_refuses():
    with mock_gpu():
        there = torch.ones(3, device="cuda")
        assert there.cpu().numpy().sum() == 3
        with pytest.raises(RuntimeError, match="same device"):
            there + torch.ones(3)
        with pytest.raises(TypeError, match="numpy"):
            (2 * there).numpy()


def test_those_that_take_a_gpu():
    assert set(MODELS) - set(ABLE) == {"fisher", "least-squares", "naive-bayes"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "parameters"), CASES)
def test_accuracy_matches_the_processor(gpu, digits, name, parameters, tmp_path):
    job = Job("", name, preset="fast", parameters=parameters)
    with gpu() as seen, using("cuda"):
        fitted = classifiers.fit(job, digits)
        assert fitted.result.precision.endswith(f" on {torch.cuda.get_device_name()}")
    assert seen is None or (seen.products and not seen.rounded)
    save_model(fitted, tmp_path / "model.reml")
    with using("cpu"):
        on_cpu = run(job, digits)
        again = load_model(tmp_path / "model.reml").predict_proba(digits.X[on_cpu.scores.rows])
    assert " on " not in on_cpu.precision
    # A network's random start is drawn on its device, so on a real one it is another seed.
    assert fitted.result.accuracy == pytest.approx(
        on_cpu.accuracy, abs=0.05 if "epochs" in parameters else 0.006
    )
    assert np.abs(again - fitted.result.probabilities).max() < 0.02


def test_other_ways_through_the_solver(gpu, digits):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2100)), np.arange(60) % 2
    X[y == 1] += 0.4
    job, folds = Job("", "elm", parameters={"hidden": 200}), Split(folds=3).apply(digits)
    with gpu(), using("cuda"):
        path = classifiers.ridge_path(job, digits, [1e-3, 1.0], folds)
        grouped = classifiers.ELMClassifier(200).fit(
            digits.X, digits.y, groups=np.arange(1797) % 20
        )
        for kind in (
            classifiers.MLPClassifier,
            classifiers.DBNClassifier,
            classifiers.SVMClassifier,
        ):
            model = kind(**{} if kind is classifiers.SVMClassifier else {"hidden": 128})
            assert model.fit(X[:40], y[:40]).score(X[40:], y[40:]) >= 0.9
    with using("cpu"):
        assert path == pytest.approx(
            classifiers.ridge_path(job, digits, [1e-3, 1.0], folds), abs=0.004
        )
        assert grouped.score(digits.X, digits.y) > 0.97


def test_pretrained_features_match_the_processor(
    gpu, real_weights, small_album, tmp_path, monkeypatch
):
    monkeypatch.setenv("REML_CACHE", str(tmp_path))
    if gpu is mock_gpu:  # It computes on the processor, where a whole batch takes seconds.
        monkeypatch.setattr("classifiers.features.gpu._BATCH_SIZE", 2)
    files = sorted(small_album.glob("*/*"))[4:7]
    step = classifiers.PretrainedFeatures().fit(files)
    with using("cpu"):
        on_cpu = step.transform(files)
    computed.clear()
    with gpu() as seen:
        on_gpu = step.transform(files)
        computed.clear()
        alone = step.transform(files[1:2])
    assert seen is None or (seen.products and not seen.rounded)
    assert np.array_equal(alone[0], on_gpu[1])
    assert 0 < np.linalg.norm(on_gpu - on_cpu) < 0.07 * np.linalg.norm(on_gpu)


def test_auto_takes_the_gpu_only_where_it_pays(digits):
    small, large = (Job("", "dbn", parameters={"epochs": n, "pretraining": 0}) for n in (1, 500))
    with mock_gpu():
        assert classifiers.estimate(small, digits).gpu is None
        assert str(classifiers.estimate(large, digits)).endswith(f"on the {NAME}")
        assert (
            classifiers.estimate(
                Job("", "elm", parameters={"hidden": 9000, "precision": "int8"}), digits
            ).gpu
            is None
        )
        with using("cpu"):
            assert str(classifiers.estimate(large, digits)).endswith("on the CPU")


def test_short_of_gpu_memory_the_processor_does_it_and_says_so(digits):
    job = Job("", "ml-elm", preset="fast")
    with mock_gpu(room=5 * 2**20), using("cuda"):
        result = run(job, digits)
    assert f"The {NAME} has too little free memory" in result.warnings[0]
    with using("cpu"):
        on_cpu = run(job, digits)
    assert result.precision == on_cpu.precision and np.allclose(
        result.probabilities, on_cpu.probabilities
    )


def test_tf32_is_left_as_it_was_found():
    before = torch.backends.cudnn.conv.fp32_precision
    with mock_gpu():
        assert run_on(NAME, lambda: tensor(np.ones(2)).is_cuda)
    assert torch.backends.cudnn.conv.fp32_precision == before != "ieee"


@pytest.mark.skipif(torch.cuda.is_available(), reason="There is a GPU.")
def test_asking_for_a_gpu_that_is_not_there(reml):
    assert "Set it to 'auto'" in reml("train example:iris --model elm --device cuda", 2)
    assert "'auto', 'cpu', 'cuda', not 'tpu'" in reml(
        "train example:iris --model elm --device tpu", 2
    )
    assert reml("train example:iris --model elm --device cpu --json")["accuracy"] > 0.9
    with using("cuda"), pytest.raises(InputError, match="cuda"):
        classifiers.FisherClassifier().fit([[0], [1], [0], [1]], [0, 1, 0, 1])
