"""Picture files, labelled by the folders that they lie in or by a table of their names."""

import re
from dataclasses import replace
from posixpath import dirname, normpath, splitext
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.files import PICTURE_SUFFIXES
from classifiers.data.pictures.names import finder
from classifiers.data.pictures.tree import Tree
from classifiers.data.request import Request
from classifiers.errors import InputError, counted, listing

if TYPE_CHECKING:
    from classifiers.data.files import Content
    from classifiers.data.tables.table import Table

SUBFOLDER = "subfolder"
_PARTS = [
    re.compile(rf"(.*[ _-])?{word}([ _-]?set)?", re.I)
    for word in ("train(ing)?", "test(ing)?", "val(id(ation)?)?")
]


def from_tree(tree: Tree, labels: "Content | None", request: Request) -> Dataset:
    if labels is not None:
        from classifiers.data.tables.target import as_table

        table = as_table(labels)
        return from_listing(tree, table, _file_column(tree, table), request)
    paths = {name: name.split("/") for name in tree.pictures}
    if paths and not request.labelled:
        folders = np.array(["".join(path[-2:-1]) for path in paths.values()])
        data = _read(tree, list(paths), folders, None, request)
        others = [name for name in tree.names if name not in paths]
        return data.noting(
            *[f"Skipped {counted(len(others), 'file')} (no picture): {listing(others)}."][
                : len(others)
            ]
        )
    # An archive often wraps everything in a folder or two.
    while len({path[0] for path in paths.values()}) == 1 and min(map(len, paths.values())) > 2:
        paths = {name: path[1:] for name, path in paths.items()}
    classes = {path[0] for path in paths.values() if len(path) > 1}
    nested = {path[0] for path in paths.values() if len(path) > 2}
    if paths and len(tree.tables) == 1 and not nested and (len(classes) < 2 or _parts(classes)[0]):
        table = tree.table(tree.tables[0], request)
        return from_listing(tree, table, _file_column(tree, table), request)
    if not classes:
        raise InputError(
            f"'{tree.path.name}' has no pictures in folders of its own. Open the folder that holds "
            "one folder of pictures for each class, or give a table of file names and labels."
        )
    train, test, validation = _parts(nested)
    parts = [paths]
    if train:
        sides = [train, test or validation] if request.like is None else [test or train]
        parts = [{n: p[1:] for n, p in paths.items() if p[0] == side} for side in sides if side]
    parts = [{name: path for name, path in part.items() if len(path) > 1} for part in parts]
    data = _read_classes(tree, parts[0], request)
    if len(parts) > 1:
        data = replace(data, test=_read_classes(tree, parts[1], Request(request.source, data)))
    if skipped := [name for name in tree.names if not any(name in part for part in parts)]:
        where = f"a class's folder{' for training or test' * bool(train)}"
        return data.noting(
            f"Skipped {counted(len(skipped), 'file')} (not a picture in {where}): "
            f"{listing(skipped)}."
        )
    return data


def _parts(folders: set[str]) -> list[str | None]:
    """The training, test and validation folders."""
    return [next(filter(part.fullmatch, sorted(folders)), None) for part in _PARTS]


def _read_classes(tree: Tree, paths: dict[str, list[str]], request: Request) -> Dataset:
    asked, groups = request.source.groups, None
    subfolders = {path[1] for path in paths.values() if len(path) > 2}
    if subfolders:
        request.offer("groups", {SUBFOLDER: counted(len(subfolders), "name")})
    if asked is not None and (request.like is None or subfolders):
        if asked != SUBFOLDER or not subfolders:
            raise InputError(
                f"These pictures cannot be grouped by '{asked}'. Put each group in a folder inside "
                f"its class's folder, and group by '{SUBFOLDER}'."
            )
        groups = np.array([path[1] if len(path) > 2 else name for name, path in paths.items()])
    data = _read(tree, list(paths), np.array([p[0] for p in paths.values()]), groups, request)
    if subfolders and asked is None and request.like is None:
        hint = "If each subfolder is one person or object, group by it to keep it on one side"
        return data.noting(f"{hint} of the split.")
    return data


def picture_column(table: "Table") -> str | None:
    """The column that names picture files, if there is one."""
    for column in (column for column in table.frame if column in table.text_columns):
        cells = table.frame[column].head(50).dropna().astype(str).str.strip().str.lower()
        if len(cells) and cells.str.endswith(PICTURE_SUFFIXES).mean() > 0.5:
            return column
    return None


def _file_column(tree: Tree, table: "Table") -> str:
    """Beside the pictures, names may also lack their ending."""
    stems = {splitext(name)[0].rpartition("/")[2] for name in tree.pictures}
    bare = (c for c in table.frame.columns[:20] if stems.issuperset(table.words(c).text()[:5]))
    if (column := picture_column(table) or next(bare, None)) is None:
        raise InputError(
            f"No column of '{table.file}' names the pictures in '{tree.path.name}'. Give it a "
            "column of file names and a column of labels."
        )
    return column


def from_listing(tree: Tree, table: "Table", column: str, request: Request) -> Dataset:
    from classifiers.data.tables.target import choose_target, group_column, groups_in

    group = group_column(table, request)
    target = choose_target(table, request, [column, *filter(None, [group])])
    cells = table.words(column).text()
    names = _located(tree, [cell.replace("\\", "/") for cell in cells], dirname(table.file))
    found = np.array([name is not None for name in names])
    if not found.any():
        raise InputError(
            f"None of the pictures that '{table.file}' names, such as {listing(cells[:2])}, is in "
            f"'{tree.path.name}'. Put them there or, to learn from its other columns, name those "
            "(--inputs)."
        )
    labels, groups = table.words(target).text()[found], groups_in(table, group)
    files = list(filter(None, names))
    data = _read(tree, files, labels, None if groups is None else groups[found], request)
    notices = [*table.notices, f"Read the pictures named in '{column}', labelled by '{target}'."]
    if len(lost := cells[~found]):
        notices.append(f"Skipped {counted(len(lost), 'row')} with no such file: {listing(lost)}.")
    folders, listed = set(map(dirname, files)), set(files)
    if spare := [n for n in tree.pictures if n not in listed and dirname(n) in folders]:
        notices.append(f"Skipped {counted(len(spare), 'picture')} with no row: {listing(spare)}.")
    return replace(data, targets=target).noting(*notices)


def _located(tree: Tree, cells: list[str], beside: str) -> list[str | None]:
    """By its path from the table, or else by its last parts, with or without the ending."""
    direct = [normpath(f"{beside}/{cell}" if beside else cell) for cell in cells]
    if all(map(tree.has, direct)):
        return list(direct)
    search = finder(tree.pictures)
    return [
        path if tree.has(path) else search(cell) for path, cell in zip(direct, cells, strict=True)
    ]


def _read(
    tree: Tree, names: list[str], y: np.ndarray, groups: np.ndarray | None, request: Request
) -> Dataset:
    from classifiers.data.pictures.stack import read_stack

    pictures, read, sizes, notices = read_stack(tree, names, request)
    return Dataset(
        pictures.reshape(len(pictures), -1),
        y[read],
        pictures.shape[1:],
        notices=tuple(notices),
        groups=None if groups is None else groups[read],
        origins=np.array(names)[read],
        place="file",
        sizes=sizes,
        fit=request.source.fit or "pad",
    )
