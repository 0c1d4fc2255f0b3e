"""Taking back the arrows of a result that look confounded."""

from collections.abc import Iterable
from dataclasses import replace

from causal_tasks.discovery.checks.cancellation import Cancellation
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note, undirected_note
from causal_tasks.graph import Edge, Graph
from causal_tasks.results import Discovery


def doubted_pairs(found: Discovery) -> set[frozenset[str]]:
    """Those across which the method found dependent noises."""
    notes = (note for note in found.notes if note.kind == "assumption")
    return {frozenset(pair) for note in notes for pair in note.pairs}


def withdrawn(found: Discovery, problem: Problem, hidden: Iterable[Cancellation]) -> Discovery:
    """Give each pair that looks confounded the kind `unknown`, and drop the edges that only made
    up for it. Required edges stay as they are."""
    names, constraints = problem.table.names, problem.constraints
    pairs, dropped, arrows = [], set(), {}
    for sources, middle, effect in hidden:
        pairs.append((middle, effect))
        for source in sources:
            dropped.add(frozenset((names[source], names[effect])))
            if constraints.allows(source, middle):
                arrows[frozenset((names[source], names[middle]))] = names[source], names[middle]
    doubted = doubted_pairs(found) | {frozenset((names[a], names[b])) for a, b in pairs}
    if not doubted:
        return found
    required = {frozenset((names[a], names[b])) for a, b in constraints.required}
    edges = []
    for edge in found.graph:
        pair = frozenset(edge[:2])
        if pair in required or edge.lag:
            edges.append(edge)
        elif pair in doubted and pair not in dropped:
            edges.append(Edge(edge.source, edge.target, "unknown"))
        elif pair in arrows and edge.kind == "undirected":
            edges.append(Edge(*arrows[pair], basis="collider"))
        elif pair not in dropped:
            edges.append(edge)
    index = found.graph.index
    open_pairs = [(index(e.source), index(e.target)) for e in edges if e.kind == "undirected"]
    sentence = (
        "A hidden common cause would explain {edges} better than a direct effect, which would "
        "need other paths to cancel it exactly. No arrow is drawn."
    )
    return replace(
        found,
        graph=Graph(found.graph.variables, edges),
        order=None if arrows else found.order,
        notes=(
            *(note for note in found.notes if note.kind != "undirected"),
            *edge_note("conflict", sentence, pairs, "o-o", names),
            *undirected_note(open_pairs, names),
        ),
    )
