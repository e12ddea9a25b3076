"""Noise scores no better than chance by default, and real predictors survive."""

import numpy as np
import pandas as pd
import pytest

import classifiers as c
from classifiers import DataSource, InputError, Job, Split

N = 240
SORTED_LABELS = np.repeat(["a", "b"], N // 2)


@pytest.fixture
def write(tmp_path):
    def write(columns, labels=SORTED_LABELS, place=1, header=True):
        noise = np.random.default_rng(99).normal(size=(len(labels), 2)).round(4)
        frame = pd.DataFrame(noise, columns=["u", "v"])
        for name, values in columns.items():
            frame.insert(place, name, values)
        frame.assign(label=labels).to_csv(tmp_path / "a.csv", index=False, header=header)
        return tmp_path / "a.csv"

    return write


def distinct(rng, low, high, count=N // 2):
    return low + rng.choice(high - low, count, replace=False)


NUMBERINGS = {
    "row numbers": lambda rng: np.arange(N),
    "falling": lambda rng: -np.arange(N) * 3,
    "scaled": lambda rng: (np.arange(N) / N).round(5),
    "standardised": lambda rng: ((np.arange(N) - 120) / 69.3).round(4),
    "with gaps": lambda rng: np.cumsum(rng.integers(1, 4, N)),
    "uneven steps": lambda rng: np.cumsum(rng.integers(1, 90, N)),
    "uneven and scaled": lambda rng: np.cumsum(rng.uniform(0.1, 2, N)).round(3),
    "a jump between batches": lambda rng: np.arange(N) * 0.5 + np.repeat([0, 1000], [120, N - 120]),
    "starting again": lambda rng: np.r_[np.arange(70), np.arange(170)],
    "shuffled": lambda rng: np.r_[rng.permutation(120), 120 + rng.permutation(120)] * 7,
    "scaled and shuffled": lambda rng: np.r_[rng.permutation(120), 120 + rng.permutation(120)] / N,
    "shuffled, one twice": lambda rng: np.r_[5, rng.permutation(119), 120 + rng.permutation(120)],
    "two rows a trial": lambda rng: np.arange(N) // 2,
    "Excel's days": lambda rng: 45_000 + np.sort(rng.integers(300, size=N)),
    "MATLAB's days": lambda rng: 739_000 + np.sort(rng.uniform(0, 90, N)).round(5),
    "a fortnight in Unix time": lambda rng: 1_700_000_000 + 86_400 * (np.arange(N) // 16),
    "date and time as a number": lambda rng: (
        20240101120000 + np.sort(rng.integers(28, size=N)) * 10**6
    ),
    "serial numbers": lambda rng: np.r_[distinct(rng, 80000, 81000), distinct(rng, 90000, 91000)],
    "rising serial numbers": lambda rng: np.sort(distinct(rng, 800000, 900000, N)),
    "Unix seconds": lambda rng: 1_700_000_000 + np.cumsum(rng.exponential(500, N)).astype(int),
    "Unix milliseconds, shuffled": lambda rng: rng.uniform(1.6e12, 1.7e12, N).round(),
    "dates as numbers": lambda rng: (
        20240000 + 100 * rng.integers(1, 13, N) + rng.integers(1, 29, N)
    ),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", NUMBERINGS)
def test_ids_counters_and_times_are_left_out_under_any_name_in_any_place(write, kind, seed):
    path = write({"w": NUMBERINGS[kind](np.random.default_rng(seed))}, place=seed)
    data = c.load(path)
    assert data.columns == ("u", "v") and "Left out 'w'" in data.notices[0]
    (precaution,) = data.precautions
    assert "w" in c.load(path, **{precaution.option: precaution.value}).columns


MEASUREMENTS = {
    "normal": lambda rng, n: rng.normal(170, 9, n).round(3),
    "uniform": lambda rng, n: rng.uniform(0, 1, n).round(6),
    "ages": lambda rng, n: rng.integers(18, 80, n),
    "incomes": lambda rng, n: rng.lognormal(11, 0.6, n).round(),
    "prices": lambda rng, n: rng.integers(100_000, 300_000, n),
    "populations": lambda rng, n: rng.lognormal(14, 2.5, n).round(),
    "revenues": lambda rng, n: rng.normal(1.4e9, 3e8, n).round(),
    "two far classes": lambda rng, n: rng.normal(rng.choice([30_000, 80_000], n), 3000).round(),
    "salaries": lambda rng, n: rng.normal(45_000, 900, n).round(2),
    "pressures": lambda rng, n: rng.normal(101_325, 900, n).round(),
}


@pytest.mark.parametrize("kind", MEASUREMENTS)
@pytest.mark.parametrize("order", [np.sort, lambda values: -np.sort(-values), np.array])
def test_a_measurement_survives_even_if_the_file_is_sorted_by_it(write, kind, order):
    for seed, count in enumerate((30, 100, 400, 3000)):
        values = order(MEASUREMENTS[kind](np.random.default_rng(seed), count))
        labels = np.where(values > np.median(values), "high", "low")
        assert "w" in c.load(write({"w": values}, labels, place=0)).columns, count


@pytest.mark.parametrize(
    "name", ["NO", "index", "ID", "time", "persons", "subject", "row", "sales to date"]
)
def test_a_measurement_survives_under_the_name_of_an_id(write, name):
    assert name in c.load(write({name: np.random.default_rng(0).normal(size=N).round(2)})).columns


def test_sorted_temperatures_doses_and_designs_survive(write):
    rng = np.random.default_rng(0)
    columns = {"T": np.sort(rng.normal(300, 9, N)), "dose": np.arange(N) // 24 * 2.5}
    columns |= {name: rng.permutation(N) / N for name in ("p", "q")}
    assert len(c.load(write(columns)).columns) == 6


def test_dates_in_words_are_left_out(write):
    days = [f"{('Jan', 'March')[n // 120]} {n // 10 % 12 + 1:02}, 2024" for n in range(N)]
    assert c.load(write({"w": days})).columns == ("u", "v")


def test_hours_and_months_are_no_counters(write):
    data = c.load(write({"hour": np.arange(N) % 24, "month": np.arange(N) % 12 + 1}))
    assert len(data.columns) == 4


def test_long_different_numbers_that_lead_a_file_with_no_header_are_ids(write):
    ids = distinct(np.random.default_rng(0), 100_000, 999_999, N)
    assert c.load(write({"w": ids}, place=0, header=False)).X.shape[1] == 2


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("subject", "S{}".format),
        ("Patient", int),
        ("participant_id", int),
        ("study_subject_id", int),
        ("MRN", int),
        ("speaker name", lambda n: f"{'abcdefgh'[n // 8]}{'stuvwxyz'[n % 8]}"),
        ("who", "P{:03}".format),
    ],
)
def test_a_repeating_person_becomes_the_groups(write, name, spell):
    person = np.arange(N) // 4
    rng = np.random.default_rng(0)
    trait, labels = rng.normal(size=(60, 6))[person], rng.permutation(["a", "b"] * 30)[person]
    traits = {f"t{n}": trait[:, n] + rng.normal(0, 0.01, N) for n in range(6)}
    path = write({name: list(map(spell, person.tolist())), **traits}, labels)
    data = c.load(path)
    assert name not in data.columns and data.schema.groups == name
    for fold in Split(folds=3).apply(data):
        assert not set(person[fold.train]) & set(person[fold.test])
    assert c.run(Job(path, "svm", split=Split(folds=3))).accuracy < 0.7
    ungrouped = DataSource(path, groups="none")
    assert c.run(Job(ungrouped, "svm", split=Split(folds=3))).accuracy > 0.8
    assert name not in ungrouped.load().columns and name in c.load(path, keep=name).columns


def test_people_are_found_in_arrays_and_in_files_of_labels(tmp_path):
    rng, person = np.random.default_rng(0), np.arange(60) // 3
    X = rng.normal(size=(60, 3))
    np.savez(tmp_path / "a.npz", X=X, y=person % 2, subjects=person)
    np.save(tmp_path / "x.npy", X)
    pd.DataFrame({"patient": person, "label": person % 2}).to_csv(tmp_path / "y.csv", index=False)
    pd.DataFrame(X, columns=list("abc")).assign(patient=person).to_csv(tmp_path / "x.csv")
    pd.read_csv(tmp_path / "y.csv")[::3].to_csv(tmp_path / "each.csv", index=False)
    for path, labels in (("a.npz", None), ("x.npy", "y.csv"), ("x.csv", "each.csv")):
        options = {"labels_file": labels and tmp_path / labels}
        assert c.load(tmp_path / path, **options).groups.tolist() == list(map(str, person))
        assert c.load(tmp_path / path, groups="none", **options).groups is None


def test_a_yes_or_no_and_a_target_are_no_groups(write):
    assert "patient" in c.load(write({"patient": np.arange(N) % 2})).columns
    data = c.load(write({"subject": np.arange(N) % 8}), targets="subject", inputs="u,v")
    assert data.groups is None and len(data.class_counts) == 8


THREE = np.arange(N) % 3


@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        ({"alive": np.array(["no", "yes"])[THREE % 2]}, THREE % 2),
        ({"w": THREE * 10 + 5}, np.array(["oak", "elm", "ash"])[THREE]),
        ({"w": np.array(["oak", "elm", "ash"])[THREE]}, THREE),
        ({"w": np.array(["BEN", "MAL"])[THREE % 2]}, np.array(["benign", "malignant"])[THREE % 2]),
        ({"w": np.where(np.arange(N) % 9, THREE, np.nan)}, THREE),
        ({f"is {n}": n == THREE for n in range(3)}, THREE),
    ],
)
def test_the_target_under_another_name_is_left_out(write, columns, labels):
    path = write(columns, labels)
    data = c.load(path)
    assert data.columns == ("u", "v") and "the labels again" in data.notices[0]
    assert len(c.load(path, keep=list(columns)).columns) == 2 + len(columns)


def test_strong_predictors_are_kept_and_a_perfect_one_is_named(write):
    labels = np.array(["oak", "elm", "ash"])[THREE]
    nearly = np.where(np.arange(N) == 7, 0, THREE)
    town = np.array(["Leeds", "York", "Hull"])[THREE]
    data = c.load(write({"nearly": nearly, "thorns": THREE == 1, "town": town}, labels))
    assert len(data.columns) == 5 and "'town' alone gives every label" in data.notices[0]


@pytest.mark.parametrize("width", [2, 10])
def test_copied_rows_stay_on_one_side(tmp_path, width):
    rng = np.random.default_rng(0)
    source = rng.permutation(np.arange(100).repeat(4))
    frame = pd.DataFrame(rng.normal(size=(100, width))[source]).add_prefix("v")
    frame.assign(label=rng.integers(2, size=100)[source]).to_csv(tmp_path / "a.csv")
    data, apart = c.load(tmp_path / "a.csv"), c.load(tmp_path / "a.csv", copies="apart")
    for given in (data, c.Dataset(data.X, data.y)):
        for fold in (*Split().apply(given), *Split(folds=3).apply(given)):
            assert not set(source[fold.train]) & set(source[fold.test])
    assert apart.split_groups is None and apart.digest != data.digest
    assert "--copies apart" in data.notices[-1] and "flatters" in apart.notices[-1]


def test_rows_that_can_be_equal_by_chance_are_split_like_others(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(4, size=(500, 6))).add_prefix("answer ")
    frame.assign(label=rng.integers(2, size=500)).to_csv(tmp_path / "a.csv", index=False)
    for data in (c.load(tmp_path / "a.csv"), c.load("example:iris")):
        assert data.split_groups is None and "may be a coincidence" in data.notices[-1]


def test_too_few_people_name_the_way_out(write):
    path = write({"subject": np.minimum(np.arange(N) // 60, 2)})
    with pytest.raises(InputError, match=r"Class 'b' has 1 group.*--groups none"):
        Split().apply(c.load(path))


def test_real_tables_lose_no_column_but_their_id(real_data):
    widths = {path.stem: c.load(path).X.shape[1] for path in (real_data / "tables").iterdir()}
    assert widths == {
        "car": 6,
        "credit-g": 20,
        "diabetes": 8,
        "glass": 9,
        "hypothyroid": 27,  # Of its 29, one is empty and one never varies.
        "ionosphere": 34,
        "segment-challenge": 19,
        "spambase": 57,
        "winequality-red": 11,
    }
    assert c.load(real_data / "formats/wdbc.data").X.shape[1] == 30
