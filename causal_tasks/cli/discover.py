"""`causal discover`: one analysis, stored with its report."""

from importlib import import_module
from typing import Any

import click

from causal_tasks.cli.interrupts import interruptibly
from causal_tasks.cli.options import settings_from, settings_options
from causal_tasks.pipeline.settings import Settings


@click.command("discover")
@click.argument("file")
@click.option("--out", required=True, metavar="DIR", help="The folder or URL to store the run in.")
@click.option("--flow", is_flag=True, help="Run as a Prefect flow, and publish its artifacts.")
def command(file: str, out: str, flow: bool, **options: Any) -> None:
    """Find the causal graph of the table in FILE, a path or URL.

    Writes edges.csv, graph.json, run.json and report.html in DIR, in place of an earlier run.
    An option that takes NAMES can be repeated, or given several names parted by commas.
    """
    settings = settings_from(Settings, options)

    # Help and mistakes in the options need not wait for pandas and numba.
    from causal_tasks.cli.compiling import telling_of_compiling
    from causal_tasks.cli.summary import print_summary
    from causal_tasks.pipeline.run import Pipeline

    with telling_of_compiling():
        if flow:
            run = import_module("causal_tasks.flows.launch").run_discover(file, settings, out)
        else:
            run = Pipeline(settings, interruptibly).store(file, out)
    print_summary(run, out)


command.params.extend(settings_options(Settings))
