"""A folder with one folder of pictures a class, or `train` and `test` folders of such."""

from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from classifiers import progress
from classifiers.data.dataset import Dataset, natural_order, shape_text
from classifiers.errors import InputError, counted, listing
from classifiers.memory import require_memory

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def read_image_folder(folder: Path) -> Dataset:
    parts = {path.name.lower(): path for path in _visible(folder) if path.is_dir()}
    nested = "train" in parts and any(path.is_dir() for path in _visible(parts["train"]))
    if not nested:
        return _read_classes(folder)
    data = _read_classes(parts.pop("train"))
    if "test" in parts:
        data = replace(data, test=_read_classes(parts.pop("test")))
    if parts:
        data = replace(data, notices=(*data.notices, f"Left out the folders {listing(parts)}."))
    return data


def _visible(folder: Path) -> list[Path]:
    paths = (p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in _CLUTTER)
    return sorted(paths, key=lambda path: natural_order(path.name))


def _files(folder: Path) -> list[Path]:
    return [f for path in _visible(folder) for f in (_files(path) if path.is_dir() else [path])]


def _read_classes(folder: Path) -> Dataset:
    paths, skipped = [], []
    for name in (path.relative_to(folder) for path in _files(folder)):
        is_sample = name.suffix.lower() in PICTURE_SUFFIXES and len(name.parts) > 1
        if is_sample:
            paths.append(name)
        else:
            skipped.append(name.as_posix())
    if not paths:
        raise InputError(
            f"'{folder.name}' has no pictures in folders of its own. Open the folder that holds "
            "one folder of pictures for each class."
        )
    pictures: list[np.ndarray] = []
    for name in progress.track(paths):
        pictures.append(_read_picture(folder, name))
        if len(pictures) == 1:
            shape = pictures[0].shape
            subject = f"Reading {len(paths):,} pictures of {shape_text(shape)}"
            require_memory(2 * len(paths) * pictures[0].nbytes, subject, "Make them smaller first.")
        elif pictures[-1].shape[:2] != shape[:2]:
            raise InputError(
                f"'{name.as_posix()}' is {shape_text(pictures[-1].shape[:2])} pixels, but "
                f"'{paths[0].as_posix()}' is {shape_text(shape[:2])}. Give all pictures one size."
            )
        elif pictures[-1].dtype != pictures[0].dtype:
            raise InputError(
                f"Of '{name.as_posix()}' and '{paths[0].as_posix()}', only one has more than "
                "8 bits a pixel. Save all pictures at one bit depth."
            )
    notices = []
    if skipped:
        notices.append(
            f"Skipped {counted(len(skipped), 'file')} (not a picture in a class's folder): "
            f"{listing(skipped)}."
        )
    if 0 < (grey := sum(picture.ndim == 2 for picture in pictures)) < len(pictures):
        pictures = [p if p.ndim == 3 else np.dstack([p] * 3) for p in pictures]
        notices.append(f"Read {counted(grey, 'grey picture')} as colour, like the others.")
    shape = pictures[0].shape
    X = np.stack(pictures).reshape(-1, prod(shape))
    return Dataset(X, np.array([name.parts[0] for name in paths]), shape, notices=tuple(notices))


def _read_picture(folder: Path, name: Path) -> np.ndarray:
    """Grey (H, W) or colour (H, W, 3), upright, with transparent parts white."""
    try:
        with Image.open(folder / name) as file:
            image = ImageOps.exif_transpose(file)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(
            f"'{name.as_posix()}' cannot be read as a picture ({error}). Replace or remove it."
        ) from error
    if image.mode.startswith(("I", "F")):
        return np.asarray(image, np.float32)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image.convert(mode))
