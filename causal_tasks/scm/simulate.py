"""Random graphs, and data drawn from them, for examples, tests and benchmarks."""

from typing import Literal

import numpy as np
import pandas as pd

from causal_tasks.graph import Edge, Graph
from causal_tasks.kernels import Floats

Noise = Literal["gaussian", "uniform", "exponential", "laplace"]
Shape = Literal["random", "scale-free"]
Interaction = Literal["network", "product"]

MAX_EDGES = 1_000_000
_WEIGHTS = (0.5, 1.5)


def random_dag(
    variables: int,
    edges_each: float = 2.0,
    *,
    shape: Shape = "random",
    weights: tuple[float, float] = _WEIGHTS,
    seed: int = 0,
) -> Graph:
    """A DAG over x0, x1, ... in a hidden order, with weights of either sign in the given range.

    `random` draws pairs uniformly (Erdos-Renyi). In `scale-free`, each variable picks its
    causes in proportion to the edges that they have already.
    """
    rng = np.random.default_rng(seed)
    if shape == "random":
        possible = variables * (variables - 1) // 2
        picks = rng.choice(possible, min(round(variables * edges_each), possible), replace=False)
        later = ((1 + np.sqrt(1 + 8 * picks)) / 2).astype(int)
        arrows = list(zip(picks - later * (later - 1) // 2, later, strict=True))
    else:
        arrows, pull = [], np.ones(variables)
        for effect in range(1, variables):
            count = min(effect, int(edges_each + rng.random()))
            causes = rng.choice(effect, count, replace=False, p=pull[:effect] / pull[:effect].sum())
            arrows += [(cause, effect) for cause in causes]
            pull[causes] += 1
            pull[effect] += count
    label = rng.permutation(variables)
    sizes = draw_weights(len(arrows), rng, weights)
    return Graph(
        (f"x{number}" for number in range(variables)),
        (
            Edge(f"x{label[cause]}", f"x{label[effect]}", weight=float(size))
            for (cause, effect), size in zip(arrows, sizes, strict=True)
        ),
    )


def draw_weights(
    count: int, rng: np.random.Generator, sizes: tuple[float, float] = _WEIGHTS
) -> Floats:
    """Weights of either sign, with sizes uniform in the given range."""
    weights: Floats = rng.uniform(*sizes, count) * rng.choice([-1, 1], count)
    return weights


def with_weights(dag: Graph, *, seed: int = 0) -> Graph:
    """The graph with a random weight on each edge that has none."""
    drawn = draw_weights(dag.edge_count, np.random.default_rng([seed, 4])).tolist()
    return Graph(
        dag.variables,
        (
            edge._replace(weight=weight) if edge.weight is None else edge
            for edge, weight in zip(dag, drawn, strict=True)
        ),
    )


def draw_noise(noise: Noise, size: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Independent draws with mean 0 and variance 1."""
    match noise:
        case "gaussian":
            return rng.standard_normal(size)
        case "uniform":
            return rng.uniform(-(3**0.5), 3**0.5, size)
        case "exponential":
            return rng.standard_exponential(size) - 1
        case "laplace":
            return rng.laplace(0, 0.5**0.5, size)


def linear_data(dag: Graph, rows: int, *, noise: Noise = "uniform", seed: int = 0) -> pd.DataFrame:
    """Each variable is the weighted sum of its causes plus noise. A missing weight counts as 1."""
    values = draw_noise(noise, (len(dag.variables), rows), np.random.default_rng([seed, 1]))
    rank = {name: position for position, name in enumerate(dag.causal_order())}
    for edge in sorted(dag, key=lambda edge: rank[edge.target]):
        weight = 1.0 if edge.weight is None else edge.weight
        values[dag.index(edge.target)] += weight * values[dag.index(edge.source)]
    return pd.DataFrame(values.T, columns=list(dag.variables))


def discrete_data(dag: Graph, rows: int, *, states: int = 3, seed: int = 0) -> pd.DataFrame:
    """Categories s0, s1, ... with a flat Dirichlet draw for each row of each probability table."""
    rng = np.random.default_rng([seed, 2])
    codes: dict[str, np.ndarray] = {}
    for name in dag.causal_order():
        context = np.zeros(rows, dtype=int)
        for parent in dag.parents(name):
            context = context * states + codes[parent]
        table = rng.dirichlet(np.ones(states), states ** len(dag.parents(name)))
        codes[name] = (rng.random((rows, 1)) > table.cumsum(axis=1)[context, :-1]).sum(axis=1)
    labels = pd.Index([f"s{state}" for state in range(states)])
    return pd.DataFrame(
        {name: pd.Categorical.from_codes(codes[name], labels) for name in dag.variables}
    )


def series_data(
    graph: Graph, rows: int, *, noise: Noise = "uniform", seed: int = 0
) -> pd.DataFrame:
    """A linear time series, oldest row first, whose edges act after their lags.

    A missing weight counts as 1. Nothing checks that the weights keep the series bounded.
    """
    size, longest = len(graph.variables), max((edge.lag for edge in graph), default=0)
    weights = np.zeros((longest + 1, size, size))
    for edge in graph:
        place = edge.lag, graph.index(edge.source), graph.index(edge.target)
        weights[place] = 1.0 if edge.weight is None else edge.weight
    spread = np.linalg.inv(np.eye(size) - weights[0])
    past = weights[:0:-1].reshape(-1, size)
    warm_up = 100 * (longest + 1)
    values = draw_noise(noise, (warm_up + rows, size), np.random.default_rng([seed, 5]))
    for step in range(longest, len(values)):
        values[step] = (values[step] + values[step - longest : step].ravel() @ past) @ spread
    return pd.DataFrame(values[warm_up:], columns=list(graph.variables))


def nonlinear_data(
    dag: Graph, rows: int, *, noise: Noise = "gaussian", straight: float = 0.0, seed: int = 0
) -> pd.DataFrame:
    """Each variable is a sum of random smooth curves of its causes, plus noise.

    A curve is a sum of waves, close to a draw from a Gaussian process, with the edge's weight as
    its standard deviation. Each edge is a straight line instead with probability `straight`.
    """
    rng = np.random.default_rng([seed, 5])
    values = draw_noise(noise, (len(dag.variables), rows), rng)
    values *= rng.uniform(0.4, 0.8, (len(values), 1))
    rank = {name: position for position, name in enumerate(dag.causal_order())}
    for edge in sorted(dag, key=lambda edge: rank[edge.target]):
        cause = values[dag.index(edge.source)]
        curve = _standard(cause)
        if rng.random() >= straight:
            heights, speeds = rng.standard_normal((2, 20))
            curve = np.cos(np.outer(curve, speeds) + rng.uniform(0, 2 * np.pi, 20)) @ heights
        weight = 1.0 if edge.weight is None else edge.weight
        values[dag.index(edge.target)] += weight * (curve - curve.mean()) / (curve.std() or 1.0)
    return pd.DataFrame(values.T, columns=list(dag.variables))


def interacting_data(
    dag: Graph, rows: int, mechanism: Interaction, *, noise: Noise = "gaussian", seed: int = 0
) -> pd.DataFrame:
    """Each variable is a function in which its causes interact, plus noise. Weights are unused.

    A `network` is a random layer of ten tanh units. A `product` multiplies each cause by the
    next and adds the results, and squares a lone cause.
    """
    rng = np.random.default_rng([seed, 6])
    values = draw_noise(noise, (len(dag.variables), rows), rng)
    values *= rng.uniform(0.4, 0.8, (len(values), 1))
    for name in filter(dag.parents, dag.causal_order()):
        causes = np.array([_standard(values[dag.index(cause)]) for cause in dag.parents(name)])
        if mechanism == "network":
            weights = draw_weights(10 * len(causes), rng).reshape(10, -1)
            terms = np.tanh(weights @ causes + rng.standard_normal((10, 1)))
        else:
            causes = np.tanh(causes / 2)  # or products of products would be all outliers
            terms = causes[:-1] * causes[1:] if len(causes) > 1 else causes**2
        values[dag.index(name)] += _standard(draw_weights(len(terms), rng) @ terms)
    return pd.DataFrame(values.T, columns=list(dag.variables))


def _standard(sample: Floats) -> Floats:
    return (sample - float(sample.mean())) / (float(sample.std()) or 1.0)
