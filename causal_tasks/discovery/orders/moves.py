"""A causal order with each variable's best parents, and the two moves that change it."""

from typing import NamedTuple

import numpy as np

from causal_tasks.discovery.orders.scores import Score, best_parents, helps
from causal_tasks.kernels import Bools, Floats, Ints, inner_kernel, kernel

# A slide stops once it has lost the price of this many edges.
_HOPELESS = 20


class Arrangement(NamedTuple):
    """The mutable state of a search.

    Attributes
    ----------
    neighbours
        From `starts[v]` to `starts[v + 1]`, the only variables that v may be linked to. The
        relation is symmetric, and keeps the cost of a move apart from the size of the graph.
    is_parent
        Beside `neighbours`.
    unsettled
        Variables near a change, whose moves are worth trying again.
    before, forbidden
        Matrices from the prior knowledge; empty when there is none.
    """

    order: Ints
    position: Ints
    starts: Ints
    neighbours: Ints
    is_parent: Bools
    costs: Floats
    unsettled: Bools
    before: Bools
    forbidden: Bools


@kernel
def parents_of(state: Arrangement, variable: int) -> Ints:
    found, count = np.empty(state.starts[variable + 1] - state.starts[variable], np.int64), 0
    for slot in range(state.starts[variable], state.starts[variable + 1]):
        if state.is_parent[slot]:
            found[count] = state.neighbours[slot]
            count += 1
    return found[:count]


@inner_kernel
def rescore(score: Score, state: Arrangement, variable: int) -> None:
    """Choose the variable's parents again, after the order changed around it."""
    place = state.position[variable]
    start = _usable(state, variable, parents_of(state, variable), place, -1)
    parents, cost = best_parents(score, variable, _candidates(state, variable, place, -1), start)
    _assign(state, variable, parents, cost)


@inner_kernel
def slide(score: Score, state: Arrangement, variable: int, margin: float) -> None:
    """Move one variable to its best place in the order, if that gains more than `margin`."""
    here = state.position[variable]
    places, earlier = _places_around(state, variable)
    first, last = _limits(state, variable)
    least, goal = state.costs[variable] - margin, here
    kept, kept_cost = parents_of(state, variable), state.costs[variable]
    for step in (-1, 1):
        parents, cost, others = parents_of(state, variable), state.costs[variable], 0.0
        for index in range(earlier - (step < 0), -1 if step < 0 else len(places), step):
            place = places[index]
            if not first <= place <= last:
                break
            other = state.order[place]
            others += _cross(score, state, other, variable, step < 0)[1] - state.costs[other]
            start = _changed(score, state, variable, parents, other, step > 0)
            if len(start) != len(parents):
                candidates = _candidates(state, variable, place + (step > 0), -1)
                parents, cost = best_parents(score, variable, candidates, start)
            if cost + others < least:
                least, goal, kept, kept_cost = cost + others, place, parents, cost
            elif cost + others > least + _HOPELESS * score.penalty:
                break
    if goal == here:
        return
    for place in places:
        if min(here, goal) <= place <= max(here, goal):
            other = state.order[place]
            parents, cost = _cross(score, state, other, variable, goal < here)
            _assign(state, other, parents, cost)
    _assign(state, variable, kept, kept_cost)
    step = 1 if goal > here else -1
    for place in range(here, goal, step):
        _put(state, state.order[place + step], place)
    _put(state, variable, goal)


@inner_kernel
def tuck(score: Score, state: Arrangement, cause: int, effect: int) -> None:
    """Reverse an edge: move its effect, with its ancestors in between, to before its cause.

    This is the move of Lam, Andrews and Ramsey (2022). It does nothing against the knowledge.
    """
    start, stop = state.position[cause], state.position[effect] + 1
    window = state.order[start:stop].copy()
    moves = np.zeros(len(window), np.bool_)
    moves[-1] = True
    for index in range(len(window) - 1, 0, -1):
        if moves[index]:
            if len(state.before):
                for earlier in range(index):
                    moves[earlier] |= state.before[window[earlier], window[index]]
            for parent in parents_of(state, window[index]):
                if state.position[parent] > start:
                    moves[state.position[parent] - start] = True
    if moves[0]:
        return
    crossed = np.zeros(len(window), np.bool_)
    for index in range(len(window)):
        if moves[index]:
            for slot in range(state.starts[window[index]], state.starts[window[index] + 1]):
                other = state.position[state.neighbours[slot]] - start
                if 0 <= other < index and not moves[other]:
                    crossed[other] = True
                    crossed[index] |= state.is_parent[slot]
    place = start
    for moving in (True, False):
        for index in range(len(window)):
            if moves[index] == moving:
                _put(state, window[index], place)
                place += 1
    for index in range(len(window)):
        if crossed[index]:
            rescore(score, state, window[index])


@inner_kernel
def _places_around(state: Arrangement, variable: int) -> tuple[Ints, int]:
    """The neighbours' places in rising order, and how many of them are before the variable.

    Neighbours start out in that order, so inserting is quick; `np.sort` is slow to compile.
    """
    first = state.starts[variable]
    places, earlier = np.empty(state.starts[variable + 1] - first, np.int64), 0
    for count in range(len(places)):
        place, index = state.position[state.neighbours[first + count]], count
        while index and places[index - 1] > place:
            places[index] = places[index - 1]
            index -= 1
        places[index] = place
        earlier += place < state.position[variable]
    return places, earlier


@inner_kernel
def _cross(
    score: Score, state: Arrangement, variable: int, mover: int, arrives: bool
) -> tuple[Ints, float]:
    """The variable's parents and cost once `mover` comes before it, or no longer does."""
    parents = parents_of(state, variable)
    start = _changed(score, state, variable, parents, mover, arrives)
    if len(start) == len(parents):
        return parents, state.costs[variable]
    return best_parents(
        score, variable, _candidates(state, variable, state.position[variable], mover), start
    )


@inner_kernel
def _changed(
    score: Score, state: Arrangement, variable: int, parents: Ints, other: int, arrives: bool
) -> Ints:
    """The parents with `other` added if it arrives and helps, or removed if it leaves."""
    changed, count = np.empty(len(parents) + 1, np.int64), 0
    for parent in parents:
        if parent != other:
            changed[count] = parent
            count += 1
    changed[count] = other
    if arrives and _allows(state, other, variable) and helps(score, variable, changed):
        count += 1
    return changed[:count]


@inner_kernel
def _candidates(state: Arrangement, variable: int, place: int, mover: int) -> Ints:
    neighbours = state.neighbours[state.starts[variable] : state.starts[variable + 1]]
    return _usable(state, variable, neighbours, place, mover)


@inner_kernel
def _usable(state: Arrangement, variable: int, others: Ints, place: int, mover: int) -> Ints:
    """Those that may be parents of a variable at `place`, with `mover` on its other side."""
    found, count = np.empty(len(others), np.int64), 0
    for other in others:
        if (state.position[other] < place) != (other == mover) and _allows(state, other, variable):
            found[count] = other
            count += 1
    return found[:count]


@inner_kernel
def _allows(state: Arrangement, cause: int, effect: int) -> bool:
    return len(state.forbidden) == 0 or not state.forbidden[cause, effect]


@inner_kernel
def _limits(state: Arrangement, variable: int) -> tuple[int, int]:
    """The first and last place that the knowledge leaves open to a variable."""
    first, last = 0, len(state.order) - 1
    for other in range(len(state.before)):
        if state.before[other, variable]:
            first = max(first, state.position[other] + 1)
        elif state.before[variable, other]:
            last = min(last, state.position[other] - 1)
    return first, last


@inner_kernel
def _assign(state: Arrangement, variable: int, parents: Ints, cost: float) -> None:
    state.costs[variable] = cost
    for slot in range(state.starts[variable], state.starts[variable + 1]):
        is_parent = False
        for parent in parents:
            is_parent |= parent == state.neighbours[slot]
        if is_parent != state.is_parent[slot]:
            state.is_parent[slot] = is_parent
            state.unsettled[variable] = state.unsettled[state.neighbours[slot]] = True


@inner_kernel
def _put(state: Arrangement, variable: int, place: int) -> None:
    state.order[place], state.position[variable] = variable, place
