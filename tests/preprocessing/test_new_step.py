"""`toy_step.py` registers itself, so the tests that import it run in a process of their own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from classifiers import InputError, Job, run

HERE = Path(__file__).parent


@pytest.mark.slow
def test_a_toy_step_gets_its_form_option_saving_and_script(tmp_path):
    search_path = os.pathsep.join([str(HERE), str(HERE.parent.parent)])
    tour = HERE.parent / "gui" / "toy_step_tour.py"
    command = [sys.executable, "-m", "pytest", "-p", "toy_step", "-p", "no:cacheprovider", tour]
    environment = os.environ | {"PYTHONPATH": search_path}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert re.search(r"\b3 passed\b", done.stdout), done.stdout + done.stderr


def test_a_step_is_the_same_however_it_is_given():
    job = Job("example:wine", "fisher", pca=3)
    assert job == Job("example:wine", "fisher", pca={"n_components": 3})
    assert job == Job("example:wine", "fisher", steps={"pca": {"n_components": 3}})
    assert job == Job.from_json('{"data": "example:wine", "model": "fisher", "pca": 3}')
    assert job.pca == 3
    assert Job("example:wine", "fisher").pca is None


def test_an_unknown_step_or_parameter_is_refused():
    with pytest.raises(TypeError, match="unexpected keyword argument 'pcb'"):
        Job("example:wine", "fisher", pcb=3)
    with pytest.raises(InputError, match="no step 'pcb'"):
        Job("example:wine", "fisher", steps={"pcb": 3})
    with pytest.raises(InputError, match="no parameter 'whiten'"):
        run(Job("example:wine", "fisher", pca={"whiten": True}))
