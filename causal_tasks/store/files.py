"""The text of a small file at a path or URL, such as a config, a graph or a model."""

import json
import os
from pathlib import Path
from typing import Any

import fsspec
from fsspec.compression import compr
from fsspec.utils import infer_compression

from causal_tasks.errors import InputError
from causal_tasks.store.location import reason_of


def read_text(location: str, most_bytes: int, remedy_for_size: str = "") -> str:
    """Read UTF-8 or UTF-16, plain or compressed.

    Raises
    ------
    InputError
        With the problem alone. The caller says which file it was, and what for.
    """
    try:
        unpack = compr[infer_compression(location)]
        with _opened(location) as stored, unpack(stored, mode="rb") as file:
            content = bytes(file.read(most_bytes + 1))
    except Exception as error:
        raise InputError(f"{reason_of(error)}.") from None
    if len(content) > most_bytes:
        raise InputError(f"It is over {most_bytes >> 20} MB. {remedy_for_size}".rstrip())
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise InputError("It is not UTF-8 text. Save it as UTF-8.") from None


def _opened(location: str) -> Any:
    if "://" not in location:  # fsspec cannot open a pipe
        return Path(os.path.expanduser(location)).open("rb")  # noqa: PTH111, as pathlib would raise
    system, path = fsspec.url_to_fs(location)
    return system.open(path, "rb")
