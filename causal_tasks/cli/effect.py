"""`causal effect`: the average effect of a treatment on an outcome."""

from typing import Any

import click

from causal_tasks.cli.output import json_option, print_json, print_lines


@click.command("effect")
@click.argument("data")
@click.argument("graph")
@click.option("--treatment", required=True, metavar="NAME", help="What is set.")
@click.option("--outcome", required=True, metavar="NAME", help="What responds.")
@click.option("--treated", metavar="VALUE", help="The treatment's value of interest.")
@click.option("--control", metavar="VALUE", help="The value to compare it with.")
@click.option("--estimand", default="ate", metavar="ate|att", help="Over all rows, or the treated.")
@click.option("--outcome-state", metavar="VALUE", help="The state whose probability is wanted.")
@click.option("--categorical", multiple=True, metavar="NAMES", help="Treat these as categories.")
@click.option("--continuous", multiple=True, metavar="NAMES", help="Treat these as numbers.")
@click.option("--seed", default=0, metavar="N", help="Fixes every random choice.")
@json_option
def command(data: str, graph: str, as_json: bool, **question: Any) -> None:
    """Estimate the average effect of a treatment, with its interval and checks.

    DATA is a table's file or URL. GRAPH is a run folder, a graph file, or text such as
    "z -> x -> y; z -> y".
    """
    from causal_tasks.inference.effect import effect  # slow to import

    answer = effect(data, graph, **question)
    if as_json:
        print_json(answer.to_dict())
    else:
        print_lines(str(answer).splitlines())
