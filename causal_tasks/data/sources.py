"""From a frame, an array, a path or a URL to a frame. A file's content tells its format."""

import csv
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, Union

import numpy as np
import pandas as pd
import pyarrow as pa
from fsspec.implementations.local import LocalFileSystem
from numpy.typing import NDArray

from causal_tasks.data.delimited import read_delimited
from causal_tasks.data.limits import MAX_BYTES, check_shape
from causal_tasks.data.parquet import is_glob, read_parquet
from causal_tasks.data.raw import Source
from causal_tasks.data.unpacking import ZIP, magic_of, spool, unpacked
from causal_tasks.data.workbook import read_workbook
from causal_tasks.errors import InputError, ServiceError, listed
from causal_tasks.extras import missing_driver
from causal_tasks.urls import without_secrets

if TYPE_CHECKING:
    import dask.dataframe as dd

Data: TypeAlias = Union[pd.DataFrame, NDArray[Any], str, os.PathLike[str], "dd.DataFrame"]

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error, pa.ArrowException)


def is_dask_frame(data: object) -> TypeGuard["dd.DataFrame"]:
    """Whoever has one has imported its module, which is slow to import for the others."""
    return isinstance(data, getattr(sys.modules.get("dask.dataframe"), "DataFrame", ()))


def column_names(labels: Iterable[object]) -> list[str]:
    names = [str(label) for label in labels]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"More than one column is named {listed(repeated)}. Rename them.")
    return names


def describe_source(data: Data) -> str:
    """A name for the data that is safe to store and show.

    >>> describe_source("https://ann:secret@example.org/plant.csv?token=1")
    'https://example.org/plant.csv'
    """
    if is_dask_frame(data):
        return "Dask DataFrame"
    if not isinstance(data, str | os.PathLike):
        return "DataFrame" if isinstance(data, pd.DataFrame) else "array"
    location = os.fspath(data)
    if "://" not in location:
        return Path(location).name or location
    return without_secrets(location)


def local_path(location: str | os.PathLike[str]) -> Path:
    """With `~` expanded where it stands for a home, and kept where it only starts a name."""
    if "\0" in os.fspath(location):
        raise InputError(f"The path {location!r} holds a null character.")
    return Path(os.path.expanduser(location))  # noqa: PTH111, as pathlib would raise


def name_source(data: Data) -> str:
    """A short name for the data: its file's, or its folder's if the file is only called data.

    >>> name_source("studies/plant.csv"), name_source("studies/sachs/data.csv.gz")
    ('plant.csv', 'sachs')
    """
    shown = describe_source(data)
    if isinstance(data, str | os.PathLike) and "://" not in os.fspath(data):
        shown = os.path.normpath(local_path(data).absolute())
    *folders, file = re.split(r"[/\\]+", shown.rstrip("/"))
    is_anonymous = file.lower().partition(".")[0] == "data" and len(folders) > 1
    return folders[-1] if is_anonymous else file


def open_source(data: Data) -> Source:
    """The data as a frame with distinct text names. It may share memory with `data`."""
    if isinstance(data, pd.DataFrame):
        source = Source.of(data)
    elif isinstance(data, np.ndarray):
        source = Source(_array_frame(data))
    elif isinstance(data, str | os.PathLike):
        source = _read_location(os.fspath(data))
    elif is_dask_frame(data):
        check_shape(len(data), len(data.columns))
        source = Source.of(data.compute())
    else:
        raise InputError(
            f"Expected a DataFrame, a 2-D array, a path or a URL, not {type(data).__name__}."
        )
    frame = source.frame
    check_shape(*frame.shape)
    if frame.empty:
        lacking = "rows" if len(frame.columns) else "columns"
        raise InputError(f"The table in {describe_source(data)!r} has no {lacking} of data.")
    labels = frame.columns.tolist()
    names = column_names(labels)
    return source if names == labels else replace(source, frame=frame.set_axis(names, axis=1))


def _array_frame(array: NDArray[Any]) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim != 2:
        raise InputError(f"The array must have rows and columns, but its shape is {array.shape}.")
    check_shape(*array.shape)
    return pd.DataFrame(array, columns=[f"x{at}" for at in range(array.shape[1])], copy=False)


def _read_location(location: str) -> Source:
    remote = "://" in location
    shown = describe_source(location) if remote else location
    try:
        with TemporaryDirectory(prefix="causal-") as scratch:
            if remote:
                return _read_url(location, Path(scratch))
            path = local_path(location)
            if path.is_dir() or is_glob(str(path), LocalFileSystem()):
                return _read_parquet(path.absolute().as_posix())
            return _read_file(path, Path(scratch))
    except FileNotFoundError:
        problem = "There is no such file."
    except PermissionError:
        problem = "Permission to read it is denied."
    except InputError as error:
        problem = str(error)
    except (*_DAMAGE, OSError) as error:
        problem = f"It is damaged or is not a table ({type(error).__name__ if remote else error})."
    finally:
        pa.default_memory_pool().release_unused()
    raise InputError(f"Cannot read {shown!r}. {problem}")


def _read_url(url: str, scratch: Path) -> Source:
    """Fetch a file once. The libraries' own messages are withheld, since they quote the URL."""
    import fsspec

    try:
        system, path = fsspec.core.url_to_fs(url, use_listings_cache=False)
    except ImportError as error:
        raise InputError(missing_driver(url, error)) from None
    except ValueError as error:
        raise InputError(f"This kind of URL is unknown: {error}") from None
    try:
        is_web = url.startswith(("http://", "https://"))
        if not is_web and (is_glob(path, system) or system.isdir(path)):
            return _read_parquet(path, system)
        with system.open(path, "rb", **({"block_size": 0} if is_web else {})) as stream:
            spool(stream, scratch / "fetched", MAX_BYTES)
    except (InputError, PermissionError, pa.ArrowException):
        raise
    except Exception as error:  # Each file system has errors of its own.
        # The web's file system reports any failure as a missing file, and keeps the cause.
        cause = error.__cause__ or error
        status = getattr(cause, "status", None)
        if status in (401, 403):
            raise PermissionError from None
        if status == 404 or isinstance(cause, FileNotFoundError):
            raise FileNotFoundError from None
        reason = status or type(cause).__name__
        raise ServiceError(f"Could not fetch {describe_source(url)!r} ({reason}).") from None
    return _read_file(scratch / "fetched", scratch)


def _read_file(path: Path, scratch: Path) -> Source:
    if not path.is_file():  # A pipe can be read only once.
        with path.open("rb") as stream:
            path = spool(stream, scratch / "piped", MAX_BYTES)
    path = unpacked(path, scratch / "unpacked")
    magic = magic_of(path)
    if magic.startswith(b"PAR1\x15"):
        return _read_parquet(str(path))
    if magic.startswith((ZIP, _OLD_EXCEL)):
        return read_workbook(path, scratch)
    return read_delimited(path)


def _read_parquet(path: str, system: object = None) -> Source:
    return Source.of(read_parquet(path, system or LocalFileSystem()))
