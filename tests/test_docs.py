import re
import shlex
import sys

import pytest

from classifiers.cli.main import main
from docs.renew import ROOT, parameters_page

PAGES = "\n".join(path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.md")))


def test_the_parameters_page_is_current():
    assert (ROOT / "docs/parameters.md").read_text("utf-8") == parameters_page()


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL), ids=len)
def test_python_examples_train_a_model(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["result"].accuracy > 0.9 if "result" in names else names["model"].coef_.any()


@pytest.mark.parametrize("line", re.findall(r"^reml .*", PAGES, re.MULTILINE))
def test_commands_succeed(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", shlex.split(line))
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 0
