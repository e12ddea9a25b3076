"""What the network is shown. None of this needs its weights."""

import zipfile

import numpy as np
import pytest
from PIL import Image

from classifiers import InputError, PretrainedFeatures, RegionEnhancer, load
from classifiers.data.rows import Rows


def shown(rows, regions=()):
    """Return each image and region as the network gets it."""
    rows = RegionEnhancer(regions, cuts_originals=False).fit(rows).transform(rows)
    images = PretrainedFeatures().fit(rows).images(rows)
    return np.array([images.read(patch) for patch in images.patches()]).astype(int)


def write(folder, images, suffix="png", **options):
    for number, pixels in enumerate(images):
        (folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / "ab"[number % 2] / f"{number}.{suffix}", **options)
    return folder


def stretched(pixels):
    return np.asarray(Image.fromarray(pixels).convert("RGB").resize((224, 224)))


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


@pytest.mark.parametrize("shape", [(300, 200, 3), (200, 300), (9, 600, 3), (500, 1)])
def test_the_whole_original_is_stretched(tmp_path, shape):
    images = noise(4, *shape)
    assert np.array_equal(shown(load(write(tmp_path, images)).rows())[0], stretched(images[0]))


def test_a_zip_shows_the_same(tmp_path):
    folder = write(tmp_path / "set", noise(4, 200, 300, 3))
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for file in folder.glob("*/*"):
            archive.write(file, file.relative_to(folder))
    assert np.array_equal(shown(load(tmp_path / "set.zip").rows()), shown(load(folder).rows()))

    data = load(tmp_path / "set.zip")
    (tmp_path / "set.zip").write_bytes(b"cut short")
    with pytest.raises(InputError, match="has changed or moved"):
        shown(data.rows())


def test_a_turned_photograph_stands_upright(tmp_path):
    images = noise(4, 200, 300, 3)
    exif = Image.Exif()
    exif[0x0112] = 6
    folder = write(tmp_path, [np.rot90(image) for image in images], exif=exif)
    assert np.array_equal(shown(load(folder).rows())[0], stretched(images[0]))


@pytest.mark.parametrize(
    ("fit", "box"),
    [("pad", (80, 40, 240, 120)), ("crop", (140, 60, 220, 100)), ("stretch", (80, 60, 240, 100))],
)
def test_a_region_is_cut_from_the_original(tmp_path, fit, box):
    images = noise(4, 200, 400, 3)
    data = load(write(tmp_path, images), size="40x40", fit=fit)
    expected = Image.fromarray(images[0]).resize((224, 224), box=box)
    # Padded, the copy is 20 rows high from row 10. Cropped, it is the middle 200 columns.
    region = "rect:8,14,16,8@2" if fit == "pad" else "rect:8,12,16,8@2"
    assert np.abs(shown(data.rows(), region)[1] - expected).max() <= 1


def test_a_region_in_the_padding_takes_the_nearest_edge(tmp_path):
    images = noise(4, 200, 400, 3)
    images[:, :5] = 77
    data = load(write(tmp_path, images), size="40x40")
    assert (shown(data.rows(), "rect:0,0,40,5")[1] == 77).all()


@pytest.mark.parametrize(
    ("factor", "dtype"),
    [(257, "uint16"), (4095 / 255, "uint16"), (1, "uint16"), (1 / 255, "float32")],
)
def test_deep_images_look_as_their_8_bit_copies(tmp_path, factor, dtype):
    images = np.kron(noise(4, 4, 4), np.ones((50, 50), np.uint8))
    deep = (images * float(factor)).astype(dtype)
    on_8_bits = shown(load(write(tmp_path / "8", images)).rows())
    differences = shown(load(write(tmp_path / "deep", deep, "tif")).rows()) - on_8_bits
    assert np.abs(differences).mean() < 0.6


def test_one_16_bit_file_among_8_bit_ones(tmp_path):
    images = [np.full((200, 200), shade, np.uint8) for shade in (10, 20, 30, 40)]
    images[0] = images[0].astype(np.uint16) * 257
    assert (shown(load(write(tmp_path, images)).rows())[0] == 10).all()


def test_grey_asked_for_is_grey_shown(tmp_path):
    pixels = shown(load(write(tmp_path, noise(4, 200, 200, 3)), grey=True).rows())
    assert (pixels == pixels[..., :1]).all()


def test_arrays_that_were_reduced_are_read_again(tmp_path):
    images = noise(4, 224, 224, 3)
    np.savez(tmp_path / "set.npz", X=images, y=[0, 1, 0, 1])
    assert np.array_equal(shown(load(tmp_path / "set.npz", size="32x32").rows()), images)


def test_bare_rows_are_known_again_one_by_one(tmp_path):
    data = load(write(tmp_path, noise(4, 210, 300, 3)))
    X = data.X[[2, 0, 1]].astype(float)
    X[2, 0] += 1
    bare = shown(Rows.of(X, data.image_shape))
    assert np.array_equal(bare[:2], shown(data.rows())[[2, 0]])
    assert bare[2].std() < bare[0].std() / 2  # It has only its blurred copy.


@pytest.mark.parametrize("change", [lambda file: file.unlink(), lambda file: file.write_text("x")])
def test_a_changed_file_is_refused(tmp_path, change):
    data = load(write(tmp_path, noise(4, 200, 200)))
    change(tmp_path / "b/1.png")
    with pytest.raises(InputError, match=r"'b/1\.png' has changed or moved"):
        shown(data.rows())


def test_keys_follow_content_and_not_names(tmp_path):
    images = noise(4, 200, 200)

    def keys(folder, images, regions=()):
        rows = load(write(tmp_path / folder, images)).rows()
        rows = RegionEnhancer(regions).fit(rows).transform(rows)
        shown = PretrainedFeatures().fit(rows).images(rows)
        return {shown.key(patch) for patch in shown.patches()}

    assert keys("one", images) == keys("other", images[::-1]) < keys("third", images, "centre")
    assert len(keys("one", images) | keys("changed", 255 - images)) == 8


@pytest.mark.parametrize(
    ("X", "words"), [(np.ones((3, 5)), "is a table"), (np.ones((3, 8, 8, 2)), "have 2 channels")]
)
def test_what_is_no_photograph_is_refused(X, words):
    with pytest.raises(InputError, match=words):
        PretrainedFeatures().fit(X)
