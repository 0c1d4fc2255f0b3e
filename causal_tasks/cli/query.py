"""`causal query`: P(outcome | given, do)."""

from dataclasses import asdict
from typing import Any

import click

from causal_tasks.cli.model_options import assignments, model_from, model_options
from causal_tasks.cli.output import print_json, print_lines


@click.command()
@model_options
@click.option("--outcome", required=True, metavar="NAME", help="The variable to ask about.")
def command(
    outcome: str, given: list[str], do: list[str], seed: int, as_json: bool, **options: Any
) -> None:
    """Give a variable's distribution, given observations and interventions."""
    model = model_from(**options)
    answer = model.query(outcome, assignments(model, given), assignments(model, do), seed=seed)
    if as_json:
        print_json(asdict(answer))
        return
    how = f"Exact for this model, by {answer.method}."
    if answer.method == "simulation":
        how = f"By simulation with seed {seed}; its standard error is {answer.error:.2g}."
    print_lines([*str(answer).splitlines(), how, *answer.caveats])
