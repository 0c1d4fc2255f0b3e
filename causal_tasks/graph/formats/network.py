"""To and from networkx, in the form that DoWhy and pgmpy take."""

from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx

from causal_tasks.errors import InputError
from causal_tasks.graph.formats.assembly import assemble
from causal_tasks.graph.formats.fields import ENDS, arcs_of, edge_of, fields_of, is_set
from causal_tasks.graph.formats.matrix import past_name
from causal_tasks.graph.graph import Edge, Graph


def to_networkx(graph: Graph) -> nx.DiGraph:
    """See `Graph.to_networkx`."""
    network = nx.DiGraph(graph_class=graph.graph_class)
    network.add_nodes_from(graph.variables)
    pasts: dict[tuple[str, int], str] = {}
    for edge in graph:
        if edge.lag:
            key = (edge.source, edge.lag)
            if key not in pasts:
                pasts[key] = _add(network, past_name(*key), past_of=edge.source)
            network.add_edges_from(arcs_of(edge._replace(source=pasts[key])))
        elif edge.kind == "bidirected":
            name = f"U({edge.source}, {edge.target})"
            hidden = _add(network, name, observed="no", **fields_of(edge))
            network.add_edges_from(
                (hidden, end, {"kind": "directed", "lag": 0}) for end in edge[:2]
            )
        else:
            network.add_edges_from(arcs_of(edge))
    return network


def from_networkx(network: nx.Graph) -> Graph:
    """See `Graph.from_networkx`."""
    if not isinstance(network, nx.Graph):
        raise InputError(f"Expected a networkx graph, not {type(network).__name__}.")
    if len(set(map(str, network))) < len(network):
        raise InputError("Two nodes have the same name when written as text. Rename one.")
    confounders = {node for node in network if _stands_for_edge(network, node)}
    latents = getattr(network, "latents", ())  # where pgmpy keeps them
    nodes = {
        str(node): fields | ({"latent": True} if node in latents else {})
        for node, fields in network.nodes(data=True)
        if node not in confounders
    }
    return assemble(nodes, _edges(network, confounders), network.graph.get("graph_class"))


def _add(network: nx.DiGraph, name: str, **fields: Any) -> str:
    while name in network:
        name += "'"
    network.add_node(name, **fields)
    return name


def _stands_for_edge(network: nx.Graph, node: Hashable) -> bool:
    return (
        network.nodes[node].get("kind") == "bidirected"
        and network.degree(node) == len(network[node]) == 2
    )


def _edges(network: nx.Graph, confounders: set[Hashable]) -> Iterator[Edge]:
    for node in confounders:
        one, other = map(str, network[node])
        yield edge_of(one, other, ENDS["bidirected"], network.nodes[node])
    ends = ENDS["directed" if network.is_directed() else "undirected"]
    for source, target, fields in network.edges(data=True):
        if source not in confounders and not is_set(fields.get("mirror")):
            yield edge_of(str(source), str(target), ends, fields)
