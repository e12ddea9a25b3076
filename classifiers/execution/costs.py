"""The one cost model: how long work will take, and how much memory, before it starts.

A classifier or a step counts its work (multiplications, weights, machines) and asks here for
seconds and bytes. Seconds are those of the processor in the manual's benchmarks, on which the rates
and factors were measured; `slowness` converts them. Bytes are beyond the data itself.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from timeit import repeat

import numpy as np

from classifiers.execution import sizes

# Multiplications a second, in large matrix products.
_RATES = {"float64": 6e10, "float32": 1.6e11, "bfloat16": 3e11, "int8": 7.5e11}
_NUMPY_FLOAT32_RATE = 1.9e11  # In the product that `slowness` times.
_VALUE_SECONDS = 1e-9  # For the few passes that a computed value gets.
_EIGEN_SECONDS = 1.2e-10  # Times the cube of the matrix's size.
# What one call costs, however small its work.
_LINEAR_MACHINE_SECONDS = 5e-3
_SVM_MACHINE_SECONDS = 6e-5
_TRAINING_STEP_SECONDS = 4e-4
_RBM_STEP_SECONDS = 3e-4
_PILOT_SECONDS = 0.07
_NETWORK_SECONDS = 0.025  # For one image.
_DECODING_SECONDS = 1e-9  # For one pixel of a JPEG file.

_ITEM_BYTES = {"float64": 8, "float32": 4, "bfloat16": 2}
_NETWORK_BYTES = 300 * 2**20  # While it is being built.
_WORKSPACE_BYTES = 2**25  # For a few blocks of rows.

# Starting CUDA takes a second or two, so shorter work stays on the processor.
GPU_FIT_SECONDS = 2.0
GPU_PREDICT_VALUES = 2**22


@cache
def slowness() -> float:
    """Return how many times longer this computer takes than the benchmarks' processor."""
    size = 768
    matrix = np.ones((size, size), np.float32)
    out = np.ones_like(matrix)
    best_seconds = min(repeat(lambda: np.matmul(matrix, matrix, out=out), number=1, repeat=7))
    return best_seconds * _NUMPY_FLOAT32_RATE / size**3


def product_seconds(multiplications: float, precision: str) -> float:
    """Return the seconds of large matrix products in this precision."""
    return multiplications / _RATES[precision]


def pass_seconds(n_values: float, n_passes: float = 1) -> float:
    """Return the seconds of simple passes over values, such as scaling or drawing them."""
    return n_passes * n_values * _VALUE_SECONDS


def eigen_seconds(size: int) -> float:
    """Return the seconds of the eigendecomposition of a symmetric matrix."""
    return _EIGEN_SECONDS * size**3


def feature_precision(precision: str) -> str:
    """Return the precision of the products around a Gram matrix that is summed in `precision`."""
    return "float64" if precision == "float64" else "float32"


def weight_count(widths: Sequence[int]) -> int:
    """Return the number of weights between dense layers of these widths, the input's first."""
    return sum(n_inputs * n_units for n_inputs, n_units in pairwise(widths))


def simple_fit_seconds(n_samples: int, n_features: int) -> float:
    """Return the seconds of a fit that only reads its samples a few times."""
    return pass_seconds(n_samples * n_features, n_passes=3)


def simple_fit_memory(n_samples: int, n_features: int, n_classes: int) -> int:
    """Return the bytes of a fit that holds a number a class for each sample and each feature."""
    return 8 * n_classes * (n_samples + n_features) + _WORKSPACE_BYTES


# Steps before the classifier


def scaling_seconds(n_samples: int, n_features: int) -> float:
    """Return the seconds to fit a scaler and apply it."""
    return pass_seconds(n_samples * n_features, n_passes=2)


def pilot_seconds(n_samples: int, n_features: float, n_units: int) -> float:
    """Return the seconds of the small ELMs that choose a scaling."""
    return _PILOT_SECONDS + pass_seconds((n_samples + n_units) * n_features, n_passes=20)


def pca_seconds(n_samples: int, n_features: int, n_components: int) -> float:
    """Return the seconds to find principal components and project the samples on them."""
    size = min(n_samples, n_features)
    n_values = n_samples * n_features
    products = product_seconds(n_values * (size / 2 + n_components), "float64")
    return products + pass_seconds(n_values, n_passes=6) + eigen_seconds(size)


def pca_memory(n_samples: int, n_features: int) -> int:
    """Return the bytes that finding principal components takes."""
    rank = min(n_samples - 1, n_features)
    n_rows_held = min(n_samples, max(rank + 1, sizes.FLOAT_ROWS))
    return 8 * (5 * rank**2 + 3 * n_rows_held * n_features)


def rough_pca_seconds(n_samples: int, n_features: int, largest_exact: int) -> float:
    """Return the seconds to find the strongest components of float32 rows, roughly."""
    size = min(n_samples, n_features)
    products = product_seconds(n_samples * n_features * size, "float32")
    return products + eigen_seconds(min(size, largest_exact))


def rough_pca_memory(n_samples: int, n_features: int) -> int:
    """Return the bytes to find the strongest components of float32 rows, with those rows."""
    return 12 * n_samples * n_features + 40 * min(n_samples, n_features) ** 2


# The ridge solve, and the classifiers that end in it


def ridge_seconds(
    n_samples: int,
    n_features: int,
    row_work: float,
    n_targets: int,
    precision: str,
    n_strong: int = 0,
) -> float:
    """Return the seconds of `fit_ridge`, if a row's features take `row_work` multiplications.

    `n_strong` is how many strong directions the quantizer is likely to take out.
    """
    size = min(n_samples, n_features)
    is_dual = n_samples <= n_features
    gram_precision = "float64" if is_dual else precision

    quantizing = 0.0
    if gram_precision != "float64":
        quantizing = 0.1 + pass_seconds(n_features * n_targets, n_passes=300)
        if n_strong:
            quantizing += 0.3
            row_work += 1.5 * n_strong * n_features + 0.05 * n_features**2

    features = product_seconds(n_samples * row_work, feature_precision(precision))
    features += pass_seconds(n_samples * n_features)
    if is_dual:
        features *= 2  # They are computed again for the weights.
    summing = product_seconds(n_samples * n_features * (size / 2 + 2 * n_targets), gram_precision)

    if sizes.tries_every_ridge(size, precision):
        n_loo_scores = n_targets * min(n_samples, sizes.EIGEN_SIZE)
        solving = eigen_seconds(size) + pass_seconds(n_loo_scores, n_passes=200)
    else:
        n_factorisations = 1 if n_samples >= 3 * n_features else 3
        work = n_factorisations * size**2 * (size / 6 + sizes.LOO_ROWS)
        solving = product_seconds(work, feature_precision(gram_precision))
    return features + quantizing + summing + solving


def ridge_memory(
    n_samples: int, n_features: int, n_inputs: int, n_targets: int, precision: str
) -> int:
    """Return the peak bytes of `fit_ridge`, whose features are computed from `n_inputs` a row."""
    size = min(n_samples, n_features)
    item = _ITEM_BYTES[feature_precision(precision)]
    if sizes.tries_every_ridge(size, precision):
        system = 6 * 8 * size**2  # The matrix, its eigenvectors, and LAPACK's workspace.
    else:
        system = (4 if precision == "int8" else 8) * size**2
    targets = 8 * n_targets * (3 * n_features + 2 * n_samples)
    loo_vectors = 5 * 8 * size * min(n_samples, sizes.LOO_ROWS)

    if n_samples <= n_features:
        blocks = n_samples * (2 * item * n_inputs + 3 * 8 * sizes.TILE_COLUMNS)
    else:
        n_rows = min(n_samples, sizes.block_rows(n_inputs))
        column = n_rows if precision == "int8" else item * min(n_rows, sizes.FLOAT_ROWS)
        blocks = column * n_features + 2 * item * n_rows * n_inputs
    return system + targets + loo_vectors + blocks


def linear_seconds(
    n_machines: int, n_samples: int, n_features: int, n_targets: int, precision: str
) -> float:
    """Return the seconds to fit linear machines, each on `n_samples`."""
    solving = ridge_seconds(n_samples, n_features, 0, n_targets, precision)
    return n_machines * (solving + _LINEAR_MACHINE_SECONDS)


def linear_memory(
    n_samples: int, n_features: int, n_classes: int, n_outputs: int, precision: str
) -> int:
    """Return the bytes of a linear fit that keeps weights and left-out scores of `n_outputs`."""
    solving = ridge_memory(n_samples, n_features, n_features, n_classes, precision)
    return solving + 2 * 8 * n_outputs * (n_features + min(n_samples, sizes.EIGEN_SIZE))


def layers_seconds(widths: Sequence[int], building_work: float, precision: str) -> float:
    """Return the seconds to draw an ELM's layers, and to do the multiplications that learn them."""
    drawing = pass_seconds(weight_count(widths), n_passes=10)
    return drawing + product_seconds(building_work, feature_precision(precision))


def layers_memory(widths: Sequence[int], precision: str) -> int:
    """Return the bytes of an ELM's layers, with a working copy."""
    return 2 * _ITEM_BYTES[feature_precision(precision)] * weight_count(widths)


def autoencoder_memory(
    n_samples: int, n_inputs: int, n_units: int, n_solved: int, precision: str
) -> int:
    """Return the bytes to learn an ML-ELM's layer, whose system has `n_solved` unknowns a row."""
    item = _ITEM_BYTES[feature_precision(precision)]
    inputs = min(n_samples, sizes.block_rows(n_inputs)) * n_inputs * (16 + item)
    hidden = 2 * item * min(n_samples, sizes.FLOAT_ROWS) * n_solved
    return 8 * (3 * n_solved**2 + 5 * n_inputs * n_units) + inputs + hidden


def sparse_layers_memory(n_samples: int, widths: Sequence[int], precision: str) -> int:
    """Return the bytes to learn an H-ELM's layers on `n_samples` that are held in memory."""
    widest_sparse = max(widths[1:-1], default=0)
    n_values = 3 * n_samples * max(widths[:-1]) + widest_sparse**2 + 6 * weight_count(widths)
    return _ITEM_BYTES[feature_precision(precision)] * n_values


def conv_layer_memory(n_samples: int, n_pixels: int, n_weights: int) -> int:
    """Return the bytes of a block of images and of the weights of a Conv. ELM's random layer."""
    return 4 * (min(n_samples, sizes.BLOCK_ROWS) * n_pixels + n_weights)


# Naive Bayes


def naive_bayes_seconds(n_samples: int, n_features: int, n_classes: int, n_scored: int) -> float:
    """Return the seconds to sum each class, and to score `n_scored` rows under each smoothing."""
    choosing = pass_seconds(n_classes * (n_features + n_scored), n_passes=200)
    return simple_fit_seconds(n_samples, n_features) + choosing


def naive_bayes_memory(n_features: int, n_classes: int, n_scored: int) -> int:
    """Return the bytes of the classes' sums, and of the `n_scored` rows that are held."""
    return 8 * n_features * (12 * n_classes + 3 * n_scored) + _WORKSPACE_BYTES


# The SVM


def svm_seconds(n_machines: int, n_samples: float, n_features: int, precision: str) -> float:
    """Return the seconds to fit two-class machines, each on `n_samples`.

    It is a rough guess, since it depends on how many samples turn out to be support vectors.
    """
    n_support = min(n_samples, 4 * n_samples**0.7)
    n_kernel_values = n_samples * n_support
    kernel = product_seconds(n_kernel_values * n_features, precision)
    kernel += pass_seconds(n_kernel_values, n_passes=3)
    solving = pass_seconds(n_support**2, n_passes=12)
    return n_machines * (kernel + solving + _SVM_MACHINE_SECONDS)


def svm_whole_kernel_memory(n_samples: int, n_features: int, precision: str) -> int:
    """Return the bytes of an SVM that computes the kernel matrix of all samples at once."""
    return 3 * _ITEM_BYTES[precision] * n_samples * n_features + 3 * 8 * n_samples**2


def svm_machine_memory(
    n_samples: int, n_features: int, n_working: int, n_cached: int, precision: str
) -> int:
    """Return the bytes of one machine, with its working set and its cached kernel values."""
    return _ITEM_BYTES[precision] * (n_samples * n_features + n_cached) + 20 * n_working**2


def svm_samples_memory(n_samples: int, n_features: int, n_classes: int, precision: str) -> int:
    """Return the bytes of an SVM's scaled samples, and of their weights in every machine."""
    return n_samples * (_ITEM_BYTES[precision] * n_features + 100 * n_classes)


# Networks that learn by gradient descent


def epoch_seconds(
    n_samples: int, batch: int, n_weights: int, row_work: int, row_values: int, precision: str
) -> float:
    """Return the seconds of a pass over the samples.

    Forwards, a sample takes `row_work` multiplications and gives rise to `row_values` values.
    """
    step = _TRAINING_STEP_SECONDS + pass_seconds(n_weights)
    sample = product_seconds(3 * row_work, precision) + pass_seconds(row_values, n_passes=0.7)
    return n_samples * (sample + step / batch)


def training_memory(
    n_samples: int, n_features: int, batch: int, n_weights: int, row_values: int, precision: str
) -> int:
    """Return the bytes of the scaled samples, the weights and their copies, and one batch."""
    samples = _ITEM_BYTES[precision] * n_samples * n_features
    return samples + 32 * n_weights + 12 * min(batch, n_samples) * row_values + _WORKSPACE_BYTES


def span_memory(n_samples: int, n_features: int, n_units: int) -> int:
    """Return the further bytes of training in the samples' span: it, and the full first layer."""
    return n_features * (4 * n_samples + 8 * n_units)


def rbm_epoch_seconds(
    n_samples: int, batch: int, n_weights: int, n_gibbs_steps: int, precision: str
) -> float:
    """Return the seconds of one epoch of contrastive divergence."""
    seconds_per_batch = _RBM_STEP_SECONDS + pass_seconds(n_weights)  # It updates every weight.
    n_products = 3 + 2 * n_gibbs_steps  # The first way up and two gradients; then down and up.
    seconds_per_sample = product_seconds(n_products * n_weights, precision)
    return n_samples * (seconds_per_sample + seconds_per_batch / batch)


def rbm_outputs_memory(n_samples: int, n_units: int) -> int:
    """Return the bytes of one RBM's outputs, which are held to train the next."""
    return 2 * n_samples * n_units


def network_seconds(n_images: float, n_pixels: float) -> float:
    """Return the seconds of the pretrained network on images with originals of so many pixels."""
    return n_images * (_NETWORK_SECONDS + n_pixels * _DECODING_SECONDS)


def network_memory(n_features: int) -> int:
    """Return the bytes of the pretrained network, and of so many features while they are made."""
    return _NETWORK_BYTES + 2 * n_features * _ITEM_BYTES["float32"]
