"""`causal evaluate`: a graph against data, or against the true graph."""

from dataclasses import asdict, astuple
from typing import Any

import click

from causal_tasks.cli.output import json_option, print_json, print_lines, print_table
from causal_tasks.errors import InputError
from causal_tasks.graph import Graph, compare, equivalence_class
from causal_tasks.inference.evaluation import evaluate
from causal_tasks.results.graph_source import read_graph

_HEADER = ("Against", "SHD", "Link precision", "Link recall", "Arrow precision", "Arrow recall")


@click.command("evaluate")
@click.argument("sources", nargs=-1, metavar="[DATA] GRAPH")
@click.option("--truth", metavar="GRAPH", help="Also score GRAPH against this one.")
@click.option("--alpha", default=0.05, show_default=True, help="The chance of any false alarm.")
@json_option
def command(sources: tuple[str, ...], truth: str | None, alpha: float, as_json: bool) -> None:
    """Test the independences that GRAPH implies against the table DATA.

    GRAPH is a run folder, a graph file, or text such as "a -> b -> c". With --truth, DATA may be
    left out.
    """
    if len(sources) != 2 and (len(sources) != 1 or truth is None):
        raise InputError("Name a table and then a graph, or a graph and its --truth.")
    graph = read_graph(sources[-1])
    truths = {} if truth is None else _truths(graph, read_graph(truth))
    found = evaluate(sources[0], graph, alpha=alpha) if len(sources) == 2 else None
    if as_json:
        record: dict[str, Any] = found.to_dict() if found else {}
        record |= {against: asdict(compare(graph, true)) for against, true in truths.items()}
        print_json(record)
        return
    if found:
        print_lines(str(found).splitlines())
    if truths:
        print_table([_HEADER, *(_row(against, graph, true) for against, true in truths.items())])


def _truths(graph: Graph, truth: Graph) -> dict[str, Graph]:
    if set(graph.variables).isdisjoint(truth.variables):
        raise InputError("The graph and its truth share no variable. Check how they are spelled.")
    truths = {"truth": truth}
    if (graph.graph_class, truth.graph_class) == ("pdag", "dag") and not any(e.lag for e in truth):
        truths["truth_class"] = equivalence_class(truth)
    return truths


def _row(against: str, graph: Graph, truth: Graph) -> list[object]:
    """A share of nothing is a dash, where 1.00 would read as praise."""
    score, sides = compare(graph, truth), (graph, truth)
    shares = (*astuple(score.skeleton), *astuple(score.directed))
    totals = [side.edge_count for side in sides]
    totals += [sum(edge.kind == "directed" for edge in side) for side in sides]
    cells = (f"{share:.2f}" if total else "-" for share, total in zip(shares, totals, strict=True))
    return ["the truth" if against == "truth" else "its equivalence class", score.shd, *cells]
