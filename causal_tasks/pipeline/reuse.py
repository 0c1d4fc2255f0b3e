"""The key of a run: equal keys mean the same data, settings, named files and code."""

import hashlib
import json
from functools import cache, lru_cache
from pathlib import Path

import fsspec
import pandas as pd

import causal_tasks
from causal_tasks.data import Data
from causal_tasks.pipeline.settings import FILE_SETTINGS, Settings
from causal_tasks.pipeline.stages import versions
from causal_tasks.results.comparison import PLACEMENT


def run_key(data: Data, settings: Settings) -> str | None:
    """None if an input cannot be identified, as a pipe cannot. Such a run is never reused."""
    values = settings.model_dump(mode="json", exclude=set(PLACEMENT))
    try:
        files = {key: _digest(values[key]) for key in FILE_SETTINGS if isinstance(values[key], str)}
        graphs = [_digest(each.graph_file) for each in settings.questions if each.graph_file]
        parts = [_digest(data), values | files, graphs, _code()]
    except Exception:  # each file system has errors of its own, and reading will explain them
        return None
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _digest(data: object) -> object:
    if isinstance(data, pd.DataFrame):
        cells = pd.util.hash_pandas_object(data, index=False).to_numpy()
        return [list(map(str, data.dtypes.items())), hashlib.sha256(cells.tobytes()).hexdigest()]
    if not isinstance(data, str | Path):
        raise TypeError(type(data))
    if "://" in str(data):
        return _remote_digest(str(data))
    path = Path(data).expanduser().absolute()
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return [[str(file.relative_to(path)), _local_digest(file)] for file in files]


def _local_digest(file: Path) -> str:
    if not file.is_file():
        raise FileNotFoundError(file)
    status = file.stat()
    return _hashed(file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=2**14)
def _hashed(file: Path, *unchanged_while: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _remote_digest(url: str) -> object:
    """An object store's ETag stands for the content, which spares fetching it."""
    system, path = fsspec.url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
    is_web = url.startswith(("http://", "https://"))
    files = {path: {}} if is_web else system.find(path, detail=True)
    if not files:
        raise FileNotFoundError
    digests = []
    for name, details in sorted(files.items()):
        if not (digest := details.get("ETag") or details.get("etag")):
            hasher = hashlib.sha256()
            with system.open(name, "rb", **({"block_size": 0} if is_web else {})) as stream:
                while chunk := stream.read(2**20):
                    hasher.update(chunk)
            digest = hasher.hexdigest()
        digests.append([name.removeprefix(path), digest])
    return digests


@cache
def _code() -> object:
    """The source counts too, since a checkout changes while its version number stays."""
    source = hashlib.sha256()
    for file in sorted(Path(causal_tasks.__file__).parent.rglob("*.py")):
        source.update(file.read_bytes())
    return [versions(), source.hexdigest()]
