"""Eyes, nose and mouth, by OpenCV's cascades and, where those find nothing, the face's geometry.

OpenCV ships no detector for noses, so the nose always lies between the eyes and the mouth.
"""

import hashlib
import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

import cv2
import numpy as np

from classifiers.utils import progress
from classifiers.utils.cache import cache_folder

PARTS = ("left eye", "right eye", "nose", "mouth")  # As seen in the image.
_METHOD = b"1"  # Change it with the method, so that older answers are not used.
_WORKING_SIDE = 192
# In a face's frame, from 0 to 1: each part's centre, its size, and where it is searched for.
_CENTRES = np.array([(0.31, 0.39), (0.69, 0.39), (0.5, 0.6), (0.5, 0.8)])
_SIZES = np.array([(0.28, 0.2), (0.28, 0.2), (0.28, 0.26), (0.44, 0.2)])
_SEARCHES = {
    0: ("eye", (0.08, 0.18, 0.54, 0.6)),
    1: ("eye", (0.46, 0.18, 0.92, 0.6)),
    3: ("smile", (0.18, 0.62, 0.82, 1.05)),
}
_WHOLE = np.array([0.05, 0.14, 0.9, 0.8])  # Where a face lies in a portrait that fills the image.
_own = threading.local()  # A cascade serves one thread at a time.


def find_faces(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each part's (x, y, width, height) as shares of the image, and whether it was seen.

    The nose counts as seen where the face was.
    """
    greys = list(map(_grey, images))
    keys = [
        hashlib.blake2b(repr(g.shape).encode() + g.tobytes(), key=_METHOD).digest()[:16]
        for g in greys
    ]
    known = _recall(keys)
    wanted = {key: grey for key, grey in zip(keys, greys, strict=True) if key not in known}
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # OpenCV works without the lock.
        futures = {key: pool.submit(_detect, grey) for key, grey in wanted.items()}
        fresh = {key: futures[key].result().tobytes() for key in progress.track(list(futures))}
    _remember(fresh)
    known |= fresh
    found = np.array([np.frombuffer(known[key], np.float32).reshape(4, 5) for key in keys])
    return found[..., :4], found[..., 4] > 0


def _grey(image: np.ndarray) -> np.ndarray:
    """8-bit. Of a stereo pair, the first."""
    if image.ndim == 3:
        image = image[..., :3].mean(2) if image.shape[2] > 2 else image[..., 0]
    low, spread = float(image.min()), float(image.max()) - float(image.min())
    return ((image - np.float32(low)) * (255 / (spread or 1))).round().astype(np.uint8)


def _search(name: str, grey: np.ndarray, smallest: float, step: float, votes: int) -> np.ndarray:
    if name not in vars(_own):
        home: Any = cv2
        vars(_own)[name] = cv2.CascadeClassifier(f"{home.data.haarcascades}haarcascade_{name}.xml")
    size = (round(smallest), round(smallest / (2 if name == "smile" else 1)))
    found = vars(_own)[name].detectMultiScale(grey, step, votes, minSize=size)
    return np.array(sorted(map(tuple, found)), float).reshape(-1, 4)  # Threads vary its order.


def _detect(grey: np.ndarray) -> np.ndarray:
    scale = max(1, _WORKING_SIDE / max(grey.shape))
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    extent, margin = np.array(grey.shape[::-1], float), max(grey.shape) // 5
    # The cascade wants to see some of what is around a face.
    padded = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    faces = np.zeros((0, 4))
    for name in ("frontalface_alt2", "frontalface_default"):
        for smallest in (0.5, 0.12):
            if not len(faces):
                faces = _search(name, padded, smallest * extent.min(), 1.1, 3)
    face = (
        faces[faces[:, 2].argmax()]
        if len(faces)
        else _WHOLE * np.tile(extent, 2) + [margin, margin, 0, 0]
    )
    centres, seen = _CENTRES.copy(), np.array([False, False, len(faces) > 0, False])
    for part, (name, area) in _SEARCHES.items() if len(faces) else ():
        zoom = _WORKING_SIDE * 0.75 / face[2]
        corner, end = (face[:2] + face[2:] * np.reshape(area, (2, 2))).astype(int)
        piece = cv2.resize(padded[corner[1] : end[1], corner[0] : end[0]], None, fx=zoom, fy=zoom)
        hits = _search(name, piece, 0.6 * _SIZES[part, 0] * face[2] * zoom, 1.1, 3) / zoom
        places = (hits[:, :2] + hits[:, 2:] / 2 + corner - face[:2]) / face[2:]
        away = np.linalg.norm(places - _CENTRES[part], axis=1)
        if len(away) and away.min() < 0.12:
            centres[part], seen[part] = places[away.argmin()], True
    sighted = [part for part in _SEARCHES if seen[part]]
    if sighted:  # The others move as those did.
        others = [part for part in range(4) if part not in sighted]
        centres[others] += (centres - _CENTRES)[sighted].mean(0)
    corners = face[:2] - margin + (centres - _SIZES / 2) * face[2:]
    return np.column_stack([corners / extent, _SIZES * face[2:] / extent, seen]).astype(np.float32)


def _database() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_folder() / "faces.sqlite")
    database.execute("CREATE TABLE IF NOT EXISTS faces (image BLOB PRIMARY KEY, parts BLOB)")
    return database


def _recall(keys: list[bytes]) -> dict[bytes, bytes]:
    """Without a cache that works, faces are merely found again."""
    with suppress(OSError, sqlite3.Error), closing(_database()) as database:
        query = "SELECT image, parts FROM faces WHERE image = ?"
        return dict(row for key in keys for row in database.execute(query, [key]))
    return {}


def _remember(found: dict[bytes, bytes]) -> None:
    if found:
        with suppress(OSError, sqlite3.Error), closing(_database()) as database, database:
            database.executemany("INSERT OR REPLACE INTO faces VALUES (?, ?)", found.items())
