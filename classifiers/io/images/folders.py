"""Read image files, labelled by the folders that they lie in or by a table of their names.

The modules for tables and for decoding are imported only when they are needed, since they bring
pandas and Pillow.
"""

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

SUBFOLDER = "subfolder"  # The value of the option `groups` that groups images by their subfolder.
Paths = dict[str, list[str]]  # For each image's name: its folders, and then the file itself.

# The names of the folders of each set, such as 'train', 'seg_test' or 'Validation set'.
_TRAIN_FOLDER = re.compile(r"(.*[ _-])?train(ing)?([ _-]?set)?", re.IGNORECASE)
_TEST_FOLDER = re.compile(r"(.*[ _-])?test(ing)?([ _-]?set)?", re.IGNORECASE)
_VALIDATION_FOLDER = re.compile(r"(.*[ _-])?val(id(ation)?)?([ _-]?set)?", re.IGNORECASE)
# A column of file names without endings is looked for in this much of a table.
_COLUMNS_SEARCHED = 20
_ROWS_SEARCHED = 5


def from_tree(tree: Tree, labels: "Content | None", request: Request) -> Dataset:
    """Return the images in a folder or an archive. `labels` is the opened labels file, if any."""
    if labels is not None:
        from classifiers.io.tables.target import as_table

        table = as_table(labels)
        return from_listing(tree, table, _file_column(tree, table), request)
    if tree.images and not request.labelled:
        return _from_all_images(tree, request)
    table_name = listing_table(tree)
    if table_name is not None:
        table = open_member(tree, table_name, request)
        return from_listing(tree, table, _file_column(tree, table), request)
    return _from_class_folders(tree, request)


def _from_all_images(tree: Tree, request: Request) -> Dataset:
    """Return every image as a new sample, with the name of its folder as its label."""
    y = np.array([printable(basename(dirname(name))) for name in tree.images])
    data = _read_images(tree, tree.images, y, request)
    skipped = sorted(set(tree.names) - set(tree.images))
    if not skipped:
        return data
    return data.with_notices(
        f"Skipped {counted(len(skipped), 'file')} (no image): {_listed(skipped)}."
    )


def _from_class_folders(tree: Tree, request: Request) -> Dataset:
    """Return the images that lie in one folder for each class.

    If the tree has folders for both sets, the test set is read when the request has a schema, and
    the training set when it has none.
    """
    paths = _unwrapped_paths(tree)
    if not any(len(path) > 1 for path in paths.values()):
        raise InputError(
            f"'{tree.path.name}' has no images in folders of its own. Open the folder that holds "
            "one folder of images for each class, or give a table of file names and labels."
        )
    train, test = _train_and_test_paths(paths)
    wanted = test if test and request.schema is not None else train
    data = _read_by_folder(tree, wanted, request)
    skipped = [name for name in tree.names if name not in train and name not in test]
    if not skipped:
        return data
    where = "a class's folder for training or test" if test else "a class's folder"
    return data.with_notices(
        f"Skipped {counted(len(skipped), 'file')} (not an image in {where}): {_listed(skipped)}."
    )


def listing_table(tree: Tree) -> str | None:
    """Return the name of the one table that labels the images, or None if their folders do.

    That is so if the images lie loose, in a single folder, or directly in the folders of the sets.
    """
    paths = _unwrapped_paths(tree)
    if not paths or len(tree.tables) != 1 or any(len(path) > 2 for path in paths.values()):
        return None
    folders = {path[0] for path in paths.values() if len(path) > 1}
    if len(folders) < 2 or _find_folder(_TRAIN_FOLDER, folders) is not None:
        return tree.tables[0]
    return None


def with_test_folder(tree: Tree, train: Dataset) -> Tree | None:
    """Return the tree to read the test set from, or None if it has no test folder.

    It holds only the images of the two sets, so that other files are not reported twice.
    """
    train_paths, test_paths = _train_and_test_paths(_unwrapped_paths(tree))
    labelled_by_folder = train.targets is None
    if test_paths and labelled_by_folder:
        return tree.only([*train_paths, *test_paths])
    return None


def _unwrapped_paths(tree: Tree) -> Paths:
    """Return the images' paths, without the folders in which an archive wraps everything."""
    paths = {name: name.split("/") for name in tree.images}
    while _has_wrapper(paths):
        paths = {name: path[1:] for name, path in paths.items()}
    return paths


def _has_wrapper(paths: Paths) -> bool:
    """Return whether all images are in one top folder, and in a further folder inside that."""
    top_folders = {path[0] for path in paths.values()}
    return len(top_folders) == 1 and all(len(path) > 2 for path in paths.values())


def _train_and_test_paths(paths: Paths) -> tuple[Paths, Paths]:
    """Return the paths in each set, from the class's folder on. The test set may be empty.

    A validation folder serves as the test set where there is no test folder.
    """
    top_folders = {path[0] for path in paths.values() if len(path) > 2}
    train_folder = _find_folder(_TRAIN_FOLDER, top_folders)
    if train_folder is None:
        return {name: path for name, path in paths.items() if len(path) > 1}, {}
    test_folder = _find_folder(_TEST_FOLDER, top_folders)
    if test_folder is None:
        test_folder = _find_folder(_VALIDATION_FOLDER, top_folders)

    def paths_inside(folder: str | None) -> Paths:
        """Return the paths, from the class's folder on, of the images in this top folder."""
        return {
            name: path[1:] for name, path in paths.items() if path[0] == folder and len(path) > 2
        }

    return paths_inside(train_folder), paths_inside(test_folder)


def _find_folder(pattern: re.Pattern[str], folders: set[str]) -> str | None:
    """Return the alphabetically first of the folders that the pattern matches, or None."""
    return min((folder for folder in folders if pattern.fullmatch(folder)), default=None)


def _listed(names: list[str]) -> str:
    """Return the first few file names, for a message."""
    return listing(map(printable, names))


def _read_by_folder(tree: Tree, paths: Paths, request: Request) -> Dataset:
    """Return the images, labelled by their first folder and, if asked, grouped by their second."""
    group_by = request.setting("groups")
    is_training = request.schema is None
    subfolders = {path[1] for path in paths.values() if len(path) > 2}
    if subfolders:
        request.offer("groups", {SUBFOLDER: counted(len(subfolders), "name")})
    groups = None
    if group_by == SUBFOLDER and subfolders:
        # An image that is in no subfolder is a group by itself.
        groups = np.array([path[1] if len(path) > 2 else name for name, path in paths.items()])
    elif group_by not in (None, NO_GROUPS) and is_training:
        raise InputError(
            f"These images cannot be grouped by '{group_by}'. Put each group in a folder inside "
            f"its class's folder, and group by '{SUBFOLDER}'."
        )
    y = np.array([printable(path[0]) for path in paths.values()])
    data = _read_images(tree, list(paths), y, request, groups)
    if subfolders and group_by is None and is_training:
        return data.with_notices(
            "If each subfolder is one person or object, group by it to keep it on one side of "
            "the split."
        )
    return with_groups(data, data.groups, SUBFOLDER, request)


def _file_column(tree: Tree, table: "Table") -> str:
    """Return the table's column that names the tree's images, with or without their endings."""
    image_column = table.image_column()
    if image_column:
        return image_column
    stems = {basename(splitext(name)[0]) for name in tree.images}
    for column in table.frame.columns[:_COLUMNS_SEARCHED]:
        if stems.issuperset(table.words(column).text()[:_ROWS_SEARCHED]):
            return column
    raise InputError(
        f"No column of '{table.file}' names the images in '{tree.path.name}'. Give it a "
        "column of file names and a column of labels."
    )


def from_listing(tree: Tree, table: "Table", column: str, request: Request) -> Dataset:
    """Return the images that a table's `column` names, labelled by another of its columns."""
    from classifiers.io.tables.groups import named_groups
    from classifiers.io.tables.target import choose_target, labels_in_column

    group_column = named_groups(table, request)
    not_targets = [column, group_column] if group_column else [column]
    target = choose_target(table, request, not_targets)
    cells = table.words(column).text()
    located = _located(tree, [cell.replace("\\", "/") for cell in cells], dirname(table.file))
    has_file = np.array([name is not None for name in located])
    if not has_file.any():
        raise InputError(
            f"None of the images that '{table.file}' names, such as {listing(cells[:2])}, is in "
            f"'{tree.path.name}'. Put them there or, to learn from its other columns, name those.",
            option="inputs",
        )
    labels = labels_in_column(table, target, group_column, request)
    names = [name for name in located if name is not None]
    groups = None if labels.groups is None else labels.groups[has_file]
    data = _read_images(tree, names, labels.y[has_file], request, groups)
    data = replace(data, targets=target).with_notices(
        *table.notices,
        f"Read the images named in '{column}', labelled by '{target}'.",
        *_unmatched_notices(tree, names, cells[~has_file]),
    )
    return with_groups(data, data.groups, labels.group_name, request)


def _unmatched_notices(tree: Tree, names: list[str], missing: np.ndarray) -> list[str]:
    """Return notices of the rows whose file is `missing`, and of unlisted images beside `names`."""
    notices = []
    if len(missing) > 0:
        rows = counted(len(missing), "row")
        notices.append(f"Skipped {rows} with no such file: {listing(missing)}.")
    listed = set(names)
    folders = {dirname(name) for name in names}
    unlisted = [name for name in tree.images if name not in listed and dirname(name) in folders]
    if unlisted:
        images = counted(len(unlisted), "image")
        notices.append(f"Skipped {images} with no row: {_listed(unlisted)}.")
    return notices


def _located(tree: Tree, cells: list[str], table_folder: str) -> list[str | None]:
    """Return the name in the tree of the file that each cell names, or None if there is none.

    A cell is first taken as a path from the table's folder, and then searched for by `finder`.
    """
    paths = [normpath(f"{table_folder}/{cell}" if table_folder else cell) for cell in cells]
    if all(tree.has(path) for path in paths):  # This spares listing all the images.
        return list(paths)
    find = finder(tree.images)
    return [path if tree.has(path) else find(cell) for path, cell in zip(paths, cells, strict=True)]


def _read_images(
    tree: Tree, names: list[str], y: np.ndarray, request: Request, groups: np.ndarray | None = None
) -> Dataset:
    """Return the named images with their labels and groups, without those that cannot be read."""
    from classifiers.io.images.stack import read_stack

    request.reads(*tree.paths(names))
    stack = read_stack(tree, names, request)
    return Dataset(
        X=stack.images.reshape(len(stack.images), -1),
        y=y[stack.indices],
        image_shape=stack.images.shape[1:],
        notices=tuple(stack.notices),
        groups=None if groups is None else groups[stack.indices],
        origins=np.array([printable(name) for name in names])[stack.indices],
        place="file",
        sizes=stack.sizes,
        fit=stack.fit,
        image_files=stack.image_files,
        layout="files",
        thumbnails=stack.thumbnails,
    )
