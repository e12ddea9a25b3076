import re

import pytest

from classifiers.io.options import OPTIONS
from reml_gui.app import manual_window
from tools.renew import ROOT, parameters_page

PAGES = "\n".join(
    path.read_text("utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
)


def test_the_parameters_page_is_current():
    assert (ROOT / "docs/parameters.md").read_text("utf-8") == parameters_page()


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL), ids=len)
def test_python_examples_train_a_model(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["result"].accuracy > 0.9 if "result" in names else names["model"].coef_.any()


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    re.findall(r"```sh\n(?:\.venv/bin/)?(reml (?!reproduce).*?)```", PAGES, re.DOTALL),
    ids=len,
)
def test_commands_succeed(lines, reml):
    for line in lines.splitlines():
        assert reml(line.removeprefix("reml "))


def test_every_reading_option_is_explained():
    page = (ROOT / "docs/data.md").read_text("utf-8")
    assert [name for name in OPTIONS if f"`--{name.replace('_', '-')}" not in page] == []


def test_the_window_and_the_readme_list_every_page():
    pages = {path.name for path in (ROOT / "docs").glob("*.md")}
    assert set(manual_window.PAGES) == pages
    assert set(re.findall(r"docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))) == pages


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for path, _, anchor in re.findall(r"\]\(([^)#]*)(#([^)]*))?\)", page.read_text("utf-8")):
            if path.startswith("https:"):
                continue
            target = page.parent / (path or page.name)
            assert target.exists(), (page, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in map(manual_window.anchor_of, titles)
