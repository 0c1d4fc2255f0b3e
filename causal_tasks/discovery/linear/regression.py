"""Linear regression and the choice of regressors, from the correlation matrix alone."""

import math
from statistics import NormalDist

import numpy as np

from causal_tasks.kernels import (
    Floats,
    Ints,
    inner_kernel,
    inner_vector_kernel,
    kernel,
)

# A share of variance below this is rounding error in a correlation matrix.
_NOTHING_LEFT = 1e-15


def edge_penalty(rows: int, variables: int, alpha: float) -> float:
    """What an edge must gain in twice the log-likelihood.

    That is twice BIC's price, or more where so many pairs compete that a variable would
    otherwise get a false parent more often than `alpha`.
    """
    return max(2 * math.log(rows), NormalDist().inv_cdf(alpha / max(variables, 2)) ** 2)


@kernel
def regress(correlation: Floats, target: int, regressors: Ints) -> tuple[Floats, float]:
    """The standardised coefficients, and the share of variance that is left."""
    swept = _swept(correlation, target, regressors)
    return swept[-1, :-1].copy(), max(swept[-1, -1], _NOTHING_LEFT)


@kernel
def select(
    correlation: Floats, target: int, candidates: Ints, start: Ints, rows: int, penalty: float
) -> tuple[Ints, Floats, float]:
    """Drop and add regressors from `start` until each pays its penalty and no other would.

    Returns them with their coefficients and the share of variance that is left.
    """
    chosen, coefficients, left = _shrink(correlation, target, start, rows, penalty)
    while True:
        grown = _grow(correlation, target, candidates, chosen, rows, penalty)
        if len(grown) == len(chosen):
            return chosen, coefficients, left
        smaller, slopes, less = _shrink(correlation, target, grown, rows, penalty)
        # Rounding can make the two steps disagree; insisting on progress ends the loop.
        if cost(less, len(smaller), rows, penalty) >= cost(left, len(chosen), rows, penalty):
            return chosen, coefficients, left
        chosen, coefficients, left = smaller, slopes, less


@kernel
def cost(left: float, regressors: int, rows: int, penalty: float) -> float:
    """Minus twice the Gaussian log-likelihood, plus penalties. Lower is better."""
    total = rows * math.log(left)
    for size in range(1, regressors + 1):
        total += _price(size, rows, penalty)
    return total


@inner_kernel
def _price(size: int, rows: int, penalty: float) -> float:
    """The penalty on the `size`-th regressor, which rises as it uses up the rows."""
    return penalty * rows / max(rows - size - 1.5, 1e-3)


@inner_vector_kernel
def _sweep(matrix: Floats, pivot: int, sign: float) -> None:
    """Goodnight's sweep: brings a regressor in with sign 1, and takes it out with -1."""
    inverse = 1 / matrix[pivot, pivot]
    line = matrix[pivot]
    for i in range(len(matrix)):
        if i != pivot:
            other = matrix[i]
            slope = other[pivot] * inverse
            for j in range(len(line)):
                other[j] -= slope * line[j]
            other[pivot] = sign * slope
    for j in range(len(line)):
        line[j] *= sign * inverse
    line[pivot] = -inverse


@inner_kernel
def _swept(correlation: Floats, target: int, regressors: Ints) -> Floats:
    """The target's row comes last. A regressor that the others determine is zeroed."""
    size = len(regressors)
    matrix = np.empty((size + 1, size + 1))
    for i in range(size + 1):
        line = correlation[regressors[i] if i < size else target]
        for j in range(size):
            matrix[i, j] = line[regressors[j]]
        matrix[i, size] = line[target]
    for pivot in range(size):
        if matrix[pivot, pivot] > _NOTHING_LEFT:
            _sweep(matrix, pivot, 1.0)
        else:
            matrix[pivot, :] = matrix[:, pivot] = 0.0
    return matrix


@inner_kernel
def _shrink(
    correlation: Floats, target: int, regressors: Ints, rows: int, penalty: float
) -> tuple[Ints, Floats, float]:
    matrix = _swept(correlation, target, regressors)
    last = len(regressors)
    kept = np.diag(matrix)[:last] < 0
    for size in range(kept.sum(), 0, -1):
        weakest, least = -1, np.inf
        for i in range(last):
            if kept[i] and matrix[last, i] ** 2 / -matrix[i, i] < least:
                weakest, least = i, matrix[last, i] ** 2 / -matrix[i, i]
        left = max(matrix[last, last], _NOTHING_LEFT)
        if weakest < 0 or rows * math.log1p(least / left) >= _price(size, rows, penalty):
            break
        _sweep(matrix, weakest, -1.0)
        kept[weakest] = False
    return regressors[kept], matrix[last, :last][kept], max(matrix[last, last], _NOTHING_LEFT)


@inner_vector_kernel
def _grow(
    correlation: Floats, target: int, candidates: Ints, start: Ints, rows: int, penalty: float
) -> Ints:
    """Forward selection, extending a Cholesky factor over all candidates by a row per choice."""
    pool = np.concatenate((start, candidates))
    variance, covariance = np.ones(len(pool)), correlation[target][pool]
    factor = np.empty((min(len(start) + 8, len(pool)), len(pool)))
    chosen = np.empty(len(pool), np.int64)
    left, size = 1.0, 0
    while size < len(pool):
        best = size
        if size >= len(start):
            most = 0.0
            for j in range(len(pool)):
                if covariance[j] ** 2 > most * variance[j] and variance[j] > 100 * _NOTHING_LEFT:
                    best, most = j, covariance[j] ** 2 / variance[j]
            after = max(left - most, _NOTHING_LEFT)
            if 2 * size >= rows or rows * math.log(left / after) <= _price(size + 1, rows, penalty):
                break
        if size == len(factor):
            factor = np.concatenate((factor, factor))
        line, source = factor[size], correlation[pool[best]]
        for j in range(len(pool)):
            line[j] = source[pool[j]]
        for earlier in range(size):
            slope, above = factor[earlier, best], factor[earlier]
            for j in range(len(pool)):
                line[j] -= slope * above[j]
        scale = 1 / math.sqrt(max(variance[best], _NOTHING_LEFT))
        own = covariance[best] * scale
        for j in range(len(pool)):
            line[j] *= scale
            variance[j] -= line[j] ** 2
            covariance[j] -= line[j] * own
        left = max(left - own * own, _NOTHING_LEFT)
        chosen[size] = pool[best]
        size += 1
    return chosen[:size]
