"""The three rules of do-calculus, each as a question to a graph."""

from causal_tasks.errors import InputError
from causal_tasks.graph import Graph
from causal_tasks.graph.separation import Names, Paths, disjoint_sets, reach
from causal_tasks.inference.questions import instantaneous_graph
from causal_tasks.results.graph_source import GraphSource


def rule_applies(
    graph: GraphSource,
    rule: int,
    *,
    outcome: Names,
    change: Names,
    do: Names = (),
    given: Names = (),
) -> bool:
    """Whether a rule holds, with y the `outcome`, z the `change`, x in `do` and w `given`.

    1. An observation can be dropped: P(y | do(x), z, w) = P(y | do(x), w).
    2. An action can be read as an observation: P(y | do(x), do(z), w) = P(y | do(x), z, w).
    3. An action can be dropped: P(y | do(x), do(z), w) = P(y | do(x), w).

    >>> rule_applies("w -> z -> y; w -> y", 2, outcome="y", change="z", given="w")
    True
    """
    if rule not in (1, 2, 3):
        raise InputError(f"There is no rule {rule!r} of do-calculus. Choose from 1, 2 or 3.")
    settled = _settled(instantaneous_graph(graph))
    return holds(Paths(settled), rule, *disjoint_sets(settled, outcome, change, do, given))


def holds(
    paths: Paths, rule: int, outcome: set[str], change: set[str], do: set[str], given: set[str]
) -> bool:
    """`rule_applies`, for sets that are known to be sound."""
    fixed = do | (change - reach(paths.causes, given, avoiding=do)) if rule == 3 else do
    is_cut = (lambda cause, _: cause in change) if rule == 2 else None
    return change.isdisjoint(paths.connected(outcome, do | given, fixed=fixed, is_cut=is_cut))


def _settled(graph: Graph) -> Graph:
    for edge in graph:
        if edge.kind not in ("directed", "bidirected"):
            raise InputError(f"Do-calculus needs a direction for the edge {edge}. Give it one.")
    if graph.graph_class == "pag":
        raise InputError(
            "An arrow of a partial ancestral graph may hide a common cause, so do-calculus does "
            "not apply to it. Ask `identify`, or write the graph with its confounders as 'a <-> b'."
        )
    return graph
