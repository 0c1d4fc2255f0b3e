"""`causal identify`: the formula for an effect, or the reason that there is none."""

import click

from causal_tasks.cli.output import json_option, print_json, print_lines
from causal_tasks.graph import Graph
from causal_tasks.inference.identification import identify
from causal_tasks.results.graph_source import read_graph

_Names = tuple[str, ...]


@click.command("identify")
@click.argument("graph")
@click.option("--treatment", multiple=True, required=True, metavar="NAMES", help="What is set.")
@click.option("--outcome", multiple=True, required=True, metavar="NAMES", help="What responds.")
@click.option("--given", multiple=True, metavar="NAMES", help="What is also observed.")
@click.option("--latex", is_flag=True, help="Print the formula as LaTeX.")
@json_option
def command(
    graph: str, treatment: _Names, outcome: _Names, given: _Names, latex: bool, as_json: bool
) -> None:
    """Say whether observed data can tell the effect of a treatment, and by what formula.

    GRAPH is a run folder, a graph file, or text such as "z -> x -> y; z -> y".
    """
    read = read_graph(graph)
    x, y, w = (_variables(read, names) for names in (treatment, outcome, given))
    answer = identify(read, treatment=x, outcome=y, given=w)
    if as_json:
        print_json(answer.to_dict())
    elif latex and answer.latex:
        print_lines([answer.latex])
    else:
        print_lines(str(answer).splitlines())


def _variables(graph: Graph, options: _Names) -> list[str]:
    """Commas part several names, unless the whole is one."""
    parts = ([text] if text in graph.variables else text.split(",") for text in options)
    return [name if name in graph.variables else name.strip() for part in parts for name in part]
