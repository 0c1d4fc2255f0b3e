"""`causal represent`: the hidden factors of a sequence, stored with their report."""

from importlib import import_module
from typing import Any

import click

from causal_tasks.cli.interrupts import interruptibly
from causal_tasks.cli.options import settings_from, settings_options
from causal_tasks.pipeline.factor_settings import FactorSettings


@click.command("represent")
@click.argument("observations")
@click.argument("targets")
@click.option("--out", required=True, metavar="DIR", help="The folder or URL to store them in.")
@click.option("--flow", is_flag=True, help="Run as a Prefect flow, and publish its artifacts.")
def command(observations: str, targets: str, out: str, flow: bool, **options: Any) -> None:
    """Find the hidden factors behind OBSERVATIONS: a table, or frames in a .npy or .npz file.

    TARGETS is a table with a column of 0 and 1 for each factor, whose row t marks what was
    intervened on in reaching row t, or the names of such columns of OBSERVATIONS, parted by commas.
    Writes factors.csv, edges.csv, graph.json, model.npz, run.json and report.html in DIR.
    """
    settings = settings_from(FactorSettings, options)

    # Help and mistakes in the options need not wait for pandas.
    from causal_tasks.cli.summary import print_factors
    from causal_tasks.pipeline.representing import find_factors

    if flow:
        launch = import_module("causal_tasks.flows.launch")
        hidden = launch.run_represent(observations, targets, settings, out)
    else:
        hidden = find_factors(observations, targets, settings, out, interruptibly)
    print_factors(hidden, out)


command.params.extend(settings_options(FactorSettings))
