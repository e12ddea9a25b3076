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
    "Look": "figures.look",
    "MLELMClassifier": "models.ml_elm",
    "MLPClassifier": "models.mlp",
    "Model": "experiment.model",
    "NaiveBayesClassifier": "models.naive_bayes",
    "PCAStep": "preprocessing.pca",
    "REMLELMClassifier": "models.re_ml_elm",
    "RegionEnhancer": "regions.enhancer",
    "Result": "experiment.result",
    "SVMClassifier": "models.svm",
    "Split": "evaluation.splits",
    "TableEncoder": "preprocessing.encoding",
    "as_command": "experiment.scripts",
    "as_python": "experiment.scripts",
    "classify_sketch": "experiment.sketch",
    "compare": "experiment.comparison",
    "cross_validated": "experiment.questions",
    "decision_regions": "experiment.questions",
    "estimate": "experiment.estimate",
    "export_onnx": "storage.onnx.export",
    "fit": "experiment.runner",
    "importance": "experiment.questions",
    "learning_curve": "experiment.questions",
    "load": "data.source",
    "load_model": "storage.models",
    "occlusion": "experiment.occlusion",
    "open_study": "storage.study",
    "read_boxes": "regions.supplied",
    "refit": "experiment.model",
    "region_test": "experiment.region_test",
    "ridge_path": "experiment.ridge_path",
    "run": "experiment.runner",
    "save_figure": "figures.catalogue",
    "save_figures": "figures.catalogue",
    "save_model": "storage.models",
    "save_report": "figures.report",
    "save_tables": "figures.sheets",
    "tune": "experiment.search",
    "using": "venue",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
