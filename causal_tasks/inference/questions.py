"""The graph that a causal question is put to."""

from causal_tasks.errors import InputError
from causal_tasks.graph import Graph
from causal_tasks.results.graph_source import GraphSource, read_graph


def instantaneous_graph(source: GraphSource) -> Graph:
    """The graph of a discovery, text, file or run folder. One with lagged edges is refused."""
    graph = read_graph(source)
    for edge in graph:
        if edge.lag:
            raise InputError(
                f"The graph has the lagged edge {edge}, and this question takes no lags. "
                "Write each variable at each time as a variable of its own."
            )
    return graph
