"""`help()` is enough for every public class and function, and its example runs."""

import doctest
import inspect
import re

import pytest

import classifiers
from classifiers.utils.parameters import declarations

each_public_name = pytest.mark.parametrize("name", classifiers.__all__)


@each_public_name
def test_it_explains_its_parameters_and_what_it_gives(name):
    public = getattr(classifiers, name)
    text = inspect.getdoc(public)
    assert text.splitlines()[0].endswith(".")
    sections = re.findall(r"^(\w+)\n-{4,}$", text, re.MULTILINE)
    assert {"Parameters", "Examples"} <= set(sections)
    signature = inspect.signature(public)
    gives_nothing = inspect.isfunction(public) and signature.return_annotation is None
    assert gives_nothing or {"Returns", "Yields", "Attributes"} & set(sections)
    entries = re.findall(r"^([\w*, ]+?)(?: : .*)?$", text, re.MULTILINE)
    documented = {word for entry in entries for word in re.findall(r"\w+", entry)}
    for parameter in signature.parameters.values():
        assert parameter.name in documented or parameter.kind == parameter.VAR_KEYWORD
    if hasattr(public, "fitted_state"):
        for param in declarations(public).values():
            assert "".join(param.help.split()) in "".join(text.split())


@pytest.mark.slow
@each_public_name
def test_its_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(classifiers, name)
    assert run_examples(public, name) > 0
    if inspect.isclass(public):
        for method_name, method in inspect.getmembers(public, inspect.isfunction):
            if method.__module__.startswith("classifiers."):
                run_examples(method, f"{name}.{method_name}")


def run_examples(documented, name):
    """Run the examples in a docstring, and return the number of their statements."""
    text = inspect.getdoc(documented) or ""
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert not outcome.failed, name
    return outcome.attempted
