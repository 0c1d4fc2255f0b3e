"""Simulated tables and frames as files, none of which appears until all are whole."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from causal_tasks.errors import InputError, ServiceError, listed
from causal_tasks.representation.observations import Observed
from causal_tasks.results.cells import table_csv


def write_tables(
    names: Sequence[str],
    make: Callable[[], Mapping[str, Observed]],
    out: str,
    *,
    overwrite: bool,
) -> list[str]:
    """Check the folder, then make the tables and write them. Returns a line about each file."""
    if not out.strip() or "://" in out:
        raise InputError("--out must name a local folder.")
    folder = Path(out).expanduser()
    taken = [name for name in names if os.path.lexists(folder / name)]
    if taken and not overwrite:
        raise InputError(
            f"{folder} already holds {listed(taken)}. Choose another folder, or add --overwrite."
        )
    if folders := [name for name in taken if (folder / name).is_dir()]:
        raise InputError(f"In {folder}, {listed(folders)} is a folder. Choose another place.")
    tables = make()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = TemporaryDirectory(prefix=".causal-", dir=folder)
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a folder: {error.strerror}.") from None
    try:
        with staging as stage:
            for name in names:
                _write(tables[name], Path(stage, name))
            for name in names:
                Path(stage, name).replace(folder / name)
    except OSError as error:
        raise ServiceError(f"Could not write in {folder}: {error.strerror or error}.") from error
    return [f"{folder / name}: {_size(tables[name])}" for name in names]


def _write(content: Observed, path: Path) -> None:
    if isinstance(content, pd.DataFrame):
        path.write_bytes(table_csv(content))
    else:
        np.save(path, content)


def _size(content: Observed) -> str:
    if isinstance(content, pd.DataFrame):
        return "{:,} rows, {:,} columns".format(*content.shape)
    return "{:,} frames of {} by {}".format(*content.shape)
