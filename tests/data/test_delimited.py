import numpy as np
import pytest

from classifiers import DataSource, InputError, load

VALUES = np.random.default_rng(0).uniform(1, 9, (12, 3)).round(2)
LABELS = ["café"] * 6 + ["b c"] * 6
ROWS = [f"{a},{b},{c},{label}" for (a, b, c), label in zip(VALUES, LABELS, strict=True)]
HEADER = "x,width,größe,kind"
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return load(tmp_path / "data.csv", **options)

    return read


def each_line(change):
    return "\n".join(change(n, line) for n, line in enumerate(CLEAN.splitlines()))


FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": each_line(lambda n, line: '"' + line.replace(",", '","') + '"'),
    "title": "My flowers,,,\n\n" + CLEAN,
    "no header": "\n".join(ROWS),
    "numbered header": "\n".join(["0,1,2,label", *ROWS]),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "empty column": each_line(lambda n, line: f",{line},"),
    "header again": "\n".join([HEADER, *ROWS[:5], HEADER, *ROWS[5:]]),
    "label first": each_line(lambda n, line: ",".join(line.rsplit(",", 1)[::-1])),
    "row numbers": each_line(lambda n, line: f"{n - 1 if n else ''},{line}"),
    "R row names": each_line(lambda n, line: f'"{n}",{line}' if n else line),
    "IDs": each_line(lambda n, line: f"{n * n + 100 if n else 'patient_id'},{line}"),
    "names": each_line(lambda n, line: f"{line},{f'plant {n}' if n else 'name'}"),
    "remarks": each_line(lambda n, line: f"{line},{'fine' if n else 'remarks'}"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(read, form):
    data = read(FORMS[form])
    np.testing.assert_allclose(data.X, VALUES)
    assert data.y.tolist() == LABELS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    data = read(CLEAN, encoding)
    assert (data.columns, data.y.tolist()) == (("x", "width", "größe"), LABELS)


def test_what_is_left_out_is_named(read):
    assert "Left out 'patient_id', holding row numbers or IDs." in read(FORMS["IDs"]).notices
    assert "Left out 'name', holding text." in read(FORMS["names"]).notices
    assert "Left out 1 row with no label: line 14." in read(CLEAN + "1,2,3,\n").notices


@pytest.mark.parametrize("pair", [("007", "7"), ("None", "NA"), ("A", "a"), ("TRUE", "FALSE")])
def test_labels_keep_their_spelling(read, pair):
    data = read(CLEAN.replace("café", pair[0]).replace("b c", pair[1]).replace("kind", "class"))
    assert data.class_counts == dict.fromkeys(pair, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "1,n/a,3,café\n", "Line 14 of column 'width' holds 'n/a'"),
        (CLEAN + "1,,3,café\n", "Line 14 of column 'width' is empty"),
        ("\n".join(["oops,2,3,café", *ROWS]), "Line 1 of column 'column 1' holds 'oops'"),
        (CLEAN + '"1,234",2,3,café\n', "holds '1,234'"),
        (CLEAN + "1,2,3,Café\n", "Line 14 has the label 'Café', where 6 others have 'café'"),
        (CLEAN + "1,2,3,café,4,5\n", "line 14"),
        (each_line(lambda n, line: line.rsplit(",", 1)[0]), "not clear which column"),
        (each_line(lambda n, line: f"{line},{n % 3 if n else 'grade'}"), "'kind', 'grade'"),
        ("", "holds no table"),
        ("\0\1\2" * 50, "holds no table"),
        (HEADER, "no column of numbers"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_options(read):
    assert read(CLEAN, inputs="größe, x").X.tolist() == VALUES[:, [2, 0]].tolist()
    assert read(CLEAN, image_shape="1x3").image_shape == (1, 3)
    with pytest.raises(InputError, match="not class labels"):
        read(CLEAN, targets="width")
    with pytest.raises(InputError, match="no column 'colour'"):
        read(CLEAN, targets="colour")
    with pytest.raises(InputError, match="both an input and the targets"):
        read(CLEAN, inputs="x,kind")


def test_a_test_files_columns_are_matched_by_name(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, "utf-8")
    reversed_columns = each_line(lambda n, line: ",".join(line.split(",")[::-1]))
    (tmp_path / "b.csv").write_text(reversed_columns, "utf-8")
    data = DataSource(tmp_path / "a.csv", test=tmp_path / "b.csv").load()
    assert np.array_equal(data.test.X, data.X)


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, seed):
    rng, letters = np.random.default_rng(seed), list(CLEAN)
    for place in rng.integers(len(letters), size=rng.integers(1, 25)):
        letters[place] = rng.choice(["", ",", '"', "\n", ";", " ", "x", "1", "\t"])
    try:
        data = read("".join(letters))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(data.X).all() and len(data.X) == len(data.y)
