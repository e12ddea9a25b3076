"""Pretrained features: python -m benchmarks.photographs PART PHOTOS

PART is speed, accuracy, networks, evidence or many.
PHOTOS is the folder that holds flowers/, trash/ and blood/. `networks`, and one row of `speed`,
need the package transformers.
"""

import os
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any

import joblib
import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from classifiers import Job, Model, PretrainedFeatures, fit, load, run, using
from classifiers.data.display import interleaved_by_class
from classifiers.data.rows import Rows, slices
from classifiers.features import network, weights
from classifiers.features.gpu import TorchNetwork
from classifiers.features.onnx_operations import StandardOperations
from classifiers.features.processor import ProcessorNetwork
from classifiers.inspection.log_odds import log_odds
from classifiers.inspection.token_evidence import evidence_map
from classifiers.utils import computed

MODELS = ("re-ml-elm", "elm", "svm", "fisher")
CHECKPOINTS = (
    "facebook/dinov2-small",
    "facebook/dinov2-with-registers-small",
    "microsoft/resnet-50",
)
Extractor = Callable[[list[Path]], Any]


def read(file: Path) -> np.ndarray:
    return np.asarray(Image.open(file).convert("RGB").resize((224, 224)))


def use_an_empty_cache(folder: str) -> None:
    os.environ["REML_WEIGHTS"] = str(weights.require_weights().parent)
    os.environ["REML_CACHE"] = folder


def ours(device: str) -> Extractor:
    def extract(files: list[Path]) -> np.ndarray:
        computed.clear()
        with using(device):
            return PretrainedFeatures().fit_transform(files)

    return extract


def float32_runtime() -> Extractor:
    """One image on each core, which is faster than a batch on all of them."""
    tokens_of = ProcessorNetwork(StandardOperations(network.load_weights())).tokens

    def extract(files: list[Path]) -> list[np.ndarray]:
        with ThreadPoolExecutor(joblib.cpu_count()) as pool:
            return list(pool.map(lambda file: network.pooled(tokens_of(read(file))), files))

    return extract


def transformers_loop(checkpoint: str) -> Extractor:
    """The last layer's class token and mean patch token, or a ResNet's pooled maps."""
    from transformers import AutoModel

    model = AutoModel.from_pretrained(checkpoint, use_kernels=False).eval()

    def extract(files: list[Path]) -> np.ndarray:
        features = []
        for batch in slices(len(files), 16):
            pixels = np.array([read(file) for file in files[batch]]) / 255
            pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
            with torch.inference_mode():
                output = model(torch.tensor(pixels).float().permute(0, 3, 1, 2))
            features.append(output.pooler_output.flatten(1))
            if output.last_hidden_state.ndim == 3:
                mean_patch = output.last_hidden_state[:, -256:].mean(1)
                features[-1] = torch.cat([features[-1], mean_patch], 1)
        return torch.cat(features).numpy()

    return extract


def speed(photos: Path) -> None:
    """From files to features, the best of three turns. The cache is emptied before each."""
    files = sorted(photos.glob("flowers/train/*/*"))[: 48 * joblib.cpu_count()]
    entrants = {"ONNX Runtime, float32": float32_runtime(), "Toolbox": ours("cpu")}
    if find_spec("transformers"):
        entrants["transformers, float32"] = transformers_loop(CHECKPOINTS[0])
    if torch.cuda.is_available():
        entrants[f"Toolbox, {torch.cuda.get_device_name()}"] = ours("cuda")
    rates = dict.fromkeys(entrants, 0.0)
    with tempfile.TemporaryDirectory() as folder:
        use_an_empty_cache(folder)
        for _ in range(3):
            for title, extract in entrants.items():
                started = perf_counter()
                extract(files)
                rates[title] = max(rates[title], len(files) / (perf_counter() - started))
    print(f"{joblib.cpu_count()} cores, {torch.backends.cpu.get_cpu_capability()}")
    for title, rate in rates.items():
        print(f"{title}: {rate:.1f} a second, {rate / rates['ONNX Runtime, float32']:.2f}×")


def accuracy(photos: Path) -> None:
    """Untouched defaults, three seeds; and how often float32 features give the same class."""
    in_float32 = TorchNetwork(network.load_weights())
    for name in ("flowers", "trash"):
        data = load(photos / name)
        for model in MODELS:
            means = [
                np.mean(
                    [run(Job("", model, seed=s, features=kind), data).accuracy for s in range(3)]
                )
                for kind in ("auto", "pixels")
            ]
            print(f"{name}, {model}: {means[0]:.1%}, and {means[1]:.1%} on pixels")
        files = [photos / name / origin for origin in data.test.origins]
        features = in_float32.features(np.array([read(file) for file in files]))
        for model in ("ml-elm", *MODELS[1:]):
            fitted = fit(Job("", model), data)
            predicted = fitted.pipeline.classifier.predict(features)
            same = np.mean(predicted == fitted.result.scores.predicted)
            print(f"{name}, {model}: the same class in float32 for {same:.1%}")
        on_copies = Model.of(fitted).score(data.test.X ^ 1, data.test.y)
        print(f"{name}, {model}: {on_copies:.1%} on the reduced copies")


def networks(photos: Path) -> None:
    """A ridge classifier's cross-validated accuracy. No set's test folder is read."""
    entrants = {checkpoint: transformers_loop(checkpoint) for checkpoint in CHECKPOINTS}
    entrants["Toolbox"] = PretrainedFeatures().fit_transform
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    for title, extract in entrants.items():
        for folder in ("flowers/train", "trash/train", "blood"):
            files = sorted(photos.glob(f"{folder}/*/*"))
            X = extract(files).astype(float)
            ridge = RidgeClassifier(alpha=0.3 * X.var(axis=0).sum())
            scores = cross_val_score(ridge, X, [file.parent.name for file in files], cv=folds)
            print(f"{title}, {folder}: {scores.mean():.1%}", flush=True)


def evidence(photos: Path) -> None:
    """The fall in the true class's log-odds when 15 % of an image's patches are blanked."""
    rng = np.random.default_rng(0)
    for name in ("flowers", "trash", "blood"):
        fitted = fit(Job(photos / name, "ml-elm"), brief=True)
        pipeline = fitted.pipeline
        rows, y = fitted.training_set()
        falls = []
        for index in interleaved_by_class(y)[:32]:
            row = rows.subset(np.array([index]))
            image = read(photos / name / row.provenance.names()[0])
            heat = evidence_map(pipeline, row, y[index])
            shifted = np.roll(heat, rng.integers(16, size=2), axis=(0, 1))
            images = [image, *(blanked(image, m) for m in (heat, shifted, rng.random((16, 16))))]
            features = Rows.of(PretrainedFeatures().fit_transform(images))
            odds = log_odds(pipeline, features, np.full(4, y[index]))
            falls.append(odds[0] - odds[1:])
        print(f"{name}: highest, shifted, random {np.mean(falls, axis=0).round(1)}", flush=True)


def blanked(image: np.ndarray, heat: np.ndarray) -> np.ndarray:
    hottest = heat > np.quantile(heat, 0.85)
    mask = hottest.repeat(14, axis=0).repeat(14, axis=1)[..., np.newaxis]
    return np.where(mask, image.mean(axis=(0, 1)).astype(np.uint8), image)


def many(photos: Path) -> None:
    """Time and memory for 1,000 and 10,000 photographs, each a random cut of a flower."""
    rng = np.random.default_rng(0)
    originals = sorted(photos.glob("flowers/*/*/*"))
    with tempfile.TemporaryDirectory() as folder:
        use_an_empty_cache(folder)
        for count in (1000, 10_000):
            for number in range(count):
                original = originals[rng.integers(len(originals))]
                image = Image.open(original)
                margins = rng.uniform(0, 0.25, 4) * np.tile(image.size, 2)
                box = (*margins[:2], *(image.size - margins[2:]))
                file = Path(folder, str(count), original.parent.name, f"{number}.jpg")
                file.parent.mkdir(parents=True, exist_ok=True)
                image.resize((640, 480), box=box).save(file)
            started = perf_counter()
            result = run(Job(Path(folder, str(count)), "ml-elm"))
            seconds = perf_counter() - started
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
            print(f"{count:,}: {seconds:.0f} s ({result.feature_seconds:.0f} s), {peak:.0f} MiB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, accuracy, networks, evidence, many)}
    parts[sys.argv[1]](Path(sys.argv[2]))
