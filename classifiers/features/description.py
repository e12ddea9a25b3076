"""The pretrained features in words, as a paper's section on methods would have them."""

from classifiers.features import weights
from classifiers.features.network import N_FEATURES, SIDE


def features_in_words(*, has_regions: bool) -> str:
    """Return sentences on how images became features, with the network's source."""
    subject = "Each image, and each region cut from it," if has_regions else "Each image"
    return (
        f"{subject} was stretched from its original to {SIDE}×{SIDE} pixels, and turned into "
        f"{N_FEATURES:,} features by the pretrained network {weights.TITLE} ({weights.CREDIT}). "
        "The network was not trained further."
    )
