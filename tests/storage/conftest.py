from dataclasses import replace

import pytest

import classifiers as c
from classifiers.models.registry import MODELS


@pytest.fixture(scope="session")
def few_digits():
    data = c.load("example:digits")
    return replace(data, X=data.X[:300], y=data.y[:300], origins=None)


@pytest.fixture(scope="session")
def trained(few_digits):
    """Every classifier: plain, and with regions and, where it can have it, PCA."""
    found = {}
    for name, entry in MODELS.items():
        found[name] = c.fit(c.Job("", name, preset="fast"), few_digits)
        regions, pca = ["rect:1,2,4,5@2", "centre"], None if entry.needs_images else 20
        job = c.Job("", name, preset="fast", regions=regions, pca=pca)
        found[f"{name}+"] = c.fit(job, few_digits)
    return found
