"""Signs of a hidden cause: edges of a linear graph that only cancel other paths."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.orders.pruning import member_dag
from causal_tasks.independence import independence_test
from causal_tasks.independence.base import padded
from causal_tasks.results import Discovery

# A p-value to this power has about three times the z score.
_DWARFING = 8


class Cancellation(NamedTuple):
    """`sources` cause `middle`, and their edges to `effect` only undo their paths through it.

    Exact cancelling is a coincidence. A hidden cause of `middle` and `effect` explains the same
    data without those edges.
    """

    sources: list[int]
    middle: int
    effect: int


def cancellations(problem: Problem, found: Discovery, runner: Runner) -> list[Cancellation]:
    """Where most of a variable's causes have a strong edge to its effect, yet no effect on it."""
    candidates = list(_candidates(found))
    questions = [
        question
        for sources, middle, effect, _, others in candidates
        for source in sources
        for question in ([source, effect, *others], [source, effect, middle, *others])
    ]
    if not questions:
        return []
    test = independence_test("auto", problem.table.observed(), problem.one_hot)
    total, direct = (
        test.ask(padded(questions), runner, "Looking for hidden causes").reshape(-1, 2).T
    )
    # Chance alone gives some cancelled effects a p-value below alpha. Such an effect still counts
    # as none if it could not pay for an edge, and the direct effect dwarfs it.
    penalty = edge_penalty(problem.table.rows, len(problem.table.names), problem.alpha)
    is_dwarfed = (total > math.erfc(math.sqrt(penalty / 2))) & (direct < total**_DWARFING)
    is_absent = (total > problem.alpha) | is_dwarfed
    cancels = iter((is_absent & (direct < problem.alpha**3)).tolist())
    found_here = []
    for sources, middle, effect, upstream, _ in candidates:
        cancelling = [source for source in sources if next(cancels)]
        if 2 * len(cancelling) > upstream:
            found_here.append(Cancellation(cancelling, middle, effect))
    return found_here


def _candidates(found: Discovery) -> Iterator[tuple[list[int], int, int, int, list[int]]]:
    """Per edge middle -> effect: the causes they share, how many the middle has, and the
    effect's other causes."""
    graph = found.graph
    parents = [set(causes.tolist()) for causes in member_dag(found).parents]
    upstream = [set(map(graph.index, graph.parents(name))) for name in graph.variables]
    for edge in graph:
        source, target = graph.index(edge.source), graph.index(edge.target)
        if edge.kind == "undirected":
            upstream[source].add(target)
            upstream[target].add(source)
    for effect, causes in enumerate(parents):
        for middle in sorted(causes):
            above = upstream[middle] - {effect}
            shared = sorted(above & causes)
            if 2 * len(shared) > len(above):
                yield shared, middle, effect, len(above), sorted(causes - above - {middle})
