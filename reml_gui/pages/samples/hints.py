"""The line above the samples, which says what is shown or what to do next."""

from classifiers.models.registry import MODELS
from reml_gui.state.controller import StudyController
from reml_gui.state.regions import Regions


def hint_for(controller: StudyController) -> str:
    """Return the hint for the open data, its regions and the chosen classifier."""
    settings = controller.study.settings
    if controller.data.training is None:
        return ""
    if controller.regions.shape is None:
        n_training = len(controller.data.training.rows)
        return f"The {n_training:,} training samples. Class counts are for the whole data."
    if controller.finding.stage:
        return f"{controller.finding.stage}…"
    if not settings.chosen.use_regions:
        return f"{MODELS[settings.model].title} uses regions only if you tick Use regions."
    return _editing_hint(controller.regions)


def _editing_hint(regions: Regions) -> str:
    """Return which region is selected, or how to get one."""
    if regions.selected is None:
        return "Drag on the image to draw a region."
    if regions.is_default:
        return "Drag to replace the dashed default region."
    crop = regions.current_crop
    if crop is None:
        return f"Region {regions.selected + 1} of {len(regions.boxes)} is selected."
    if not crop.moves:
        return "Proposed from the training set."
    if regions.sample is None:
        return f"Region '{crop.name}'. Click an image to correct it."
    return f"Region '{crop.name}'. Drag to correct it."
