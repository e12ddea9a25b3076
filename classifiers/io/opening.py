"""Which reader opens a path. A file's first bytes decide, since its ending often misleads."""

import gzip
import mmap
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.io.formats import idx, numpy_files
from classifiers.io.images.tree import Tree
from classifiers.io.request import Request
from classifiers.io.streams import IMAGE_SUFFIXES, damaged, open_bytes, reading
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory

if TYPE_CHECKING:
    from classifiers.io.content import Content
    from classifiers.io.tables.table import Table

# The other readers are imported when they are needed, since they bring slow libraries.
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as .xlsx or CSV, with no password",
    b"\x80\x02": "a Python pickle, which is never read because it can run code. Save it as .npz",
    b"%PDF": "a PDF. Save the table as .xlsx or CSV",
}
_UNREADABLE |= {bytes([0x80, version]): _UNREADABLE[b"\x80\x02"] for version in (3, 4, 5)}


def open_file(path: Path, request: Request, as_labels: bool = False) -> "Content":
    """`as_labels` is for a file that holds only the labels of another's samples."""
    if path.is_dir():
        return _open_folder(path, request)
    request.reads(path)
    with reading(path, "data"), open_bytes(path) as file:
        start = file.read(2048)
    if idx.starts_as_one(start) or idx.is_named_as_one(path):
        alone = as_labels or not request.labelled or request.options.labels_file is not None
        return idx.open_idx(path, alone, request)
    if start.startswith(b"PK") and (start[2:3] < b" " or path.suffix.lower() == ".zip"):
        return _open_archive(path, request, as_labels)
    if start.startswith(b"MATLAB") and start[126:128] in (b"IM", b"MI"):
        from classifiers.io.formats.matlab import open_matlab

        return open_matlab(path, start)
    if any(start.startswith(b"\x89HDF", place) for place in (0, 512, 1024)):
        from classifiers.io.formats.hdf5 import open_hdf5

        return open_hdf5(path)
    if start.startswith(b"\x93NUMPY"):
        return numpy_files.open_npy(path.name, [path])
    if path.suffix.lower() in IMAGE_SUFFIXES and not request.labelled:
        return Tree(path.parent).only([path.name])
    _refuse_other_kinds(path, start)
    from classifiers.io.formats.delimited import open_text

    with reading(path, "gzip"):
        content = _whole(path)
    plain = path if isinstance(content, mmap.mmap) else None
    return open_text(path.name, content, request, as_labels, plain)


def _whole(path: Path) -> bytes | mmap.mmap:
    subject, remedy = f"Reading '{path.name}'", "Save it as .npz, or save fewer samples."
    require_memory(8 * path.stat().st_size, subject, remedy)
    with open_bytes(path) as file:
        if not isinstance(file, gzip.GzipFile) and path.stat().st_size > 2**22:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        pieces = []
        while piece := file.read(2**24):  # gzip does not say how much it will unpack to.
            pieces.append(piece)
            require_memory(8 * 2**24 * (len(pieces) - 1), subject, remedy)
    return b"".join(pieces)


def open_member(tree: Tree, name: str, request: Request, as_labels: bool = False) -> "Table":
    """Open a table that lies in a folder or an archive."""
    from classifiers.io.formats.delimited import open_text
    from classifiers.io.formats.excel import open_workbook

    request.reads(*tree.paths([name]))
    opener = open_workbook if name.lower().endswith(".xlsx") else open_text
    return opener(name, tree.read(name), request, as_labels)


def _open_folder(folder: Path, request: Request) -> "Content":
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    if named := list(filter(idx.is_named_as_one, files)):
        return idx.open_idx(named[0], False, request)
    tree, arrays = Tree(folder), [path for path in files if path.suffix.lower() == ".npy"]
    if tree.images or not arrays:
        return tree
    request.reads(*arrays)
    return numpy_files.open_npy(folder.name, arrays)


def _open_archive(path: Path, request: Request, as_labels: bool) -> "Content":
    with reading(path, "zip", Exception), zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    growth = sum(sizes.values()) - path.stat().st_size
    require_memory(
        max(growth, *sizes.values(), 0), f"Unpacking '{path.name}'", "Save fewer samples in it."
    )
    if "xl/workbook.xml" in sizes:
        from classifiers.io.formats.excel import open_workbook

        return open_workbook(path.name, path.read_bytes(), request, as_labels)
    if path.suffix.lower() == ".npz" or (sizes and all(name.endswith(".npy") for name in sizes)):
        return numpy_files.open_npz(path)
    tree = Tree(path)
    if len(tree.tables) == 1 and not tree.images:
        return open_member(tree, tree.tables[0], request, as_labels)
    return tree


def _refuse_other_kinds(path: Path, start: bytes) -> None:
    suffix = path.suffix.lower()
    for mark, advice in _UNREADABLE.items():
        if start.startswith(mark):
            raise InputError(f"'{path.name}' is {advice}.")
    if suffix in IMAGE_SUFFIXES:
        raise InputError(
            f"'{path.name}' is one image. Open the folder that holds one folder of images "
            "for each class."
        )
    if suffix in (".npy", ".npz", ".h5", ".hdf5", ".zip"):
        raise damaged(path, suffix, "it does not start as one")
    if suffix == ".mat" and (b"\0" in start or not start or start.startswith(b"MATLAB")):
        raise damaged(path, "MATLAB", "it does not start as versions 5 to 7.3 do")
