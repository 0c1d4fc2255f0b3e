"""A store: a history of runs for each data set, laid out as `<store>/<data set>/<run id>/`."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from causal_tasks.errors import InputError, ServiceError
from causal_tasks.store.folder import RunFolder
from causal_tasks.store.location import Location, failing_as, open_directory
from causal_tasks.store.manifest import MANIFEST, decode_manifest, encode_json

DEFAULT_STORE = "runs"

# No data set's folder starts with either character.
_BATCHES = "_batches"
_UNFINISHED = ".unfinished"
_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9]+([._-][a-z0-9]+)*")
_RUN_ID = re.compile(r"\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{6}")
_MOST_LETTERS = 60


def folder_name(dataset: str) -> str:
    """A name that any file system keeps apart from all others, even one that ignores case.

    >>> folder_name("plant.csv"), folder_name("../Plant")
    ('plant.csv', 'plant--68e0e859c3ad')
    """
    if len(dataset) <= _MOST_LETTERS and _PLAIN.fullmatch(dataset):
        return dataset
    words = "-".join(re.findall("[a-z0-9]+", dataset.lower()))[:_MOST_LETTERS] or "data"
    return f"{words}--{hashlib.sha256(dataset.encode(errors='replace')).hexdigest()[:12]}"


@dataclass(frozen=True)
class StoredRun:
    """A finished run. `path` is inside the store, `location` opens it, and `record` is run.json."""

    id: str
    path: str
    location: str
    record: dict[str, Any]


class Store:
    """A folder or fsspec URL; by default CAUSAL_STORE, or else `runs`. It need not exist yet."""

    def __init__(self, location: Location | None = None) -> None:
        self._location = os.fspath(location or os.environ.get("CAUSAL_STORE") or DEFAULT_STORE)
        self._directory = open_directory(self._location)

    def __str__(self) -> str:
        return self._directory.label

    def locate(self, path: str) -> str:
        """The full path or URL of a path inside the store."""
        if "://" not in self._location:
            return f"{self}/{path}"
        base, mark, query = self._location.partition("?")
        return f"{base.removesuffix('/')}/{path}{mark}{query}"

    def datasets(self) -> list[str]:
        """The names of the data sets that have a finished run, the most lately run first."""
        return [run.record["name"] for run in self.latest_runs()]

    def latest_runs(self) -> list[StoredRun]:
        """The last run of each data set, newest first."""
        latest = (next(self._runs_in(folder), None) for folder in self._names(""))
        return sorted(filter(None, latest), key=lambda run: run.id, reverse=True)

    def runs(self, dataset: str) -> list[StoredRun]:
        """A data set's finished runs, newest first."""
        return list(self.iter_runs(dataset))

    def iter_runs(self, dataset: str) -> Iterator[StoredRun]:
        """Like `runs`, reading only as many as are taken."""
        return self._runs_in(folder_name(dataset))

    def latest(self, dataset: str) -> StoredRun | None:
        return next(self.iter_runs(dataset), None)

    def find(self, run_id: str) -> str | None:
        """The location of the run with this id, whichever data set it is of."""
        folders = self._names("") if _RUN_ID.fullmatch(run_id) else []
        paths = (f"{folder}/{run_id}" for folder in folders if run_id in self._names(folder))
        return next(map(self.locate, paths), None)

    def new_path(self, dataset: str) -> str:
        """A place for a run, which no other run will be given."""
        return f"{folder_name(dataset)}/{_new_id()}"

    def unfinished(self, dataset: str, key: str) -> RunFolder:
        """Where a run keeps its finished stages, out of the history's sight."""
        return RunFolder(self.locate(f"{folder_name(dataset)}/{_UNFINISHED}/{key}"))

    def discard_unfinished(self, dataset: str) -> None:
        with suppress(OSError):  # another run may be clearing it too
            self._directory.remove_tree(f"{folder_name(dataset)}/{_UNFINISHED}")

    def write_index(self, page: str) -> str:
        """Keep a batch's index page, two folders deep like a report. Returns its path."""
        folder = f"{_BATCHES}/{_new_id()}"
        with failing_as(ServiceError, f"Could not store the index in {self}"):
            self._directory.make(folder)
            self._directory.replace(f"{folder}/index.html", page.encode())
        return f"{folder}/index.html"

    def read_file(self, path: str) -> bytes | None:
        """A file of a finished run, or a batch's index. None for any other path, whoever asks."""
        match path.split("/"):
            case [folder, batch, "index.html"] if folder == _BATCHES and _RUN_ID.fullmatch(batch):
                with failing_as(ServiceError, f"Cannot read the store {self}"):
                    return self._directory.read(path) if self._directory.is_file(path) else None
            case [folder, run, name] if _RUN_ID.fullmatch(run) and folder in self._names(""):
                with suppress(InputError):  # unfinished or damaged
                    record, files = RunFolder(self.locate(f"{folder}/{run}")).read([name])
                    return encode_json(record) if name == MANIFEST else files.get(name)
        return None

    def check_writable(self) -> None:
        """Refuse now, changing nothing, if runs could not be stored later."""
        with failing_as(ServiceError, f"Cannot store runs in {self}"):
            if self._directory.is_file():
                raise InputError(f"{self} is a file. Name a folder to store the runs in.")
            self._directory.probe()

    def _names(self, folder: str) -> list[str]:
        with failing_as(ServiceError, f"Cannot read the store {self}"):
            return [name for name in self._directory.names(folder) if name[:1] not in "._"]

    def _runs_in(self, folder: str) -> Iterator[StoredRun]:
        """The manifest is the last file to arrive, so a run that has one is whole."""
        for name in filter(_RUN_ID.fullmatch, reversed(self._names(folder))):
            path, record = f"{folder}/{name}", None
            with (
                failing_as(ServiceError, f"Cannot read the store {self}"),
                suppress(FileNotFoundError),
            ):
                content = self._directory.read(f"{path}/{MANIFEST}")
                record = decode_manifest(content, where=f"{self}/{path}")
            if record is not None:
                yield StoredRun(name, path, self.locate(path), record)


def _new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{uuid4().hex[:6]}"
