"""Classifiers, regions and experiments of the REML Toolbox.

Names resolve on first use, so that importing the package loads neither scikit-learn nor torch.
"""

from importlib import import_module
from typing import Any

from classifiers.models.registry import MODELS

_HOMES = {
    "DataSource": "io.source",
    "Dataset": "data.dataset",
    "InputError": "utils.errors",
    "Job": "core.job",
    "Look": "reporting.figures.look",
    "Model": "core.model",
    "PCAStep": "preprocessing.pca",
    "PretrainedFeatures": "features.step",
    "RegionEnhancer": "regions.enhancer",
    "Result": "core.result",
    "Split": "evaluation.splits",
    "TableEncoder": "preprocessing.encoding",
    "as_command": "reporting.scripts",
    "as_python": "reporting.scripts",
    "classify_sketch": "inspection.sketch",
    "compare": "model_selection.comparison",
    "cross_validated": "model_selection.cross_validation",
    "decision_regions": "inspection.decision_regions",
    "estimate": "core.estimate",
    "export_onnx": "storage.onnx_export",
    "fetch_weights": "features.weights",
    "fit": "core.runner",
    "importance": "inspection.importance",
    "keep_split": "storage.splits",
    "learning_curve": "model_selection.learning_curve",
    "load": "io.source",
    "load_model": "storage.models",
    "occlusion": "inspection.occlusion",
    "open_study": "storage.study",
    "read_boxes": "regions.annotations",
    "refit": "core.model",
    "region_test": "model_selection.region_test",
    "ridge_path": "model_selection.ridge_path",
    "run": "core.runner",
    "save_figure": "reporting.figures.catalogue",
    "save_figures": "reporting.figures.catalogue",
    "save_model": "storage.models",
    "save_report": "reporting.report",
    "save_tables": "reporting.table_export",
    "tune": "model_selection.search",
    "using": "execution.context",
}


def _homes() -> dict[str, str]:
    """Return the module of every public name: those above, and each registered classifier's."""
    homes = {name: f"{__name__}.{module}" for name, module in _HOMES.items()}
    for entry in MODELS.values():
        module, name = entry.home.split(":")
        homes[name] = module
    return homes


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    homes = _homes()
    if name not in homes:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(homes[name]), name)


def __dir__() -> list[str]:
    return sorted(_homes())
