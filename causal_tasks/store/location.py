"""A folder on disk or at an fsspec URL, and the few operations that a store needs of it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

import fsspec
from fsspec.implementations.local import LocalFileSystem

from causal_tasks.errors import InputError
from causal_tasks.extras import missing_driver
from causal_tasks.urls import without_secrets

Location = str | os.PathLike[str]


def open_directory(location: Location) -> "Directory":
    """The directory at a path or URL. It need not exist yet."""
    text = os.fspath(location)
    if not text.strip():
        raise InputError("The name of the run's folder is empty.")
    if "://" not in text:
        return LocalDirectory(Path(text).expanduser().absolute())
    label = without_secrets(text).rstrip("/")
    try:
        system, path = fsspec.url_to_fs(text, skip_instance_cache=True, use_listings_cache=False)
    except ImportError as error:
        raise InputError(f"Cannot use {label}: {missing_driver(text, error)}") from None
    except Exception as error:  # some file systems connect at once, with errors of their own
        reason = str(error).replace(text, label)
        raise InputError(f"Cannot use {label}: {reason}") from None
    if isinstance(system, LocalFileSystem):
        return LocalDirectory(Path(path))
    return Directory(system, path.rstrip("/"), label)


@contextmanager
def failing_as(kind: type[Exception], opening: str) -> Iterator[None]:
    """Turn a file system's error into one sentence."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise kind(f"{opening}: {reason_of(error)}.") from error


def reason_of(error: Exception) -> str:
    """Each remote file system has errors of its own, whose text may quote a URL's password."""
    return getattr(error, "strerror", None) or type(error).__name__


class Directory:
    """Names are relative to it, with forward slashes. `label` holds no password or query."""

    def __init__(self, system: fsspec.AbstractFileSystem, path: str, label: str) -> None:
        self._system = system
        self._path = path
        self.label = label

    def exists(self, name: str = "") -> bool:
        return bool(self._system.lexists(self._full(name)))

    def is_file(self, name: str = "") -> bool:
        return bool(self._system.isfile(self._full(name)))

    def names(self, folder: str = "") -> list[str]:
        """What a folder holds; nothing if it does not exist."""
        try:
            paths = self._system.ls(self._full(folder), detail=False)
        except (FileNotFoundError, NotADirectoryError):
            return []
        return sorted(path.rstrip("/").rpartition("/")[2] for path in paths)

    def read(self, name: str) -> bytes:
        with self._system.open(self._full(name), "rb") as file:
            return bytes(file.read())

    def write(self, name: str, content: bytes) -> None:
        self._system.pipe_file(self._full(name), content)

    def replace(self, name: str, content: bytes) -> None:
        """Write a file that appears whole or not at all."""
        folder, slash, _ = name.rpartition("/")
        draft = f"{folder}{slash}.causal-{uuid4().hex}"
        try:
            self.write(draft, content)
            self.move(draft, name)
        finally:
            self.remove(draft)

    def make(self, folder: str = "") -> None:
        self._system.makedirs(self._full(folder), exist_ok=True)

    def move(self, source: str, target: str) -> None:
        self.write(target, self.read(source))
        self.remove(source)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._system.rm_file(self._full(name))

    def remove_tree(self, folder: str) -> None:
        if self.exists(folder):
            self._system.rm(self._full(folder), recursive=True)

    def remove_if_empty(self, folder: str = "") -> None:
        # In an object store a folder goes with its last file, and the root is the user's bucket.
        if folder:
            with suppress(OSError):
                self._system.rmdir(self._full(folder))

    def probe(self) -> None:
        """Raise OSError unless files can be written here. Leave nothing behind."""
        folder = f".probe-{uuid4().hex}"
        self.make(folder)
        self.write(f"{folder}/empty", b"")
        self.remove(f"{folder}/empty")
        self.remove_if_empty(folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other readers and writers waiting, where the file system can."""
        yield

    def _full(self, name: str) -> str:
        return f"{self._path}/{name}".removesuffix("/")


class LocalDirectory(Directory):
    """A disk adds atomic renames, flushing and locks."""

    def __init__(self, path: Path) -> None:
        super().__init__(LocalFileSystem(), path.as_posix(), str(path))
        self._root = path

    def write(self, name: str, content: bytes) -> None:
        with (self._root / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def move(self, source: str, target: str) -> None:
        (self._root / source).replace(self._root / target)

    def remove_if_empty(self, folder: str = "") -> None:
        with suppress(OSError):
            (self._root / folder).rmdir()

    def probe(self) -> None:
        nearest = next(path for path in (self._root, *self._root.parents) if os.path.lexists(path))
        with TemporaryFile(dir=nearest) as file:
            file.write(b"0")  # a full disk still takes an empty file

    @contextmanager
    def locked(self) -> Iterator[None]:
        if sys.platform == "win32" or not self._root.is_dir():
            yield
            return
        import fcntl

        descriptor = os.open(self._root, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network disks have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
