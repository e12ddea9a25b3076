"""Image files, labelled by the folders that they lie in or by a table of their names."""

import re
from dataclasses import replace
from posixpath import basename, dirname, normpath, splitext
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.io.groups import with_groups
from classifiers.io.images.names import finder
from classifiers.io.images.tree import Tree
from classifiers.io.opening import open_member
from classifiers.io.options import NO_GROUPS
from classifiers.io.request import Request
from classifiers.utils.errors import InputError, counted, listing
from classifiers.utils.paths import printable

if TYPE_CHECKING:
    from classifiers.io.content import Content
    from classifiers.io.tables.table import Table

SUBFOLDER = "subfolder"
Paths = dict[str, list[str]]  # For each image's name: its folders, and then the file itself.
_PARTS = [
    re.compile(rf"(.*[ _-])?{word}([ _-]?set)?", re.I)
    for word in ("train(ing)?", "test(ing)?", "val(id(ation)?)?")
]


def from_tree(tree: Tree, labels: "Content | None", request: Request) -> Dataset:
    """Return the images in a folder or an archive, without those of its own test set."""
    if labels is not None:
        from classifiers.io.tables.target import as_table  # It brings pandas.

        table = as_table(labels)
        return from_listing(tree, table, _file_column(tree, table), request)
    if tree.images and not request.labelled:
        folders = np.array([printable(basename(dirname(name))) for name in tree.images])
        data = _read(tree, tree.images, folders, request)
        if others := sorted(set(tree.names) - set(tree.images)):
            files = counted(len(others), "file")
            return data.noting(f"Skipped {files} (no image): {_listed(others)}.")
        return data
    if name := listing_table(tree):
        table = open_member(tree, name, request)
        return from_listing(tree, table, _file_column(tree, table), request)
    paths = _unwrapped(tree)
    if not any(len(path) > 1 for path in paths.values()):
        raise InputError(
            f"'{tree.path.name}' has no images in folders of its own. Open the folder that holds "
            "one folder of images for each class, or give a table of file names and labels."
        )
    train, test = _training_and_test(paths)
    data = _read_classes(tree, test if request.schema and test else train, request)
    if skipped := [name for name in tree.names if name not in train and name not in test]:
        where = "a class's folder for training or test" if test else "a class's folder"
        return data.noting(
            f"Skipped {counted(len(skipped), 'file')} (not an image in {where}): "
            f"{_listed(skipped)}."
        )
    return data


def listing_table(tree: Tree) -> str | None:
    """Return the table that labels a folder's images, if their own folders do not."""
    paths = _unwrapped(tree)
    if not paths or len(tree.tables) != 1 or any(len(path) > 2 for path in paths.values()):
        return None
    folders = {path[0] for path in paths.values() if len(path) > 1}
    return tree.tables[0] if len(folders) < 2 or _parts(folders)[0] else None


def own_test_folder(tree: Tree, training: Dataset) -> Tree | None:
    """Return the tree without what belongs to neither part, or None if it has no test set."""
    train, test = _training_and_test(_unwrapped(tree))
    labelled_by_folder = training.targets is None
    return tree.only([*train, *test]) if test and labelled_by_folder else None


def _unwrapped(tree: Tree) -> Paths:
    """Return the images' paths, without the folders in which an archive wraps everything."""
    paths = {name: name.split("/") for name in tree.images}
    while len({path[0] for path in paths.values()}) == 1 and min(map(len, paths.values())) > 2:
        paths = {name: path[1:] for name, path in paths.items()}
    return paths


def _training_and_test(paths: Paths) -> tuple[Paths, Paths]:
    """Return the paths in each part, from the class's folder on. The test set may be empty."""
    train, test, validation = _parts({path[0] for path in paths.values() if len(path) > 2})
    if train is None:
        return {name: path for name, path in paths.items() if len(path) > 1}, {}

    def inside(folder: str | None) -> Paths:
        return {n: path[1:] for n, path in paths.items() if path[0] == folder and len(path) > 2}

    return inside(train), inside(test or validation)


def _listed(names: list[str]) -> str:
    return listing(map(printable, names))


def _parts(folders: set[str]) -> list[str | None]:
    """The training, test and validation folders."""
    return [next(filter(part.fullmatch, sorted(folders)), None) for part in _PARTS]


def _read_classes(tree: Tree, paths: Paths, request: Request) -> Dataset:
    asked, groups = request.setting("groups"), None
    subfolders = {path[1] for path in paths.values() if len(path) > 2}
    if subfolders:
        request.offer("groups", {SUBFOLDER: counted(len(subfolders), "name")})
    if asked == SUBFOLDER and subfolders:
        groups = np.array([path[1] if len(path) > 2 else name for name, path in paths.items()])
    elif asked not in (None, NO_GROUPS) and request.schema is None:
        raise InputError(
            f"These images cannot be grouped by '{asked}'. Put each group in a folder inside "
            f"its class's folder, and group by '{SUBFOLDER}'."
        )
    labels = np.array([printable(path[0]) for path in paths.values()])
    data = _read(tree, list(paths), labels, request, groups)
    if subfolders and asked is None and request.schema is None:
        hint = "If each subfolder is one person or object, group by it to keep it on one side"
        return data.noting(f"{hint} of the split.")
    return with_groups(data, data.groups, SUBFOLDER, request)


def _file_column(tree: Tree, table: "Table") -> str:
    """Beside the images, names may also lack their ending."""
    stems = {splitext(name)[0].rpartition("/")[2] for name in tree.images}
    bare = (c for c in table.frame.columns[:20] if stems.issuperset(table.words(c).text()[:5]))
    if (column := table.image_column() or next(bare, None)) is None:
        raise InputError(
            f"No column of '{table.file}' names the images in '{tree.path.name}'. Give it a "
            "column of file names and a column of labels."
        )
    return column


def from_listing(tree: Tree, table: "Table", column: str, request: Request) -> Dataset:
    """Return the images that a column names, labelled by another column."""
    from classifiers.io.tables.groups import named_groups  # These bring pandas.
    from classifiers.io.tables.target import choose_target, labels_in_column

    group = named_groups(table, request)
    target = choose_target(table, request, [column, *filter(None, [group])])
    cells = table.words(column).text()
    names = _located(tree, [cell.replace("\\", "/") for cell in cells], dirname(table.file))
    found = np.array([name is not None for name in names])
    if not found.any():
        raise InputError(
            f"None of the images that '{table.file}' names, such as {listing(cells[:2])}, is in "
            f"'{tree.path.name}'. Put them there or, to learn from its other columns, name those.",
            option="inputs",
        )
    labels, _, groups, group = labels_in_column(table, target, group, request)
    files = list(filter(None, names))
    data = _read(tree, files, labels[found], request, None if groups is None else groups[found])
    notices = [*table.notices, f"Read the images named in '{column}', labelled by '{target}'."]
    if len(lost := cells[~found]):
        notices.append(f"Skipped {counted(len(lost), 'row')} with no such file: {listing(lost)}.")
    folders, listed = set(map(dirname, files)), set(files)
    if spare := [n for n in tree.images if n not in listed and dirname(n) in folders]:
        notices.append(f"Skipped {counted(len(spare), 'image')} with no row: {_listed(spare)}.")
    return with_groups(replace(data, targets=target).noting(*notices), data.groups, group, request)


def _located(tree: Tree, cells: list[str], beside: str) -> list[str | None]:
    """By its path from the table, or else by its last parts, with or without the ending."""
    direct = [normpath(f"{beside}/{cell}" if beside else cell) for cell in cells]
    if all(map(tree.has, direct)):
        return list(direct)
    search = finder(tree.images)
    return [
        path if tree.has(path) else search(cell) for path, cell in zip(direct, cells, strict=True)
    ]


def _read(
    tree: Tree, names: list[str], y: np.ndarray, request: Request, groups: np.ndarray | None = None
) -> Dataset:
    from classifiers.io.images.stack import read_stack  # It brings Pillow.

    request.reads(*tree.paths(names))
    stack = read_stack(tree, names, request)
    return Dataset(
        stack.images.reshape(len(stack.images), -1),
        y[stack.read],
        stack.images.shape[1:],
        notices=tuple(stack.notices),
        groups=None if groups is None else groups[stack.read],
        origins=np.array(list(map(printable, names)))[stack.read],
        place="file",
        sizes=stack.sizes,
        fit=stack.fit,
        layout="files",
        thumbnails=stack.thumbnails,
    )
