import numpy as np
import pytest

from classifiers import Job, Split, load, run


@pytest.fixture(scope="module")
def mnist(real_data):
    return load(real_data / "mnist")


@pytest.mark.parametrize("model", ["elm", "ml-elm", "re-ml-elm"])
def test_defaults_reach_95_per_cent_on_orl(fast_processor, real_data, model):
    data = load(real_data / "orl")
    assert (data.X.shape, data.X.dtype, data.image_shape) == ((400, 10304), np.uint8, (112, 92))
    jobs = [Job("orl", model, split=Split(folds=5, seed=seed), seed=seed) for seed in range(2)]
    assert np.mean([run(job, data).accuracy for job in jobs]) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "hidden", "seeds", "least"),
    [("elm", 5000, 3, 0.972), ("re-ml-elm", (700, 5000), 1, 0.985)],
)
def test_mnist(fast_processor, mnist, model, hidden, seeds, least):
    """The ELM's seeds differ by 0.3 points, so it is judged on their mean."""
    jobs = (Job("mnist", model, parameters={"hidden": hidden}, seed=n) for n in range(seeds))
    results = [run(job, mnist) for job in jobs]
    assert (results[0].n_train, len(results[0].y_true)) == (60_000, 10_000)
    assert sum(result.accuracy for result in results) / seeds >= least
    for result in results:
        assert result.probabilities.max(1).mean() == pytest.approx(result.accuracy, abs=0.01)
