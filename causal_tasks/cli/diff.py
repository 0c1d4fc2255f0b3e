"""`causal diff`: what changed between two graphs."""

import click

from causal_tasks.cli.output import json_option, print_json, print_lines, print_table
from causal_tasks.cli.runs import history_of, open_store, store_option
from causal_tasks.errors import InputError
from causal_tasks.graph import Graph
from causal_tasks.report.changes import COLUMNS, change_cells, changes_headline
from causal_tasks.results import Run
from causal_tasks.results.comparison import compare_runs
from causal_tasks.results.graph_source import read_graph
from causal_tasks.results.stored import load
from causal_tasks.store import Store
from causal_tasks.urls import without_secrets


@click.command("diff")
@click.argument("before")
@click.argument("after", required=False)
@store_option
@json_option
def command(before: str, after: str | None, store: str | None, as_json: bool) -> None:
    """Say which edges appeared, vanished or turned round, and whether each change is real.

    BEFORE and AFTER are run folders, run ids from `causal runs`, or graph files. Or name one data
    set, to compare its last two runs.
    """
    opened = open_store(store)
    if after is None:
        runs = history_of(opened, before)
        if len(runs) < 2:
            raise InputError(f"The data set {before!r} has only one run, so nothing to compare.")
        changes = compare_runs(load(runs[1].location), load(runs[0].location), since=runs[1].id)
    else:
        since = without_secrets(before) if "://" in before else before
        changes = compare_runs(_side(before, opened), _side(after, opened), since=since)
    if as_json:
        print_json(changes.to_dict())
        return
    print_lines([changes_headline(changes), *changes.remarks])
    if changes.edges:
        print_table([COLUMNS, *map(change_cells, changes.edges)])


def _side(source: str, store: Store) -> Run | Graph:
    location = store.find(source) or source
    try:
        return load(location)
    except InputError:
        return read_graph(location)
