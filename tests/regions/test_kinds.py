"""Regions that the program places."""

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from classifiers import (
    Dataset,
    InputError,
    Job,
    RegionEnhancer,
    REMLELMClassifier,
    fit,
    load,
    read_boxes,
    run,
)
from classifiers.models.registry import MODELS
from classifiers.regions import face
from classifiers.regions.auto import _greatest_sum
from classifiers.regions.controls import displaced, overlap

DIGITS = load("example:digits")


def wandering(count=300, seed=0):
    """A digit anywhere on 24×24 among specks, and the corner of each."""
    rng = np.random.default_rng(seed)
    images, corners = 16.0 * (rng.random((count, 24, 24)) < 0.01), rng.integers(2, 15, (count, 2))
    for image, digit, (x, y) in zip(images, DIGITS.X, corners, strict=False):
        image[y : y + 8, x : x + 8] = digit.reshape(8, 8)
    return images.astype(np.uint8), corners


@pytest.mark.parametrize(
    "look",
    [
        lambda x: x,
        lambda x: 16 - x,
        lambda x: np.stack([8 + x / 2, 8 - x / 2, 0 * x + 5], 3),  # As bright as its background.
        lambda x: np.stack([x, np.roll(x, 1, 2)], 3),
    ],
    ids=["bright", "dark", "colour", "stereo"],
)
def test_saliency_follows_the_object(look):
    images, corners = wandering()
    images = look(images)
    X = images.reshape(300, -1)
    enhancer = RegionEnhancer("saliency:10x10@2", images.shape[1:]).fit(X)
    boxes = enhancer.locate(X).boxes[:, 0]
    assert (np.abs(boxes[:, :2] + 1 - corners).max(1) <= 1).mean() > 0.9
    x, y = boxes[7, :2]
    expected = images[7, y : y + 10, x : x + 10].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(enhancer.transform(X)[7, X.shape[1] :], expected.ravel())
    assert np.array_equal(enhancer.transform(X[7:8]), enhancer.transform(X)[7:8])


def test_saliency_finds_the_flower_in_a_photograph():
    photograph = load_sample_image("flower.jpg")  # Its middle is at about x 310, y 235.
    starts = [(0, 0), (60, 20), (130, 40), (20, 47)]
    X = np.array([photograph[y : y + 380, x : x + 500].ravel() for x, y in starts])
    boxes = RegionEnhancer("saliency", (380, 500, 3)).fit(X).locate(X).boxes[:, 0]
    assert np.abs(boxes[:, :2] + boxes[:, 2:] / 2 + starts - (310, 235)).max() < 40


@pytest.mark.parametrize("seed", range(10))
def test_the_best_rectangle_is_that_of_trying_all(seed):
    worth = np.random.default_rng(seed).standard_normal((6, 7))
    sums = [worth[a:b, c:d].sum() for a, b, c, d in np.ndindex(6, 7, 7, 8) if a < b and c < d]
    gain, box = _greatest_sum(worth)
    assert gain == pytest.approx(max(sums))
    assert gain == pytest.approx(worth[box.y : box.y + box.height, box.x : box.x + box.width].sum())


@pytest.mark.parametrize("signal", ["mean", "texture"])
@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3), (120, 180)])
def test_auto_finds_where_the_classes_differ(signal, shape):
    rng, y, scale = np.random.default_rng(0), np.arange(300) % 2, shape[0] // 20
    X = rng.standard_normal((300, *shape), np.float32)
    for left, top in ((3, 2), (20, 11)):
        part = np.s_[1::2, top * scale : (top + 6) * scale, left * scale : (left + 6) * scale]
        X[part] = X[part] + 1 if signal == "mean" else X[part] * 3
    boxes = RegionEnhancer("auto", shape).fit(X.reshape(300, -1), y).boxes_
    found = np.array(sorted(box.place for box in boxes)) / scale
    found[:, 2:] += found[:, :2]
    assert np.abs(found - [(3, 2, 9, 8), (20, 11, 26, 17)]).max() <= 1.5


def test_auto_sees_only_the_training_part():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    train, test = rng.standard_normal((2, 200, 12, 12))
    train[1::2, :4, :4] += 1
    test[1::2, 8:, 8:] += 50
    data = Dataset(train.reshape(200, -1), y, (12, 12), Dataset(test.reshape(200, -1), y))
    result = run(Job("x", "fisher", regions="auto"), data)
    assert [box.place for box in result.boxes] == [(0, 0, 4, 4)] and "heat" in result.figures
    with pytest.raises(InputError, match="Give y"):
        RegionEnhancer("auto", (12, 12)).fit(data.X)


@pytest.mark.parametrize("seed", range(20))
def test_controls_keep_their_size_and_overlap_least(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, (17, 13), (5, 1, 2))
    boxes = np.concatenate([rng.integers(0, (17, 13) - sizes), sizes], 2)
    moved = displaced(boxes, (12, 16), seed)
    assert np.array_equal(moved[..., 2:], sizes) and (moved[..., :2] + sizes <= (16, 12)).all()
    for (box,), (control,) in zip(boxes, moved, strict=True):
        mask = np.zeros((12, 16), int)
        mask[box[1] : box[1] + box[3], box[0] : box[0] + box[2]] = 1
        shared = np.lib.stride_tricks.sliding_window_view(mask, (box[3], box[2])).sum((2, 3))
        assert (
            shared[control[1], control[0]]
            == shared.min()
            == overlap(control[None, None], box[None, None])
        )


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_any_classifier_takes_any_mix_of_regions(name):
    images = np.stack([wandering()[0]] * 2, 3)
    data = Dataset(images.reshape(300, -1), DIGITS.y[:300] % 2, (24, 24, 2))
    job = Job("x", name, preset="fast", regions=["saliency:10x10", "rect:0,0,3,4", "auto@1"])
    fitted = fit(job, data, brief=True)
    assert fitted.result.accuracy > 0.55 and fitted.result.regions[0] == "saliency:10x10@2"
    if name in ("cnn", "elm-lrf", "conv-elm"):
        assert fitted.pipeline.classifier.shapes_[:3] == [(24, 24, 2), (20, 20, 2), (4, 3, 2)]


def test_regions_are_part_of_the_fitted_model():
    X, new = (wandering(600, seed)[0].reshape(600, -1) for seed in (0, 1))
    scores = [
        REMLELMClassifier((200, 600), regions=spec, image_shape=(24, 24))
        .fit(X[:450], DIGITS.y[:450])
        .score(new[450:], DIGITS.y[450:600])
        for spec in ("none", "saliency")
    ]
    assert scores[1] > scores[0] + 0.2


def test_faces(real_data, monkeypatch):
    data = load(real_data / "orl")
    enhancer = RegionEnhancer("face", data.image_shape).fit(data.X)
    monkeypatch.setattr(face, "_detect", None)  # They are all in the cache now.
    boxes, sources = enhancer.locate(data.X)
    (lx, ly), (rx, ry), (_, ny), (mx, my) = (boxes[..., :2] + boxes[..., 2:] / 2).transpose(1, 2, 0)
    assert ((lx < mx) & (mx < rx) & (np.maximum(ly, ry) < ny) & (ny < my)).all()
    assert not sources[:, 2].any() and 0 < sources.mean() < 0.15
    assert np.abs(np.mean([ly, ry]) - 51) < 4 and np.abs(my.mean() - 88) < 5


def test_where_there_is_no_face_its_parts_are_placed_and_counted():
    result = run(
        Job("example:digits", "fisher", regions="face"), DIGITS.subset(np.arange(1797) < 40)
    )
    assert "among 13 test images: the whole face in 13, the left eye in 13" in result.warnings[0]


@pytest.fixture
def stripes(tmp_path):
    """Photographs that differ in a patch too fine to survive their reduction."""
    rng, lines = np.random.default_rng(0), ["file,xmin,ymin,xmax,ymax"]
    for number in range(40):
        image = rng.integers(100, 150, (128, 256), dtype=np.uint8)
        x, y = 16 * rng.integers(1, 6, 2)
        patch = np.tile(np.repeat([0, 255], 2), (32, 8))
        image[y : y + 32, x : x + 32] = patch if number % 2 else patch.T
        (tmp_path / "set" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "set" / "ab"[number % 2] / f"{number}.png")
        lines.append(f"{number}.png,{x},{y},{x + 32},{y + 32}")
    (tmp_path / "boxes.csv").write_text("\n".join(lines))
    return tmp_path


def test_a_box_for_each_image_is_cut_from_its_original(stripes, reml):
    line = "train set --size 32x32 --model fisher --features pixels --boxes boxes.csv --json"
    sharp = reml(f"{line} --region boxes@8")
    assert sharp["accuracy"] == 1 and sharp["regions"] == ["boxes:4x4@8"]
    assert "Boxes were supplied for 12 of 12 test images" in " ".join(sharp["notices"])
    assert "A new image needs a box" in sharp["notices"][-1]

    data = load(stripes / "set", size="32x32")
    boxes = read_boxes(stripes / "boxes.csv", data)
    assert Job.from_json(Job("x", "svm", boxes=boxes).to_json()).boxes == boxes
    enhancer = RegionEnhancer("boxes@8", data.image_shape, boxes=boxes).fit(data.rows())
    crop = enhancer.transform(data.rows()).take(slice(-1, None))[0, 1024:].reshape(32, 32)
    assert np.array_equal(crop, np.tile(np.repeat([0, 255], 2), (32, 8)))
    with pytest.raises(InputError, match="originals"):
        enhancer.transform(data.X)


def test_changed_originals_are_noticed(stripes):
    data = load(stripes / "set", size="32x32")
    Image.new("L", (256, 128)).save(stripes / "set/a/0.png")
    with pytest.raises(InputError, match="have changed"):
        run(Job("x", "fisher", regions="centre@2", features="pixels"), data)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,a,b\n0.png,1,2\n1.png,3,4", "It needs file"),
        ("file,x,y,w,h\nother.png,1,1,5,5", "None of the 1 image"),
        ("file,x,y,w,h\n0.png,300,1,5,5", "Line 2 .* outside its 256×128"),
        ("file,x,y,w,h\n0.png,1,1,5,5\n0,2,2,5,5", "Line 3 .* a second box"),
        ("file,x,y,w,h\n0.png,1,1,5,5\n1.png,1,1,5,wide", "Line 3 of column 'h'"),
    ],
)
def test_bad_tables_of_boxes(stripes, text, message):
    (stripes / "boxes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_boxes(stripes / "boxes.csv", load(stripes / "set"))


@pytest.mark.parametrize("column", ["file", "Image", "img_path", "picture", "Picture name"])
def test_the_column_that_names_the_images(stripes, column):
    (stripes / "boxes.csv").write_text(f"{column},x,y,w,h\na/0.png,1,1,8,8\na/1.png,2,2,8,8\n")
    assert len(read_boxes(stripes / "boxes.csv", load(stripes / "set"))["box"]) == 2


@pytest.mark.parametrize("fitting", ["pad", "crop", "stretch"])
@pytest.mark.parametrize("shape", [(64, 128), (128, 64)])
def test_a_box_lies_on_its_object_however_the_image_was_resized(tmp_path, shape, fitting):
    left = shape[1] // 2 - 24
    top = shape[0] // 2 - 8
    image = np.zeros(shape, np.uint8)
    image[top : top + 32, left : left + 16] = 255
    for name in "ab":
        (tmp_path / "set" / name).mkdir(parents=True)
        Image.fromarray(image).save(tmp_path / "set" / name / f"{name}.png")
    (tmp_path / "boxes.csv").write_text(f"file,x,y,w,h\na.png,{left},{top},16,32\n")

    data = load(tmp_path / "set", size="32x32", fit=fitting)
    [shares] = read_boxes(tmp_path / "boxes.csv", data)["box"].values()
    rows, columns = np.nonzero(data.X[0].reshape(32, 32) > 127)
    bright_box = [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    np.testing.assert_allclose(32 * np.array(shares), bright_box)


def test_the_test_images_boxes_have_no_say_in_the_size_of_the_crop():
    data = DIGITS.subset(np.arange(1797) < 30)
    small = {str(number): (0, 0, 0.25, 0.5) for number in range(1, 11)}
    large = {str(number): (0, 0, 1, 1) for number in range(11, 31)}
    enhancer = RegionEnhancer("boxes", (8, 8), boxes={"box": small | large})
    [crop] = enhancer.fit(data.rows().subset(np.arange(10))).crops_
    assert (crop.box.width, crop.box.height) == (2, 4)
