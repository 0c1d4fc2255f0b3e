"""The tables of one simulation: data, and the truth behind them."""

from dataclasses import dataclass
from math import isfinite

import numpy as np
import pandas as pd

from causal_tasks.abstraction.sampling import sample_concrete
from causal_tasks.data.limits import MAX_STATES, MAX_VARIABLES
from causal_tasks.errors import InputError
from causal_tasks.graph import Edge, Graph
from causal_tasks.results.graph_source import read_graph
from causal_tasks.scm.simulate import (
    MAX_EDGES,
    Interaction,
    Noise,
    Shape,
    discrete_data,
    interacting_data,
    linear_data,
    random_dag,
    with_weights,
)

MAX_CELLS = 200_000_000
MAX_PROBABILITIES = 20_000_000
MAX_VALUE = 1e12  # beyond it, rounding eats into noise of variance 1


@dataclass(frozen=True)
class Simulation:
    """The options of `causal simulate`, which docs/simulation.md explains."""

    graph: str | None
    variables: int
    edges_each: float
    shape: Shape
    rows: int
    noise: Noise
    interactions: Interaction | None
    seed: int
    discrete: bool
    states: int
    abstract: bool
    block_size: tuple[int, int]
    irrelevant: float
    paired_rows: int | None
    paired_noise: float

    @property
    def file_names(self) -> list[str]:
        two_levels = ["paired.csv", "tau.csv", "blocks.csv", "abstract.csv"]
        return ["data.csv", "truth.csv", *(two_levels if self.abstract else [])]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The content of each file."""
        dag = self._random_graph() if self.graph is None else _given_graph(self.graph)
        if self.discrete or self.interactions:
            kind = self.interactions
            data = self._interacting_rows(dag, kind) if kind else self._discrete_rows(dag)
            return {"data.csv": data, "truth.csv": _edge_table(dag).assign(weight=np.nan)}
        dag = with_weights(dag, seed=self.seed)
        if self.abstract:
            return self._two_levels(dag)
        return {"data.csv": self._linear_rows(dag, self.rows), "truth.csv": _edge_table(dag)}

    def _random_graph(self) -> Graph:
        check_size(self.variables, MAX_VARIABLES, "variables")
        check_size(self.variables * self.edges_each, MAX_EDGES, "edges")
        dag = random_dag(self.variables, self.edges_each, shape=self.shape, seed=self.seed)
        if not self.abstract:
            return dag
        renamed = {name: f"y{at}" for at, name in enumerate(dag.variables)}
        edges = (Edge(renamed[edge.source], renamed[edge.target], *edge[2:]) for edge in dag)
        return Graph(renamed.values(), edges)

    def _linear_rows(self, dag: Graph, rows: int, *, stream: int = 0) -> pd.DataFrame:
        check_size(rows * len(dag.variables), MAX_CELLS, "cells")
        with np.errstate(over="ignore", invalid="ignore"):
            data = linear_data(dag, rows, noise=self.noise, seed=self.seed + (stream << 64))
        values = data.to_numpy()
        if not (values.min() >= -MAX_VALUE and values.max() <= MAX_VALUE):
            raise InputError(
                f"The values grow past {MAX_VALUE:g}, where rounding hides the noise. "
                "Use fewer edges or smaller weights."
            )
        return data

    def _interacting_rows(self, dag: Graph, mechanism: Interaction) -> pd.DataFrame:
        check_size(self.rows * len(dag.variables), MAX_CELLS, "cells")
        return interacting_data(dag, self.rows, mechanism, noise=self.noise, seed=self.seed)

    def _discrete_rows(self, dag: Graph) -> pd.DataFrame:
        check_size(self.states, MAX_STATES, "states")
        check_size(self.rows * max(len(dag.variables), self.states), MAX_CELLS, "cells")
        if sum(self.states ** (len(dag.parents(name)) + 1) for name in dag.variables) > (
            MAX_PROBABILITIES
        ):
            busiest = max(dag.variables, key=lambda name: len(dag.parents(name)))
            raise InputError(
                f"The tables would pass the limit of {MAX_PROBABILITIES:,} probabilities: "
                f"{busiest!r} has {len(dag.parents(busiest))} causes. Use fewer edges or states."
            )
        return discrete_data(dag, self.rows, states=self.states, seed=self.seed)

    def _two_levels(self, abstract: Graph) -> dict[str, pd.DataFrame]:
        if not isfinite(self.paired_noise):
            raise InputError(f"The paired noise must be a finite number, not {self.paired_noise}.")
        levels = sample_concrete(
            abstract, block_size=self.block_size, irrelevant=self.irrelevant, seed=self.seed
        )
        concrete = levels.concrete
        paired_rows = self.paired_rows or 3 * len(concrete.variables)
        check_size((self.rows + paired_rows) * len(concrete.variables), MAX_CELLS, "cells")
        paired = self._linear_rows(concrete, paired_rows, stream=1)
        readings = levels.abstract_data(paired)
        readings += np.random.default_rng([self.seed, 5]).normal(
            0, self.paired_noise, readings.shape
        )
        tau = [(part, name, parts[part]) for name, parts in levels.tau.items() for part in parts]
        members = [
            (member, name)
            for name, block in levels.blocks.items()
            for member in block.relevant + block.irrelevant
        ]
        return {
            "data.csv": self._linear_rows(concrete, self.rows),
            "truth.csv": _edge_table(concrete),
            "paired.csv": pd.concat([paired, readings], axis=1),
            "tau.csv": pd.DataFrame(tau, columns=["source", "target", "weight"]),
            "blocks.csv": pd.DataFrame(members, columns=["variable", "block"]),
            "abstract.csv": _edge_table(abstract),
        }


def _given_graph(source: str) -> Graph:
    graph = read_graph(source)
    if not graph.variables:
        raise InputError("The graph has no variables. Write edges like 'a -> b'.")
    check_size(len(graph.variables), MAX_VARIABLES, "variables")
    check_size(graph.edge_count, MAX_EDGES, "edges")
    for edge in graph:
        if edge.kind != "directed" or edge.lag:
            raise InputError(f"Only arrows of lag 0 can be simulated. Orient or drop {edge}.")
    return graph


def _edge_table(dag: Graph) -> pd.DataFrame:
    return dag.edges()[["source", "target", "weight"]]


def check_size(count: float, limit: int, what: str) -> None:
    if not count <= limit:
        raise InputError(
            f"That makes {count:,.0f} {what}, and the limit is {limit:,}. Ask for less."
        )
