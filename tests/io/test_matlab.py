import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from classifiers import InputError, load
from classifiers.utils import progress

rng = np.random.default_rng(0)
IMAGES = rng.integers(256, size=(12, 5, 7), dtype=np.uint8)
COLOUR = rng.integers(256, size=(12, 5, 7, 3), dtype=np.uint8)
X, Y = rng.standard_normal((12, 4)), np.arange(12) % 3 + 1
HOT = np.eye(3)[Y - 1]


def cells(items):
    array = np.empty((len(items), 1), object)
    for number, item in enumerate(items):
        array[number, 0] = item
    return array


def save_73(path, variables):
    """As MATLAB lays out version 7.3."""

    def write(group, name, value):
        if isinstance(value, dict):
            item, kind = group.create_group(name), "struct"
            for field, inner in value.items():
                write(item, field, inner)
        elif sparse.issparse(value):
            item, kind, value = group.create_group(name), "double", sparse.csc_array(value)
            item.update(
                data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8")
            )
            item.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
        else:
            value, kind = np.atleast_1d(value), "double"
            if value.dtype == object:
                store = file.require_group("#refs#")
                links = [write(store, str(len(store)), cell).ref for cell in value.ravel()]
                value, kind = np.array(links, h5py.ref_dtype).reshape(value.shape), "cell"
            elif value.dtype.kind == "U":
                value, kind = np.array([list(map(ord, line)) for line in value], "u2"), "char"
            item = group.create_dataset(name, data=np.atleast_2d(value).T)
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=["5", "7", "7.3"])
def read(request, tmp_path):
    def read(variables, **options):
        path = tmp_path / "my-cat.mat"
        if request.param == "7.3":
            save_73(path, variables)
        else:
            savemat(path, variables, do_compression=request.param == "7")
        return load(path, **options)

    return read


TABLES = {
    "rows": {"fea": X, "gnd": Y[:, None]},
    "columns": {"p": X.T, "t": Y[None]},
    "one-hot": {"a": X, "b": HOT},
    "one-hot columns": {"irisInputs": X.T, "irisTargets": HOT.T},
    "signed one-hot": {"a": X, "b": 2 * HOT.T - 1},
    "cells of text": {"meas": X, "species": cells([str(y) for y in Y]), "note": "hello"},
    "padded text": {"a": X, "b": np.array([f"{y}  " for y in Y])},
    "cells of numbers": {"a": cells(list(X)), "b": cells(list(Y * 1.0))},
    "sparse": {"a": sparse.csc_array(X), "b": sparse.csc_array(HOT)},
    "struct": {"data": {"inner": {"X": X}, "y": Y, "rate": 3.0}},
    "clutter": {"X": X, "y": Y, "k": 5.0, "W": np.ones((4, 4)), "order": np.arange(12.0)},
    "one matrix": {"data": np.c_[Y, X]},
}


@pytest.mark.parametrize("form", TABLES)
def test_tables(read, form):
    data = read(TABLES[form])
    assert np.array_equal(data.X, X) and data.y.tolist() == Y.tolist()


@pytest.mark.parametrize("images", [IMAGES, COLOUR])
def test_images_stand_upright(read, images):
    shape, rows = images.shape[1:], images.reshape(12, -1)
    flat = np.array([image.ravel("F") for image in images], float)
    for data in (
        read({"a": np.moveaxis(images, 0, -1), "b": Y}),
        read({"a": cells(list(images)), "b": Y}),
        read({"a": flat, "b": Y}, image_shape=shape),
        read({"a": flat.T, "b": Y}, image_shape=shape),
        read({"a": rows, "b": Y}, image_shape=shape, transpose=True),
    ):
        assert data.image_shape == shape and data.X.dtype == np.uint8
        assert np.array_equal(data.X, rows)


def test_a_test_part_and_a_square_matrix(read):
    data = read({"train_x": X, "train_y": HOT, "test_x": X[:5] + 1, "test_y": HOT[:5]})
    assert np.array_equal(data.test.X, X[:5] + 1) and data.test.y.tolist() == Y[:5].tolist()
    square = rng.standard_normal((12, 12))
    assert np.array_equal(read({"x": square, "t": HOT.T}).X, square.T)
    by_rows = read({"x": square, "t": HOT.T}, samples_in="rows")
    assert np.array_equal(by_rows.X, square) and "either way" in by_rows.notices[0]


def test_the_variables_are_listed_even_when_the_choice_is_unclear(read):
    offers = {}
    with progress.watch(offers.update), pytest.raises(InputError, match="--inputs"):
        read({"a": X, "b": X + 1, "c": Y})
    assert offers["inputs"] == {"a": "12×4 numbers", "b": "12×4 numbers", "c": "1×12 numbers"}
    assert np.array_equal(read({"a": X, "b": X + 1, "c": Y}, inputs="b").X, X + 1)


def test_an_array_of_structs(tmp_path):
    records = np.empty(12, [("values", object), ("label", object)])
    for record, x, y in zip(records, X, Y, strict=True):
        record["values"], record["label"] = x, f"é{y}"
    savemat(tmp_path / "a.mat", {"s": records})
    data = load(tmp_path / "a.mat")
    assert np.array_equal(data.X, X) and data.y[:2].tolist() == ["é1", "é2"]


def test_objects_get_a_remedy(tmp_path):
    save_73(tmp_path / "a.mat", {"X": X, "labels": np.ones(6, "u4")})
    with h5py.File(tmp_path / "a.mat", "r+") as file:
        file["labels"].attrs["MATLAB_object_decode"] = 3
    with pytest.raises(InputError, match=r"'labels' holds a MATLAB object.*cellstr"):
        load(tmp_path / "a.mat")


def test_a_cut_file_is_refused(read, tmp_path):
    read(TABLES["rows"])
    whole = (path := tmp_path / "my-cat.mat").read_bytes()
    for size in (0, 100, 140, len(whole) // 2, len(whole) - 9):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="is damaged"):
            load(path)


def test_real_files(real_data):
    iris = load(real_data / "matlab/iris_dataset.mat")
    assert iris.X.shape == (150, 4) and iris.class_counts == {"1": 50, "2": 50, "3": 50}
    for name, count in (("Yale_32x32", 165), ("ORL_v73", 400)):
        data = load(real_data / f"matlab/{name}.mat")
        assert (len(data.X), data.image_shape) == (count, (32, 32))
        face = data.X.mean(0).reshape(32, 32)  # Upright, it mirrors left to right.
        assert 2 * np.abs(face - face[:, ::-1]).mean() < np.abs(face - face[::-1]).mean()
