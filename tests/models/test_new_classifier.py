"""`toy.py` registers itself, so everything here that imports it has a process of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TOUR = """
import json, sys
import toy
from PySide6.QtWidgets import QApplication
import classifiers
from classifiers.cli.main import app
from reml_gui.widgets.parameter_form import ParameterForm

def reml(line):
    app(line.split(), standalone_mode=False)

qt = QApplication([])
form = ParameterForm(toy.MODELS["toy"].form().parameters.values(), print)
print(json.dumps({name: field.accessibleName() for name, field in form.fields.items()}))
reml("train example:wine --model toy --set pull=0.25 --save toy.reml --json")
reml("tune example:wine --model toy --trials 12 --json")
reml("predict toy.reml example:wine --json")
assert isinstance(classifiers.load_model("toy.reml").pipeline.classifier, classifiers.ToyClassifier)
"""


def python(folder, *words):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent.parent)])}
    done = subprocess.run([sys.executable, *words], cwd=folder, env=env, capture_output=True)
    assert not done.returncode, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def test_it_gets_a_form_a_command_name_tuning_and_saving(tmp_path):
    form, trained, tuned, predicted = map(json.loads, python(tmp_path, "-c", TOUR).splitlines())
    assert form["pull"] == "Pull" and "scaling" in form
    assert trained["parameters"]["pull"] == 0.25 and trained["accuracy"] > 0.9
    assert len({trial["parameters"].get("pull") for trial in tuned["trials"]}) > 8
    assert predicted["accuracy"] > 0.9


@pytest.mark.slow
def test_it_comes_under_the_contract_tests(tmp_path):
    words = "-m", "pytest", "-p", "toy", "-p", "no:cacheprovider", "-k", "toy"
    summary = python(tmp_path, *words, HERE / "test_contract.py")
    assert int(re.search(r"(\d+) passed", summary)[1]) > 50
