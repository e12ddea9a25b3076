import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from classifiers import DataSource, InputError, load
from classifiers.data.examples import EXAMPLES

PICTURES = np.random.default_rng(0).integers(256, size=(12, 5, 7), dtype=np.uint8)
ROWS, LABELS = PICTURES.reshape(12, -1), np.arange(12, dtype=np.uint8) % 3
IMAGES = "train-images-idx3-ubyte"


def idx(array, code=0x08):
    return struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def idx_folder(tmp_path):
    (tmp_path / IMAGES).write_bytes(idx(PICTURES))
    (tmp_path / "train-labels.idx1-ubyte").write_bytes(idx(LABELS))
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(PICTURES[:4])))
    (tmp_path / "t10k-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(LABELS[:4])))
    return tmp_path


@pytest.fixture
def picture_folder(tmp_path):
    for number, picture in enumerate(PICTURES):
        folder = tmp_path / f"s{(10, 2, 1)[number % 3]}"
        folder.mkdir(exist_ok=True)
        Image.fromarray(picture).save(folder / f"{number}.{('png', 'PGM')[number % 2]}")
    return tmp_path


def test_idx_folder_or_any_file_in_it(idx_folder):
    for data in (load(idx_folder), load(idx_folder / IMAGES)):
        assert np.array_equal(data.X, ROWS) and np.array_equal(data.y, LABELS)
        assert np.array_equal(data.test.X, ROWS[:4]) and data.image_shape == (5, 7)


@pytest.mark.parametrize(
    ("code", "kind"), [(0x09, "i1"), (0x0B, ">i2"), (0x0C, ">i4"), (0x0D, ">f4"), (0x0E, ">f8")]
)
def test_idx_types(idx_folder, code, kind):
    values = (PICTURES.astype(int) - 128).astype(kind)
    (idx_folder / IMAGES).write_bytes(idx(values, code))
    X = load(idx_folder).X
    assert X.dtype.isnative and np.array_equal(X, ROWS.astype(int) - 128)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (idx(PICTURES)[:-3], "promises 420 bytes of values, and it holds 417"),
        (idx(PICTURES) + b"x", "holds more"),
        (idx(PICTURES)[:6], "ends inside its header"),
        (b"<html>", "does not start as one"),
        (struct.pack(">HBB3I", 0, 8, 3, 2**31, 2**31, 9), "By its header"),
        (idx(PICTURES[:5]), "has 5 samples.*has 12 labels"),
    ],
    ids=range(6),
)
def test_damaged_idx(idx_folder, content, message):
    (idx_folder / IMAGES).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(idx_folder)


def test_cut_gzip_and_missing_labels(idx_folder):
    packed = idx_folder / "t10k-images-idx3-ubyte.gz"
    packed.write_bytes(packed.read_bytes()[:60])
    with pytest.raises(InputError, match="not a whole IDX file"):
        load(idx_folder)
    (idx_folder / "train-labels.idx1-ubyte").unlink()
    with pytest.raises(InputError, match="has no labels file"):
        load(idx_folder)


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": PICTURES, "labels": LABELS},
        {"arr_0": PICTURES, "arr_1": LABELS.astype(float)},
        {"X": np.asfortranarray(PICTURES), "y": LABELS[:, None], "names": np.array(["a", "b"])},
        {"a": np.eye(3)[LABELS], "b": PICTURES[..., None].astype(">f4")},
        {"x": PICTURES[:, None], "y": LABELS.astype("S"), "row": np.arange(12)},
    ],
)
def test_npz(tmp_path, arrays):
    np.savez_compressed(tmp_path / "a.npz", **arrays)
    data = load(tmp_path / "a.npz")
    assert np.array_equal(data.X, ROWS) and data.image_shape == (5, 7)
    assert list(map(str, data.y)) == list("012" * 4)


def test_npz_with_a_test_part(tmp_path):
    np.savez(tmp_path / "a.npz", x_train=ROWS, y_train=LABELS, x_test=ROWS[:2], y_test=[0, 9])
    data = load(tmp_path / "a.npz", image_shape=(7, 5))
    assert (data.test.y.tolist(), data.test.image_shape) == ([0, 9], (7, 5))
    assert data.notices == ("No training sample has the test part's class '9'.",)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": ROWS, "b": ROWS, "y": LABELS}, r"inputs.*'a \(12×35\)'.*--inputs"),
        ({"X": ROWS}, "which array holds the targets"),
        ({"X": ROWS, "y": LABELS[:5]}, "has 12 samples.*has 5 labels"),
        ({"X": ROWS, "y": LABELS / 7}, "not class labels"),
        ({"X": ROWS, "y": LABELS.astype(object)}, "never read"),
        ({"X": np.where(ROWS[3, 0] == ROWS, np.nan, 1), "y": LABELS}, "missing or infinite"),
    ],
)
def test_npz_refusals(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "a.npz")


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_npz_is_refused_or_whole(tmp_path, seed):
    rng, path = np.random.default_rng(seed), tmp_path / "a.npz"
    (np.savez, np.savez_compressed)[seed % 2](path, X=ROWS, y=LABELS)
    content = bytearray(path.read_bytes())
    content[rng.integers(len(content))] ^= 0xFF
    path.write_bytes(content if seed % 5 else content[: rng.integers(len(content))])
    try:
        data = load(path)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert np.array_equal(data.X, ROWS)


def test_picture_folder(picture_folder):
    for clutter in (".DS_Store", "s1/._2.png", "s1/Thumbs.db", "s2/notes.txt"):
        (picture_folder / clutter).write_text("x")
    data = load(picture_folder)
    assert list(data.class_counts.items()) == [("s1", 4), ("s2", 4), ("s10", 4)]
    assert np.array_equal(data.X[data.y == "s10"], ROWS[::3]) and data.X.dtype == np.uint8
    assert data.notices == ("Skipped 1 file (not a picture in a class's folder): 's2/notes.txt'.",)


def test_train_and_test_folders_are_parts_not_classes(tmp_path):
    for number, name in enumerate(["train/a", "train/b", "test/b"]):
        (tmp_path / name).mkdir(parents=True)
        Image.fromarray(PICTURES[number]).save(tmp_path / name / "1.png")
    data = load(tmp_path)
    assert (data.y.tolist(), data.test.y.tolist()) == (["a", "b"], ["b"])


def test_colour_palette_transparency_and_rotation(picture_folder):
    Image.new("RGB", (7, 5), (9, 8, 7)).quantize().save(picture_folder / "s1/2.png")
    Image.new("RGBA", (7, 5), (0, 0, 0, 0)).save(picture_folder / "s1/8.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(PICTURES[0])).save(picture_folder / "s10/0.png", exif=turned)
    pictures = load(picture_folder).X.reshape(12, 5, 7, 3)
    assert (pictures[0] == (9, 8, 7)).all() and (pictures[2] == 255).all()
    assert (pictures[8] == PICTURES[0][..., None]).all()


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (Image.new("L", (3, 4)), "'s2/new.png' is 4×3 pixels, but 's1/2.png' is 5×7"),
        (Image.new("I;16", (7, 5)), "one bit depth"),
        (None, "'s2/new.png' cannot be read as a picture"),
    ],
)
def test_picture_refusals(picture_folder, picture, message):
    path = picture_folder / "s2/new.png"
    picture.save(path) if picture else path.write_text("no picture")
    with pytest.raises(InputError, match=message):
        load(picture_folder)


def test_paths_that_are_no_data(tmp_path):
    with pytest.raises(InputError, match="no pictures in folders"):
        load(tmp_path)
    with pytest.raises(InputError, match=r"Cannot read.*absent\.csv"):
        load(tmp_path / "absent.csv")
    (tmp_path / "a.doc").touch()
    with pytest.raises(InputError, match="not a kind of file that can be opened"):
        load(tmp_path / "a.doc")


def test_a_test_set_of_another_kind_is_refused():
    with pytest.raises(InputError, match="have 8×8 values, but test samples have 24×24"):
        DataSource("example:digits", test="example:digits-in-clutter").load()


def test_examples():
    shapes = {name: load(f"example:{name}").X.shape for name in EXAMPLES}
    assert list(shapes.values()) == [(1797, 576), (1797, 64), (150, 4), (178, 13), (569, 30)]
    clutter, digits = load("example:digits-in-clutter"), load("example:digits")
    assert np.array_equal(clutter.X.reshape(-1, 24, 24)[:, 8:16, 8:16].reshape(-1, 64), digits.X)
    assert clutter.notices[0].startswith("Constructed")
