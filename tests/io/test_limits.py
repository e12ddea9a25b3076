"""Small files that promise much are refused quickly, in a process with little memory."""

import gzip
import io
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import h5py
import numpy as np
import pytest
from PIL import Image

CAP = 2**29  # Beyond what the libraries take.
CHILD = f"""
import json, resource, sys, time, psutil
import h5py, openpyxl, pandas, scipy.io, PIL.Image
from classifiers import InputError, load
cap = psutil.Process().memory_info().vms + {CAP}
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    start = time.process_time()
    try:
        load(path)
    except InputError as error:
        print(json.dumps([str(error), time.process_time() - start]))
"""


def zeros_in_zip(path, *names):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in names:
            with archive.open(name, "w") as member:
                for _ in range(40 // len(names)):
                    member.write(bytes(2**24))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_false_promises_and_bombs(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 99)}
    )
    tag = zlib.compress(struct.pack("<II", 14, 2**32 - 8))
    matlab = b"MATLAB 5.0".ljust(124) + b"\0\1IM"
    idx = struct.pack(">HBB3I", 0, 8, 3, 10**6, 999, 999)
    wide = "".join(f"@attribute a{n} real\n" for n in range(20_000))
    files = {
        "a.npy": (header.getvalue(), "promises 792,000,000,000 bytes"),
        "a.mat": (matlab + struct.pack("<II", 15, len(tag)) + tag, "of memory"),
        "b.mat": (matlab + struct.pack("<II", 14, 2**31), "promises"),
        "a.idx": (idx, "promises 998,001,000,000 bytes"),
        "a.idx.gz": (gzip.compress(idx), "promises"),
        "a.csv.gz": (gzip.compress(b"1,2\n" * 2**22, 1) * 50, "of memory"),
        "a.arff": (f"@relation r\n{wide}@data\n".encode() + b"{}\n" * 99_999, "of memory"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    expected = {name: message for name, (_, message) in files.items()}
    zeros_in_zip(tmp_path / "a.zip", "a/1.png", "b/1.png")
    zeros_in_zip(tmp_path / "a.xlsx", "xl/workbook.xml")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("X", (4, 10**10), "f8", chunks=(1, 1000))[0, 0] = 1
        file["y"] = [0, 0, 1, 1]
    (tmp_path / "huge/a").mkdir(parents=True)
    Image.new("1", (20_000, 20_000)).save(tmp_path / "huge/a/1.png")
    expected |= dict.fromkeys(("a.zip", "a.xlsx"), "of memory")
    expected |= {"a.h5": "are not in it", "huge": "exceeds limit"}

    command = [sys.executable, "-c", CHILD, *(tmp_path / name for name in expected)]
    lines = subprocess.run(
        command, capture_output=True, timeout=120, check=True
    ).stdout.splitlines()
    for (name, message), line in zip(expected.items(), lines, strict=True):
        text, seconds = json.loads(line)
        assert message in text and seconds < 5, name
