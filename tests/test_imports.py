"""import-linter orders the packages. This holds the files of reading, which span subpackages."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent


def imports_of(path):
    """Every module that a file names: at its top, inside a function, or for annotations."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_files_of_data_and_reading_import_each_other_in_no_circle():
    paths = [
        path for folder in ("data", "io") for path in (ROOT / "classifiers" / folder).rglob("*.py")
    ]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}
    graph = {name: set(imports_of(path)) & modules.keys() for name, path in modules.items()}
    order = list(TopologicalSorter(graph).static_order())  # It raises CycleError for a circle.
    assert order.index("classifiers.data.schema") < order.index("classifiers.io.reading")
