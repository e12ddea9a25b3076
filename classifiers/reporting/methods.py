"""What a run's classifier was given of photographs, for a paper's section on methods."""

from classifiers.core.result import Result
from classifiers.data.shapes import shape_text
from classifiers.features import weights
from classifiers.features.description import features_in_words

_REFERENCE = (
    'Oquab et al. (2023), "DINOv2: learning robust visual features without supervision", '
    "arXiv:2304.07193."
)


def feature_facts(result: Result) -> dict[str, str]:
    """Return what the run's features were, by titles. A table and small images' pixels get none."""
    if result.features == "pretrained":
        return {
            "Features": "pretrained",
            "Method": features_in_words(has_regions=bool(result.regions)),
            "Weights": f"{weights.NAME}, under the licence {weights.LICENCE}.",
            "Reference": _REFERENCE,
        }
    if result.has_photographs and result.image_shape:
        size = shape_text(result.image_shape[:2])
        return {
            "Features": "pixels",
            "Method": f"The classifier was given each image's pixels, at {size}, and no pretrained "
            "features.",
        }
    return {}
