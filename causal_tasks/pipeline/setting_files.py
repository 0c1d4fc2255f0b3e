"""Settings that may be kept in a JSON or TOML file: prior knowledge, and groups."""

import io
import json
import tomllib
from collections import Counter
from typing import Any

from causal_tasks.data import describe_source
from causal_tasks.errors import InputError, listed
from causal_tasks.graph import Knowledge
from causal_tasks.pipeline.settings import Groups, parse_groups
from causal_tasks.pipeline.validation import validate
from causal_tasks.store.files import read_text

MOST_BYTES = 32 * 2**20


def read_knowledge(location: str) -> Knowledge:
    remedy = "Tiers say in a few lines what many forbidden edges do."
    return validate(
        Knowledge, read_setting_file(location, "knowledge", remedy), path=("knowledge",)
    )


def read_groups(location: str) -> Groups:
    return parse_groups(
        read_setting_file(location, "groups", "It should only name each column once.")
    )


def read_setting_file(
    location: str,
    setting: str,
    remedy_for_size: str,
    *,
    most_bytes: int | None = None,
    toml: bool = False,
) -> Any:
    """Read a path or URL: TOML if asked or if its name ends in .toml, and otherwise JSON."""
    name = describe_source(location)
    try:
        text = read_text(location, most_bytes or MOST_BYTES, remedy_for_size)
    except InputError as error:
        raise InputError(f"Cannot read the {setting} file {name}: {error}") from None
    language = "TOML" if toml or name.lower().endswith(".toml") else "JSON"
    try:
        if language == "TOML":
            return tomllib.loads(io.StringIO(text, newline=None).read())
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        hint = " Write a Windows path with / in place of each \\." if ":\\" in text else ""
        raise InputError(
            f"The {setting} file {name} is not valid {language}: {error}.{hint}"
        ) from None


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would quietly keep only the last of two lists of forbidden edges."""
    if repeated := [key for key, count in Counter(key for key, _ in items).items() if count > 1]:
        raise ValueError(f"it gives {listed(repeated)} more than once")
    return dict(items)
