"""import-linter orders the packages. These tests hold the rules for single files."""

import ast
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("classifiers", "reml_gui")
    for path in (ROOT / package).rglob("*.py")
}
TREES = {module: ast.parse(path.read_text("utf-8")) for module, path in PATHS.items()}


def imported_by(statements):
    """Return the modules that these statements import."""
    modules = set()
    for node in statements:
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                modules.add(submodule if submodule in PATHS else node.module)
    return modules


@cache
def libraries_of(module):
    """Return the modules of other libraries that importing this one loads."""
    if module not in PATHS:
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        is_light = is_standard and module != "importlib.metadata"
        return frozenset() if is_light else frozenset([module])
    return frozenset().union(*map(libraries_of, imported_by(TREES[module].body)))


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and for annotations count too."""
    graph = {module: imported_by(ast.walk(tree)) & PATHS.keys() for module, tree in TREES.items()}
    order = list(TopologicalSorter(graph).static_order())  # It raises CycleError for a circle.
    assert order.index("classifiers.data.schema") < order.index("classifiers.core.runner")


def test_an_import_inside_a_function_keeps_a_library_out():
    needless = []
    for module, tree in TREES.items():
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        for late in imported_by(node for function in functions for node in ast.walk(function)):
            if libraries_of(late) <= libraries_of(module):
                needless.append(f"{module} imports {late}")
    assert not needless
