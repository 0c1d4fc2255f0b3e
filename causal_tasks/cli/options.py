"""The command's options, made from the fields of `Settings`, which also checks their values."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from causal_tasks.pipeline.settings import Settings, parse_settings

_METAVARS = {
    "knowledge": "FILE",
    "groups": "FILE",
    "paired": "FILE",
    "scheduler": "ADDRESS",
    "time_limit": "SECONDS",
}


def settings_options() -> list[click.Parameter]:
    """Questions are tables, which belong in a config; each kind has a command of its own."""
    fields = Settings.model_fields.items()
    return [_option(name, field) for name, field in fields if name != "questions"]


def settings_from(options: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return parse_settings(given)


def _option(name: str, field: FieldInfo) -> click.Option:
    flag, text = f"--{name.replace('_', '-')}", field.description
    if get_origin(field.annotation) is list:
        return click.Option([flag], multiple=True, metavar="NAMES", help=text)
    if get_origin(field.annotation) is Literal:
        metavar = "|".join(get_args(field.annotation))
    else:
        metavar = _METAVARS.get(name, "N")
    default = "" if field.default is None else f"  [default: {field.default}]"
    return click.Option([flag], metavar=metavar, help=f"{text}{default}")
