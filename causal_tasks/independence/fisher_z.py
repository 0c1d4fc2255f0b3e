"""Fisher's z test of partial correlation, from the correlation matrix alone."""

import math
from statistics import NormalDist

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Moments
from causal_tasks.independence.base import IndependenceTest, Separations
from causal_tasks.independence.linear import SINGULAR
from causal_tasks.independence.subsets import Subsets, advance, subset_at
from causal_tasks.kernels import (
    Bools,
    Floats,
    Ints,
    inner_vector_kernel,
    kernel,
)


class FisherZ(IndependenceTest):
    """For continuous columns with linear relations."""

    title = "Fisher's z test"

    def __init__(self, moments: Moments) -> None:
        super().__init__(len(moments.correlation), moments.rows - 4)
        self._correlation, self._rows = moments.correlation, moments.rows

    def p_values(self, questions: Ints) -> Floats:
        return _p_values(self._correlation, self._rows, questions)

    def seconds_each(self, given: int) -> float:
        return 2e-9 + 3e-10 * given

    def dependent_pairs(self, alpha: float, runner: Runner) -> Bools:
        limit = self._limit(alpha, 0)
        dependent = (self._correlation >= limit) | (self._correlation <= -limit)
        np.fill_diagonal(dependent, False)
        return dependent

    def separate(self, subsets: Subsets, alpha: float) -> Separations:
        limit = self._limit(alpha, subsets.size)
        return Separations(*_separate(self._correlation, *subsets, limit**2))

    def _limit(self, alpha: float, given: int) -> float:
        """The partial correlation whose p-value is alpha."""
        return math.tanh(-NormalDist().inv_cdf(alpha / 2) / math.sqrt(self._rows - given - 3))


@kernel
def _p_values(correlation: Floats, rows: int, questions: Ints) -> Floats:
    p_values = np.ones(len(questions))
    width = questions.shape[1]
    local, members = np.empty((width, width)), np.empty(width, np.int64)
    for number, question in enumerate(questions):
        size = 0
        for variable in question:
            if variable >= 0:
                members[size] = variable
                for j in range(size + 1):
                    local[size, j] = correlation[variable, members[j]]
                size += 1
        for pivot in range(size - 1, 1, -1):
            if local[pivot, pivot] > SINGULAR:
                for i in range(pivot):
                    for j in range(i + 1):
                        local[i, j] -= local[pivot, i] * local[pivot, j] / local[pivot, pivot]
        if min(local[0, 0], local[1, 1]) > SINGULAR and rows > size + 1:
            partial = min(abs(local[1, 0]) / math.sqrt(local[0, 0] * local[1, 1]), 1.0)
            p_values[number] = math.erfc(math.atanh(partial) * math.sqrt((rows - size - 1) / 2))
    return p_values


@kernel
def _separate(
    correlation: Floats, size: int, runs: Ints, neighbours: Ints, limit: float
) -> tuple[Ints, Floats]:
    """Per run and neighbour, the subset of least squared partial correlation below `limit`."""
    most = (runs[:, 2] - runs[:, 1]).sum()
    questions, dependence = np.empty((most, 2 + size), np.int64), np.empty(most)
    found = 0
    for variable, start, stop, rank, count in runs:
        others = neighbours[start:stop]
        least, best = _walk(
            correlation, variable, others, subset_at(rank, size, len(others)), count, limit
        )
        for other in range(len(others)):
            if least[other] < limit:
                questions[found, 0], questions[found, 1] = variable, others[other]
                for place in range(size):
                    questions[found, 2 + place] = others[best[other, place]]
                dependence[found] = least[other]
                found += 1
    return questions[:found].copy(), dependence[:found].copy()


@inner_vector_kernel
def _walk(
    correlation: Floats, variable: int, others: Ints, subset: Ints, count: int, limit: float
) -> tuple[Floats, Ints]:
    """Walk `count` subsets depth first, extending one Cholesky factor by a row per step."""
    size, pool = len(subset), len(others)
    least, best = np.full(pool, limit), np.empty((pool, size), np.int64)
    # Row k holds what is left after conditioning on the first k members of the subset.
    variance, covariance = np.ones((size + 1, pool)), np.empty((size + 1, pool))
    own_variance, factor = np.ones(size + 1), np.empty((size, pool))
    # With one member each row is read once, so a dense copy would only cost memory.
    local = np.empty((pool if size > 1 else 0, pool))
    for j in range(pool):
        covariance[0, j] = correlation[variable, others[j]]
        for i in range(len(local)):
            local[j, i] = correlation[others[j], others[i]]

    changed = 0
    for _ in range(count):
        for k in range(changed, size):
            member = subset[k]
            if size > 1:
                for j in range(pool):
                    factor[k, j] = local[member, j]
            else:
                for j in range(pool):
                    factor[k, j] = correlation[others[member], others[j]]
            for earlier in range(k):
                slope = factor[earlier, member]
                for j in range(pool):
                    factor[k, j] -= slope * factor[earlier, j]
            scale = 1 / math.sqrt(variance[k, member]) if variance[k, member] > SINGULAR else 0.0
            own = covariance[k, member] * scale
            own_variance[k + 1] = own_variance[k] - own * own
            for j in range(pool):
                entry = factor[k, j] * scale
                factor[k, j] = entry
                variance[k + 1, j] = variance[k, j] - entry * entry
                covariance[k + 1, j] = covariance[k, j] - entry * own
            variance[k + 1, member] = -1.0  # a member never passes the comparison below

        left, improved = max(own_variance[size], SINGULAR), 0
        for j in range(pool):
            improved += covariance[size, j] ** 2 < least[j] * left * variance[size, j]
        if improved:
            for j in range(pool):
                if covariance[size, j] ** 2 < least[j] * left * variance[size, j]:
                    least[j] = covariance[size, j] ** 2 / (left * variance[size, j])
                    for place in range(size):
                        best[j, place] = subset[place]
        changed = advance(subset, pool)
    return least, best
