import json
import os
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from classifiers.utils.cache import cache_folder
from classifiers.utils.threads import share_cores

share_cores()
if "PYTEST_XDIST_WORKER" in os.environ:  # The test processes already fill the cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_itemcollected(item):
    """Tests on real data are slow, and so are those that open a window, which starts two workers.

    The quick run keeps one of those, the walk through the main job.
    """
    if {"real_data", "real_weights", "new_user"} & set(
        item.fixturenames
    ) and item.name != "test_the_main_job":
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests get a cache of their own. They share only the user's copy of the network's weights."""
    os.environ.setdefault("REML_WEIGHTS", str(cache_folder() / "dinov2-small"))
    os.environ["REML_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["REML_STATE"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def fast_processor():
    """For the few longest tests, with which an older processor would take over 15 minutes."""
    from classifiers.linalg.products import bfloat16_is_fast

    if not (os.environ.get("REML_LONG_TESTS") or bfloat16_is_fast()):
        pytest.skip("It is slow on this processor. Set REML_LONG_TESTS=1 to run it.")


@pytest.fixture(scope="session")
def real_weights(own_cache):
    """The file of the pretrained network's weights, which is downloaded once."""
    from classifiers.features import weights

    try:
        if not weights.has_weights():
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("REML_CACHE", str(Path(os.environ["REML_WEIGHTS"]).parent))
                weights.fetch_weights()
        return weights.require_weights()
    except weights.NoWeights as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def small_album(tmp_path_factory):
    """A folder of twelve photographs in two classes, cut from the two that scikit-learn has."""
    from PIL import Image
    from sklearn.datasets import load_sample_image

    album = tmp_path_factory.mktemp("private-files") / "album"
    for name in ("china", "flower"):
        (album / name).mkdir(parents=True)
        photograph = Image.fromarray(load_sample_image(f"{name}.jpg"))
        for number in range(6):
            left = 60 + 110 * (number % 3)
            top = 40 + 110 * (number // 3)
            cut = photograph.crop((left, top, left + 280 - 12 * number, top + 210))
            cut.save(album / name / f"{number}.png", compress_level=1)
    return album


@pytest.fixture
def no_weights(mirror, monkeypatch):
    """A computer that has no weights, and whose only server has none either."""
    from classifiers.features.processor import local_network

    monkeypatch.delenv("REML_WEIGHTS")
    local_network.cache_clear()
    return mirror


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


@pytest.fixture
def mirror(tmp_path_factory, monkeypatch):
    """Downloads come from a folder, through a server on loopback, into a cache of their own."""
    place = SimpleNamespace(
        folder=tmp_path_factory.mktemp("mirror"),
        cache=tmp_path_factory.mktemp("cache"),
        requests=[],
    )

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            place.requests.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=place.folder))
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    monkeypatch.setenv("REML_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("REML_CACHE", str(place.cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield place
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def reml(capsys, monkeypatch, tmp_path):
    from classifiers.cli.main import main

    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        monkeypatch.setattr(sys, "argv", ["reml", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        if status:
            assert not out and "Traceback" not in err
            return err
        return json.loads(out) if "--json" in line else out

    return call


@pytest.fixture
def tiny_orl(tmp_path):
    """A folder with a few digits where the paper's faces would be."""
    from PIL import Image

    from classifiers import load

    digits = load("example:digits")
    for number, (row, label) in enumerate(zip(digits.X[:40], digits.y, strict=False)):
        (folder := tmp_path / f"sets/orl/s{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(15 * row.reshape(8, 8)).save(folder / f"{number}.pgm")
    return tmp_path / "sets"
