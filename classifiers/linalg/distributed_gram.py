"""This module sums the Gram matrix of all the rows: here, or in shares on a cluster's workers.

HᵀH is a sum over the rows, so the Gram matrices of the shares add up to that of the whole.
"""

from dataclasses import replace
from math import ceil

import numpy as np

from classifiers.data.rows import slices
from classifiers.execution import context
from classifiers.execution.device import array, on_gpu
from classifiers.execution.sizes import TILE_ROWS
from classifiers.linalg.features import Features, Units
from classifiers.linalg.gram import Gram
from classifiers.linalg.quantizer import Quantizer

WORTH_SENDING = 2e11  # Multiplications. Fewer are done before their rows would have arrived.
# A share's sum must cost more than sending its Gram matrix, whatever that matrix's size.
_MIN_SHARE_ROWS = 16 * TILE_ROWS


def sum_gram(
    quantizer: Quantizer,
    features: Features,
    targets: np.ndarray,
    centred: bool,
    exact_rows: np.ndarray,
) -> Gram:
    """Return the unfinished sums HᵀH and HᵀT, from the cluster if there is one and it pays.

    `targets` is (n_samples, n_targets). The rows whose indices are in `exact_rows` are never
    rounded to int8.
    """
    cluster = context.current().cluster
    n_samples = features.n_samples
    work = n_samples * features.n_features**2 / 2
    is_worth_sending = work >= WORTH_SENDING and n_samples >= 2 * _MIN_SHARE_ROWS
    if cluster is None or on_gpu() or not is_worth_sending:
        gram = Gram(quantizer, targets.shape[1], centred)
        gram.add_all(features, targets, exact_rows)
        return gram

    # Whole tiles, so that the same rows are rounded together as on one machine.
    tiles_per_worker = ceil(n_samples / (len(cluster.workers()) * TILE_ROWS))
    share_rows = max(_MIN_SHARE_ROWS, tiles_per_worker * TILE_ROWS)
    # A generator, so that each share's inputs are read only when they are sent.
    arguments = (
        (
            quantizer,
            _read_inputs(features, rows),
            features.units,
            targets[rows],
            centred,
            exact_rows - rows.start,
        )
        for rows in slices(n_samples, share_rows)
    )
    return cluster.total(_sum_share, arguments)


def _read_inputs(features: Features, rows: slice) -> np.ndarray:
    """Return some rows' inputs as one array (n_rows, n_inputs), which can be sent to a worker."""
    share = features.subset(np.arange(rows.start, rows.stop))
    return np.concatenate([array(share.inputs(block)) for block in share.blocks()])


def _sum_share(
    quantizer: Quantizer,
    inputs: np.ndarray,
    units: Units,
    targets: np.ndarray,
    centred: bool,
    exact_rows: np.ndarray,
) -> Gram:
    """Return the sums of one share of the rows. This runs on a worker, which has no cluster.

    `exact_rows` counts from the share's first row, and indices outside the share are ignored.
    """
    features = replace(Features.of(inputs), n_features=len(quantizer.shift), units=units)
    return sum_gram(quantizer, features, targets, centred, exact_rows)
