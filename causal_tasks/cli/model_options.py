"""What the commands that question a structural model share."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from causal_tasks.cli.output import json_option, print_lines
from causal_tasks.data import ColumnNames
from causal_tasks.errors import InputError, unknown
from causal_tasks.scm import SCM, fit
from causal_tasks.scm.fitting import FORMS

_OPTIONS = (
    click.argument("source", metavar="FILE"),
    click.option(
        "--graph", help="Text like 'a -> b', a file or a run. Without it, FILE is a saved model."
    ),
    click.option("--do", multiple=True, metavar="NAME=VALUE", help="An intervention. Repeatable."),
    click.option(
        "--given", multiple=True, metavar="NAME=VALUE", help="An observation. Repeatable."
    ),
    click.option("--mechanisms", type=click.Choice(FORMS), default="auto", help="The form to fit."),
    click.option("--categorical", multiple=True, help="Columns to read as categories."),
    click.option("--continuous", multiple=True, help="Columns to read as amounts."),
    click.option("--seed", type=click.IntRange(0), default=0, help="For simulated answers."),
    json_option,
)


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def model_from(source: str, graph: str | None, **fitting: Any) -> SCM:
    """Fit or load the model, and print its notes on standard error."""
    model = SCM.load(source) if graph is None else fit(source, graph, **fitting)
    for note in model.notes:
        print_lines([f"Note: {note}"], err=True)
    return model


def assignments(model: SCM, texts: Sequence[str]) -> dict[str, str]:
    """From NAME=VALUE texts. Either side may hold an equals sign of its own."""
    known, found = ColumnNames(model.variables), dict[str, str]()
    for text in texts:
        cuts = [at for at, letter in enumerate(text) if letter == "="]
        if not cuts:
            raise InputError(f"Write {text!r} as NAME=VALUE.")
        named = [(name, text[at + 1 :]) for at in cuts if (name := known.match(text[:at]))]
        if not named:
            raise unknown("variable", text[: cuts[0]], model.variables)
        name, value = named[-1]
        if found.setdefault(name, value) != value:
            raise InputError(f"{name!r} is given two values. Keep one.")
    return found
