import numpy as np
import pytest

from classifiers import Job, Split, load, run


@pytest.fixture(scope="module")
def mnist(real_data):
    return load(real_data / "mnist")


@pytest.mark.parametrize("model", ["elm", "ml-elm", "re-ml-elm"])
def test_defaults_reach_95_per_cent_on_orl(real_data, model):
    data = load(real_data / "orl")
    assert (data.X.shape, data.X.dtype, data.image_shape) == ((400, 10304), np.uint8, (112, 92))
    jobs = [Job("orl", model, split=Split(folds=5, seed=seed), seed=seed) for seed in range(2)]
    assert np.mean([run(job, data).accuracy for job in jobs]) >= 0.95


@pytest.mark.parametrize(
    ("model", "hidden", "least"), [("elm", 5000, 0.972), ("re-ml-elm", (700, 5000), 0.985)]
)
def test_mnist(mnist, model, hidden, least):
    result = run(Job("mnist", model, parameters={"hidden": hidden}), mnist)
    assert (result.n_train, len(result.truth)) == (60_000, 10_000)
    assert result.accuracy >= least
    assert result.probabilities.max(1).mean() == pytest.approx(result.accuracy, abs=0.01)
