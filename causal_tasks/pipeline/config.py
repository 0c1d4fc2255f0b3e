"""The TOML file that names a store and its data sets."""

import glob
import os
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, Field, field_validator

from causal_tasks.data.sources import local_path
from causal_tasks.errors import InputError, unknown
from causal_tasks.pipeline.setting_files import read_setting_file
from causal_tasks.pipeline.settings import FILE_SETTINGS, Settings, parse_settings
from causal_tasks.pipeline.validation import validate
from causal_tasks.store import DEFAULT_STORE

MOST_BYTES = 4 * 2**20

_NICKNAMES = ("@hourly", "@daily", "@weekly", "@monthly", "@yearly")


class DatasetConfig(BaseModel):
    """One `[datasets.NAME]` table. Its other keys are gathered in `settings`."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    path: str = Field(min_length=1, description="A table's file or URL, or a glob of many.")
    schedule: str | None = Field(default=None, description="A cron line, such as 0 2 * * *.")
    timezone: str = Field(default="UTC", description="The schedule's time zone.")
    split_by: str | None = Field(
        default=None, description="A column, each of whose values is analysed apart."
    )
    settings: Settings = Settings()

    @property
    def is_glob(self) -> bool:
        """In a web address `?` starts the query, and a real file may have brackets in its name."""
        is_web = self.path.startswith(("http://", "https://"))
        return not is_web and bool(re.search(r"[*?\[]", self.path)) and not Path(self.path).exists()

    @property
    def is_batch(self) -> bool:
        """Whether it stands for many tables, each with a history of its own."""
        return self.is_glob or self.split_by is not None

    @field_validator("schedule")
    @classmethod
    def _check_cron(cls, line: str | None) -> str | None:
        if line is None or line in _NICKNAMES:
            return line
        try:
            if len(line.split()) != 5:
                raise CronSimError("It needs five fields")
            CronSim(line, datetime.now(UTC))
        except CronSimError as error:
            raise InputError(
                f"The schedule {line!r} is not a cron line. {error}. Give the minute, hour, day, "
                "month and weekday, as in '0 2 * * *'."
            ) from None
        return line

    @field_validator("timezone")
    @classmethod
    def _check_zone(cls, zone: str) -> str:
        if zone not in _zones():
            raise unknown("time zone", zone, _zones())
        return zone


class Config(BaseModel):
    """A store and its data sets. Every path in it is absolute, or a URL."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    store: str = DEFAULT_STORE
    datasets: dict[str, DatasetConfig] = {}


def read_config(path: str | os.PathLike[str]) -> Config:
    """Read a config, resolving its relative paths against its own folder.

    Without a `store`, runs go to CAUSAL_STORE, or else to `runs` beside the file.

    Raises
    ------
    InputError
        Naming the data set and the key at fault.
    """
    location = os.fspath(path)
    remedy = "Name many files with one glob."
    content = read_setting_file(location, "config", remedy, most_bytes=MOST_BYTES, toml=True)
    for key in content:
        if key not in Config.model_fields:
            raise unknown("config key", key, Config.model_fields)
    tables = content.get("datasets", {})
    if not isinstance(tables, dict):
        raise InputError("Give each data set a table of its own, headed like [datasets.plant].")
    datasets = {}
    for name, table in tables.items():
        try:
            datasets[name] = _dataset(table, location)
        except InputError as error:
            raise InputError(f"In the data set {name!r}: {error}") from None
    store = content.get("store")
    if store is None:
        store = os.environ.get("CAUSAL_STORE") or _resolved(DEFAULT_STORE, location)
    elif isinstance(store, str) and store.strip():
        store = _resolved(store, location)
    else:
        raise InputError(f"Cannot use {store!r} for store. Name a folder or a URL.")
    return Config(store=store, datasets=datasets)


def _dataset(table: Any, config: str) -> DatasetConfig:
    if not isinstance(table, dict):
        raise InputError('It must be a table with a path, as in path = "plant.csv".')
    own_keys = [key for key in DatasetConfig.model_fields if key != "settings"]
    for key in table:
        if key not in own_keys and key not in Settings.model_fields:
            raise unknown("key", key, [*own_keys, *Settings.model_fields])
    if "path" not in table:
        raise InputError('It has no path. Add one, as in path = "plant.csv".')
    values = dict(table)
    for key in ("path", *FILE_SETTINGS):
        if isinstance(values.get(key), str) and values[key]:
            values[key] = _resolved(values[key], config, is_pattern=key == "path")
    own = {key: values.pop(key) for key in own_keys if key in values}
    settings = parse_settings(values)
    questions = [
        question.model_copy(update={"graph": _resolved(question.graph_file, config)})
        if question.graph_file
        else question
        for question in settings.questions
    ]
    settings = settings.model_copy(update={"questions": questions})
    return validate(DatasetConfig, own | {"settings": settings})


def _resolved(path: str, config: str, *, is_pattern: bool = False) -> str:
    if "://" in path:
        return path
    if "://" in config:
        return f"{config.rpartition('/')[0]}/{path}"
    folder = local_path(config).absolute().parent
    plain = folder / local_path(path)
    if is_pattern and re.search(r"[*?\[]", path) and not plain.exists():
        return str(Path(glob.escape(str(folder))) / local_path(path))
    return str(plain)


@cache
def _zones() -> list[str]:
    return sorted({"UTC", *available_timezones()})
