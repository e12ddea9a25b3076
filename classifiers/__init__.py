"""Classifiers, regions and experiments of the REML Toolbox.

Names resolve on first use, so that importing the package loads neither scikit-learn nor torch.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "CNNClassifier": "models.cnn",
    "ConvELMClassifier": "models.conv_elm",
    "DBNClassifier": "models.dbn",
    "DataSource": "data.source",
    "Dataset": "data.dataset",
    "ELMClassifier": "models.elm",
    "ELMLRFClassifier": "models.elm_lrf",
    "FisherClassifier": "models.fisher",
    "HELMClassifier": "models.h_elm",
    "InputError": "errors",
    "Job": "experiment.job",
    "LeastSquaresClassifier": "models.least_squares",
    "MLELMClassifier": "models.ml_elm",
    "MLPClassifier": "models.mlp",
    "NaiveBayesClassifier": "models.naive_bayes",
    "PCAStep": "preprocessing.pca",
    "REMLELMClassifier": "models.re_ml_elm",
    "RegionEnhancer": "regions.enhancer",
    "Result": "experiment.result",
    "SVMClassifier": "models.svm",
    "Split": "evaluation.splits",
    "TableEncoder": "preprocessing.encoding",
    "fit": "experiment.runner",
    "occlusion": "experiment.occlusion",
    "read_boxes": "regions.supplied",
    "region_test": "experiment.region_test",
    "load": "data.source",
    "run": "experiment.runner",
    "save_figure": "figures.catalogue",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
