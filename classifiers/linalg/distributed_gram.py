"""One Gram matrix from all the rows: here, or in parts on a cluster's workers."""

from dataclasses import replace
from typing import Any

import numpy as np

from classifiers.data.rows import slices
from classifiers.execution import context
from classifiers.execution.device import array, on_gpu
from classifiers.execution.sizes import TILE_ROWS
from classifiers.linalg.features import Features, Units
from classifiers.linalg.gram import Gram
from classifiers.linalg.quantizer import Quantizer

WORTH_SENDING = 2e11  # Multiplications. Fewer are done before their rows would have arrived.
# A part's sum must cost more than sending its Gram matrix, whatever that matrix's size.
FEWEST_ROWS = 16 * TILE_ROWS


def summed(
    quantizer: Quantizer, features: Features, targets: np.ndarray, centred: bool, exact: np.ndarray
) -> Gram:
    cluster, count = context.current().cluster, features.count
    large = count * features.width**2 / 2 >= WORTH_SENDING and count >= 2 * FEWEST_ROWS
    if cluster is None or on_gpu() or not large:
        gram = Gram(quantizer, targets.shape[1], centred)
        gram.add_all(features, targets, exact)
        return gram
    # Whole tiles, so that the same rows are rounded together as on one machine.
    size = max(FEWEST_ROWS, -(-count // (len(cluster.workers()) * TILE_ROWS)) * TILE_ROWS)

    def inputs(part: slice) -> np.ndarray:
        own = features.subset(np.arange(part.start, part.stop))
        return np.concatenate([array(own.inputs(block)) for block in own.blocks()])

    calls = (
        (quantizer, inputs(part), features.units, targets[part], centred, exact - part.start)
        for part in slices(count, size)
    )
    return cluster.total(_part, calls)


def _part(quantizer: Quantizer, inputs: np.ndarray, units: Units, *rest: Any) -> Gram:
    features = replace(Features.of(inputs), width=len(quantizer.shift), units=units)
    return summed(quantizer, features, *rest)
