"""The tasks that use a trained model: questions about it, new samples, and saving it.

Models bring scikit-learn, which the window does without, so they are imported inside.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.predictions import Predictions
from classifiers.data.shared import SharedDataset
from classifiers.storage.run_store import Store
from classifiers.storage.study_state import Run
from classifiers.utils import progress
from reml_gui.workers.tasks import Question, Value

if TYPE_CHECKING:
    from classifiers.core.model import Model
    from classifiers.core.runner import Fitted


@dataclass(frozen=True)
class StoredRun:
    """This is a run with all that a worker needs to open it."""

    run: Run
    store: Store
    shared: SharedDataset | None  # Its data, if the task needs that.

    def fitted(self) -> "Fitted":
        """Return the run with its data and its tested model."""
        from classifiers.study import operations

        assert self.shared
        return operations.reopen(self.run, self.shared.open(), self.store)

    def final_model(self, *, everything: bool = False) -> "Model":
        """Return the model that is tried and saved."""
        from classifiers.study import operations

        data = self.shared.open() if self.shared else None
        return operations.final_model(self.run, data, self.store, everything=everything)


def answer(question: Question[Value], stored: StoredRun) -> Value:
    """Return the answer to a question about a run."""
    return question(stored.fitted())


def describe_model(model_path: str) -> str:
    """Return what a saved model takes and gives."""
    from classifiers.storage.models import open_model

    return open_model(model_path).describe()


def classify_by_file(model_path: str, path: str, transpose: bool) -> Predictions:
    """Classify a file or folder with a saved model."""
    from classifiers.storage.models import open_model

    predictions = _classify(open_model(model_path), path, transpose)
    return replace(predictions, files=(*predictions.files, model_path))


def classify_by_run(stored: StoredRun, path: str, transpose: bool) -> Predictions:
    """Classify a file or folder with a run's model."""
    return _classify(stored.final_model(), path, transpose)


def classify_sketch(stored: StoredRun, strokes: list[np.ndarray]) -> Predictions:
    """Classify a drawing with a run's model."""
    from classifiers.inspection import sketch

    return sketch.classify_sketch(stored.fitted(), strokes, stored.final_model())


def save_model(stored: StoredRun, path: str, everything: bool) -> str:
    """Save a run's model, as ONNX if the path ends so. Return how that was checked, if it was.

    With `everything`, it is first trained again on all the data.
    """
    model = stored.final_model(everything=everything)
    if path.lower().endswith(".onnx"):
        from classifiers.storage.onnx_export import export_onnx

        return export_onnx(model, path)
    from classifiers.storage import models

    models.save_model(model, path)
    return ""


def _classify(model: "Model", path: str, transpose: bool) -> Predictions:
    with progress.stage("Classifying"):
        return model.apply(model.read(path, transpose=transpose))
