"""`causal counterfactual`: what one case, or every row of a table, would have been."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import pandas as pd

from causal_tasks.cli.model_options import assignments, model_from, model_options
from causal_tasks.cli.output import print_json, print_lines
from causal_tasks.cli.simulated_files import write_tables
from causal_tasks.errors import InputError, listed
from causal_tasks.scm import Distribution

_SHOWN_ROWS = 20


@click.command()
@model_options
@click.option("--rows", metavar="FILE", help="The table to change; by default, the data.")
@click.option("--out", metavar="CSV", help="Write the changed table here.")
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def command(
    given: list[str],
    do: list[str],
    rows: str | None,
    out: str | None,
    overwrite: bool,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Say what the case in --given, or else every row, would have been under --do."""
    if not do:
        raise InputError("Say what to change, with --do NAME=VALUE.")
    if given and (rows or out):
        raise InputError("--given describes one case; --rows and --out are for a table.")
    if not (given or rows or options["graph"]):
        raise InputError("Give --graph to fit a model, or --given or --rows with a saved one.")
    if out is not None and ("://" in out or not out.lower().endswith(".csv")):
        raise InputError("--out must name a local .csv file.")
    model = model_from(**options)
    changes = assignments(model, do)
    if given:
        answers = model.counterfactual_query(assignments(model, given), changes, seed=seed)
        _print_case(answers, as_json=as_json)
        return
    table = model.counterfactual(rows or options["source"], changes, seed=seed)
    written = []
    if out:
        path = Path(out)
        written = write_tables(
            [path.name], lambda: {path.name: table}, str(path.parent), overwrite=overwrite
        )
    _print_table(table, written, as_json=as_json)


def _print_case(answers: dict[str, Distribution], *, as_json: bool) -> None:
    assumptions = next(iter(answers.values())).caveats
    if as_json:
        variables = {name: asdict(answer) for name, answer in answers.items()}
        print_json({"variables": variables, "assumptions": assumptions})
        return
    lines = [line for answer in answers.values() for line in str(answer).splitlines()]
    if any(answer.error > 1e-12 for answer in answers.values()):
        lines.append("By simulation, since the case leaves some noise open.")
    print_lines([*lines, *(f"Assumed: {text}" for text in assumptions)])


def _print_table(table: pd.DataFrame, written: list[str], *, as_json: bool) -> None:
    if as_json:
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        print_json({"rows": rows, **table.attrs}, indent=None)
        return
    lines = written or table.to_string(max_rows=_SHOWN_ROWS).splitlines()
    if drawn := table.attrs["drawn"]:
        lines.append(f"{listed(drawn)}: one random draw per row. For probabilities, use --given.")
    print_lines([*lines, *(f"Assumed: {text}" for text in table.attrs["assumptions"])])
