import numpy as np
import pytest

from classifiers import InputError, RegionEnhancer
from classifiers.data.rows import Rows
from classifiers.regions.spec import Box, resolve


@pytest.mark.parametrize(
    ("spec", "box"),
    [
        ("centre", Box(23, 28, 46, 56)),
        ("center:10x20@3", Box(36, 51, 20, 10, 3)),
        ("Centre: 2×100%", Box(0, 55, 92, 2)),
        ("rect:0, 0, 92, 112", Box(0, 0, 92, 112)),
    ],
)
def test_specs(spec, box):
    assert resolve(spec, (112, 92)) == resolve([box.spec, "none"], (112, 92, 3)) == (box,)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("rect:20,0,9,5", "covers x 20 to 28 and y 0 to 4, but the images end at x 27 and y 27"),
        ("rect:-1,0,5,5", "covers x -1 to 3"),
        ("centre:30x2", "Move it or make it smaller"),
        ("rect:1,1,0,5", "is empty"),
        ("rect:1,1,5", "is not a region"),
        ("centre@0", "from 1 to 8"),
        ("centre@1.5", "whole number"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        resolve(spec, (28, 28))


@pytest.mark.parametrize("seed", range(20))
def test_appended_pixels_are_the_regions(seed):
    rng = np.random.default_rng(seed)
    height, width, channels, weight = rng.integers(1, [9, 9, 4, 4])
    x, y = rng.integers(width), rng.integers(height)
    w, h = rng.integers(1, width - x + 1), rng.integers(1, height - y + 1)
    shape = (height, width, channels) if channels > 1 else (height, width)
    images = rng.integers(256, size=(3, *shape), dtype=np.uint8)
    enhancer = RegionEnhancer([f"rect:{x},{y},{w},{h}@{weight}"], shape)
    out = enhancer.fit_transform(images.reshape(3, -1))
    assert out.dtype == np.uint8
    for row, image in zip(out, images, strict=True):
        tail = [
            image[y + i // weight, x + j // weight] for i, j in np.ndindex(h * weight, w * weight)
        ]
        assert row.tolist() == [*image.ravel(), *np.ravel(tail)]
    lazy = enhancer.transform(Rows.of(images.reshape(3, -1), shape))
    assert [view.shape[:2] for view in lazy.layout] == [(height, width), (h * weight, w * weight)]
    assert lazy.width == out.shape[1]


def test_a_wrong_image_size_is_named():
    with pytest.raises(InputError, match="5×5 have 25 values, but each sample has 24"):
        RegionEnhancer("centre", (5, 5)).fit(np.zeros((2, 24)))


def test_a_box_keeps_its_place_at_another_size():
    assert Box(7, 0, 14, 28, 2).rescaled((28, 28), (56, 112)) == Box(28, 0, 56, 56, 2)
    assert Box(99, 99, 1, 1).rescaled((100, 100), (4, 4)) == Box(3, 3, 1, 1)
