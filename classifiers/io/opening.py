"""Choose the reader that opens a path. A file's first bytes decide, since endings often mislead.

Most readers are imported only when they are needed, since they bring pandas, SciPy or h5py.
"""

import gzip
import mmap
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.io.formats import idx, numpy_files
from classifiers.io.images.tree import Tree
from classifiers.io.request import Request
from classifiers.io.streams import IMAGE_SUFFIXES, damaged, open_bytes, reporting_damage
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory

if TYPE_CHECKING:
    from classifiers.io.content import Content
    from classifiers.io.tables.table import Table

_HEADER_BYTES = 2048  # Enough to tell every format by.
_PICKLE = "a Python pickle, which is never read because it can run code. Save it as .npz"
# Kinds of file that are not read, by their first bytes.
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as .xlsx or CSV, with no password",
    b"%PDF": "a PDF. Save the table as .xlsx or CSV",
    **{bytes([0x80, protocol]): _PICKLE for protocol in (2, 3, 4, 5)},
}
_MEMORY_PER_TEXT_BYTE = 8  # About what parsing a text takes.
_LARGEST_UNMAPPED_TEXT = 2**22  # Bytes.
_PIECE_BYTES = 2**24


def open_file(path: Path, request: Request, as_labels: bool = False) -> "Content":
    """Return the variables, the table or the tree of images in a file or folder.

    `as_labels` says that the file holds only the labels of another file's samples.
    """
    if path.is_dir():
        return _open_folder(path, request)
    request.reads(path)
    with reporting_damage(path, "data"), open_bytes(path) as file:
        header = file.read(_HEADER_BYTES)
    suffix = path.suffix.lower()

    if idx.starts_as_idx_or_norb(header) or idx.is_named_as_idx_or_norb(path):
        # Otherwise the files of labels and of the test set are looked for beside it.
        alone = as_labels or not request.labelled or request.options.labels_file is not None
        return idx.open_idx(path, alone, request)
    # Text can start with "PK" too, but in an archive a control character follows.
    if header.startswith(b"PK") and (header[2:3] < b" " or suffix == ".zip"):
        return _open_archive(path, request, as_labels)
    if header.startswith(b"MATLAB") and header[126:128] in (b"IM", b"MI"):  # Its byte order.
        from classifiers.io.formats.matlab import open_matlab

        return open_matlab(path, header)
    if any(header.startswith(b"\x89HDF", offset) for offset in (0, 512, 1024)):
        from classifiers.io.formats.hdf5 import open_hdf5

        return open_hdf5(path)
    if header.startswith(b"\x93NUMPY"):
        return numpy_files.open_npy(path.name, [path])
    if suffix in IMAGE_SUFFIXES and not request.labelled:
        return Tree(path.parent).only([path.name])
    _require_text(path, header)
    return _open_text_file(path, request, as_labels)


def _open_text_file(path: Path, request: Request, as_labels: bool) -> "Table":
    """Return the table in a text file, which may be packed with gzip."""
    from classifiers.io.formats.delimited import open_text

    with reporting_damage(path, "gzip"):
        content = _all_bytes(path)
    mapped_path = path if isinstance(content, mmap.mmap) else None
    return open_text(path.name, content, request, as_labels, mapped_path)


def _all_bytes(path: Path) -> bytes | mmap.mmap:
    """Return a text file's unpacked bytes. A large plain file is mapped into memory instead.

    Raise InputError if there is too little memory to parse them.
    """

    def require_memory_for(n_bytes: int) -> None:
        remedy = "Save it as .npz, or save fewer samples."
        require_memory(_MEMORY_PER_TEXT_BYTE * n_bytes, f"Reading '{path.name}'", remedy)

    file_size = path.stat().st_size
    require_memory_for(file_size)
    with open_bytes(path) as file:
        if not isinstance(file, gzip.GzipFile) and file_size > _LARGEST_UNMAPPED_TEXT:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        pieces: list[bytes] = []
        while piece := file.read(_PIECE_BYTES):  # gzip does not say how much it will unpack to.
            require_memory_for(len(pieces) * _PIECE_BYTES)
            pieces.append(piece)
    return b"".join(pieces)


def open_member(tree: Tree, name: str, request: Request, as_labels: bool = False) -> "Table":
    """Return a table that lies in a folder or an archive."""
    from classifiers.io.formats.delimited import open_text
    from classifiers.io.formats.excel import open_workbook

    request.reads(*tree.paths([name]))
    opener = open_workbook if name.lower().endswith(".xlsx") else open_text
    return opener(name, tree.read(name), request, as_labels)


def _open_folder(folder: Path, request: Request) -> "Content":
    """Return a folder's IDX files, or else its images, or else its .npy files."""
    files = sorted(
        path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")
    )
    idx_files = [path for path in files if idx.is_named_as_idx_or_norb(path)]
    if idx_files:
        return idx.open_idx(idx_files[0], alone=False, request=request)
    tree = Tree(folder)
    npy_files = [path for path in files if path.suffix.lower() == ".npy"]
    if tree.images or not npy_files:
        return tree
    request.reads(*npy_files)
    return numpy_files.open_npy(folder.name, npy_files)


def _open_archive(path: Path, request: Request, as_labels: bool) -> "Content":
    """Return what a zip file holds: a workbook, NumPy arrays, one table, or a tree of images."""
    with reporting_damage(path, "zip", Exception), zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    growth = sum(sizes.values()) - path.stat().st_size
    largest_member = max(sizes.values(), default=0)
    require_memory(
        max(growth, largest_member), f"Unpacking '{path.name}'", "Save fewer samples in it."
    )
    if "xl/workbook.xml" in sizes:
        from classifiers.io.formats.excel import open_workbook

        return open_workbook(path.name, path.read_bytes(), request, as_labels)
    holds_only_arrays = len(sizes) > 0 and all(name.endswith(".npy") for name in sizes)
    if path.suffix.lower() == ".npz" or holds_only_arrays:
        return numpy_files.open_npz(path)
    tree = Tree(path)
    if len(tree.tables) == 1 and not tree.images:
        return open_member(tree, tree.tables[0], request, as_labels)
    return tree


def _require_text(path: Path, header: bytes) -> None:
    """Raise InputError if a file that no other reader took is plainly no text either."""
    suffix = path.suffix.lower()
    for signature, kind_and_remedy in _UNREADABLE.items():
        if header.startswith(signature):
            raise InputError(f"'{path.name}' is {kind_and_remedy}.")
    if suffix in IMAGE_SUFFIXES:
        raise InputError(
            f"'{path.name}' is one image. Open the folder that holds one folder of images "
            "for each class."
        )
    if suffix in (".npy", ".npz", ".h5", ".hdf5", ".zip"):
        raise damaged(path, suffix, "it does not start as one")
    # MATLAB can also save plain text under this ending.
    if suffix == ".mat" and (b"\0" in header or not header or header.startswith(b"MATLAB")):
        raise damaged(path, "MATLAB", "it does not start as versions 5 to 7.3 do")
