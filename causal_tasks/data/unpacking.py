"""Copying a stream or an archive's one file to disk, within the limits on size."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from causal_tasks.data.limits import check_unpacked
from causal_tasks.errors import InputError, listed

ZIP = b"PK\x03\x04"
_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(str(path), compression="zstd"),
}


def magic_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def unpacked(path: Path, target: Path) -> Path:
    """Unpack to disk, where the size can be judged before any memory is spent."""
    magic, size = magic_of(path), path.stat().st_size
    for start, unpack in _UNPACKERS.items():
        if magic.startswith(start):
            with unpack(path) as stream:
                return spool(stream, target, size)
    if not magic.startswith(ZIP):
        return path
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"^__MACOSX|/$", name)]
        if {"[Content_Types].xml", "mimetype"} & set(names):
            return path
        if len(names) != 1:
            raise InputError(f"The archive holds {listed(names)}. Unpack it and name one file.")
        if archive.getinfo(names[0]).flag_bits & 1:
            raise InputError("The archive has a password. Unpack it first.")
        with archive.open(names[0]) as stream:
            return spool(stream, target, size)


def spool(stream: IO[bytes], target: Path, packed: int) -> Path:
    with target.open("wb") as file:
        while chunk := stream.read(2**20):
            check_unpacked(file.tell() + len(chunk), packed)
            file.write(chunk)
    return target
