"""The inputs of `benchmarks.wide`, on shapes of graph that no method was tuned on.

Each takes the true graph, a number of rows and a seed, and writes in the current folder.
The graph always has the edge `cause -> outcome`.
"""

from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import causal_tasks as ct
from causal_tasks.scm import sequences, simulate

Draw = Callable[..., pd.DataFrame]
Write = Callable[[ct.Graph, int, int], None]

_LAYER = 5


def _layered(size: int, seed: int) -> nx.Graph:
    """Each variable has two causes in the layer before its own."""
    rng = np.random.default_rng(seed)
    return nx.Graph(
        (node, (node // _LAYER - 1) * _LAYER + int(cause))
        for node in range(_LAYER, size)
        for cause in rng.choice(_LAYER, 2, replace=False)
    )


SHAPES = {
    "scale-free": lambda size, seed: nx.barabasi_albert_graph(size, 2, seed),
    "small-world": lambda size, seed: nx.connected_watts_strogatz_graph(size, 4, 0.2, seed=seed),
    "layered": _layered,
}


def shaped_dag(shape: str, size: int, seed: int) -> ct.Graph:
    rng = np.random.default_rng(seed)
    pairs = sorted(map(sorted, SHAPES[shape](size, seed).edges))
    middle = pairs[len(pairs) // 2]
    names = [f"x{number}" for number in range(size)]
    names[middle[0]], names[middle[1]] = "cause", "outcome"
    weights = simulate.draw_weights(len(pairs), rng, (0.4, 0.9)).tolist()
    edges = (
        ct.Edge(names[a], names[b], weight=w) for (a, b), w in zip(pairs, weights, strict=True)
    )
    return ct.Graph(rng.permutation(names).tolist(), edges)


def table(draw: Draw) -> Write:
    def write(dag: ct.Graph, rows: int, seed: int) -> None:
        draw(dag, rows, seed=seed).to_csv("data.csv", index=False, float_format="%.7g")

    return write


linear = table(simulate.linear_data)
curved = table(simulate.nonlinear_data)
discrete = table(simulate.discrete_data)
gaussian = table(lambda *given, seed: simulate.linear_data(*given, noise="gaussian", seed=seed))
products = table(lambda *given, seed: simulate.interacting_data(*given, "product", seed=seed))


def with_gaps(draw: Draw) -> Write:
    """A twentieth of the cells are empty."""

    def masked(dag: ct.Graph, rows: int, seed: int) -> pd.DataFrame:
        data = draw(dag, rows, seed=seed)
        return data.mask(np.random.default_rng(seed).random(data.shape) < 0.05)

    return table(masked)


linear_gaps, curved_gaps = with_gaps(simulate.linear_data), with_gaps(simulate.nonlinear_data)


@table
def mixed(dag: ct.Graph, rows: int, seed: int) -> pd.DataFrame:
    """Every third column is cut into three categories."""
    data = simulate.linear_data(dag, rows, seed=seed)
    cut = {
        name: pd.qcut(data[name], 3, labels=["low", "mid", "high"]) for name in data.columns[::3]
    }
    return data.assign(**cut)


@table
def series(dag: ct.Graph, rows: int, seed: int) -> pd.DataFrame:
    """Every second edge acts a step later, and each variable remembers its last value."""
    edges = [edge._replace(lag=number % 2) for number, edge in enumerate(dag)]
    edges += [ct.Edge(name, name, lag=1, weight=0.3) for name in dag.variables]
    return simulate.series_data(ct.Graph(dag.variables, edges), rows, seed=seed)


def sensors(layers: int) -> Write:
    """Twenty sensors that mix the graph's variables, whose edges act a step later."""

    def write(dag: ct.Graph, rows: int, seed: int) -> None:
        edges = [edge._replace(lag=1, weight=edge.weight / 2) for edge in dag]
        edges += [ct.Edge(name, name, lag=1, weight=0.5) for name in dag.variables]
        dynamics = ct.Graph(dag.variables, edges)
        factors, targets = sequences.intervened_factors(dynamics, rows, seed=seed)
        readings = sequences.sensor_readings(factors, 20, layers=layers, seed=seed)
        readings.to_csv("data.csv", index=False, float_format="%.7g")
        targets.to_csv("targets.csv", index=False)

    return write


def two_runs(dag: ct.Graph, rows: int, seed: int) -> None:
    """Stored runs on two samples of one model."""
    for number, out in enumerate(("before", "after")):
        ct.discover(simulate.linear_data(dag, rows, seed=seed + number), method="pc", out=out)


def many_files(dag: ct.Graph, rows: int, seed: int) -> None:
    """The rows in files of 300, and a config that names them all."""
    data = simulate.linear_data(dag, rows, seed=seed)
    for number, part in data.groupby(data.index // 300):
        part.to_csv(f"part{number}.csv", index=False)
    Path("all.toml").write_text('store = "out"\n[datasets.all]\npath = "part*.csv"\n')


def graph_alone(dag: ct.Graph, rows: int, seed: int) -> None:
    ct.write_graph(dag, "truth.graphml")
