import datetime
import io

import numpy as np
import openpyxl
import pytest
from scipy.io import arff

from classifiers import InputError, load

X = np.random.default_rng(0).standard_normal((12, 2))
ROWS = [["a", "b", "label"], *([a, b, "uv"[n % 2]] for n, (a, b) in enumerate(X))]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path / "a.xlsx")
    return book


def test_a_sheet_as_people_lay_it_out(tmp_path):
    day = datetime.datetime(2020, 1, 2)
    rows = [[None, *row, day if n else "when"] for n, row in enumerate(ROWS)]
    rows = [["Trial 3"], [], *rows[:5], [], *rows[5:], [None, "#DIV/0!"]]
    workbook(tmp_path, Notes=[["Read me"]], Data=rows, Small=ROWS[:4])
    data = load(tmp_path / "a.xlsx")
    np.testing.assert_allclose(data.X, X, rtol=1e-14)
    assert data.notices[0] == "Read the sheet 'Data'; left out 'Notes', 'Small'."
    assert "Left out 1 row with no label: row 17." in data.notices
    assert len(load(tmp_path / "a.xlsx", sheet="Small").X) == 3
    for sheet, message in (("Notes", "holds no table"), ("Other", "has no sheet 'Other'")):
        with pytest.raises(InputError, match=message):
            load(tmp_path / "a.xlsx", sheet=sheet)


def test_train_and_test_sheets_and_shown_zeros(tmp_path):
    rows = [ROWS[0], *([a, b, 7 + n % 2] for n, (a, b) in enumerate(X))]
    book = workbook(tmp_path, Test=[row[::-1] for row in rows[:4]], Train=rows)
    for cell in (*book["Train"]["C"], *book["Test"]["A"]):
        cell.number_format = "000"
    book.save(tmp_path / "a.xlsx")
    data = load(tmp_path / "a.xlsx")
    assert np.array_equal(data.test.X, data.X[:3]) and data.test.y.tolist() == ["007", "008", "007"]


def test_a_bad_cell_is_named_by_its_row_and_a_cut_workbook_is_refused(tmp_path):
    workbook(tmp_path, Data=[*ROWS, [1, "oops", "u"]])
    with pytest.raises(InputError, match="Row 14 of column 'b' holds 'oops'"):
        load(tmp_path / "a.xlsx")
    (tmp_path / "a.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:-200])
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path / "a.xlsx")


WEATHER = """% A comment
@RELATION weather

@attribute outlook {sunny, 'rain, heavy'}
@ATTRIBUTE 'air temperature' REAL
@attribute remark string
@attribute floor {1,2}
@attribute play {yes,"it\\'s no"}
@data
sunny,85,'a b',1,yes
% Another
'rain, heavy', ?, c, 2, 'it\\'s no' % and one here

{1 -3.5, 2 d, 4 "it's no"}
?,7,e,2,yes,{5}
sunny,1,f,1,?
"""


def test_arff(tmp_path):
    (tmp_path / "a.txt").write_text(WEATHER)
    data = load(tmp_path / "a.txt")
    assert data.columns == ("outlook", "air temperature", "floor")
    assert [[data.cell(row, column) for column in range(3)] for row in range(4)] == [
        ["sunny", "85", "1"],
        ["rain, heavy", "missing", "2"],
        ["sunny", "-3.5", "1"],
        ["missing", "7", "2"],
    ]
    assert data.y.tolist() == ["yes", "it's no", "it's no", "yes"]
    assert "Left out 1 row with no label: line 16." in data.notices


@pytest.mark.parametrize("seed", range(10))
def test_arff_is_read_as_scipy_reads_it(tmp_path, seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((30, rng.integers(1, 6))).astype(str)
    values[rng.random(values.shape) < 0.1] = "?"
    head = [f"@attribute v{n} numeric" for n in range(values.shape[1])]
    rows = [",".join([*row, rng.choice(["p", "NA"])]) for row in values]
    text = "\n".join(["@relation r", *head, "@attribute kind {p,NA}", "@data", *rows])
    (tmp_path / "a.arff").write_text(text)
    data, records = load(tmp_path / "a.arff"), arff.loadarff(io.StringIO(text))[0]
    np.testing.assert_allclose(data.X.T, [records[name] for name in data.columns], rtol=1e-12)
    assert data.y.tolist() == records["kind"].astype(str).tolist()


@pytest.mark.parametrize("seed", range(80))
def test_a_damaged_arff_is_read_or_refused_but_never_crashes(tmp_path, seed):
    rng, letters = np.random.default_rng(seed), list(WEATHER)
    for place in rng.integers(len(letters), size=rng.integers(1, 6)):
        letters[place] = rng.choice(["", *",'\"\n{}%?\\ 9"])
    (tmp_path / "a.arff").write_text("".join(letters))
    try:
        data = load(tmp_path / "a.arff")
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(data.X) == len(data.y) > 0
