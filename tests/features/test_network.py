"""The network against its paper's formula, written plainly in float64 on the published weights."""

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from sklearn.datasets import load_sample_image
from torch.nn import functional

from classifiers.features import network
from classifiers.features.gpu import TorchNetwork
from classifiers.features.onnx_operations import StandardOperations, in_int8
from classifiers.features.processor import ProcessorNetwork, local_network


@pytest.fixture(scope="module")
def image():
    return np.asarray(Image.fromarray(load_sample_image("china.jpg")).resize((224, 224)))


@pytest.fixture(scope="module")
def expected(real_weights, image):
    stored = {name: values.double() for name, values in load_file(real_weights).items()}

    def linear(x, name):
        return x @ stored[f"{name}.weight"].T + stored[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdim=True)) / (x.var(1, keepdim=True, correction=0) + 1e-6).sqrt()
        return x * stored[f"{name}.weight"] + stored[f"{name}.bias"]

    pixels = torch.tensor((image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225])
    name = "embeddings.patch_embeddings.projection"
    grid = functional.conv2d(
        pixels.permute(2, 0, 1), stored[f"{name}.weight"], stored[f"{name}.bias"], stride=14
    )
    [positions] = stored["embeddings.position_embeddings"]
    grid += functional.interpolate(positions[1:].T.reshape(1, 384, 37, 37), 16, mode="bicubic")[0]
    x = torch.cat([stored["embeddings.cls_token"][0] + positions[0], grid.flatten(1).T])
    outputs = []
    for number in range(12):
        layer = f"encoder.layer.{number}"
        q, k, v = (
            linear(norm(x, f"{layer}.norm1"), f"{layer}.attention.attention.{role}").split(64, 1)
            for role in ("query", "key", "value")
        )
        heads = torch.cat([(q[h] @ k[h].T / 8).softmax(1) @ v[h] for h in range(6)], 1)
        attended = linear(heads, f"{layer}.attention.output.dense")
        x = x + stored[f"{layer}.layer_scale1.lambda1"] * attended
        hidden = functional.gelu(linear(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
        x = x + stored[f"{layer}.layer_scale2.lambda1"] * linear(hidden, f"{layer}.mlp.fc2")
        outputs.append(norm(x, "layernorm"))
    means = [outputs[number][1:].mean(0) for number in (5, 7, 9, 11)]
    return torch.cat([*means, outputs[11][0]]).numpy()


def relative_error(features, expected):
    return np.linalg.norm(features - expected) / np.linalg.norm(expected)


def test_standard_onnx(image, expected):
    tokens = ProcessorNetwork(StandardOperations(network.load_weights())).tokens(image)
    assert relative_error(network.pooled(tokens), expected) < 1e-4


def test_pytorch(image, expected, monkeypatch):
    monkeypatch.setattr("classifiers.features.gpu._BATCH_SIZE", 2)
    [features] = TorchNetwork(network.load_weights()).features(image[np.newaxis])
    assert relative_error(features, expected) < 1e-4


def test_no_pair_of_int8_products_overflows_16_bits():
    weight = np.random.default_rng(0).standard_t(3, (384, 500))
    integers, scales = in_int8(weight)
    assert np.abs(integers).max() == 127
    assert 255 * np.abs(integers[::2] + integers[1::2]).max() < 2**15
    assert (np.abs(integers * scales - weight) <= scales / 2).all()


def test_int8(image, expected):
    assert relative_error(network.pooled(local_network().tokens(image)), expected) < 0.07
