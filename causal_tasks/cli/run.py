"""`causal run`: the data sets of a config, as a Prefect flow."""

from importlib import import_module

import click

from causal_tasks.cli.output import print_lines
from causal_tasks.errors import ServiceError


@click.command("run")
@click.argument("config")
@click.option("--only", multiple=True, metavar="NAME", help="Run this data set. Can be repeated.")
def command(config: str, only: tuple[str, ...]) -> None:
    """Analyse the data sets in the TOML file CONFIG, and write an index of their reports.

    One whose data and settings are unchanged keeps its last run. If any fails, the others are
    still finished, and the exit status is 1.
    """
    from causal_tasks.pipeline.batch import chosen
    from causal_tasks.pipeline.config import read_config
    from causal_tasks.report.index import batch_headline, news_of
    from causal_tasks.results.batch import BatchFailed

    chosen(read_config(config), only)  # a mistake need not wait for a server
    failure = None
    try:
        result = import_module("causal_tasks.flows.launch").run_batch(config, list(only) or None)
    except BatchFailed as error:
        result, failure = error.result, str(error)
    outcomes = sorted(result.outcomes, key=lambda outcome: outcome.status == "failed")
    lines = [f"{outcome.name}: {news_of(outcome)}" for outcome in outcomes]
    print_lines([*lines, batch_headline(outcomes), f"Index: {result.store}/{result.index}"])
    if failure:
        raise ServiceError(failure)
