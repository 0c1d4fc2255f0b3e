"""A graph from the nodes and edges of another tool, which may hold labels and latent nodes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from causal_tasks.errors import InputError
from causal_tasks.graph.formats.fields import ENDS, Fields, is_set
from causal_tasks.graph.graph import Edge, Graph, canonical

MOST_EDGES = 2_000_000

_SERIAL_ID = re.compile(r"(n|node)?\d+(::n\d+)*", re.IGNORECASE)


def assemble(nodes: Mapping[str, Fields], edges: Iterable[Edge], stated: Any = None) -> Graph:
    """The graph over the observed nodes, of the `stated` class if there is one.

    Where every id is a serial number, a node's `label` is its name. Other tools draw circles only
    in partial ancestral graphs, so that is the class of a graph with one.
    """
    is_serial = all(map(_SERIAL_ID.fullmatch, nodes))
    names = {key: str((is_serial and fields.get("label")) or key) for key, fields in nodes.items()}
    if "" in names.values():
        raise InputError("A variable has an empty name. Give it one.")
    # `to_networkx` gives the past of a variable a node of its own.
    pasts = {key: str(fields["past_of"]) for key, fields in nodes.items() if "past_of" in fields}
    ends = names | {key: names[present] for key, present in pasts.items() if present in names}
    names = {key: name for key, name in names.items() if ends[key] == name}
    renamed = (edge._replace(source=ends[edge.source], target=ends[edge.target]) for edge in edges)
    distinct = list(dict.fromkeys(map(canonical, renamed)))
    if stated is None and any("circle" in ENDS[edge.kind] for edge in distinct):
        stated = "pag"
    graph = Graph(names.values(), distinct, None if stated is None else str(stated).lower())  # type: ignore[arg-type]
    latent = {name for key, name in names.items() if _is_latent(nodes[key])}
    return _project(graph, latent) if latent else graph


def check_edge_count(count: int) -> None:
    """Refuse a short text that spells out a vast graph, before its edges are made."""
    if count > MOST_EDGES:
        raise InputError(f"It has more edges than the limit of {MOST_EDGES:,}.")


def _is_latent(fields: Fields) -> bool:
    return is_set(fields.get("latent")) or str(fields.get("observed")).lower() in ("no", "false")


def _project(graph: Graph, latent: set[str]) -> Graph:
    """Verma's latent projection, which keeps every independence and effect among the rest.

    A path through latent nodes becomes an arrow, and a latent common cause a bidirected edge.
    """
    for edge in graph:
        is_plain = edge.kind in ("directed", "bidirected") and not edge.lag
        if latent.intersection(edge[:2]) and not is_plain:
            raise InputError(
                f"The edge {edge} touches a latent variable, which only arrows of lag 0 "
                "may do. Write the hidden cause as a bidirected edge."
            )
    reached = {name: {name} for name in graph.variables if name not in latent}
    work = 0
    for name in reversed(graph.causal_order()):
        if name in latent:
            work += sum(len(reached[child]) for child in graph.children(name))
            check_edge_count(work)
            reached[name] = set().union(*(reached[child] for child in graph.children(name)))
    kept = {edge[:4]: edge for edge in graph if latent.isdisjoint(edge[:2])}
    effects: defaultdict[str, set[str]] = defaultdict(set)
    confounded: set[tuple[str, ...]] = set()
    for name in latent:
        work += len(reached[name]) * (len(graph.parents(name)) + len(reached[name]) // 2)
        check_edge_count(work)
        confounded.update(combinations(sorted(reached[name]), 2))
        for parent in set(graph.parents(name)) - latent:
            effects[parent] |= reached[name]
    for edge in graph:
        if edge.kind == "bidirected" and edge[:4] not in kept:
            ones, others = reached[edge.source], reached[edge.target]
            work += len(ones) * len(others)
            check_edge_count(work)
            confounded.update(tuple(sorted((a, b))) for a in ones for b in others if a != b)
    # An edge that gains a hidden path loses its weight, which was only part of the effect.
    added = [Edge(cause, effect) for cause in effects for effect in effects[cause]]
    added += [Edge(one, other, "bidirected") for one, other in confounded]
    kept |= {edge[:4]: edge for edge in added}
    observed = [name for name in graph.variables if name not in latent]
    is_kept = graph.graph_class == "pag" or (graph.graph_class == "pdag" and not confounded)
    return Graph(observed, kept.values(), graph.graph_class if is_kept else None)
