"""Fisher, least squares and naive Bayes on a small table never load PyTorch."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from classifiers.models import auto_scaling, layers
from classifiers.models.registry import MODELS

ROOT = Path(__file__).parent.parent.parent
TOUR = """
import sys
import numpy as np
import classifiers as c
from classifiers.cli.main import app
from classifiers.models.registry import MODELS

def still_light(after):
    assert "torch" not in sys.modules, f"PyTorch was imported by {after}"

def reml(line):
    assert not app(line.split(), standalone_mode=False), line
    still_light(line)

wine = c.load("example:wine")
header = ",".join([f"x{n}" for n in range(13)] + ["kind"])
lines = [",".join([*map(str, row), f"kind {label}"]) for row, label in zip(wine.X, wine.y)]
with open("wine.csv", "w") as file:
    file.write("\\n".join([header, *lines]))

for name in ("fisher", "least-squares", "naive-bayes"):
    assert MODELS[name].form().parameters
    model = MODELS[name].estimator()()
    assert model.fit(wine.X, wine.y).score(wine.X, wine.y) > 0.9
    assert model.fit(wine.X, wine.y, groups=np.arange(178) % 10).score(wine.X, wine.y) > 0.9
    assert model.fit(wine.X[::15], wine.y[::15]).score(wine.X, wine.y) > 0.6  # More features.
    still_light(f"the estimator {name}")

    job = c.Job("example:wine", name)
    assert c.estimate(job).seconds > 0
    assert c.run(job).accuracy > 0.9
    assert c.run(c.Job("example:wine", name, preset="fast", pca=5)).accuracy > 0.8
    c.save_model(c.fit(job), "model.reml")
    assert len(c.load_model("model.reml").predict(wine.X)) == 178
    still_light(f"a job for {name}")

    reml(f"train example:wine --model {name}")
    reml(f"train wine.csv --model {name} --save csv.reml")
    reml("predict csv.reml wine.csv")
reml("train example:wine --model fisher --set strategy=one-against-one")

c.ELMClassifier(10).fit(wine.X, wine.y)
assert "torch" in sys.modules, "this test would not notice PyTorch"
"""


@pytest.mark.slow
def test_the_simple_classifiers_import_no_pytorch(tmp_path):
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", TOUR], cwd=tmp_path, env=env, capture_output=True)
    assert not done.returncode, done.stderr.decode()


@pytest.mark.parametrize("size", [16, 300, 3900, 19_200])
def test_the_pilot_draws_what_an_elm_draws_from_the_same_seed(size):
    with_numpy = auto_scaling.standard_normal(np.random.default_rng(size), size)
    with_torch = layers.normal(np.random.default_rng(size), size)
    np.testing.assert_allclose(with_numpy, with_torch.numpy(), atol=1e-4)


def test_each_purpose_fits_under_its_name_in_the_list():
    assert all(0 < len(entry.purpose) <= 38 for entry in MODELS.values())
