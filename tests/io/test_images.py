import shutil
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageOps

from classifiers import InputError, load

IMAGES = np.random.default_rng(0).integers(256, size=(12, 5, 7), dtype=np.uint8)
ROWS = IMAGES.reshape(12, -1)


@pytest.fixture
def image_folder(tmp_path):
    for number, image in enumerate(IMAGES):
        folder = tmp_path / "set" / f"s{(10, 2, 1)[number % 3]}"
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / f"{number}.{('png', 'PGM')[number % 2]}")
    return tmp_path / "set"


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)


def photograph(height, width, seed=0):
    coarse = np.random.default_rng(seed).integers(256, size=(4, 5, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)


def test_image_folder(image_folder):
    for clutter in (".DS_Store", "s1/._2.png", "s1/Thumbs.db", "s2/notes.txt"):
        (image_folder / clutter).write_text("x")
    data = load(image_folder)
    assert list(data.class_counts.items()) == [("s1", 4), ("s2", 4), ("s10", 4)]
    assert np.array_equal(data.X[data.y == "s10"], ROWS[::3]) and data.X.dtype == np.uint8
    assert data.notices == ("Skipped 1 file (not an image in a class's folder): 's2/notes.txt'.",)


def test_train_and_test_folders_are_parts_not_classes(tmp_path):
    for number, name in enumerate(["train/a", "train/b", "test/b"]):
        (tmp_path / name).mkdir(parents=True)
        Image.fromarray(IMAGES[number]).save(tmp_path / name / "1.png")
    data = load(tmp_path)
    assert (data.y.tolist(), data.test.y.tolist()) == (["a", "b"], ["b"])


def test_colour_palette_transparency_and_rotation(image_folder):
    Image.new("RGB", (7, 5), (9, 8, 7)).quantize().save(image_folder / "s1/2.png")
    Image.new("RGBA", (7, 5), (0, 0, 0, 0)).save(image_folder / "s1/8.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(IMAGES[0])).save(image_folder / "s10/0.png", exif=turned)
    images = load(image_folder).X.reshape(12, 5, 7, 3)
    assert (images[0] == (9, 8, 7)).all() and (images[2] == 255).all()
    assert (images[8] == IMAGES[0][..., None]).all()


def test_a_zip_reads_as_its_folder_does(image_folder, tmp_path):
    shutil.move(image_folder / "s2", image_folder / "größe 猫 [1]")
    path = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("__MACOSX/set/s1/._2.png", "x")
    packed, plain = load(path), load(image_folder)
    assert np.array_equal(packed.X, plain.X) and np.array_equal(packed.y, plain.y)
    assert "größe 猫 [1]" in packed.class_counts and not packed.notices


@pytest.mark.parametrize("ending", ["png", "bmp", "tif", "pgm", "webp", "jpg"])
def test_formats(tmp_path, ending):
    image = np.asarray(photograph(20, 30).convert("L"))
    for name in "ab":
        save(image, tmp_path / name / f"1.{ending}", quality=100) if ending in (
            "jpg",
            "webp",
        ) else save(image, tmp_path / name / f"1.{ending}")
    read = load(tmp_path, grey=True).X[0].reshape(20, 30)
    tolerance = 3 if ending in ("jpg", "webp") else 0
    assert np.abs(read - image.astype(int)).max() <= tolerance


@pytest.mark.parametrize("ending", ["png", "tif", "pgm"])
def test_sixteen_bits(tmp_path, ending):
    deep = IMAGES.astype(np.uint16) * 257
    for number, name in enumerate("ab"):
        save(deep[number], tmp_path / name / f"1.{ending}")
    assert np.array_equal(load(tmp_path).X, deep[:2].reshape(2, -1))
    save(IMAGES[2], tmp_path / "c/1.png")
    mixed = load(tmp_path)
    assert np.array_equal(mixed.X, ROWS[:3]) and "2 images at 8 bits" in mixed.notices[0]


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_large_photographs_are_turned_and_reduced(tmp_path, ending, orientation):
    upright, exif = photograph(600, 800), Image.Exif()
    exif[0x0112] = orientation
    stored = upright.rotate({3: 180, 6: 90, 8: 270}[orientation], expand=True)
    for name in "ab":
        save(stored, tmp_path / name / f"1.{ending}", exif=exif)
    data = load(tmp_path)
    assert (data.image_shape, data.X.dtype) == ((48, 64, 3), np.uint8)
    assert np.abs(data.X[0] - np.asarray(upright.resize((64, 48)), int).ravel()).mean() < 2
    assert "Resized 2 images to 48×64" in data.notices[0]
    assert load(tmp_path, size="original").image_shape == (600, 800, 3)


def test_one_more_pixel_in_the_files_changes_the_size_by_at_most_one(tmp_path):
    shapes = {}
    for width in range(120, 201):
        for name in "ab":
            save(Image.new("L", (width, width // 2), ord(name)), tmp_path / name / "1.png")
        shapes[width] = load(tmp_path).image_shape
    assert np.abs(np.diff(list(shapes.values()), axis=0)).max() == 1
    assert [shapes[width][1] for width in (128, 129, 191, 192, 200)] == [128, 127, 65, 64, 64]
    assert shapes[150] == (53, 106)


@pytest.mark.parametrize("fit", ["pad", "crop", "stretch"])
def test_mixed_sizes(tmp_path, fit):
    wide = photograph(100, 200)
    save(wide, tmp_path / "a/1.png")
    save(photograph(70, 30), tmp_path / "b/1.png")
    read = load(tmp_path, size="20x20", fit=fit).X[0].reshape(20, 20, 3).astype(int)
    expected = {"pad": ImageOps.contain, "crop": ImageOps.fit, "stretch": Image.Image.resize}
    inner = read[5:15] if fit == "pad" else read
    assert np.abs(inner - np.asarray(expected[fit](wide, (20, 20)))).mean() < 4
    assert fit != "pad" or (read[:5] == read[-1, -1]).all()


def test_the_test_part_takes_the_training_parts_size_and_colours(tmp_path):
    for number, name in enumerate(("train/a", "train/b")):
        save(IMAGES[number], tmp_path / name / "1.png")
    save(photograph(50, 70), tmp_path / "val/a/1.png")
    assert load(tmp_path).test.X.shape == (1, 35)


def test_unreadable_images_are_counted_and_named(image_folder):
    (image_folder / "s2/text.png").write_text("no image")
    (image_folder / "s2/cut.png").write_bytes((image_folder / "s1/2.png").read_bytes()[:60])
    data = load(image_folder)
    assert len(data.X) == 12 and "Skipped 2 unreadable images: 's2/cut.png" in data.notices[0]


@pytest.mark.parametrize("cell", ["{}.png", "pics/{}.png", "C:\\me\\pics\\{}.PNG", "{}"])
def test_a_table_of_file_names(tmp_path, cell):
    for number, image in enumerate(IMAGES):
        save(image, tmp_path / f"pics/p{number}.png")
    lines = [f"{cell.format(f'p{n}')},{'uv'[n % 2]}" for n in (*range(10, -1, -1), 99)]
    (tmp_path / "list.csv").write_text("\n".join(["file,breed", *lines]))
    ways = [{"path": tmp_path}, {"path": tmp_path / "pics", "labels_file": tmp_path / "list.csv"}]
    if "." in cell:
        ways.append({"path": tmp_path / "list.csv"})
    for way in ways:
        data = load(**way)
        assert np.array_equal(data.X, ROWS[10::-1]) and "".join(data.y) == "uvuvuvuvuvu"
        assert "1 row with no such file" in data.notices[1] and "p11.png" in data.notices[2]


def test_a_table_that_names_one_image_twice(tmp_path):
    for number, image in enumerate(IMAGES[:4]):
        save(image, tmp_path / f"p{number}.png")
    listed = [0, 1, 0, 2, 3]
    lines = [f"p{number}.png,{'uv'[number % 2]}" for number in listed]
    (tmp_path / "list.csv").write_text("\n".join(["file,breed", *lines]))
    data = load(tmp_path)
    assert np.array_equal(data.X, ROWS[listed]) and "".join(data.y) == "uvuuv"
    assert "Found 1 repeated image" in data.notices[-1]


def test_a_turned_photo_with_an_exif_value_out_of_range(tmp_path):
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_unit = struct.pack("<HHII", 0x0128, 4, 1, 70_000)  # It should fit into 16 bits.
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_unit + bytes(4)
    for name, image in zip("ab", IMAGES, strict=False):
        save(np.rot90(image), tmp_path / name / "1.png", exif=exif)
    assert np.array_equal(load(tmp_path).X, ROWS[:2])


def test_subfolders_as_groups(tmp_path):
    for number, image in enumerate(IMAGES):
        save(image, tmp_path / "ab"[number // 6] / f"person{number // 2}" / f"{number}.png")
    assert "group by it" in load(tmp_path).notices[0]
    assert load(tmp_path, groups="subfolder").split_groups.tolist() == [n // 2 for n in range(12)]
    with pytest.raises(InputError, match="cannot be grouped by 'age'"):
        load(tmp_path, groups="age")


def test_copies_are_named(image_folder):
    shutil.copy(image_folder / "s1/2.png", image_folder / "s2/again.png")
    (notice,) = load(image_folder).notices
    assert "1 repeated image: 's2/again.png'" in notice and "Under another label" in notice


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_is_turned_as_pillow_turns_it(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for name, image in zip("ab", IMAGES, strict=False):
        save(image, tmp_path / name / "1.png", exif=exif)
    with Image.open(tmp_path / "a/1.png") as stored:
        upright = np.asarray(ImageOps.exif_transpose(stored))
    data = load(tmp_path)
    assert data.image_shape == upright.shape
    assert np.array_equal(data.X[0], upright.ravel())
