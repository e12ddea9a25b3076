import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("REML_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("Set REML_DATA to the folder that holds mnist/ and orl/.")
    return Path(folder)


@pytest.fixture(scope="session")
def clutter_result():
    from classifiers import Job, run

    return run(Job("example:digits-in-clutter", "re-ml-elm", regions="rect:8,8,8,8@2"))
