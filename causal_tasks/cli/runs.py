"""`causal runs`: the data sets of a store, or the history of one."""

from typing import Any

import click

from causal_tasks.cli.output import json_option, print_json, print_lines, print_table
from causal_tasks.errors import InputError, unknown
from causal_tasks.report.listing import News, read_news
from causal_tasks.results.graph_source import read_graph
from causal_tasks.results.stored import REPORT
from causal_tasks.store import Store, StoredRun

store_option = click.option(
    "--store",
    metavar="DIR",
    help="The store's folder or URL, or a config that names it.  [default: CAUSAL_STORE, or runs]",
)


@click.command("runs")
@click.argument("dataset", required=False)
@store_option
@json_option
def command(dataset: str | None, store: str | None, as_json: bool) -> None:
    """List the runs of DATASET, newest first; without it, the last run of every data set."""
    opened = open_store(store)
    runs = opened.latest_runs() if dataset is None else history_of(opened, dataset)
    rows = [_facts(opened, run) for run in runs]
    if as_json:
        print_json(rows)
    elif rows:
        keys = ("dataset", "id", "method", "rows", "edges", "summary")
        header = ("Data set", "Run", "Method", "Rows", "Edges", "Since the run before")
        print_table([header, *([row[key] for key in keys] for row in rows)])
    else:
        print_lines([f"There are no runs in {opened}."])


def open_store(location: str | None) -> Store:
    if location and location.lower().endswith(".toml"):
        from causal_tasks.pipeline.config import read_config  # slow to import

        return Store(read_config(location).store)
    return Store(location)


def history_of(store: Store, dataset: str) -> list[StoredRun]:
    if runs := store.runs(dataset):
        return runs
    raise unknown(f"data set in {store} named", dataset, store.datasets())


def _facts(store: Store, stored: StoredRun) -> dict[str, Any]:
    record = stored.record
    facts = {"dataset": record["name"], "id": stored.id}
    facts |= {key: record[key] for key in ("created", "method", "rows")}
    facts["report"] = f"{store}/{stored.path}/{REPORT}"
    try:
        edges = read_graph(stored.location).edge_count
    except InputError as error:
        return facts | {"edges": None} | News(str(error))._asdict()
    return facts | {"edges": edges} | read_news(stored)._asdict()
