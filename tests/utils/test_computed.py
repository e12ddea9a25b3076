import pytest

from classifiers import InputError
from classifiers.utils import computed


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("REML_CACHE", str(tmp_path))
    return tmp_path


def test_what_went_unused_the_longest_goes_first(monkeypatch):
    monkeypatch.setenv("REML_CACHE_LIMIT", "1")
    keys = [bytes([number]) for number in range(250)]
    for start in range(0, 250, 10):
        computed.remember({key: key * 6144 for key in keys[start : start + 10]})
        computed.recall(keys[:1])
    kept = computed.recall(keys)
    assert {keys[0], keys[-1]} <= set(kept) and keys[1] not in kept
    assert all(value == key * 6144 for key, value in kept.items())
    assert 0.7 < len(kept) * 6144 / 2**20 < 1 and computed.size() < 1.1 * 2**20


def test_clearing():
    computed.remember({b"key": b"value"})
    computed.clear()
    assert computed.size() == 0 and computed.recall([b"key"]) == {}


def test_a_damaged_cache_starts_anew(folder):
    (folder / "computed.sqlite").write_bytes(b"no database" * 1000)
    assert computed.recall([b"key"]) == {}
    computed.remember({b"key": b"value"})
    assert computed.recall([b"key"]) == {b"key": b"value"}


def test_work_goes_on_where_no_cache_can_be_made(folder, monkeypatch):
    (folder / "file").touch()
    monkeypatch.setenv("REML_CACHE", str(folder / "file/cache"))
    computed.remember({b"key": b"value"})
    assert computed.recall([b"key"]) == {}


def test_a_mistyped_limit(monkeypatch):
    monkeypatch.setenv("REML_CACHE_LIMIT", "2GB")
    with pytest.raises(InputError, match="number of MiB"):
        computed.remember({})
