"""Where things are kept that can be fetched or computed again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return the folder that REML_CACHE names, or else the system's place for caches."""
    return Path(
        os.environ.get("REML_CACHE") or platformdirs.user_cache_dir("reml-toolbox", appauthor=False)
    )
