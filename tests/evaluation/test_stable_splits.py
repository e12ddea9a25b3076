"""A sample keeps its side, and stays sealed, when others are added, removed or relabelled."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import classifiers as c
from classifiers import DataSource, InputError, Job, Split
from classifiers.data.identity import identities

SPLITS = [Split(sealed=0.2), Split(folds=4, seed=3, sealed=0.25), Split(0.4, seed=1)]


def table(keys, rng, people=False):
    """The column 'key' names each sample to the test, and is a mere measurement to the reader."""
    frame = pd.DataFrame({"key": keys, "colour": rng.choice(["red", "grey"], len(keys))})
    frame["label"] = rng.choice(list("abcd"), len(keys))
    if people:
        frame["subject"] = (frame.key * 997).astype(int) % 60
    return frame


def sides(split, data):
    """For each sample's key: 'sealed', or the number of the fold that tests it, or 'trains'."""
    found = dict.fromkeys(data.X[:, 0], "trains")
    found |= dict.fromkeys(np.delete(data.X[:, 0], split.unsealed(data).train), "sealed")
    for number, fold in enumerate(split.apply(data)):
        found |= dict.fromkeys(data.X[fold.test, 0], number)
    return found


@pytest.mark.parametrize("people", [False, True])
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(
    "edits",
    [{"leave_out": "b"}, {"rename": {"a": "d"}}, {"rename": {"a": "z"}, "leave_out": ("c", "d")}],
)
def test_editing_the_classes_moves_no_sample(tmp_path, edits, split, people):
    rng = np.random.default_rng(0)
    table(rng.random(200), rng, people).to_csv(tmp_path / "a.csv", index=False)
    before, after = (sides(split, c.load(tmp_path / "a.csv", **given)) for given in ({}, edits))
    assert len(after) > 80 and after.items() <= before.items()


def test_a_class_too_small_to_split_can_be_left_out_or_merged(tmp_path):
    rng = np.random.default_rng(0)
    frame = table(rng.random(100), rng)
    frame[1:].to_csv(tmp_path / "clean.csv", index=False)
    frame.assign(label=["typo", *frame.label[1:]]).to_csv(tmp_path / "a.csv", index=False)
    clean = sides(SPLITS[1], c.load(tmp_path / "clean.csv"))
    for edits in ({"leave_out": "typo"}, {"rename": {"typo": "a"}}):
        assert clean.items() <= sides(SPLITS[1], c.load(tmp_path / "a.csv", **edits)).items()


@pytest.mark.parametrize("seed", range(24))
def test_editing_the_file_moves_no_sample(tmp_path, seed):
    rng, split = np.random.default_rng(seed), SPLITS[seed % 3]
    people, numbered = seed % 4 == 1, seed % 4 == 2
    frame, source = table(rng.random(200), rng, people), DataSource(tmp_path / "a.csv")
    known, removed = {}, frame[:0]
    for step in range(4):
        frame.reset_index(drop=True).to_csv(source.path, index=numbered)  # Numbered anew.
        data = source.load()
        pinned = c.keep_split(tmp_path / "kept", source, split, data)
        now = sides(pinned, data)
        assert (pinned == split) == (step == 0)
        assert all(known.setdefault(key, side) == side for key, side in now.items())
        if split.sealed:
            assert abs(list(now.values()).count("sealed") / len(now) - split.sealed) < 0.1
        added = table(rng.random(40), rng, people).replace({"colour": {"red": f"blue {step}"}})
        frame = pd.concat([frame, added, removed], ignore_index=True).sample(frac=1, random_state=1)
        frame, removed = frame[30:].copy(), frame[:30]
        frame.loc[frame.index[:10], "label"] = "a"


@pytest.mark.parametrize("with_ids", [False, True])
def test_a_corrected_sample_is_known_by_its_id_or_its_line(tmp_path, with_ids):
    rng, source = np.random.default_rng(0), DataSource(tmp_path / "a.csv")
    frame = table(rng.random(100), rng).assign(size=1.5)
    frame = frame.assign(id=[f"case {n}" for n in range(100)]) if with_ids else frame
    frame.to_csv(source.path, index=False)
    before = sides(c.keep_split(tmp_path / "kept", source, SPLITS[0]), source.load())
    changed = frame.assign(size=2.5, label=frame.label.to_numpy()[::-1])
    changed[:: -1 if with_ids else 1].to_csv(source.path, index=False)
    assert sides(c.keep_split(tmp_path / "kept", source, SPLITS[0]), source.load()) == before


def survey(rng, count=300):
    """Many of its rows are alike."""
    frame = pd.DataFrame(rng.integers(1, 4, (count, 5))).add_prefix("q")
    return frame.assign(id=[f"S{n}" for n in range(count)], label=rng.choice(list("ab"), count))


def sealed_ids(source, path=None):
    data = source.load()
    split = c.keep_split(path, source, SPLITS[0], data) if path else SPLITS[0]
    return set(data.ids[split.unsealed(data).test])


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_are_alike_are_told_apart_by_their_ids(tmp_path, seed):
    rng, source = np.random.default_rng(seed), DataSource(tmp_path / "a.csv", inputs="q0,q1,q2")
    frame = survey(rng)
    frame.to_csv(source.path, index=False)
    before = sealed_ids(source, tmp_path / "kept")
    assert sealed_ids(replace(source, inputs="q0,q3,q4"), tmp_path / "kept") == before
    edited = rng.permutation(60)
    frame.loc[edited[:25], "label"], frame.loc[edited[25:], "q1"] = "a", 2
    (frame.sample(frac=1, random_state=seed) if seed % 2 else frame).to_csv(
        source.path, index=False
    )
    assert sealed_ids(source, tmp_path / "kept") == before


def test_choosing_other_inputs_moves_no_sample(tmp_path):
    rng, source = np.random.default_rng(0), DataSource(tmp_path / "a.csv")
    measured = pd.DataFrame(rng.normal(size=(100, 3)).round(1)[rng.integers(100, size=300)])
    survey(rng)[["id", "label"]].join(measured.add_prefix("v")).assign(
        w=measured[0] * measured[1]
    ).to_csv(source.path, index=False)
    assert source.load().split_groups is not None
    assert sealed_ids(replace(source, inputs="v0")) == sealed_ids(source)


def test_a_run_without_the_seal_does_not_forget_it(tmp_path):
    frame, source = survey(np.random.default_rng(0)), DataSource(tmp_path / "a.csv")
    frame.to_csv(source.path, index=False)
    before = sealed_ids(source, tmp_path / "kept")
    frame[20:].to_csv(source.path, index=False)
    c.keep_split(tmp_path / "kept", source, Split())
    assert sealed_ids(source, tmp_path / "kept") == before - set(frame.id[:20])


def test_an_image_that_moves_to_another_class_stays_sealed(tmp_path):
    rng, source = np.random.default_rng(0), DataSource(tmp_path / "set")
    for number in range(40):
        (folder := tmp_path / "set" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(256, size=(6, 6), dtype=np.uint8)).save(
            folder / f"{number}.png"
        )

    def sealed():
        split = c.keep_split(tmp_path / "kept", source, SPLITS[0])
        data = source.load()
        return {name[2:]: name for name in data.origins[split.unsealed(data).test]}

    before = sealed()
    for name in list(before.values())[:3]:
        (tmp_path / "set" / name).rename(tmp_path / "set/b" / name[2:])
    assert sealed().keys() == before.keys() and sealed() != before


def test_another_seed_deals_the_open_samples_anew_but_opens_no_sealed_one(tmp_path):
    rng, source = np.random.default_rng(0), DataSource(tmp_path / "a.csv")
    frame, found = table(rng.random(200), rng), []
    for rows, seed in ((frame, 0), (frame[20:], 1)):
        rows.to_csv(source.path, index=False)
        split = c.keep_split(tmp_path / "kept", source, Split(seed=seed, sealed=0.2))
        found.append(sides(split, source.load()))
    moves = {(found[0][key], side) for key, side in found[1].items() if found[0][key] != side}
    assert moves == {("trains", 0), (0, "trains")}
    with pytest.raises(InputError, match="sealed with another share"):
        c.keep_split(tmp_path / "kept", source, Split(sealed=0.3))


def test_a_pinned_split_travels_with_its_job(tmp_path):
    rng, source = np.random.default_rng(0), DataSource(tmp_path / "a.csv")
    frame = table(rng.random(120), rng)
    for rows in (frame, frame[9:]):
        rows.to_csv(source.path, index=False)
        split = c.keep_split(tmp_path / "kept", source, SPLITS[0])
    result, names = c.run(Job(source, "fisher", split=split)), {}
    exec(c.as_python(result.job), names)
    for again in (names["result"], c.run(Job.from_json(result.job.to_json()))):
        assert np.array_equal(again.scores.rows, result.scores.rows)
    assert c.as_command(result.job) is None  # It needs a job file.
    for text in (split.sides, "no base64"):
        with pytest.raises(InputError, match="not of these 150"):
            replace(split, sides=text, sealed_sides=None).apply(c.load("example:iris"))


def test_the_hashes_that_studies_store_never_change():
    X = np.array([[1.5, 0], [np.nan, 1]])
    data = c.Dataset(X, np.array(["a", "7"]), categories={1: ("red", "blue")})
    images = c.Dataset(np.arange(8, dtype=np.uint8).reshape(2, 4), np.array([7, 8]), (2, 2))
    stored = [int(part[1]) for part in (*identities(data), identities(images).inputs)]
    assert stored == [
        10905525725756348110,
        13551971217029521012,
        7191089600892374487,
        2712841126772240114,
    ]
    assert identities(images).labels[0] == identities(data).labels[1]
