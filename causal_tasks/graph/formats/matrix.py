"""A graph as a table of causes by effects."""

from typing import Literal

import numpy as np
import pandas as pd

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph.graph import Graph

Values = Literal["arrow", "weight", "confidence"]

_VALUES = ("arrow", "weight", "confidence")
_MOST_CELLS = 700_000_000


def to_adjacency(graph: Graph, values: Values, lag: int | None) -> pd.DataFrame:
    """See `Graph.to_adjacency`."""
    if values not in _VALUES:
        raise unknown("choice of values", values, _VALUES)
    if lag is not None and lag < 0:
        raise InputError(f"The lag is {lag}, but a cause precedes its effect. Give 0 or more.")
    lags = sorted({0, *(edge.lag for edge in graph)}) if lag is None else [lag]
    size = len(graph.variables)
    if len(lags) * size**2 > _MOST_CELLS:
        raise InputError(
            f"The table would pass the limit of {_MOST_CELLS:,} cells. Use the list of edges."
        )
    tables = np.zeros((len(lags), size, size))
    table_of = dict(zip(lags, tables, strict=True))
    # Arrows come last, as one may stand beside a hidden confounder.
    for edge in sorted(graph, key=lambda edge: edge.kind == "directed"):
        if (table := table_of.get(edge.lag)) is None:
            continue
        cause, effect = graph.index(edge.source), graph.index(edge.target)
        if edge.kind == "directed":
            value = 1 if values == "arrow" else getattr(edge, values)
            table[cause, effect] = np.nan if value is None else value
        else:
            table[cause, effect] = np.nan
            if not edge.lag:
                table[effect, cause] = np.nan
    causes = [
        past_name(name, steps) if steps and lag is None else name
        for steps in lags
        for name in graph.variables
    ]
    return pd.DataFrame(
        tables.reshape(len(causes), size),
        index=pd.Index(causes, name="cause"),
        columns=pd.Index(graph.variables, name="effect"),
        copy=False,
    )


def past_name(name: str, lag: int) -> str:
    """The name of a variable's earlier value."""
    return f"{name}[t-{lag}]"
