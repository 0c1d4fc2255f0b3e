"""Improving a causal order by local moves (after BOSS, GRaSP and FLOP)."""

from collections.abc import Sequence

import numpy as np

from causal_tasks.compute import OutOfTime, Runner
from causal_tasks.discovery.orders.moves import Arrangement, parents_of, rescore, slide, tuck
from causal_tasks.discovery.orders.pruning import OrderedDag, choose_regressors
from causal_tasks.discovery.orders.scores import Score
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Bools, Floats, Ints, inner_kernel, kernel

# Variables visited in one call of a kernel, so that Ctrl-C is noticed soon.
_VISITS_PER_CALL = 32
# In a dense region a tuck drags so many ancestors along that it costs much and never pays.
_MOST_PARENTS_TO_TUCK = 8
# So few variables can afford every link, which opens more ways out of a local optimum.
_MOST_FULLY_LINKED = 40
_KICKS, _DEEPEST_KICK = 8, 8
_MOST_ROUNDS, _STALE_ROUNDS = 12, 2
# Equivalent DAGs differ in cost by less, through rounding alone.
TIE = 1e-4


class Unsettled(OutOfTime):
    """Time ran out during a climb, which had reached this DAG and cost."""

    def __init__(self, dag: OrderedDag, cost: float) -> None:
        self.dag, self.cost = dag, cost


def improve(
    score: Score,
    dag: OrderedDag,
    constraints: Constraints,
    suspects: Bools,
    runner: Runner,
    *,
    margin: float,
    linked: Bools | None = None,
) -> OrderedDag:
    """Move the suspects, and whatever they disturb, while that gains more than `margin`.

    Forbidden arrows of `dag` are removed. New edges are sought in its moral graph, and among
    the pairs in `linked`.
    """
    state = _arrange(score, dag, constraints, linked)
    state.unsettled[:] |= suspects
    _settle(score, state, margin, runner)
    return _dag_of(state)


def climb(
    score: Score,
    dag: OrderedDag,
    constraints: Constraints,
    linked: Bools,
    rng: np.random.Generator,
    runner: Runner,
    restarts: int = 1,
) -> tuple[OrderedDag, float]:
    """Search hard for the best DAG, and return it with its cost.

    A round settles every variable, and then kicks: it reverses a few edges near a triangle,
    settles again, and keeps the outcome unless it is worse. Between rounds each variable may
    take parents from outside its neighbourhood.
    """
    # With every link open a kick reaches further, so the restarts can share one climb's kicks.
    kicks = _KICKS / restarts if len(dag.order) <= _MOST_FULLY_LINKED else _KICKS
    best, least, stale = dag, np.inf, 0
    for _ in range(_MOST_ROUNDS):
        state = _arrange(score, dag, constraints, linked)
        try:
            _round(score, state, kicks, rng, runner)
            cost, stale = float(state.costs.sum()), stale + 1
            if cost < least - TIE:
                best, least, stale = _dag_of(state), cost, 0
            if stale == _STALE_ROUNDS:
                break
            wider = choose_regressors(
                score, state.order, _dag_of(state).parents, runner, earlier_only=True
            )
        except OutOfTime:
            if (cost := float(state.costs.sum())) < least:
                best, least = _dag_of(state), cost
            raise Unsettled(best, least) from None
        dag = OrderedDag(state.order, wider)
    return best, least


def _round(
    score: Score, state: Arrangement, most: float, rng: np.random.Generator, runner: Runner
) -> None:
    state.unsettled[:] = True
    _settle(score, state, TIE, runner)
    # A dense graph is all triangles, and each kick there costs the most.
    kicks = max(1, round(most / max(1.0, state.is_parent.sum() / len(state.order) / 3) ** 3))
    targets = rng.permutation(np.tile(state.order, kicks))
    parts = np.array_split(targets, -(-len(targets) // _VISITS_PER_CALL))
    for call in runner.steps(len(parts), "Searching for a better order"):
        _kick(score, state, TIE, parts[call], rng.random((len(parts[call]), _DEEPEST_KICK)))


def _settle(score: Score, state: Arrangement, margin: float, runner: Runner) -> None:
    while _descend(score, state, margin, _VISITS_PER_CALL, True):
        runner.check()


def _dag_of(state: Arrangement) -> OrderedDag:
    return OrderedDag(state.order, [parents_of(state, v) for v in range(len(state.order))])


def _arrange(
    score: Score, dag: OrderedDag, constraints: Constraints, linked: Bools | None
) -> Arrangement:
    size = len(dag.order)
    position = np.argsort(dag.order)
    starts, neighbours, is_parent = _moral_graph(dag.parents, dag.order, position, linked)
    before = forbidden = np.zeros((0, 0), dtype=bool)
    if constraints:
        before, forbidden = constraints.precedence(), constraints.forbidden_one_way()
    state = Arrangement(
        dag.order.copy(), position, starts, neighbours, is_parent,
        np.zeros(size), np.zeros(size, dtype=bool), before, forbidden,
    )  # fmt: skip
    _rescore_all(score, state)
    return state


def _moral_graph(
    parents: Sequence[Ints], order: Ints, position: Ints, extra: Bools | None
) -> tuple[Ints, Ints, Bools]:
    """Parents, children and their other parents. A sparser DAG needs no link outside these.

    Neighbours are listed by position, so that the search does not depend on column order.
    """
    linked = (
        np.zeros((len(order), len(order)), dtype=bool)
        if extra is None
        else extra.take(order, axis=1)
    )
    is_parent = np.zeros_like(linked)
    for variable, causes in enumerate(parents):
        family = np.append(causes, variable)
        linked[family[:, None], position[family]] = True
        is_parent[variable, position[causes]] = True
    if len(order) <= _MOST_FULLY_LINKED:
        linked[:] = True
    linked[np.arange(len(order)), position] = False
    slots = np.flatnonzero(linked)
    starts = np.searchsorted(slots, np.arange(len(order) + 1) * len(order))
    return starts, order[slots % len(order)], is_parent.ravel()[slots]


@kernel
def _rescore_all(score: Score, state: Arrangement) -> None:
    for variable in state.order:
        rescore(score, state, variable)


@kernel
def _descend(score: Score, state: Arrangement, margin: float, visits: int, tucks: bool) -> bool:
    """Visit unsettled variables in order. Returns whether any may be left."""
    place = 0
    for _ in range(visits):
        for _ in range(len(state.order)):
            if state.unsettled[state.order[place]]:
                break
            place = place + 1 if place + 1 < len(state.order) else 0
        variable = state.order[place]
        if not state.unsettled[variable]:
            return False
        state.unsettled[variable] = False
        slide(score, state, variable, margin)
        if tucks and not state.unsettled[variable]:
            parents = parents_of(state, variable)
            for parent in parents[: len(parents) * (len(parents) <= _MOST_PARENTS_TO_TUCK)]:
                saved = _save(state)
                tuck(score, state, parent, variable)
                if _keep_if_below(state, saved, -margin):
                    break
    return True


@kernel
def _kick(score: Score, state: Arrangement, margin: float, targets: Ints, draws: Floats) -> None:
    for number in range(len(targets)):
        parents = _shielded_parents(state, targets[number])
        if len(parents):
            saved = _save(state)
            variable = targets[number]
            for draw in draws[number]:
                parent = parents[int(draw * len(parents))]
                tuck(score, state, parent, variable)
                # Go on from one end of the edge, since one reversal alone is easily undone.
                # The lower bits of the draw pick the end, and whether to stop.
                variable = parent if int(draw * 4096) % 2 else variable
                parents = parents_of(state, variable)
                if not len(parents) or int(draw * 65536) % 4 == 0:
                    break
            # Given bare constants, numba would compile `_descend` again for them.
            visits, tucks = np.int64(100 * _VISITS_PER_CALL), np.bool_(False)
            _descend(score, state, margin, visits, tucks)  # type: ignore[arg-type]
            _keep_if_below(state, saved, margin)


@inner_kernel
def _shielded_parents(state: Arrangement, variable: int) -> Ints:
    """The parents whose edge is in a triangle. A wrong reversal leaves one behind."""
    parents = parents_of(state, variable)
    shielded = np.zeros(len(parents), np.bool_)
    for first in range(len(parents)):
        for above in parents_of(state, parents[first]):
            for second in range(len(parents)):
                if parents[second] == above:
                    shielded[first] = shielded[second] = True
    return parents[shielded]


_Saved = tuple[Ints, Bools, Floats, Bools]


@inner_kernel
def _save(state: Arrangement) -> _Saved:
    return state.order.copy(), state.is_parent.copy(), state.costs.copy(), state.unsettled.copy()


@inner_kernel
def _keep_if_below(state: Arrangement, saved: _Saved, change: float) -> bool:
    """Go back to the saved state unless the cost has changed by less than `change`."""
    order, is_parent, costs, unsettled = saved
    total = 0.0
    for variable in order:
        total += state.costs[variable] - costs[variable]
    if total < change:
        return True
    for place, variable in enumerate(order):
        state.order[place], state.position[variable] = variable, place
        state.costs[place], state.unsettled[place] = costs[place], unsettled[place]
    for slot in range(len(is_parent)):
        state.is_parent[slot] = is_parent[slot]
    return False
