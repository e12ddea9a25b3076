"""Reading data, beside the plainest way to do it: python -m benchmarks.loading

The files are made anew in a temporary folder. Each time is the best of several, in turns, but
the largest set of photographs is read once.
"""

import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from PIL import Image

from classifiers import load

RNG = np.random.default_rng(0)


def table(path: Path, megabytes: int, width: int, labels: tuple[object, ...]) -> Path:
    count = megabytes * 10**6 // (9 * width + 6)
    if width == 784:
        values = RNG.integers(256, size=(count * 9 // 4, width))
    else:
        values = RNG.standard_normal((count, width)).round(6)
    frame = pd.DataFrame(values).add_prefix("pixel" if width == 784 else "v")
    frame.assign(label=RNG.choice(labels, len(frame))).to_csv(path, index=False)
    return path


def photographs(folder: Path, count: int) -> Path:
    """1600×1200 JPEG files with shapes and grain, of about the size that a camera's have."""
    contents = []
    for _ in range(20):
        coarse = Image.fromarray(RNG.integers(256, size=(30, 40, 3), dtype=np.uint8))
        pixels = np.asarray(coarse.resize((1600, 1200))) + RNG.normal(0, 6, (1200, 1600, 1))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            file := io.BytesIO(), "JPEG", quality=85
        )
        contents.append(file.getvalue())
    for number in range(count):
        (folder / str(number % 4)).mkdir(parents=True, exist_ok=True)
        (folder / str(number % 4) / f"{number}.jpg").write_bytes(contents[number % 20])
    return folder


def pillow_loop(folder: Path) -> np.ndarray:
    return np.stack([np.asarray(Image.open(p).resize((64, 48))) for p in folder.glob("*/*.jpg")])


def compare(title: str, path: Path, peer: Callable[[Path], object], rounds: int = 7) -> None:
    times = np.zeros((rounds, 2))
    for place in np.ndindex(times.shape):
        start = perf_counter()
        (load, peer)[place[1]](path)
        times[place] = perf_counter() - start
    ours, theirs = times.min(0)
    print(f"| {title} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


def main() -> None:
    print("| Data | `load` | Peer | Ratio of times |\n" + "|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as name:
        names = ("cat", "dog", "fox")
        digits = tuple(range(10))
        for megabytes, width, labels in (
            *((size, 20, names) for size in (10, 100)),
            *((100, 50, labels) for labels in (names, digits)),
            (100, 4, names),
            (100, 784, digits),
            (100, 20_000, names),
        ):
            path = table(Path(name, "a.csv"), megabytes, width, labels)
            size = round(path.stat().st_size / 1e6)
            compare(
                f"CSV, {size} MB, {width:,} columns, labels such as {labels[1]}", path, pd.read_csv
            )
        for count in (200, 2000):
            folder = photographs(Path(name, str(count)), count)
            compare(f"{count:,} photographs", folder, pillow_loop, 3 if count < 1000 else 1)


if __name__ == "__main__":
    main()
