"""Graphs, orders and prior knowledge by column number, in the conventions of `lingam`.

Unlike everywhere else in this package, `[i, j]` here is the effect of j on i.
"""

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from causal_tasks.errors import InputError
from causal_tasks.graph import Graph
from causal_tasks.kernels import Bools, Floats
from causal_tasks.results import Discovery


def weight_matrix(graph: Graph, names: list[str], lag: int = 0) -> Floats:
    """Effects by causes. A column that is not in the graph has zeros."""
    table = graph.to_adjacency("weight", lag=lag)
    return table.reindex(index=names, columns=names, fill_value=0.0).to_numpy().T.copy()


def reach(links: Bools) -> Bools:
    """`[i, j]` is true where a path of links, perhaps empty, leads from j to i."""
    reached = links | np.eye(len(links), dtype=bool)
    while True:
        steps = reached.astype(np.float32)
        if ((further := steps @ steps > 0) == reached).all():
            return reached
        reached = further


def total_effects(weights: Floats) -> Floats:
    """The sum over all paths, or NaN where one may run along an edge with no direction."""
    is_open, known = np.isnan(weights), np.nan_to_num(weights)
    totals = np.linalg.inv(np.eye(len(known)) - known) * reach(known != 0)
    if is_open.any():
        possible = reach(weights != 0).astype(np.float32)
        totals[possible @ is_open @ possible > 0] = np.nan
    np.fill_diagonal(totals, 0)
    return np.asarray(totals, dtype=np.float64)


class Prior:
    """A matrix whose `[i, j]` is 1 if a path leads from j to i, 0 if none does, and else -1."""

    def __init__(self, matrix: ArrayLike | None, names: list[str]) -> None:
        self._names, size = names, len(names)
        self.paths = self.barred = np.broadcast_to(False, (size, size))
        if matrix is None:
            return
        try:
            given = np.nan_to_num(np.array(matrix, dtype=float), nan=-1)
        except (TypeError, ValueError):
            given = np.empty(0)
        if given.shape != (size, size) or not np.isin(given, (-1, 0, 1)).all():
            raise InputError(f"prior_knowledge must be a {size} by {size} matrix of -1, 0 and 1.")
        np.fill_diagonal(given, -1)
        self.paths = reach(given == 1) & ~np.eye(size, dtype=bool)
        self.barred = (given == 0) | self.paths.T
        if clashes := self._named(self.paths & self.barred):
            cause, effect = clashes[0]
            raise InputError(
                f"prior_knowledge both implies and rules out a path from {cause!r} to {effect!r}."
            )
        # Nor may j reach a known cause of i, and nor may a known effect of j reach i.
        known = reach(self.paths).astype(np.float32).T
        self.barred = (known @ self.barred @ known > 0) & ~np.eye(size, dtype=bool)

    def forbidden(self) -> list[tuple[str, str]]:
        """The arrows that would be a path which is ruled out, cause first."""
        return self._named(self.barred)

    def broken_by(self, weights: Floats) -> list[tuple[str, str]]:
        """The pairs between which the arrows make a path that is ruled out."""
        if not self.barred.any():
            return []
        return self._named(self.barred & reach(np.nan_to_num(weights) != 0))

    def _named(self, cells: Bools) -> list[tuple[str, str]]:
        return [(self._names[j], self._names[i]) for i, j in np.argwhere(cells)]


def causal_order(found: Discovery, names: list[str], prior: Prior | None = None) -> list[int]:
    """Every column, the set-aside ones first, in an order that follows the arrows and the prior."""
    number = {name: column for column, name in enumerate(names)}
    rank = {number[name]: place for place, name in enumerate(found.order or ())}
    arrows = nx.DiGraph()
    arrows.add_nodes_from(range(len(names)))
    arrows.add_edges_from(
        (number[name], number[child])
        for name in found.graph.variables
        for child in found.graph.children(name)
    )
    if prior is not None and prior.barred.any():
        # As in `lingam`, a variable that cannot cause another comes after it.
        both = arrows.copy()
        both.add_edges_from(np.argwhere(prior.barred & ~prior.barred.T).tolist())
        if nx.is_directed_acyclic_graph(both):
            arrows = both
    return list(nx.lexicographical_topological_sort(arrows, lambda column: rank.get(column, -1)))
