import gzip
import struct

import h5py
import numpy as np
import pytest

from classifiers import DataSource, InputError, Job, Split, load, run
from classifiers.io.examples import EXAMPLES

IMAGES = np.random.default_rng(0).integers(256, size=(12, 5, 7), dtype=np.uint8)
ROWS, LABELS = IMAGES.reshape(12, -1), np.arange(12, dtype=np.uint8) % 3
IMAGE_FILE = "train-images-idx3-ubyte"


def idx(array, code=0x08):
    return struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def idx_folder(tmp_path):
    (tmp_path / IMAGE_FILE).write_bytes(idx(IMAGES))
    (tmp_path / "train-labels.idx1-ubyte").write_bytes(idx(LABELS))
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(IMAGES[:4])))
    (tmp_path / "t10k-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(LABELS[:4])))
    return tmp_path


def test_idx_folder_or_any_file_in_it(idx_folder):
    for data in (load(idx_folder), load(idx_folder / IMAGE_FILE)):
        assert np.array_equal(data.X, ROWS) and np.array_equal(data.y, LABELS)
        assert np.array_equal(data.test.X, ROWS[:4]) and data.image_shape == (5, 7)


@pytest.mark.parametrize(
    ("code", "kind"), [(0x09, "i1"), (0x0B, ">i2"), (0x0C, ">i4"), (0x0D, ">f4"), (0x0E, ">f8")]
)
def test_idx_types(idx_folder, code, kind):
    values = (IMAGES.astype(int) - 128).astype(kind)
    (idx_folder / IMAGE_FILE).write_bytes(idx(values, code))
    X = load(idx_folder).X
    assert X.dtype.isnative and np.array_equal(X, ROWS.astype(int) - 128)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (idx(IMAGES)[:-3], "promises 420 bytes of values, and it holds 417"),
        (idx(IMAGES) + b"x", "holds 421"),
        (idx(IMAGES)[:6], "ends inside its header"),
        (b"<html>", "does not start as one"),
        (struct.pack(">HBB3I", 0, 8, 3, 2**31, 2**31, 9), "its header promises"),
        (idx(IMAGES[:5]), "is 5×5×7, but.*has 12 labels"),
    ],
    ids=range(6),
)
def test_damaged_idx(idx_folder, content, message):
    (idx_folder / IMAGE_FILE).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(idx_folder)


def test_cut_gzip_and_missing_labels(idx_folder):
    packed = idx_folder / "t10k-images-idx3-ubyte.gz"
    packed.write_bytes(packed.read_bytes()[:60])
    with pytest.raises(InputError, match="no whole IDX"):
        load(idx_folder)
    (idx_folder / "train-labels.idx1-ubyte").unlink()
    with pytest.raises(InputError, match="has no labels file"):
        load(idx_folder)


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": IMAGES, "labels": LABELS},
        {"arr_0": IMAGES, "arr_1": LABELS.astype(float)},
        {"X": np.asfortranarray(IMAGES), "y": LABELS[:, None], "names": np.array(["a", "b"])},
        {"a": np.eye(3)[LABELS], "b": IMAGES[..., None].astype(">f4")},
        {"x": IMAGES[:, None], "y": LABELS.astype("S"), "row": np.arange(12)},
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
    assert data.notices[0] == "No training sample has the test set's class '9'."
    assert "exact copies of 2 test images" in data.notices[1]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": ROWS, "b": ROWS, "y": LABELS}, r"inputs.*'a \(12×35 numbers\)'.*--inputs"),
        ({"X": ROWS / 7}, "which column.*--labels-file"),
        ({"X": IMAGES}, "no labels for it.*--labels-file"),
        ({"X": ROWS, "y": LABELS[:5]}, "is 12×35, but.*has 5 labels"),
        ({"X": ROWS, "y": np.arange(12) / 7}, "not class labels"),
        ({"X": ROWS, "y": LABELS.astype(object)}, "never read"),
        ({"X": np.where(ROWS[3, 0] == ROWS, np.inf, 1), "y": LABELS}, "infinite values, in sample"),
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


def test_paths_that_are_no_data(tmp_path):
    with pytest.raises(InputError, match="no images in folders"):
        load(tmp_path)
    with pytest.raises(InputError, match=r"Cannot read.*absent\.csv"):
        load(tmp_path / "absent.csv")
    for start, message in ((b"\xd0\xcf\x11\xe0", "Save it as .xlsx"), (b"\x80\x04", "pickle")):
        (tmp_path / "a.doc").write_bytes(start)
        with pytest.raises(InputError, match=message):
            load(tmp_path / "a.doc")


def test_a_test_set_of_another_kind_is_refused():
    with pytest.raises(InputError, match="have 8×8 features, but test samples have 24×24"):
        DataSource("example:digits", test="example:digits-in-clutter").load()


def test_examples():
    shapes = {name: load(f"example:{name}").X.shape for name in list(EXAMPLES)[:5]}
    assert list(shapes.values()) == [(1797, 576), (1797, 64), (150, 4), (178, 13), (569, 30)]
    clutter, digits = load("example:digits-in-clutter"), load("example:digits")
    assert np.array_equal(clutter.X.reshape(-1, 24, 24)[:, 8:16, 8:16].reshape(-1, 64), digits.X)
    assert clutter.notices[0].startswith("Constructed")


def test_the_teaching_sets_show_what_they_say():
    def accuracy(name, model, **parameters):
        job = Job(f"example:{name}", model, parameters=parameters, split=Split(folds=5))
        return run(job).accuracy

    assert accuracy("xor", "svm") > 0.95 > 0.65 > accuracy("xor", "least-squares")
    for name in ("outliers", "unequal-variances"):
        straight = max(accuracy(name, model) for model in ("fisher", "least-squares"))
        assert accuracy(name, "svm", kernel="linear") > straight + 0.04


def test_npy_files_alone_in_pairs_and_in_a_folder(tmp_path):
    arrays = {"X_train": ROWS, "y_train": LABELS, "X_test": ROWS[:3] // 2, "y_test": LABELS[:3]}
    paths = {name: tmp_path / f"{name}.npy" for name in arrays}
    for name, array in arrays.items():
        np.save(paths[name], array)
    files = dict(
        zip(("path", "labels_file", "test", "test_labels_file"), paths.values(), strict=True)
    )
    for data in (load(**files), load(tmp_path)):
        assert np.array_equal(data.X, ROWS) and np.array_equal(data.test.y, LABELS[:3])
    np.save(tmp_path / "one.npy", np.c_[ROWS / 7, LABELS])
    assert np.array_equal(load(tmp_path / "one.npy").y, LABELS)
    np.save(
        tmp_path / "rec.npy",
        np.rec.fromarrays([ROWS[:, 0] / 7, LABELS.astype("S")], names="a,label"),
    )
    assert np.array_equal(load(tmp_path / "rec.npy").y, LABELS)


def test_missing_values_and_labels_in_arrays(tmp_path):
    X, y = ROWS / 2, LABELS.astype(float)
    X[3, 4] = y[1] = np.nan
    np.savez(tmp_path / "a.npz", X=X, y=y, person=np.arange(12) // 2, note=np.array([{}]))
    data = load(tmp_path / "a.npz", groups="person")
    assert data.y.tolist() == np.delete(LABELS, 1).tolist() and data.groups[:2].tolist() == [
        "0",
        "1",
    ]
    assert "Left out 1 sample with no label: sample 2." in data.notices
    assert "1 missing cell, in 'column 5' (sample 4)" in data.notices[-1]


def test_hdf5(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for part, count in (("train", 12), ("test", 3)):
            file.create_dataset(f"{part}/images", data=IMAGES[:count], compression="gzip")
            file[f"{part}/labels"] = [f"é{label}" for label in LABELS[:count]]
    data = load(tmp_path / "a.h5")
    assert np.array_equal(data.X, ROWS) and data.test.y.tolist() == ["é0", "é1", "é2"]


@pytest.mark.parametrize("elsewhere", [True, False])
def test_hdf5_values_must_be_in_the_file(tmp_path, elsewhere):
    (tmp_path / "private").write_bytes(ROWS.tobytes())
    with h5py.File(tmp_path / "a.h5", "w") as file:
        outside = [(str(tmp_path / "private"), 0, ROWS.size)] if elsewhere else None
        file.create_dataset("X", ROWS.shape, "u1", external=outside)
        file["y"] = LABELS
    with pytest.raises(InputError, match="are not in it"):
        load(tmp_path / "a.h5")


def norb(array):
    code = {"uint8": 0x55, "int32": 0x54}[array.dtype.name]
    sizes = (*array.shape, 1, 1)[: max(3, array.ndim)]
    return (
        struct.pack(f"<{2 + len(sizes)}i", 0x1E3D4C00 + code, array.ndim, *sizes) + array.tobytes()
    )


def test_norb(tmp_path):
    pairs = np.random.default_rng(0).integers(256, size=(10, 2, 96, 96), dtype=np.uint8)
    for part, pack, ending in (
        ("46789-training", bytes, ""),
        ("01235-testing", gzip.compress, ".gz"),
    ):
        for role, array in (
            ("dat", pairs),
            ("cat", np.arange(10, dtype="i4") % 5),
            ("info", pairs),
        ):
            (tmp_path / f"smallnorb-5x{part}-{role}.mat{ending}").write_bytes(pack(norb(array)))
    data = load(tmp_path / "smallnorb-5x46789-training-dat.mat")
    assert np.array_equal(data.test.X.reshape(10, 96, 96, 2)[..., 1], pairs[:, 1])
    assert data.y[:5].tolist() == ["animal", "human", "plane", "truck", "car"]
    small = load(tmp_path, size="32x32")
    assert (small.test.image_shape, small.X.dtype) == ((32, 32, 2), np.uint8)
    means = pairs.reshape(10, 2, 32, 3, 32, 3).mean((3, 5)).transpose(0, 2, 3, 1)
    assert np.corrcoef(small.test.X.ravel(), means.ravel())[0, 1] > 0.85


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_idx_or_norb_header_is_refused_or_harmless(tmp_path, seed):
    rng, content = np.random.default_rng(seed), bytearray((idx, norb)[seed % 2](IMAGES))
    content[rng.integers(16)] = rng.integers(256)
    (tmp_path / "x").write_bytes(gzip.compress(content) if seed % 3 else content)
    (tmp_path / "y").write_bytes(idx(LABELS))
    try:
        data = load(tmp_path / "x", labels_file=tmp_path / "y")
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert data.X.tobytes() == ROWS.tobytes()


@pytest.mark.parametrize("option", [{"fit": "squash"}, {"targets": 3}, {"transpose": "yes"}])
def test_an_option_of_the_wrong_kind_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        DataSource("a.csv", **option)


@pytest.mark.parametrize("option", ["inputs", "targets"])
def test_an_unclear_variable_names_its_option_as_a_field(tmp_path, option):
    X, y = np.arange(24.0).reshape(6, 4), np.arange(6) % 2
    np.savez(tmp_path / "a.npz", a=X, b=y, c=X if option == "inputs" else y)
    with pytest.raises(InputError, match=rf"Name the {option} \(--{option} NAME\)") as caught:
        load(tmp_path / "a.npz")
    assert caught.value.option == option and "--" not in caught.value.message.text
