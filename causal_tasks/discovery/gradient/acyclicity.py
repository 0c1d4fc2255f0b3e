"""A smooth measure of how cyclic a weighted graph is (DAGMA: Bello, Aragam and Ravikumar 2022)."""

import math

import numpy as np

from causal_tasks.kernels import Floats, Ints


def cyclicity(strengths: Floats) -> tuple[float, Floats]:
    """`-log det(I - strengths)` and its gradient. It is 0 for a DAG and positive otherwise.

    `strengths[i, j]` says how much i acts on j, and is not negative: a squared weight, say.
    The value is a barrier: it is infinite once the spectral radius reaches 1.

    >>> round(cyclicity(np.array([[0, 0.5], [0.5, 0]]))[0], 3)
    0.288
    """
    value, gradient = minus_log_determinant(strengths)
    # Inside the barrier, and only there, these sum the walks that end at each variable.
    if not gradient.sum(axis=1).min() > 0.5:
        return math.inf, gradient
    return value, gradient


def minus_log_determinant(weights: Floats) -> tuple[float, Floats]:
    """`-log |det(I - weights)|` and its gradient."""
    from scipy.linalg.lapack import dgetrf, dgetri

    factors, pivots, singular = dgetrf((np.eye(len(weights)) - weights).T, overwrite_a=True)
    if singular:
        return math.inf, np.zeros_like(weights)
    value = -float(np.log(np.abs(factors.diagonal())).sum())
    return value, dgetri(factors, pivots, lwork=32 * len(weights), overwrite_lu=True)[0]


def sources_first(strengths: Floats) -> Ints:
    """Each time, the variable that the rest act on least. This breaks what is left of cycles."""
    incoming, order = strengths.sum(axis=0), np.empty(len(strengths), np.int64)
    for place in range(len(order)):
        order[place] = source = np.argmin(incoming)
        incoming -= strengths[source]
        incoming[source] = np.inf
    return order
