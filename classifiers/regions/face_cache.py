"""A cache on the disk of what was detected in each face. Without it, faces are just found again."""

import sqlite3
from contextlib import closing, suppress

from classifiers.utils.cache import cache_folder


def recall(keys: list[bytes]) -> dict[bytes, bytes]:
    """Return the cached detections of those images, by their keys, that have one."""
    with suppress(OSError, sqlite3.Error), closing(_database()) as database:
        query = "SELECT image, parts FROM faces WHERE image = ?"
        return dict(row for key in keys for row in database.execute(query, [key]))
    return {}


def remember(detections: dict[bytes, bytes]) -> None:
    """Add detections to the cache, by their images' keys."""
    if detections:
        with suppress(OSError, sqlite3.Error), closing(_database()) as database, database:
            database.executemany("INSERT OR REPLACE INTO faces VALUES (?, ?)", detections.items())


def _database() -> sqlite3.Connection:
    """Open the cache, and make it first if there is none."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_folder() / "faces.sqlite")
    database.execute("CREATE TABLE IF NOT EXISTS faces (image BLOB PRIMARY KEY, parts BLOB)")
    return database
