"""How quickly `labelpond inspect` refuses oversized input, with its address space capped at 1 GB.

Each time is of the whole command, by the clock, start-up included.
A refusal counts only if its message names the limit.
"""

import io
import os
import resource
import struct
import subprocess
import sys
import tarfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import nibabel as nib
from PIL import Image

from benchmarks.harness import Check

CAP_BYTES = 10**9
ZEROS, ZEROS_BLOCKS = bytes(1 << 20), 2048


def run() -> Iterator[Check]:
    inputs = [
        ("A PNG of 60,000 by 60,000", "a.png", _png, "PIXELS"),
        ("A NIfTI of 4,000 cubed", "a.nii", _nifti, "VOXELS"),
        ("An NRRD of 4,000 cubed", "a.nrrd", _nrrd, "VOXELS"),
        ("A zip of 2 GB of zeros", "a.zip", _zip_of_zeros, "EXPANSION"),
        ("A zip of 2,100,000 files", "b.zip", _zip_of_many, "FILES"),
        ("A tar.gz of 2 GB of zeros", "a.tar.gz", _tar_of_zeros, "EXPANSION"),
    ]
    with TemporaryDirectory() as scratch:
        for title, name, write, limit in inputs:
            write(path := Path(scratch, name))
            seconds, message = _inspect(path)
            refused = f"LABELPOND_MAX_{limit}" in message
            measured = f"{seconds:.2f} s"
            measured += "" if refused else f", not refused: {message[-80:]!r}"
            yield Check(title, measured, "2 s", refused and seconds <= 2)


def _inspect(path: Path) -> tuple[float, str]:
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", "from labelpond_web.cli import main; main()", "inspect", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES)),
        env={**os.environ, "OMP_NUM_THREADS": "1"},  # BLAS reserves addresses for each core
        capture_output=True,
        text=True,
    )
    return time.monotonic() - started, done.stderr


def _png(path: Path) -> None:
    Image.new("RGB", (8, 8)).save(small := io.BytesIO(), "PNG")
    data = bytearray(small.getvalue())
    struct.pack_into(">II", data, 16, 60_000, 60_000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    path.write_bytes(data)


def _nifti(path: Path) -> None:
    header = nib.Nifti1Header()
    header.set_data_shape((4000, 4000, 4000))
    path.write_bytes(header.binaryblock + ZEROS)


def _nrrd(path: Path) -> None:
    header = b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4000 4000 4000\nencoding: raw\n\n"
    path.write_bytes(header + ZEROS)


def _zip_of_zeros(path: Path) -> None:
    with (
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as zipped,
        zipped.open("a", "w", force_zip64=True) as a,
    ):
        for _ in range(ZEROS_BLOCKS):
            a.write(ZEROS)


def _zip_of_many(path: Path, count: int = 2_100_000) -> None:
    """One member's entry in the index, repeated, and the records that end a ZIP64."""
    with ZipFile(one := io.BytesIO(), "w") as zipped:
        zipped.writestr("a.jpg", b"")
    data = one.getvalue()
    start = data.index(b"PK\1\2")
    index = data[start : data.index(b"PK\5\6")] * count
    end64 = struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, 45, 45, 0, 0, count, count, len(index), start)
    locator = struct.pack("<4sLQL", b"PK\6\7", 0, start + len(index), 1)
    end = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, len(index), start, 0)
    path.write_bytes(data[:start] + index + end64 + locator + end)


def _tar_of_zeros(path: Path) -> None:
    member = tarfile.TarInfo("a")
    member.size = len(ZEROS) * ZEROS_BLOCKS
    # Gzip members can be joined, so one block of zeros is packed only once.
    head, block = (zlib.compress(part, wbits=31) for part in (member.tobuf(), ZEROS))
    path.write_bytes(head + block * (ZEROS_BLOCKS + 1))
