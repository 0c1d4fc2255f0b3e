"""Stepwise least squares over blocks of columns, from their Gram matrix alone."""

import math

import numpy as np

from causal_tasks.kernels import (
    Bools,
    Floats,
    Ints,
    inner_vector_kernel,
    kernel,
)

# A column with less variance than this left repeats those already chosen.
_REDUNDANT = 1e-7
LEAST_VARIANCE = 1e-9
# Of the variance that a spline explains, about this share remains as its error.
SPLINE_ERROR = 1e-3


@kernel
def select_terms(
    gram: Floats,
    terms: Ints,
    uses: Bools,
    allowed: Bools,
    forced: int,
    rows: int,
    column_price: float,
    parent_price: float,
) -> tuple[Ints, Floats, Bools, float]:
    """The chosen columns, their coefficients, the variables that they use, and their price.

    Parameters
    ----------
    gram
        Mean products of the columns, with the target last. The first `forced` are always in.
    terms, uses
        Per term, its (start, stop) among the columns, and the variables that it is made of.
    allowed
        The variables to choose from.
    """
    best = _forward(gram, terms, uses, allowed, forced, rows, column_price, parent_price)
    # An early choice may only have stood in for later ones, so try doing without each.
    for variable in range(len(allowed)):
        if best[2][variable] and best[2].sum() > 1:
            others = best[2].copy()
            others[variable] = False
            rival = _forward(gram, terms, uses, others, forced, rows, column_price, parent_price)
            if rival[4] < best[4]:
                best = rival
    return best[0], best[1], best[2], best[3]


@inner_vector_kernel
def _forward(
    gram: Floats,
    terms: Ints,
    uses: Bools,
    allowed: Bools,
    forced: int,
    rows: int,
    column_price: float,
    parent_price: float,
) -> tuple[Ints, Floats, Bools, float, float]:
    size, most = len(gram), min(len(gram), max(rows // 3, 2))
    factor, chosen = np.empty((size, most)), np.empty(most, np.int64)
    used, taken = np.zeros(len(allowed), np.bool_), np.zeros(size, np.bool_)
    # `factor[c, :known[c]]` is column c's row of the Cholesky factor, filled in on demand.
    known, target = np.zeros(size, np.int64), size - 1
    count, left, price, start, stop = 0, gram[target, target], 0.0, 0, forced
    slack = 0.0
    while True:
        before = left
        count, left = _extend(gram, factor, known, chosen, taken, count, left, start, stop)
        if start >= forced and stop - start > 1:
            slack += SPLINE_ERROR * (before - left)
        for place in range(count):
            taken[chosen[place]] = True
        best, best_gain, best_price = -1, 0.0, 0.0
        for term in range(len(terms)):
            fresh, possible = 0, True
            for variable in range(len(allowed)):
                if uses[term, variable]:
                    possible &= allowed[variable]
                    fresh += not used[variable]
            if not possible:
                continue
            start, stop = terms[term, 0], terms[term, 1]
            more, after = _extend(gram, factor, known, chosen, taken, count, left, start, stop)
            known[target] = min(known[target], count)
            for column in range(start, stop):
                known[column] = min(known[column], count)
            cost = (more - count) * column_price + fresh * parent_price
            gain = rows * math.log((left + slack) / (after + slack)) - cost
            if gain > best_gain + 1e-6:
                best, best_gain, best_price = term, gain, cost
        if best < 0:
            break
        start, stop, price = terms[best, 0], terms[best, 1], price + best_price
        for variable in range(len(allowed)):
            used[variable] |= uses[best, variable]
    slopes = np.zeros(count)
    for place in range(count - 1, -1, -1):
        total = factor[target, place]
        for later in range(place + 1, count):
            total -= factor[chosen[later], place] * slopes[later]
        slopes[place] = total / factor[chosen[place], place]
    return chosen[:count], slopes, used, price, rows * math.log(left) + price


@inner_vector_kernel
def _extend(
    gram: Floats,
    factor: Floats,
    known: Ints,
    chosen: Ints,
    taken: Bools,
    count: int,
    left: float,
    start: int,
    stop: int,
) -> tuple[int, float]:
    """Append columns to the factor. Returns their new number and the variance that is left."""
    target = len(gram) - 1
    for column in range(start, stop):
        if taken[column] or count == len(chosen):
            continue
        _fill(gram, factor, known, chosen, column, count)
        own = gram[column, column]
        for place in range(count):
            own -= factor[column, place] ** 2
        if own > _REDUNDANT:
            factor[column, count], chosen[count] = math.sqrt(own), column
            count += 1
            _fill(gram, factor, known, chosen, target, count)
            left = max(left - factor[target, count - 1] ** 2, LEAST_VARIANCE)
    return count, left


@inner_vector_kernel
def _fill(gram: Floats, factor: Floats, known: Ints, chosen: Ints, column: int, count: int) -> None:
    for place in range(known[column], count):
        pivot = chosen[place]
        total = gram[column, pivot]
        for earlier in range(place):
            total -= factor[column, earlier] * factor[pivot, earlier]
        factor[column, place] = total / factor[pivot, place]
    known[column] = count
