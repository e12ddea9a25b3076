"""Eyes, nose and mouth, by OpenCV's cascades and, where those find nothing, the face's geometry.

The four parts are always in this order: left eye, right eye, nose, mouth. OpenCV ships no detector
for noses, so the nose always lies between the eyes and the mouth.
"""

import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from classifiers.utils import computed, progress

_METHOD = b"1"  # Change it with the method, so that older answers in the cache are not used.
_WORKING_SIDE = 192  # Smaller images are enlarged to this, which the cascades need.
_NOSE = 2

# These are in the face's box, from 0 to 1: each part's usual centre, its size, and, by the part's
# number, the cascade that finds it and the left, top, right and bottom of where that searches.
_CENTRES = np.array([(0.31, 0.39), (0.69, 0.39), (0.5, 0.6), (0.5, 0.8)])
_SIZES = np.array([(0.28, 0.2), (0.28, 0.2), (0.28, 0.26), (0.44, 0.2)])
_SEARCHES = {
    0: ("eye", (0.08, 0.18, 0.54, 0.6)),
    1: ("eye", (0.46, 0.18, 0.92, 0.6)),
    3: ("smile", (0.18, 0.62, 0.82, 1.05)),
}
_FARTHEST_FROM_USUAL = 0.12  # A hit that lies further from the part's usual centre is false.

_FACE_IN_PORTRAIT = np.array([0.05, 0.14, 0.9, 0.8])  # Its box, as shares of the image.
_thread_cascades = threading.local()  # A cascade serves one thread at a time.


def find_faces(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the boxes of each image's four parts, and whether each was detected.

    The boxes are (n_images, 4, 4): x, y, width and height, as shares of the image. The nose counts
    as detected where the face was.
    """
    greys = [_as_grey(image) for image in images]
    keys = [_cache_key(grey) for grey in greys]
    detections = computed.recall(keys)
    wanted = {key: grey for key, grey in zip(keys, greys, strict=True) if key not in detections}
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # OpenCV works without the interpreter's lock.
        futures = {key: pool.submit(_detect, grey) for key, grey in wanted.items()}
        new = {key: futures[key].result().tobytes() for key in progress.track(list(futures))}
    computed.remember(new)
    detections |= new
    parts = np.array([np.frombuffer(detections[key], np.float32).reshape(4, 5) for key in keys])
    return parts[..., :4], parts[..., 4] > 0


def _as_grey(image: np.ndarray) -> np.ndarray:
    """Return an image as 8-bit grey, stretched to the full range. Of a stereo pair, the first."""
    if image.ndim == 3:
        image = image[..., :3].mean(2) if image.shape[2] > 2 else image[..., 0]
    darkest = float(image.min())
    spread = float(image.max()) - darkest
    return ((image - np.float32(darkest)) * (255 / (spread or 1))).round().astype(np.uint8)


def _cache_key(grey: np.ndarray) -> bytes:
    return hashlib.blake2b(repr(grey.shape).encode() + grey.tobytes(), key=_METHOD).digest()[:16]


def _detect(grey: np.ndarray) -> np.ndarray:
    """Return a row for each part: its box as shares of the image, and 1 if it was detected."""
    scale = max(1, _WORKING_SIDE / max(grey.shape))
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    image_sides = np.array(grey.shape[::-1], float)
    # The cascade wants to see some of what is around a face.
    margin = max(grey.shape) // 5
    padded = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    face = _largest_face(padded, image_sides.min())
    if face is None:
        face = _FACE_IN_PORTRAIT * np.tile(image_sides, 2) + [margin, margin, 0, 0]
        centres = _CENTRES
        detected = np.zeros(4, bool)
    else:
        centres, detected = _part_centres(padded, face)
    corners = face[:2] - margin + (centres - _SIZES / 2) * face[2:]
    sides = _SIZES * face[2:]
    return np.column_stack([corners / image_sides, sides / image_sides, detected]).astype(
        np.float32
    )


def _largest_face(grey: np.ndarray, image_side: float) -> np.ndarray | None:
    """Return the box of the largest face, or None. The quick search for large faces comes first."""
    for cascade in ("frontalface_alt2", "frontalface_default"):
        for smallest_share in (0.5, 0.12):
            faces = _search(cascade, grey, smallest_share * image_side)
            if len(faces):
                return faces[faces[:, 2].argmax()]
    return None


def _part_centres(grey: np.ndarray, face: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each part's centre in the face's box, from 0 to 1, and whether it was detected."""
    face_corner, face_sides = np.split(face, 2)
    zoom = _WORKING_SIDE * 0.75 / face_sides[0]
    centres = _CENTRES.copy()
    detected = np.zeros(4, bool)
    for part, (cascade, area) in _SEARCHES.items():
        start, end = (face_corner + face_sides * np.reshape(area, (2, 2))).astype(int)
        piece = cv2.resize(grey[start[1] : end[1], start[0] : end[0]], None, fx=zoom, fy=zoom)
        hits = _search(cascade, piece, 0.6 * _SIZES[part, 0] * face_sides[0] * zoom) / zoom
        hit_centres = (hits[:, :2] + hits[:, 2:] / 2 + start - face_corner) / face_sides
        distances = np.linalg.norm(hit_centres - _CENTRES[part], axis=1)
        if len(distances) and distances.min() < _FARTHEST_FROM_USUAL:
            centres[part] = hit_centres[distances.argmin()]
            detected[part] = True
    if detected.any():  # The other parts move as those did.
        centres[~detected] += (centres - _CENTRES)[detected].mean(0)
    detected[_NOSE] = True
    return centres, detected


def _search(cascade: str, grey: np.ndarray, smallest_width: float) -> np.ndarray:
    """Return the boxes, as x, y, width and height, that one of OpenCV's cascades finds."""
    loaded = vars(_thread_cascades)
    if cascade not in loaded:
        folder = cv2.data.haarcascades  # type: ignore[attr-defined]
        loaded[cascade] = cv2.CascadeClassifier(f"{folder}haarcascade_{cascade}.xml")
    smallest_height = smallest_width / 2 if cascade == "smile" else smallest_width
    boxes = loaded[cascade].detectMultiScale(
        grey,
        scaleFactor=1.1,
        minNeighbors=3,
        minSize=(round(smallest_width), round(smallest_height)),
    )
    return np.array(sorted(map(tuple, boxes)), float).reshape(-1, 4)  # Threads vary their order.
