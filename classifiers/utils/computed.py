"""A cache on the disk of what was computed from images: their features, and the faces in them.

Past its size limit, what has gone unused the longest is dropped. If it cannot be read or written,
things are just computed again.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from time import time

from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError

_DEFAULT_LIMIT_MIB = 1024
_DROPPED_AT_ONCE = 16
_TABLES = """
CREATE TABLE IF NOT EXISTS computed (key BLOB PRIMARY KEY, used REAL, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON computed (used);
"""
_DROP_OLDEST = "DELETE FROM computed WHERE key IN (SELECT key FROM computed ORDER BY used LIMIT ?)"
_BYTES_IN_USE = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


def recall(keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """Return the values of those keys that the cache has."""
    found: dict[bytes, bytes] = {}
    with suppress(OSError, sqlite3.Error), _database() as database:
        for key in keys:
            found.update(database.execute("SELECT key, value FROM computed WHERE key = ?", [key]))
        now = time()
        uses = [(now, key) for key in found]
        database.executemany("UPDATE computed SET used = ? WHERE key = ?", uses)
    return found


def remember(values: dict[bytes, bytes]) -> None:
    """Add values to the cache, by their keys."""
    limit = size_limit()
    with suppress(OSError, sqlite3.Error), _database() as database:
        entries = [(key, time(), value) for key, value in values.items()]
        database.executemany("INSERT OR REPLACE INTO computed VALUES (?, ?, ?)", entries)
        while database.execute(_BYTES_IN_USE).fetchone()[0] > limit:
            if database.execute(_DROP_OLDEST, [_DROPPED_AT_ONCE]).rowcount == 0:
                break


def size() -> int:
    """Return how many bytes the cache takes on the disk."""
    return _path().stat().st_size if _path().is_file() else 0


def size_limit() -> int:
    """Return the most bytes that the cache may hold. REML_CACHE_LIMIT gives them in MiB."""
    text = os.environ.get("REML_CACHE_LIMIT") or str(_DEFAULT_LIMIT_MIB)
    if not text.strip().isdecimal():
        raise InputError(f"REML_CACHE_LIMIT is '{text}'. Set it to a number of MiB, such as 500.")
    return int(text) * 2**20


def clear() -> None:
    """Delete the cache. The network's weights and the examples are not in it."""
    try:
        _path().unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot delete '{_path()}': {error.strerror}. Let any training end, and try again."
        ) from error


def _path() -> Path:
    return cache_folder() / "computed.sqlite"


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Open the cache for one transaction. A damaged one is deleted, so that the next is new."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(_path())) as database, database:
            database.executescript(_TABLES)
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            _path().unlink()
        raise
