"""One image file, to upright pixels of a given size."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps

from classifiers.data.near_duplicates import SIDE

# Others, such as EPS, would hand the file to further programs.
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP", "GIF")
_SIDEWAYS = (5, 6, 7, 8)
Size = tuple[int, int]  # Height and width.


@dataclass(frozen=True)
class Decoded:
    pixels: np.ndarray  # (H, W) or (H, W, 3), as uint8, uint16 or float32.
    original: Size
    pages: int
    thumbnail: np.ndarray | None  # The whole image as a grey square, on a scale of 0 to 255.


def upright_size(content: bytes) -> Size:
    with Image.open(io.BytesIO(content), formats=_FORMATS) as file:
        return _upright_size(file)


def decode(content: bytes, size: Size, fit: str, grey: bool, with_thumbnail: bool) -> Decoded:
    """Transparent parts become white."""
    with Image.open(io.BytesIO(content), formats=_FORMATS) as file:
        original, pages = _upright_size(file), getattr(file, "n_frames", 1)
        wanted = 2 * size[0], 2 * size[1]
        # JPEG can be decoded at an eighth of its size, which is most of the time saved.
        file.draft(None, wanted if _is_sideways(file) else wanted[::-1])
        file.load()
        ImageOps.exif_transpose(file, in_place=True)
        deep = np.uint16 if file.mode.startswith("I;16") or file.format == "PPM" else np.float32
        image: Image.Image = file
        if image.mode.startswith(("I", "F")):
            floating = Image.fromarray(np.asarray(image, np.float32))
            pixels = fitted(floating, size, fit)
            pixels = pixels.round().astype(deep) if image.mode != "F" else np.nan_to_num(pixels)
            per_level = 257 if deep is np.uint16 else 1
            thumbnail = _thumbnail(floating) / per_level if with_thumbnail else None
            return Decoded(pixels, original, pages, thumbnail)
        mode = "L" if grey or _is_grey(image) else "RGB"
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        image = image if image.mode == mode else image.convert(mode)
        pages = 1 if file.format == "MPO" else pages
        thumbnail = _thumbnail(image.convert("L")) if with_thumbnail else None
        return Decoded(fitted(image, size, fit), original, pages, thumbnail)


def placement(original: Size, size: Size, fit: str) -> Size:
    """The size of the whole image when it is centred on one of `size`."""
    if fit == "stretch":
        return size
    scale = (max if fit == "crop" else min)(size[0] / original[0], size[1] / original[1])
    return max(1, round(original[0] * scale)), max(1, round(original[1] * scale))


def fitted(image: Image.Image, size: Size, fit: str) -> np.ndarray:
    if image.size == size[::-1]:
        return np.asarray(image)
    height, width = placement((image.height, image.width), size, fit)
    across, down = (max(0, 1 - a / b) / 2 for a, b in ((size[1], width), (size[0], height)))
    box = np.array([across, down, 1 - across, 1 - down]) * (image.size * 2)
    inner = min(width, size[1]), min(height, size[0])
    pixels = np.asarray(image.resize(inner, Image.Resampling.BILINEAR, tuple(box), 3.0))
    if pixels.shape[:2] == size:
        return pixels
    # In the colour of its own edge, so that the padding is no sharp feature.
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    padded = np.full((*size, *pixels.shape[2:]), np.median(edge, 0), pixels.dtype)
    top, left = (size[0] - height) // 2, (size[1] - width) // 2
    padded[top : top + height, left : left + width] = pixels
    return padded


def _thumbnail(grey: Image.Image) -> np.ndarray:
    return np.asarray(grey.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3.0))


def _upright_size(image: Image.Image) -> Size:
    return image.size if _is_sideways(image) else image.size[::-1]


def _is_sideways(image: Image.Image) -> bool:
    # Pillow turns a TIFF itself, and reports its size as turned.
    return image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS


def _is_grey(image: Image.Image) -> bool:
    if image.mode != "P":
        return image.mode in ("1", "L", "LA")
    return not np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any()
