import shutil

import pytest

from classifiers import InputError, fetch_weights
from classifiers.features import weights
from classifiers.utils import progress


@pytest.fixture
def served(no_weights):
    """Where the local server would have the weights."""
    (no_weights.folder / "dinov2-small").mkdir()
    return no_weights.folder / "dinov2-small/model.safetensors"


def test_they_are_downloaded_once_with_progress(real_weights, no_weights, served):
    shutil.copy(real_weights, served)
    shares = []
    with progress.listen(lambda stage, done: shares.append(done)):
        assert weights.require_weights().is_relative_to(no_weights.cache)
    assert len(set(shares)) > 100 and shares == sorted(shares)
    assert weights.read_weights() == real_weights.read_bytes()
    assert len(no_weights.requests) == 1


def test_another_file_from_the_server_is_not_kept(served):
    served.write_bytes(b"other weights")
    with pytest.raises(weights.NoWeights, match="wrong checksum"):
        fetch_weights()
    assert not weights.has_weights()


def test_nothing_is_asked_of_the_server_where_downloads_need_consent(no_weights):
    with weights.without_downloads(), pytest.raises(weights.NoWeights, match="not been download"):
        weights.require_weights()
    assert no_weights.requests == []


def test_from_a_folder(real_weights, no_weights):
    fetch_weights(real_weights.parent)
    assert weights.read_weights() == real_weights.read_bytes()
    assert no_weights.requests == []


def test_a_folder_with_other_weights_or_none(no_weights, tmp_path):
    with pytest.raises(InputError, match="Cannot read the weights"):
        fetch_weights(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(InputError, match="holds other weights"):
        fetch_weights(tmp_path)
    assert not weights.has_weights()


def test_weights_that_were_damaged_later_are_not_used(no_weights):
    (no_weights.cache / "dinov2-small").mkdir()
    (no_weights.cache / "dinov2-small/model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="is damaged"):
        weights.read_weights()
