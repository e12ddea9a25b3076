"""New samples give the same answers however they are written, or are refused with the cause."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy.io import savemat

import classifiers as c
from classifiers import DataSource, InputError, Job
from classifiers.utils.errors import Notice

TOWNS = np.array(["Přerov", "Třebíč", "Plzeň"])


def people(count, rng):
    kind = rng.integers(2, size=count)

    def mostly(values):
        return np.where(rng.random(count) < 0.7, values, rng.integers(2, size=count))

    return pd.DataFrame(
        {
            "income": rng.integers(2000, 6000, count) + 2500 * kind,
            "rate": (rng.normal(5, 1, count) + kind).round(1),
            "share": (rng.uniform(10, 30, count) + 8 * kind).round(2),
            "town": TOWNS[mostly(kind) + rng.integers(2, size=count)],
            "site": mostly(kind) + 1,
            "tagged": mostly(kind) == 1,
            "label": np.array(["low", "high"])[kind],
        }
    )


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def write_somehow(frame, stem, rng, encoding):
    """Write the frame in a random format and spelling. Return its path."""
    frame = frame.assign(
        town=pick(rng, frame.town, frame.town.str.upper(), frame.town.str.lower()),
        site=pick(rng, frame.site, frame.site.astype(float)),
        tagged=pick(
            rng,
            frame.tagged,
            frame.tagged.astype(int),
            frame.tagged.astype(float),
            frame.tagged.astype(str).str.upper(),
        ),
    )[rng.permutation(frame.columns)]
    percent = rng.random() < 0.5
    if rng.random() < 0.3:
        book = openpyxl.Workbook()
        book.active.append(list(frame))
        for row in frame.assign(share=frame.share / 100).itertuples(index=False):
            book.active.append(row)
            if percent:
                place = list(frame).index("share") + 1
                book.active.cell(book.active.max_row, place).number_format = "0.00%"
        book.save(path := stem.with_suffix(".xlsx"))
        return path
    separator, decimal = pick(rng, ",.", ";,", "\t.", "\t,", ";.")
    if percent:
        frame["share"] = [f"{value}%".replace(".", decimal) for value in frame.share]
    else:
        frame["share"] = (frame.share / 100).round(6)
    if rng.random() < 0.5:
        frame["income"] = [f"{n:,}".replace(",", ",."[decimal == ","]) for n in frame.income]
    path = stem.with_suffix(".csv")
    frame.to_csv(path, sep=separator, decimal=decimal, index=False, encoding=encoding)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_a_table_gives_the_same_answers_in_any_format_and_spelling(tmp_path, seed):
    rng = np.random.default_rng(seed)
    old, new = people(80, rng), people(pick(rng, 1, 3, 30), rng)
    old.to_csv(tmp_path / "plain.csv", index=False)
    plain = c.fit(Job(DataSource(tmp_path / "plain.csv", categories="site"), "fisher"))
    expected = c.Model.of(plain).predict_proba(new)

    named = pick(rng, None, "cp1250")
    path = write_somehow(old, tmp_path / "old", rng, named or "utf-8")
    source = DataSource(path, categories=("site", "tagged"), encoding=named)
    c.save_model(c.fit(Job(source, "fisher")), tmp_path / "m.reml")
    model = c.load_model(tmp_path / "m.reml")
    path = write_somehow(new, tmp_path / "new", rng, pick(rng, "utf-8-sig", "utf-16", named))
    predictions = model.apply(model.read(path))
    np.testing.assert_allclose(predictions.probabilities, expected, atol=1e-6)
    assert predictions.labels.tolist() == new.label.tolist()


@pytest.fixture
def trained(tmp_path):
    def trained(text, **options):
        (tmp_path / "old.csv").write_text(text, "utf-8")
        model = c.Model.of(c.fit(Job(DataSource(tmp_path / "old.csv", **options), "fisher")))

        def read(text):
            (tmp_path / "new.csv").write_text(text, "utf-8")
            return model.read(tmp_path / "new.csv")

        return model, read

    return trained


def lines(header, cells):
    return "\n".join([header, *(f"{cells(n)}{header[1]}{'uv'[n % 2]}" for n in range(40))])


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        (lambda n: f"{n % 7 + 1}.688;{n % 5},5", "a;b\n8.200;3", 8200),
        (lambda n: f"{n % 7 + 1}.688;{n % 5},5", "a;b\n8200.5;3.5", 8200.5),
        (lambda n: f"{n % 7 + 1},68;{n % 5},5", "a;b\n8,200;3", 8.2),
        (lambda n: f"{n % 7 + 1},68;{n % 5},5", "a,b\n8.200,3", 8.2),
        (lambda n: f"{n % 7 + 1}.68;{n % 5}.5", "a;b\n8,200;3", 8.2),
        (lambda n: f"{n % 7 + 1}688;{n % 5}", "a;b\n8,200;3", 8200),
        (lambda n: f"{n % 7 * 10 + 1},5;{n % 5},5", "a;b\n1.200;3", 1200),
        (lambda n: f"{4 ** (n % 9)}.125;{n % 5}.5", "a;b\n3.936;4", 3.936),
        (lambda n: f"{n % 7 + 1}688.5;{n % 5}.5", "a,b\n3.936,4.5", 3.936),
    ],
)
def test_a_number_that_shows_no_mark_follows_the_training_data(trained, old, new, value):
    _, read = trained(lines("a;b;label", old))
    assert read(new).X[0, 0] == value


def test_a_workbooks_numbers_are_not_read_by_the_models_mark(trained, tmp_path):
    model, _ = trained(lines("a;b;label", lambda n: f"{n % 7 + 1}.688;{n % 5},5"))
    pd.DataFrame({"a": [8.125], "b": [3]}).to_excel(tmp_path / "new.xlsx", index=False)
    assert model.read(tmp_path / "new.xlsx").X.tolist() == [[8.125, 3]]


def test_true_and_false_are_one_and_zero_in_a_column_of_numbers(trained):
    _, read = trained(lines("a,b,label", lambda n: f"{n % 7},{n % 3 // 2}"))
    assert read("a,b\n1,TRUE\n2,false").X[:, 1].tolist() == [1, 0]


def test_a_gap_does_not_turn_the_codes_of_a_data_frame_into_other_levels(trained):
    model, _ = trained(lines("a,b,label", lambda n: f"{n % 7},{n % 2 + n % 3}"), categories="b")
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [None, 1, 3]})
    expected = model.predict_proba(np.array([[1, np.nan], [2, 1], [3, 3]]))
    np.testing.assert_array_equal(model.predict_proba(frame), expected)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("a,b\n3 kg,red\n4 kg,red", "'a' is in kg here, but the training data had it in g"),
        ("a,b,a\n3,red,4\n4,red,5", "two columns named 'a'"),
        ("a,b\n" + "3,Mars\n" * 6 + "4,red", "In 6 of 7 rows, 'b' .* never had: 'Mars'.*'red'"),
    ],
)
def test_what_cannot_be_made_the_same_is_refused(trained, tmp_path, new, message):
    model, read = trained(
        lines("a,b,label", lambda n: f"{n % 7}000 g,{('red', 'blue')[n % 3 > 0]}")
    )
    with pytest.raises(InputError, match=message):
        read(new)
    cells = [line.split(",") for line in new.splitlines()]
    with pytest.raises(InputError, match=message):
        model.predict(pd.DataFrame(cells[1:], columns=cells[0]))
    labelled = (f"{line},{'u' if n else 'label'}" for n, line in enumerate(new.splitlines()))
    (tmp_path / "new.csv").write_text("\n".join(labelled))
    with pytest.raises(InputError, match=message):
        c.load(tmp_path / "old.csv", test=tmp_path / "new.csv")


def test_a_name_that_the_training_file_repeated_too_is_no_obstacle(trained):
    text = lines("a,a,label", lambda n: f"{n % 7},{n % 3}")
    assert trained(text)[1](text).X[4].tolist() == [4, 1]


def test_a_frame_whose_fractions_are_read_as_percentages_says_so(trained):
    model, _ = trained(lines("a,b,label", lambda n: f"{n % 9 + 10}%,{n % 3}"))
    with pytest.warns(Notice, match="fractions as percentages"):
        found = model.predict_proba(pd.DataFrame({"a": [0.12], "b": [1]}))
    np.testing.assert_allclose(found, model.predict_proba([[12, 1]]))


def test_a_level_that_pandas_takes_for_a_gap_is_still_that_level(trained, tmp_path):
    model, _ = trained(lines("a,b,label", lambda n: f"{n % 7},{('None', 'Some', 'Much')[n % 3]}"))
    with pytest.warns(Notice, match="took the gaps for 'None'"):
        found = model.predict_proba(pd.read_csv(tmp_path / "old.csv"))
    assert np.array_equal(found, model.apply(model.read(tmp_path / "old.csv")).probabilities)


def test_a_square_batch_lies_as_the_training_samples_did(tmp_path):
    iris = c.load("example:iris")
    savemat(tmp_path / "old.mat", {"X": iris.X.T, "y": np.arange(150) // 50})
    savemat(tmp_path / "new.mat", {"X": iris.X[:4].T})
    model = c.refit(Job(tmp_path / "old.mat", "fisher"))
    assert np.array_equal(model.read(tmp_path / "new.mat").X, iris.X[:4])


def test_a_header_of_wavelengths_is_no_sample(trained):
    header = "400,410,420,430,440,450"
    _, read = trained(
        f"{header},label\n"
        + "".join(f"{n % 7}.5,2,3,4,5,{n % 3},{'uv'[n % 2]}\n" for n in range(20))
    )
    assert read(f"{header}\n1,2,3,4,5,6").X.tolist() == [[1, 2, 3, 4, 5, 6]]


def test_percentages_beside_plain_numbers_stay_fractions(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "b", "label"], *([n % 5 / 10, n % 3 / 10, "uv"[n % 2]] for n in range(9))]:
        book.active.append(row)
    for cell in (*book.active["A"], *book.active["B"][3:]):
        cell.number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    assert c.load(tmp_path / "a.xlsx").X[4].tolist() == [40, 0.1]


def bars(count, shape, rng):
    """Images with a bright bar near the top, in one of three places. Transposed, it is not."""
    y, images = np.arange(count) % 3, rng.integers(90, size=(count, *shape), dtype=np.uint8)
    for image, place in zip(images, y, strict=True):
        image[1:3, 3 * place : 3 * place + 5] = 255
    return images, y


def write_images(images, y, stem, form, scale):
    """Return the path, and the options that its author would know to give for training."""
    values = {
        "8-bit": images,
        "16-bit": images.astype(np.uint16) * 257,
        "0 to 1": images / 255,
        "0 to 1, float32": images.astype(np.float32) / 255,
        "0 to 255, float": images.astype(float),
    }[scale]
    if form == "files":
        values = values if values.dtype.kind == "u" else images
        for number, (image, label) in enumerate(zip(values, y, strict=True)):
            (stem / str(label)).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(stem / str(label) / f"{number}.png")
        return stem, {}
    rows = {"image_shape": images.shape[1:]}
    if form.startswith("numpy"):
        X = values if form == "numpy stack" else values.reshape(len(y), -1)
        np.savez(stem.with_suffix(".npz"), X=X, y=y)
        return stem.with_suffix(".npz"), {} if form == "numpy stack" else rows
    X = np.moveaxis(values, 0, -1)
    if form != "matlab stack":
        X = np.array([image.ravel("F" if form == "matlab rows" else "C") for image in values])
    savemat(stem.with_suffix(".mat"), {"X": X, "y": y})
    options = {} if form == "matlab stack" else rows | {"transpose": form != "matlab rows"}
    return stem.with_suffix(".mat"), options


FORMS = ("files", "numpy stack", "numpy rows", "matlab stack", "matlab rows")
SCALES = ("8-bit", "16-bit", "0 to 1", "0 to 1, float32", "0 to 255, float")


@pytest.mark.parametrize("seed", range(60))
def test_images_give_the_same_answers_at_any_depth_and_in_any_order(tmp_path, seed):
    rng = np.random.default_rng(seed)
    shape = pick(rng, (12, 12), (10, 14))
    (old, old_y), (new, new_y) = bars(45, shape, rng), bars(18, shape, rng)
    form = pick(rng, *FORMS, "matlab rows in C order")
    path, options = write_images(old, old_y, tmp_path / "old", form, pick(rng, *SCALES))
    model = c.Model.of(c.fit(Job(DataSource(path, **options), "least-squares")))
    new_form = pick(rng, *FORMS, form)
    new_path, _ = write_images(new, new_y, tmp_path / "new", new_form, pick(rng, *SCALES))

    order = np.argsort(new_y, kind="stable") if new_form == "files" else slice(None)
    white = model.schema.image.value_range[1]
    expected = new[order].reshape(18, -1) * (white / 255)
    np.testing.assert_allclose(model.read(new_path).X, expected, atol=white * 1e-6)
    np.testing.assert_allclose(c.load(path, test=new_path, **options).test.X, expected, atol=1e-3)
    predictions = model.apply(model.read(new_path))
    assert predictions.accuracy == 1
    for given in (new[order], new[order] / 255, new[order].astype(np.uint16) * 257):
        np.testing.assert_allclose(model.predict_proba(given), predictions.probabilities, atol=1e-4)


@pytest.fixture(scope="module")
def bar_model():
    images, y = bars(90, (12, 12), np.random.default_rng(0))
    return c.refit(Job("", "least-squares"), c.Dataset(images.reshape(90, -1), y, (12, 12)))


@pytest.mark.parametrize(
    "change", [lambda x: x / 127.5 - 1, lambda x: x // 16, lambda x: x - 128.0]
)
def test_pixels_on_another_scale_are_refused(bar_model, change):
    images, _ = bars(12, (12, 12), np.random.default_rng(1))
    with pytest.raises(InputError, match="training images' from 0 to 255"):
        bar_model.predict(change(images))


def test_one_dark_image_is_flagged_and_not_brightened(bar_model, tmp_path):
    Image.fromarray(np.eye(12, dtype=np.uint8)).save(tmp_path / "dark.png")
    data = bar_model.read(tmp_path / "dark.png")
    assert data.X.max() == 1 and bar_model.apply(data).unfamiliar.tolist() == [True]


def test_measurements_that_stray_past_255_are_not_taken_for_16_bits():
    images, y = bars(60, (12, 12), np.random.default_rng(0))
    X = images.reshape(60, -1) * 1.4 + 0.5
    model = c.refit(Job("", "least-squares"), c.Dataset(X, y, (12, 12)))
    assert model.score(X * 1.1, y) == 1


def test_rows_that_look_transposed_get_a_warning(bar_model, tmp_path, recwarn):
    images, y = bars(30, (12, 12), np.random.default_rng(1))
    for rows in (images, images[y == 0]):
        bar_model.predict(rows)
    assert not recwarn.list
    with pytest.warns(Notice, match="look transposed"):
        bar_model.predict(images.swapaxes(1, 2).reshape(30, -1))
    np.save(tmp_path / "a.npy", images.swapaxes(1, 2))
    assert "--transpose" in bar_model.read(tmp_path / "a.npy").notices[0]
    assert not bar_model.read(tmp_path / "a.npy", transpose=True).notices
