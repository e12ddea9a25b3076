"""Classifiers, regions and experiments of the REML Toolbox.

Names resolve on first use, so that importing the package loads neither scikit-learn nor torch.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "DataSource": "io.source",
    "Dataset": "data.dataset",
    "InputError": "errors",
    "Job": "experiment.job",
    "Look": "figures.look",
    "Model": "experiment.model",
    "PCAStep": "preprocessing.pca",
    "RegionEnhancer": "regions.enhancer",
    "Result": "experiment.result",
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
    "keep_split": "storage.splits",
    "learning_curve": "experiment.questions",
    "load": "io.source",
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


def _homes() -> dict[str, str]:
    from classifiers.models.registry import MODELS

    registered = (entry.home.split(":") for entry in MODELS.values())
    own = {name: f"{__name__}.{module}" for name, module in _HOMES.items()}
    return own | {name: module for module, name in registered}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name not in (homes := _homes()):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(homes[name]), name)


def __dir__() -> list[str]:
    return sorted(_homes())
