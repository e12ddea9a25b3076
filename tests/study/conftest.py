import pandas as pd
import pytest

from classifiers import DataSource, load
from classifiers.storage.run_store import Store
from classifiers.study import operations
from classifiers.study.settings import read_forms
from classifiers.study.study import Study


@pytest.fixture
def new_study(tmp_path_factory):
    """Makes a study with Fisher chosen and, if a path is given, that data open."""

    def make(path=None):
        study = Study(Store(tmp_path_factory.mktemp("runs")))
        study.settings.take_forms(read_forms(["fisher", "elm"]))
        study.settings.choose_model("fisher")
        if path is not None:
            study.open(DataSource(str(path)))
        return study

    return make


@pytest.fixture
def train():
    """Trains the study's job, or another, and gives the new run and its result."""

    def train(study, job=None):
        result = operations.train(job or study.job(), study.data.dataset, study.history.store)
        return study.history.add(result, study.drawing), result

    return train


@pytest.fixture
def wine_file(tmp_path):
    wine = load("example:wine")
    table = pd.DataFrame(wine.X, columns=wine.columns).assign(label=wine.y)
    table.to_csv(tmp_path / "wine.csv", index=False)
    return tmp_path / "wine.csv"
