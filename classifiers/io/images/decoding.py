"""Decode one image file to upright pixels of a given size.

Sizes here are (height, width), as in NumPy. Pillow's own are (width, height).
"""

import hashlib
import io
from dataclasses import dataclass
from math import ceil

import numpy as np
from PIL import ExifTags, Image

from classifiers.data.near_duplicates import SIDE

# Others, such as EPS, would hand the file to further programs.
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP", "GIF")
# What turns an image upright, by its EXIF orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)  # The orientations that swap height and width.
_REDUCING_GAP = 3.0  # Pillow first reduces quickly, to no less than this many times the new size.
_DIGEST_DIGITS = 32
LEVELS_16_PER_8 = 257  # 65535 / 255.
# What Pillow raises for a damaged file.
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, Image.DecompressionBombError)
Size = tuple[int, int]  # Height and width.
Part = tuple[float, float, float, float]  # Left, top, right and bottom, as shares of an image.


@dataclass(frozen=True)
class Decoded:
    """This is one image as it was decoded, with what is known of its file."""

    pixels: np.ndarray  # (H, W) or (H, W, 3), as uint8, uint16 or float32.
    original_size: Size
    n_pages: int
    thumbnail: np.ndarray | None  # The whole image as a grey square, on a scale of 0 to 255.
    digest: str  # Of the file's content.


def content_digest(content: bytes) -> str:
    """Return the hash by which an image is known, wherever it lies and whatever its name."""
    return hashlib.sha256(content).hexdigest()[:_DIGEST_DIGITS]


def upright_size(content: bytes) -> Size:
    """Return the height and width of the image in these bytes, without decoding its pixels."""
    with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        return _upright_size(image)


def decode(content: bytes, size: Size, fit: str, *, grey: bool, with_thumbnail: bool) -> Decoded:
    """Return the image in these bytes, turned upright and resized as `fitted` does it."""
    with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        original_size = _upright_size(image)
        # The further frames of a camera's MPO file are no pages.
        n_pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        _load_at_least(image, (2 * size[0], 2 * size[1]))
        if _is_deep(image):
            pixels, thumbnail = _deep_pixels(image, size, fit, with_thumbnail)
        else:
            converted = _as_grey_or_rgb(_upright(image), grey)
            pixels = fitted(converted, size, fit)
            thumbnail = _thumbnail(converted.convert("L")) if with_thumbnail else None
        return Decoded(pixels, original_size, n_pages, thumbnail, content_digest(content))


def decode_part(content: bytes, part: Part, size: Size, *, grey: bool) -> np.ndarray:
    """Return a part of the upright image in these bytes, stretched to `size`.

    It is (H, W) or (H, W, 3), as uint8, uint16 or float32.
    """
    left, top, right, bottom = part
    with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        _load_at_least(image, (ceil(size[0] / (bottom - top)), ceil(size[1] / (right - left))))
        if _is_deep(image):
            return _at_own_depth(stretched(_as_float(image), part, size), image)
        return stretched(_as_grey_or_rgb(_upright(image), grey), part, size)


def stretched(image: Image.Image, part: Part, size: Size) -> np.ndarray:
    """Return the pixels of a part of an image, stretched to `size`."""
    left, top, right, bottom = part
    box = (left * image.width, top * image.height, right * image.width, bottom * image.height)
    return np.asarray(image.resize(size[::-1], Image.Resampling.BICUBIC, box, _REDUCING_GAP))


def _load_at_least(image: Image.Image, size: Size) -> None:
    """Decode an image, no larger than is needed for this upright size.

    JPEG can be decoded at as little as an eighth of its size, which saves most of the time.
    """
    image.draft(None, size if _is_sideways(image) else size[::-1])
    image.load()


def _is_deep(image: Image.Image) -> bool:
    """Return whether the image has more than 8 bits a channel."""
    return image.mode.startswith(("I", "F"))


def _as_float(image: Image.Image) -> Image.Image:
    """Return a deep image upright and in floating point, in which Pillow can resize it."""
    return Image.fromarray(np.asarray(_upright(image), np.float32))


def _has_16_bits(image: Image.Image) -> bool:
    """Return whether a deep image has 16 bits. Pillow opens such a PPM as 32-bit integers."""
    return image.mode.startswith("I;16") or image.format == "PPM"


def _at_own_depth(pixels: np.ndarray, image: Image.Image) -> np.ndarray:
    """Return the resized pixels of a deep image as uint16 or float32, as its file has them."""
    if image.mode == "F":
        return np.nan_to_num(pixels)
    if _has_16_bits(image):
        return pixels.round().clip(0, 2**16 - 1).astype(np.uint16)
    return pixels.round()


def _deep_pixels(
    image: Image.Image, size: Size, fit: str, with_thumbnail: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return a 16-bit or 32-bit grey image as uint16 or float32, and its thumbnail if wanted."""
    as_float = _as_float(image)
    pixels = _at_own_depth(fitted(as_float, size, fit), image)
    if not with_thumbnail:
        return pixels, None
    thumbnail = _thumbnail(as_float)
    return pixels, thumbnail / LEVELS_16_PER_8 if _has_16_bits(image) else thumbnail


def _as_grey_or_rgb(image: Image.Image, grey: bool) -> Image.Image:
    """Return an 8-bit image as grey, if it is or `grey` asks so, or else as RGB.

    What is transparent becomes white.
    """
    mode = "L" if grey or _is_grey(image) else "RGB"
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def scaled_size(original: Size, size: Size, fit: str) -> Size:
    """Return the size that the whole image has once it is scaled to fit `size`.

    Padding leaves one side shorter than that of `size`, and cropping leaves one longer.
    """
    if fit == "stretch":
        return size
    scales = (size[0] / original[0], size[1] / original[1])
    scale = max(scales) if fit == "crop" else min(scales)
    return max(1, round(original[0] * scale)), max(1, round(original[1] * scale))


def fitted(image: Image.Image, size: Size, fit: str) -> np.ndarray:
    """Return the image's pixels at `size`, centred. `fit` is "pad", "crop" or "stretch"."""
    if (image.height, image.width) == size:
        return np.asarray(image)
    height, width = size
    scaled_height, scaled_width = scaled_size((image.height, image.width), size, fit)
    # The share of the image that is cropped from each edge. It is 0 for padding and stretching.
    margin_x = max(0, 1 - width / scaled_width) / 2
    margin_y = max(0, 1 - height / scaled_height) / 2
    box = (
        margin_x * image.width,
        margin_y * image.height,
        (1 - margin_x) * image.width,
        (1 - margin_y) * image.height,
    )
    visible_size = (min(scaled_width, width), min(scaled_height, height))
    resized = image.resize(visible_size, Image.Resampling.BILINEAR, box, _REDUCING_GAP)
    pixels = np.asarray(resized)
    return pixels if pixels.shape[:2] == size else _padded(pixels, size)


def _padded(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Return the pixels centred on `size`.

    The padding has the median colour of the image's edge, so that it is no sharp feature.
    """
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    padded = np.full((*size, *pixels.shape[2:]), np.median(edge, axis=0), pixels.dtype)
    height, width = pixels.shape[:2]
    top = (size[0] - height) // 2
    left = (size[1] - width) // 2
    padded[top : top + height, left : left + width] = pixels
    return padded


def _thumbnail(grey: Image.Image) -> np.ndarray:
    """Return a grey image stretched to the small square by which copies are found."""
    square = grey.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=_REDUCING_GAP)
    return np.asarray(square)


def _upright(image: Image.Image) -> Image.Image:
    """Return a loaded image turned as its EXIF orientation says.

    Pillow's `exif_transpose` also rewrites the EXIF data, which fails if a value is out of range.
    """
    turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _upright_size(image: Image.Image) -> Size:
    """Return the height and width that the image has once it is turned upright."""
    return (image.width, image.height) if _is_sideways(image) else (image.height, image.width)


def _is_sideways(image: Image.Image) -> bool:
    """Return whether the image's EXIF data asks for a quarter turn that is yet to be made."""
    # Pillow turns a TIFF itself, and reports its size as turned.
    return image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS


def _is_grey(image: Image.Image) -> bool:
    """Return whether the image has a grey mode, or a palette of nothing but greys."""
    if image.mode != "P":
        return image.mode in ("1", "L", "LA")
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    return bool((colours == colours[:, :1]).all())
