"""`causal simulate`: data with a known graph, on one level or two, or behind sensors or scenes."""

from collections.abc import Callable, Iterable
from typing import Any

import click
from click.core import ParameterSource

from causal_tasks.errors import InputError

_Function = Callable[..., None]

_RANDOM_GRAPH = ("variables", "edges_each", "shape")
_KINDS = ("discrete", "abstract", "interactions")
_TWO_LEVELS = ("block_size", "irrelevant", "paired_rows", "paired_noise")


def _option(
    name: str, default: object, kind: Any, meaning: str
) -> Callable[[_Function], _Function]:
    return click.option(name, default=default, type=kind, show_default=True, help=meaning)


def _choice(*words: str) -> "click.Choice[str]":
    return click.Choice(words, case_sensitive=False)


@click.command("simulate")
@click.argument("graph", required=False)
@click.option("--out", required=True, metavar="DIR", help="The folder to write the files in.")
@click.option("--overwrite", is_flag=True, help="Replace files of the same names in DIR.")
@_option("--variables", 10, click.IntRange(1), "The size of the random graph.")
@_option("--edges-each", 2.0, click.FloatRange(0), "Its edges for each variable.")
@_option("--shape", "random", _choice("random", "scale-free"), "How its edges are spread.")
@_option("--rows", 1000, click.IntRange(1), "Rows of data.")
@_option(
    "--noise",
    "uniform",
    _choice("uniform", "exponential", "laplace", "gaussian"),
    "The distribution of the noise.",
)
@_option(
    "--interactions",
    None,
    _choice("network", "product"),
    "Let causes interact in this way.  [default: linear effects]",
)
@_option("--seed", 0, click.IntRange(0), "Fixes every random choice.")
@click.option("--discrete", is_flag=True, help="Draw categories in place of numbers.")
@_option("--states", 3, click.IntRange(2), "Categories of each discrete variable.")
@click.option("--abstract", is_flag=True, help="Sample a concrete model that the graph abstracts.")
@_option("--block-size", (5, 10), (int, int), "The fewest and most variables of a block.")
@_option("--irrelevant", 0.3, float, "The share of each block with no weight in tau.")
@_option(
    "--paired-rows",
    None,
    click.IntRange(1),
    "Rows of paired.csv.  [default: 3 per concrete variable]",
)
@_option(
    "--paired-noise",
    0.0,
    click.FloatRange(0),
    "Standard deviation of the error in its abstract columns.",
)
@_option(
    "--sequence",
    None,
    _choice("linear", "nonlinear", "scenes"),
    "Hidden factors under interventions, mixed into sensors in this way or drawn as scenes.",
)
@_option("--sensors", 50, click.IntRange(1), "Columns that the factors are mixed into.")
def command(graph: str | None, out: str, overwrite: bool, **options: Any) -> None:
    """Draw data from GRAPH, or from a random graph. Writes data.csv and truth.csv in DIR.

    GRAPH is text such as "a -> b; b -> c", an edge list, a graph.json or a run's folder.
    With --abstract, the files describe a concrete model, and are joined by paired.csv, tau.csv,
    blocks.csv and abstract.csv. With --sequence, they are joined by targets.csv and factors.csv,
    and scenes are in frames.npy.
    """
    _refuse_idle(_RANDOM_GRAPH, graph is not None, "when a graph is given")
    _refuse_idle(_TWO_LEVELS, not options["abstract"], "without --abstract")
    _refuse_idle(["states"], not options["discrete"], "without --discrete")
    _refuse_idle(["noise", "abstract"], options["discrete"], "with --discrete")
    _refuse_idle(["discrete", "abstract"], bool(options["interactions"]), "with --interactions")
    sequence = options.pop("sequence")
    _refuse_idle(["sensors"], sequence in (None, "scenes"), "without a --sequence of sensors")
    _refuse_idle(["graph", "shape", *_KINDS], bool(sequence), "with --sequence")
    _refuse_idle(["variables"], sequence == "scenes", "with scenes, which have six factors")

    # Help and mistakes in the options need not wait for pandas.
    from causal_tasks.cli.simulated_files import write_tables
    from causal_tasks.pipeline.simulated_sequence import SimulatedSequence
    from causal_tasks.pipeline.simulation import Simulation

    sensors = options.pop("sensors")
    simulation: Simulation | SimulatedSequence = Simulation(graph, **options)
    if sequence:
        shared = {key: options[key] for key in ("variables", "edges_each", "rows", "noise", "seed")}
        simulation = SimulatedSequence(sequence, sensors, **shared)
    for line in write_tables(simulation.file_names, simulation.tables, out, overwrite=overwrite):
        click.echo(line)


def _refuse_idle(names: Iterable[str], is_idle: bool, when: str) -> None:
    context = click.get_current_context()
    for name in names:
        if is_idle and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            shown = "GRAPH" if name == "graph" else f"--{name.replace('_', '-')}"
            raise InputError(f"{shown} cannot be used {when}. Leave it out.")
