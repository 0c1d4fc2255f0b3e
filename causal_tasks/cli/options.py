"""The command's options, made from the fields of a model of settings, which also checks them."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from causal_tasks.pipeline.validation import Model, validate

_METAVARS = {
    "knowledge": "FILE",
    "groups": "FILE",
    "paired": "FILE",
    "scheduler": "ADDRESS",
    "time_limit": "SECONDS",
    "episode": "NAME",
    "dimensions": "NAME=N",
}


def settings_options(model: type[BaseModel]) -> list[click.Parameter]:
    """Questions are tables, which belong in a config; each kind has a command of its own."""
    fields = model.model_fields.items()
    return [_option(name, field) for name, field in fields if name != "questions"]


def settings_from(model: type[Model], options: Mapping[str, Any]) -> Model:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return validate(model, given)


def _option(name: str, field: FieldInfo) -> click.Option:
    flag, text = f"--{name.replace('_', '-')}", field.description
    if get_origin(field.annotation) in (list, dict):
        return click.Option([flag], multiple=True, metavar=_METAVARS.get(name, "NAMES"), help=text)
    if get_origin(field.annotation) is Literal:
        metavar = "|".join(get_args(field.annotation))
    else:
        metavar = _METAVARS.get(name, "N")
    default = "" if field.default is None else f"  [default: {field.default}]"
    return click.Option([flag], metavar=metavar, help=f"{text}{default}")
