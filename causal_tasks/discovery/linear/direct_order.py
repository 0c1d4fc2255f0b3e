"""DirectLiNGAM's causal order (Shimizu et al. 2011), by Hyvärinen and Smith's measure."""

import math
from typing import NamedTuple

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.noise.negentropy import (
    dot,
    exact_negentropy,
    negentropies,
    negentropy,
    own_negentropy,
    rescale,
    subtract,
)
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Bools, Floats, Ints, inner_kernel, kernel

# About the float32 error in the measure of a nearly independent pair.
_ROUNDING = 2e-7


class _Residuals(NamedTuple):
    """Each variable after regression on those already ordered, standardised.

    `harm[i, j]` is what j added to i's penalty when the two were last compared.
    """

    values: Floats
    negentropy: Floats
    harm: Floats


def direct_order(
    standardised: Floats, correlation: Floats, constraints: Constraints, runner: Runner
) -> Ints:
    """The variables, causes first: the order of the `lingam` package, found lazily.

    Each step takes the variable with the least penalty, which sums over all others how much
    better each does as its cause. A sum only grows, so extending the lowest partial sum until
    it is complete finds the least while leaving most pairs unmeasured.

    `standardised` has shape (variables, rows).
    """
    size = len(standardised)
    # Until pairs are measured, the best guess at who will hurt is who is correlated.
    state = _Residuals(standardised.copy(), negentropies(standardised), 1e-4 * correlation**2)
    before = constraints.precedence()
    waiting_for = before.sum(axis=0)
    remaining, order = np.arange(size), np.empty(size, np.int64)
    for step in runner.steps(size, "Ordering the variables"):
        order[step] = root = _next_root(state, remaining, waiting_for[remaining] == 0)
        remaining = remaining[remaining != root]
        waiting_for -= before[root]
        _regress_out(state, root, remaining)
    return order


@kernel
def lead(first: Floats, second: Floats, own: float, other: float, exact: bool) -> float:
    """The log-likelihood per row of first -> second over the reverse.

    Both are standardised, and `own` and `other` are their negentropies.
    """
    r = dot(first, second) / len(first)
    scale = 1 / math.sqrt(max(1 - r * r, 1e-16))
    if exact:
        forward = exact_negentropy(first, 1.0, first, 0.0) - exact_negentropy(
            second, 1.0, second, 0.0
        )
        forward += exact_negentropy(second, scale, first, -r * scale)
        return forward - exact_negentropy(first, scale, second, -r * scale)
    forward = own + negentropy(second, scale, first, -r * scale)
    return forward - other - negentropy(first, scale, second, -r * scale)


@inner_kernel
def _lead(state: _Residuals, i: int, j: int, exact: bool) -> float:
    return lead(state.values[i], state.values[j], state.negentropy[i], state.negentropy[j], exact)


@kernel
def _next_root(state: _Residuals, remaining: Ints, eligible: Bools) -> int:
    size = len(remaining)
    penalty, pending = np.zeros(size), np.full(size, size - 1)
    measured = np.zeros((size, size), np.bool_)
    for i in range(size):
        measured[i, i] = True
        if not eligible[i]:
            penalty[i] = np.inf
    # The winner, and those too close to it for float32 to tell.
    finalists, count, bound = np.empty(size, np.int64), 0, np.inf
    while True:
        i = int(np.argmin(penalty))
        if not penalty[i] < bound:
            break
        if pending[i] == 0:
            bound = min(bound, (math.sqrt(penalty[i]) + _ROUNDING) ** 2)
            finalists[count], penalty[i] = remaining[i], np.inf
            count += 1
            continue
        j, worst, harm = -1, -np.inf, state.harm[remaining[i]]
        for other in range(size):
            if not measured[i, other] and (j < 0 or harm[remaining[other]] > worst):
                j, worst = other, harm[remaining[other]]
        advantage = _lead(state, remaining[i], remaining[j], False)
        for one, other, loss in ((i, j, -advantage), (j, i, advantage)):
            state.harm[remaining[one], remaining[other]] = loss * abs(loss)
            penalty[one] += max(loss, 0.0) ** 2
            pending[one] -= 1
            measured[one, other] = True
    return finalists[0] if count == 1 else _settle(state, finalists[:count], remaining)


@inner_kernel
def _settle(state: _Residuals, finalists: Ints, remaining: Ints) -> int:
    best, least = finalists[0], np.inf
    for candidate in finalists:
        penalty = 0.0
        for other in remaining:
            # Each has been measured against all, and a clear win stays a win.
            if other != candidate and state.harm[candidate, other] > -(_ROUNDING**2):
                penalty += min(_lead(state, candidate, other, True), 0.0) ** 2
        if penalty < least:
            best, least = candidate, penalty
    return int(best)


@kernel
def _regress_out(state: _Residuals, root: int, remaining: Ints) -> None:
    # Slopes come from the rows, not from an updated matrix, so rounding errors do not pile up.
    cause = state.values[root]
    for variable in remaining:
        values = state.values[variable]
        subtract(values, dot(values, cause) / len(cause), cause)
        rescale(values)
        state.negentropy[variable] = own_negentropy(values)
