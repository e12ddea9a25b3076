"""Get the features of many images: from the cache, and the rest from the network.

That runs on a cluster if one is given, on a GPU if there is one, and otherwise on every core. The
modules that run it are slow to import, and cached features need none of them.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import ContextVar
from itertools import islice
from time import perf_counter
from typing import Any

import joblib
import numpy as np

from classifiers.data.rows import slices
from classifiers.execution import context
from classifiers.execution.cluster import Cluster
from classifiers.execution.device import gpu_for, on_gpu, run_on
from classifiers.features import network, weights
from classifiers.features.images import Images, Patch
from classifiers.utils import computed, progress

_KEPT_AT_ONCE = 16  # Features go into the cache so many at a time, so Stop loses hardly any.
_READ_AT_ONCE = 256  # For a GPU or a cluster. So many images take 37 MiB.
_IMAGES_PER_CALL = 16  # On a cluster.
_MOST_THREADS = 32  # Each may hold a decoded photograph.
Features = Generator[np.ndarray, None, None]  # Of one image after another.
_seconds_spent = ContextVar("seconds_on_features", default=0.0)


def extract(images: Images, patches: Sequence[Patch]) -> np.ndarray:
    """Return the features of these patches, one row for each. None is ever computed twice."""
    started = perf_counter()
    keys = [images.key(patch) for patch in patches]
    by_key = computed.recall(keys)
    missing = {key: patch for key, patch in zip(keys, patches, strict=True) if key not in by_key}
    if missing:
        cluster = context.current().cluster
        gpu = None if cluster else network_gpu()
        run_on(gpu, lambda: _compute(images, missing, by_key))
        _seconds_spent.set(seconds_spent() + perf_counter() - started)
    features = np.empty((len(keys), network.N_FEATURES), np.float32)
    for row, key in zip(features, keys, strict=True):
        row[:] = np.frombuffer(by_key[key], np.float32)
    return features


def seconds_spent() -> float:
    """Return how long `extract` has spent on new features so far. Like a clock, it only rises."""
    return _seconds_spent.get()


def network_gpu() -> str | None:
    """Return the name of the GPU that runs the network, or None for the processor.

    It is used however few the images are, or their features would depend on their number.
    """
    return gpu_for(lambda: True)


def _compute(images: Images, patches: dict[bytes, Patch], by_key: dict[bytes, bytes]) -> None:
    """Compute the features of the patches that `by_key` lacks, and add them to it and the cache."""
    keys = [key for key in patches if key not in by_key]
    wanted = [patches[key] for key in keys]
    if cluster := context.current().cluster:
        features = _on_cluster(cluster, images.read, wanted)
    else:
        features = _on_this_computer(images.read, wanted)
    noun = "images" if images.rows.regions is None else "images and regions"
    with closing(features):
        for batch in slices(len(keys), _KEPT_AT_ONCE):
            name = f"Features of new {noun}: {batch.start:,} of {len(keys):,}"
            with progress.stage(name, len(keys[batch]) / len(keys)):
                rows = islice(features, len(keys[batch]))
                new = {key: row.tobytes() for key, row in zip(keys[batch], rows, strict=True)}
            computed.remember(new)
            by_key.update(new)


def _on_this_computer(read: Callable[[Any], np.ndarray], items: Sequence[Any]) -> Features:
    """Yield the features of `read(item)` for each item, with this computer's weights."""
    if on_gpu():
        from classifiers.features.gpu import TorchNetwork

        gpu_network = TorchNetwork(network.load_weights())
        for batch in _read_in_batches(read, items):
            yield from gpu_network.features(batch)
    else:
        from classifiers.features.processor import local_network

        tokens_of = local_network().tokens
        yield from _in_threads(lambda item: network.pooled(tokens_of(read(item))), items)


def _on_cluster(
    cluster: Cluster, read: Callable[[Any], np.ndarray], items: Sequence[Any]
) -> Features:
    """Yield the features of `read(item)` for each item. The workers get weights and pixels."""
    content = cluster.share(weights.NAME, weights.read_weights)
    for batch in _read_in_batches(read, items):
        calls = [(batch[span],) for span in slices(len(batch), _IMAGES_PER_CALL)]
        with progress.listen(None):
            answers = list(cluster.each(_on_worker, calls, content))
        yield from np.concatenate(answers)


def _on_worker(content: bytes, images: np.ndarray) -> np.ndarray:
    """Return the features of some images, on a worker of a cluster, which may have no internet."""
    if not weights.has_weights():
        weights.keep_weights(content)
    features = run_on(network_gpu(), lambda: list(_on_this_computer(np.asarray, list(images))))
    return np.array(features)


def _read_in_batches(
    read: Callable[[Any], np.ndarray], items: Sequence[Any]
) -> Iterator[np.ndarray]:
    """Yield the items' images, a few hundred at a time."""
    for batch in slices(len(items), _READ_AT_ONCE):
        yield np.array(list(_in_threads(read, items[batch])))


def _in_threads(
    function: Callable[[Any], np.ndarray], items: Sequence[Any]
) -> Iterator[np.ndarray]:
    """Yield `function` of each item, in order. Pillow and ONNX Runtime work without the GIL."""
    pool = ThreadPoolExecutor(min(joblib.cpu_count(), _MOST_THREADS))
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)
