import gzip
import re

import numpy as np
import pandas as pd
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
    "aligned": CLEAN.replace("b c", '"b c"').replace(",", "   "),
    "commented header": "# " + CLEAN,
    "per cent": re.sub(r"(\d),", r"\1 %,", CLEAN),
    "currency": re.sub(r"(?m)^(\d)", r"$\1", CLEAN),
    "dates": each_line(lambda n, line: f"{f'2020-01-0{n % 2 + 1}' if n else 'day'},{line}"),
    "stray case": CLEAN.replace("café", "Café", 1),
    "spaces in a label": CLEAN.replace("b c", "b\u00a0 c", 1),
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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("label", ["É", "ü", "été", "año", "£", "°C", "–"])
def test_a_single_odd_letter_survives(read, encoding, label):
    assert read(CLEAN.replace("größe", "z").replace("café", label), encoding).y[0] == label


def test_what_is_left_out_is_named(read):
    assert "Left out 'patient_id', holding row numbers or IDs." in read(FORMS["IDs"]).notices[1]
    assert "Left out 'name', holding free text." in read(FORMS["names"]).notices
    assert "Left out 1 row with no label: line 14." in read(CLEAN + "1,2,3,\n").notices


@pytest.mark.parametrize("pair", [("007", "7"), ("None", "NA"), ("A", "a"), ("TRUE", "FALSE")])
def test_labels_keep_their_spelling(read, pair):
    data = read(CLEAN.replace("café", pair[0]).replace("b c", pair[1]).replace("kind", "class"))
    assert data.class_counts == dict.fromkeys(pair, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "1,2..5,3,café\n", "Line 14 of column 'width' holds '2..5'"),
        (CLEAN + "1,broken,3,café\n", "Line 14 of column 'width' holds 'broken'"),
        (CLEAN + "1,inf,3,café\n", "Line 14 of column 'width' holds 'inf'"),
        (CLEAN + "1,2 cm,3,café\n", "Line 14 of column 'width' holds '2 cm'"),
        (CLEAN + "1,2.", "stops after 2 of 4 cells"),
        ("\n".join(["oops,2,3,café", *ROWS]), "Line 1 of column 'column 1' holds 'oops'"),
        ("a;b;label\n1,234;2;u\n3,456;4;v\n", "holds '1,234'.*--decimal"),
        (CLEAN.replace("café", "Café", 3), "'Café' .3 samples. and 'café' .3..*--letter-case"),
        (CLEAN + "1,2,3,café,4,5\n", "line 14"),
        (each_line(lambda n, line: line.rsplit(",", 1)[0]), "not clear which column"),
        (each_line(lambda n, line: f"{line},{n % 3 if n else 'grade'}"), "'kind', 'grade'"),
        ("", "is empty"),
        (re.sub("café|b c", "", CLEAN).replace("kind", "label"), "'label' is empty"),
        ("\0\1\2" * 50, "holds no table"),
        (HEADER, "has no samples"),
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
        read(CLEAN, inputs="x,kind", targets="kind")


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
        assert not np.isinf(data.X).any() and len(data.X) == len(data.y)


@pytest.mark.parametrize("name", ["a.tsv", "a.data", "a", "a.xls", "a.csv.gz"])
def test_the_ending_does_not_matter(tmp_path, name):
    content = CLEAN.replace(",", ";").encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert load(tmp_path / name).X.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("encoding", "given", "names"),
    [("cp1251", "cp1251", ("кошка", "собака")), ("cp1250", "cp1250", ("kočka", "źrebię"))],
)
def test_other_windows_encodings(read, encoding, given, names, tmp_path):
    (tmp_path / "a.csv").write_text(
        "\n".join(["a,b,c,label", *ROWS]).replace("café", names[0]).replace("b c", names[1]),
        encoding,
    )
    assert tuple(load(tmp_path / "a.csv", encoding=given).class_counts) == names


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "?", "-", "#N/A", " NaN "])
def test_missing_cells_are_kept_for_the_training_part_to_fill(read, gap):
    data = read(CLEAN + f"1,{gap},3,café\n")
    np.testing.assert_array_equal(data.X, [*VALUES, [1, np.nan, 3]])
    assert "Found 1 missing cell, in 'width' (line 14)" in data.notices[-1]


@pytest.mark.parametrize(
    ("written", "decimal", "values"),
    [
        (["1,234.5", "2.25"], None, [1234.5, 2.25]),
        (["1.234,5", "2,25"], None, [1234.5, 2.25]),
        (["1 234,5", "−2,25"], None, [1234.5, -2.25]),
        (["1'234.5", "7"], None, [1234.5, 7]),
        (["1,234", "5,678"], "comma", [1.234, 5.678]),
        (["1,234", "5,678"], "dot", [1234, 5678]),
    ],
)
def test_thousands(read, written, decimal, values):
    text = f"a;b;label\n{written[0]};1;u\n{written[1]};1;v\n"
    assert read(text, decimal=decimal).X[:, 0].tolist() == values


def test_categories(read, tmp_path):
    colours, doors = ["red", "blue", "Red", "", "red", "None"] * 5, ["2", "4", "5more"] * 10
    lines = [
        f"{c},{d},{n % 3},{'uv'[n % 2]}"
        for n, (c, d) in enumerate(zip(colours, doors, strict=True))
    ]
    data = read("\n".join(["colour,doors,deck,label", *lines]), categories="deck")
    assert [data.cell(n, 0) for n in range(6)] == ["red", "blue", "red", "missing", "red", "None"]
    assert [data.categories[1], data.categories[2]] == [("2", "4", "5more"), ("0", "1", "2")]

    (tmp_path / "b.csv").write_text("label,deck,doors,colour\nU2,1,4,green\nv,2,2,RED\n")
    both = load(tmp_path / "data.csv", test=tmp_path / "b.csv")
    assert [both.test.cell(n, c) for n in (0, 1) for c in (0, 1)] == ["green", "4", "red", "2"]


@pytest.mark.parametrize("header", [[], ["left,middle,result"]])
def test_a_table_of_words_alone(read, header):
    lines = [f"{'xob'[n % 3]},{'xo'[n % 2]},{('won', 'lost')[n < 6]}" for n in range(12)]
    data = read("\n".join(header + lines))
    assert data.X.shape == (12, 2) and data.class_counts == {"lost": 6, "won": 6}


def test_letter_case(read):
    stray = CLEAN.replace("café", "Café", 1)
    assert "Merged 'Café' (1) into 'café'" in read(stray).notices[-1]
    assert read(stray, letter_case="keep").class_counts == {"b c": 6, "Café": 1, "café": 5}
    assert read(CLEAN.replace("café", "Café", 3), letter_case="merge").class_counts["Café"] == 6
    with pytest.raises(InputError, match="one class or two"):
        read(CLEAN.replace("café", "a", 1).replace("café", "A"))


def test_renaming_and_leaving_out(read):
    text = CLEAN + "1,2,3,odd\n"
    data = read(text, rename={"b c": "tea"}, leave_out=["odd"])
    assert data.class_counts == {"café": 6, "tea": 6} and data.X.tolist() == VALUES.tolist()
    assert read(text, rename={"odd": "café"}).class_counts["café"] == 7
    with pytest.raises(InputError, match="no class 'even'"):
        read(text, leave_out="even")


def test_whole_numbers_can_be_a_continuous_target_too(read):
    lines = (f"{n % 5}.5,{1000 + 37 * n}" for n in range(60))
    with pytest.raises(InputError, match="continuous"):
        read("\n".join(["rooms,price", *lines]), targets="price")


def test_columns_that_give_the_answer_away(read):
    lines = (f"{n * n + 7},{n % 4}.5,{n // 15},{'uv'[n // 15]}" for n in range(30))
    data = read("\n".join(["specimen,size,target,species", *lines]), targets="species")
    assert data.columns == ("size",)


def test_pixel_columns_become_images(read):
    digits = load("example:digits")
    lines = (",".join(map(str, [y, *x])) for x, y in zip(digits.X[:99], digits.y, strict=False))
    text = "\n".join([",".join(["label", *(f"pixel{n}" for n in range(64))]), *lines])
    data = read(text)
    assert (data.image_shape, data.X.dtype) == ((8, 8), np.uint8)
    assert (
        np.array_equal(data.X, digits.X[:99]) and read(text, image_shape="none").image_shape is None
    )


@pytest.mark.parametrize(
    "labels",
    [
        "\n".join(LABELS),
        "\n".join(["kind", *LABELS]),
        ",".join(LABELS),
        "\n".join(["id,label", *(f"{n},{LABELS[n]}" for n in range(11, -1, -1))]),
        "\n".join(["café,b c", *(("0,1", "1,0")[label == "café"] for label in LABELS)]),
    ],
    ids=["column", "header", "line", "by ID", "one-hot"],
)
def test_labels_from_a_second_file(read, tmp_path, labels):
    (tmp_path / "y.csv").write_text(labels, "utf-8")
    lines = (f"{n},{a},{b},{c}" for n, (a, b, c) in enumerate(VALUES))
    data = read("\n".join(["id,a,b,c", *lines]), labels_file=tmp_path / "y.csv")
    assert (data.X.tolist(), data.y.tolist()) == (VALUES.tolist(), LABELS)


@pytest.mark.parametrize("seed", range(40))
def test_any_table_comes_back_as_it_was_written(read, seed):
    rng = np.random.default_rng(seed)
    count, width = rng.integers(12, 300), rng.integers(2, 9)
    X = rng.normal(0, 10.0 ** rng.integers(-2, 4), (count, width)).round(6)
    X[1:][rng.random((count - 1, width)) < 0.05] = np.nan
    y = rng.choice(["007", "7", "NA", 'say "a;b", ok', "été"], count)
    frame = pd.DataFrame(X, columns=[f"v{n}" for n in range(width)])
    frame.insert(int(rng.integers(width + 1)), "label", y)
    frame.insert(0, "remark", [f"two\nlines {n}" for n in range(count)])
    separator, decimal = [",.", ";,", "\t.", "\t,", "|."][seed % 5]
    text = frame.to_csv(
        sep=separator, decimal=decimal, index=seed % 3 == 0, na_rep="NA" * (seed % 2)
    )
    data = read(text, ("utf-8", "utf-16")[seed % 2])
    np.testing.assert_allclose(data.X, X, rtol=1e-12)
    assert data.y.tolist() == y.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_what_is_late_in_a_large_file_counts_as_much(read, order, end):
    def text(late):
        rows = [
            ("a", "b", "label"),
            *[("1.2345678901", "2.3456789012", "7"), ("3.5", "4.5", "8")] * 150_000,
        ]
        return end.join(",".join(row[::order]) for row in [*rows, late, rows[1]])

    assert read(text(("1", "2", "007"))).class_counts == {"007": 1, "7": 150_001, "8": 150_000}
    assert read(text(("1", "2", "9"))).y.dtype.kind == "i"
    assert "é" in read(text(("1", "2", "é")), "cp1252").class_counts
    for late, message in ((("1", "x", "7"), "Line 300002 of"), (("1",) * 4, "line 300002,")):
        with pytest.raises(InputError, match=message):
            read(text(late))
