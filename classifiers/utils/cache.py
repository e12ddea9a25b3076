"""Where things are kept that can be fetched or computed again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("REML_CACHE") or platformdirs.user_cache_dir("reml-toolbox", False))
