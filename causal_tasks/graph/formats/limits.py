"""Refusals of what a format cannot hold."""

import re

from causal_tasks.errors import InputError, listed
from causal_tasks.graph.graph import Graph


def require_names(graph: Graph, title: str, *, unfit: str) -> None:
    """Refuse a name that is empty, or in which the pattern `unfit` is found."""
    pattern = re.compile(unfit)
    if names := [name for name in graph.variables if not name or pattern.search(name)]:
        raise InputError(
            f"{title} cannot spell the name {listed(names)}. Rename it, or export as JSON."
        )


def require_no_lags(graph: Graph, title: str) -> None:
    """Refuse a lagged edge, which would read as an effect within one time step."""
    if lagged := [str(edge) for edge in graph if edge.lag]:
        raise InputError(
            f"{title} has no lags, so it cannot hold {listed(lagged, most=3)}. "
            "Export as DOT, GraphML or an edge list."
        )
