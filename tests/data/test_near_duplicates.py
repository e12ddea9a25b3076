"""Altered copies of an image stay on one side, and different images are never taken for such."""

import numpy as np
import pytest
from PIL import Image, ImageOps

import classifiers as c
from classifiers.data import duplicates, near_duplicates

CHANGES = {
    "half.png": lambda image: image.resize((image.width // 2, image.height // 2)),
    "larger.png": lambda image: image.resize((image.width * 3 // 2, image.height * 3 // 2)),
    "resaved.jpg": lambda image: image,
    "mirrored.png": ImageOps.mirror,
    "flipped.png": ImageOps.flip,
    "turned.png": lambda image: image.rotate(90, expand=True),
    "all.jpg": lambda image: ImageOps.mirror(image.rotate(270, expand=True)).reduce(2),
}


def scene(rng):
    coarse = rng.integers(256, size=(12, 16, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((200, 150), Image.Resampling.BICUBIC)


def folder_with_copies(images, folder):
    """Each image is saved, and one changed copy of it. Both names start with its number."""
    for number, image in enumerate(images):
        (place := folder / "ab"[number % 2]).mkdir(exist_ok=True)
        name = list(CHANGES)[number % len(CHANGES)]
        image.save(place / f"{number}-original.png", compress_level=1)
        CHANGES[name](image).save(place / f"{number}-{name}", compress_level=1)
    return folder


def originals_of(data):
    return np.array([int(name[2:].partition("-")[0]) for name in data.origins])


def same_partition(first, second):
    return np.array_equal(duplicates.first_with_same(first), duplicates.first_with_same(second))


@pytest.mark.parametrize("options", [{}, {"fit": "crop", "size": "20x20"}, {"grey": True}])
def test_each_kind_of_copy_stays_with_its_original(tmp_path, options):
    rng = np.random.default_rng(0)
    data = c.load(folder_with_copies([scene(rng) for _ in range(28)], tmp_path), **options)
    source = originals_of(data)
    assert same_partition(data.split_groups, source) and "Found 28 images" in data.notices[-1]
    for fold in c.Split(folds=3, sealed=0.2).apply(data):
        assert not set(source[fold.test]) & set(np.delete(source, fold.test))
    assert c.load(tmp_path, copies="apart", **options).split_groups is None


@pytest.mark.parametrize("most_searched", [10, 1000])
def test_turned_and_mirrored_copies_in_an_array(monkeypatch, most_searched):
    monkeypatch.setattr(duplicates, "MAX_SEARCHED_IMAGES", most_searched)
    digits = c.load("example:digits")
    images = digits.X[:60].reshape(-1, 8, 8)
    copies = [np.rot90(p.T if n % 2 else p, n % 3 + 1) for n, p in enumerate(images[:20])]
    X, source = np.r_[images, copies].reshape(80, -1), np.r_[0:60, 0:20]
    assert same_partition(c.Dataset(X, digits.y[source], (8, 8)).split_groups, source)


def test_a_class_whose_images_all_look_alike_can_still_be_split():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    X = rng.uniform(0, 255, (2, 400))[y] + rng.normal(0, 1, (40, 400))
    assert c.Dataset(X, y, (20, 20)).split_groups is None


def test_a_flaw_makes_another_image():
    rng = np.random.default_rng(0)
    images = np.array([scene(rng).convert("L") for _ in range(5)] * 2)
    images[5:, 60:70, 60:70] ^= 128
    assert c.Dataset(images.reshape(10, -1), np.arange(10) // 5, (150, 200)).split_groups is None


def test_no_two_small_digits_are_copies():
    assert c.load("example:digits").split_groups is None


@pytest.mark.parametrize("name", ["orl", "photos/flowers", "photos/trash", "matlab/ORL_v73.mat"])
def test_no_two_real_images_are_copies(real_data, name):
    assert c.load(real_data / name).split_groups is None


def test_no_two_of_the_most_alike_digits_are_copies(real_data):
    mnist = c.load(real_data / "mnist").joined()
    squares = near_duplicates.thumbnails(mnist.X[mnist.y == 1], (28, 28))
    assert len(squares) > 7000 and not len(near_duplicates.pairs_of_copies(squares, None))


@pytest.mark.parametrize("pattern", ["orl/*/[12].pgm", "photos/*/test/*/*0.jpg"])
def test_copies_of_real_images_are_found(real_data, tmp_path, pattern):
    images = [Image.open(path) for path in sorted(real_data.glob(pattern))]
    data = c.load(folder_with_copies(images, tmp_path))
    assert len(images) > 20 and same_partition(data.split_groups, originals_of(data))
