"""Clusters with no help: each variable's neighbourhood, and an order found within them."""

from typing import NamedTuple

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.linear.direct_order import lead
from causal_tasks.discovery.linear.regression import regress
from causal_tasks.discovery.noise.negentropy import negentropies, own_negentropy
from causal_tasks.discovery.orders.linear_score import LinearScore, fill_noise
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Bools, Floats, Ints, inner_kernel, kernel


class _Frontier(NamedTuple):
    """Each unplaced variable after regression on its placed neighbours.

    Beside `neighbours`: `mirror` is the slot of the same pair the other way round, and `harm`
    is how much better the neighbour does as the cause.
    """

    starts: Ints
    neighbours: Ints
    mirror: Ints
    harm: Floats
    penalty: Floats
    placed: Bools
    residuals: Floats
    negentropy: Floats


def local_order(
    score: LinearScore, linked: Bools, constraints: Constraints, runner: Runner
) -> Ints:
    """DirectLiNGAM's order, comparing each variable with its neighbours alone.

    Once a variable's causes are placed, its residual on its placed neighbours is its own
    noise, and no neighbour does better as its cause. So a step touches one neighbourhood
    instead of the whole table.
    """
    size = len(linked)
    owners, neighbours = np.divmod(np.flatnonzero(linked), size)
    state = _Frontier(
        np.searchsorted(owners, np.arange(size + 1)),
        neighbours,
        np.lexsort((owners, neighbours)),
        np.zeros(len(neighbours)),
        np.zeros(size),
        np.zeros(size, dtype=bool),
        score.standardised.copy(),
        negentropies(score.standardised),
    )
    for variable in runner.steps(size, "Comparing neighbours"):
        _compare(state, variable, variable)
    before = constraints.precedence()
    waiting_for = before.sum(axis=0)
    order = np.empty(size, np.int64)
    for step in runner.steps(size, "Ordering the variables"):
        order[step] = root = _least_harmed(state, waiting_for)
        waiting_for -= before[root]
        _mark_placed(score, state, root)
    return order


@kernel
def _compare(state: _Frontier, variable: int, lowest: int) -> None:
    """Measure the variable against its unplaced neighbours from `lowest` on."""
    for slot in range(state.starts[variable], state.starts[variable + 1]):
        other = state.neighbours[slot]
        if other >= lowest and not state.placed[other]:
            advantage = lead(
                state.residuals[variable],
                state.residuals[other],
                state.negentropy[variable],
                state.negentropy[other],
                False,
            )
            _set_harm(state, variable, slot, max(-advantage, 0.0) ** 2)
            _set_harm(state, other, state.mirror[slot], max(advantage, 0.0) ** 2)


@inner_kernel
def _set_harm(state: _Frontier, variable: int, slot: int, harm: float) -> None:
    state.harm[slot] = harm
    state.penalty[variable] = state.harm[state.starts[variable] : state.starts[variable + 1]].sum()


@kernel
def _least_harmed(state: _Frontier, waiting_for: Ints) -> int:
    """Harm counts relative to negentropy: a sum of many noises is nearly Gaussian, and so can
    hardly be harmed by neighbours that are sums too, however far it is from being a root."""
    best, least, chance = -1, np.inf, 3 / state.residuals.shape[1]
    for variable in range(len(waiting_for)):
        key = (state.penalty[variable] + chance**2) / (state.negentropy[variable] + chance) ** 2
        if not state.placed[variable] and waiting_for[variable] == 0 and (best < 0 or key < least):
            best, least = variable, key
    return best


@kernel
def _mark_placed(score: LinearScore, state: _Frontier, root: int) -> None:
    state.placed[root] = True
    touched = []
    for slot in range(state.starts[root], state.starts[root + 1]):
        variable = state.neighbours[slot]
        if not state.placed[variable]:
            _set_harm(state, variable, state.mirror[slot], 0.0)
            around = state.neighbours[state.starts[variable] : state.starts[variable + 1]]
            causes = around[state.placed[around]]
            slopes, _ = regress(score.correlation, variable, causes)
            fill_noise(state.residuals[variable], score.standardised, variable, causes, slopes)
            state.negentropy[variable] = own_negentropy(state.residuals[variable])
            touched.append(variable)
    for variable in touched:
        _compare(state, variable, 0)
