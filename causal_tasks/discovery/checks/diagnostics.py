"""Signs in the data that a linear graph without hidden causes is the wrong kind of answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.linear.fit import fit_linear
from causal_tasks.discovery.noise.dependence import shape_features
from causal_tasks.discovery.orders.linear_score import linear_score
from causal_tasks.discovery.orders.pruning import OrderedDag
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.independence import independence_test
from causal_tasks.independence.base import chi_squared_tail, padded
from causal_tasks.kernels import Bools, Singles
from causal_tasks.results import Discovery

# A bend that explains less of a variable's noise than this changes no conclusion.
_LEAST_BEND = 0.01
# Beyond this many variables, fitting curves would take many times as long as the linear search.
MOST_CURVED = 300


class Cancellation(NamedTuple):
    """`sources` cause `middle`, and their edges to `effect` only undo their paths through it.

    Exact cancelling is a coincidence. A hidden cause of `middle` and `effect` explains the same
    data without those edges.
    """

    sources: list[int]
    middle: int
    effect: int


def member_dag(found: Discovery) -> OrderedDag:
    """The DAG that directs every edge of a result along its order."""
    graph = found.graph
    order = np.array([graph.index(name) for name in found.order or ()])
    position: list[int] = np.argsort(order).tolist()
    parents: list[list[int]] = [[] for _ in order]
    for edge in graph:
        cause, effect = sorted(map(graph.index, edge[:2]), key=position.__getitem__)
        parents[effect].append(cause)
    return OrderedDag(order, [np.array(causes, dtype=np.int64) for causes in parents])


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
    cancels = iter(((total > problem.alpha) & (direct < problem.alpha**3)).tolist())
    found_here = []
    for sources, middle, effect, upstream, _ in candidates:
        cancelling = [source for source in sources if next(cancels)]
        if 2 * len(cancelling) > upstream:
            found_here.append(Cancellation(cancelling, middle, effect))
    return found_here


def bends(table: Table, dag: OrderedDag, alpha: float) -> list[Arrow]:
    """Pairs in which a curve of the first predicts the linear model's noise in the second.

    Every variable but its own effects is tried, since a symmetric curve leaves no linear edge.
    """
    size, standardised = len(table.names), table.standardised()
    score = linear_score(table.moments.correlation, table.rows, 0.0, standardised)
    noises = fit_linear(score, dag, alpha).noises.astype(np.float32)
    curves = shape_features(standardised)[0][:, 1:].reshape(2 * size, -1)
    is_bent = _is_bent(curves, noises, table.rows, alpha)
    if table.drawn is not None:
        seen = ~table.drawn
        whole = np.array([seen[[v, *causes]].all(axis=0) for v, causes in enumerate(dag.parents)])
        twice = seen.repeat(2, axis=0)
        rows = twice.astype(np.float32) @ whole.T.astype(np.float32)
        is_bent &= _is_bent(curves * twice, noises * whole, np.maximum(rows, 1), alpha)
    downstream = np.eye(size, dtype=bool)
    for variable in dag.order:
        downstream[variable] |= downstream[dag.parents[variable]].any(axis=0)
    return [(cause, effect) for cause, effect in np.argwhere(is_bent & ~downstream).tolist()]


def _is_bent(curves: Singles, noises: Singles, rows: int | Singles, alpha: float) -> Bools:
    """Per variable and noise. There are two curves for each variable, and `rows` for each curve."""
    size = len(noises)
    # The larger of two estimates of variance guards against a few shared outliers.
    squares = (curves @ noises.T) ** 2 / np.maximum(curves**2 @ noises.T**2, rows)
    statistic, share = (
        part.reshape(size, 2, size).sum(axis=1).astype(float) for part in (squares, squares / rows)
    )
    is_clear = chi_squared_tail(statistic, np.full_like(statistic, 2)) < alpha / size**2
    return np.asarray(is_clear & (share > _LEAST_BEND))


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
