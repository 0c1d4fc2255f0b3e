"""The best DAG of a few Gaussian variables, over all subsets (Silander and Myllymaki, 2006)."""

import numpy as np

from causal_tasks.discovery.linear.regression import cost
from causal_tasks.discovery.orders.linear_score import LinearScore
from causal_tasks.discovery.orders.pruning import OrderedDag
from causal_tasks.discovery.orders.search import TIE
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Floats, Ints, vector_kernel

# Each variable doubles the work and the memory. Beyond this many, local moves are quicker.
_MOST_VARIABLES = 18
_LEAST_EIGENVALUE = 1e-9


def is_solvable(score: LinearScore) -> bool:
    """Whether the variables are few, and every regression among them is well determined."""
    size = len(score.correlation)
    return (
        size <= min(_MOST_VARIABLES, score.rows // 2)
        and np.linalg.eigvalsh(score.correlation)[0] > _LEAST_EIGENVALUE
    )


def best_dag(score: LinearScore, constraints: Constraints) -> OrderedDag:
    """A set of variables is a number here, whose bit v says that it holds variable v."""
    size = len(score.correlation)
    bits = 1 << np.arange(size)
    must_precede = bits @ constraints.precedence()
    families, totals = _least_costs(
        score.rows * _log_determinants(score.correlation),
        np.array([cost(1.0, count, score.rows, score.penalty) for count in range(size + 1)]),
        must_precede,
        bits @ constraints.forbidden_one_way(),
    )
    # Of equivalent DAGs, take one with hubs early, which keeps column order out of the result.
    hubs_last = np.argsort((score.correlation**2).sum(axis=0).round(9), kind="stable").tolist()
    left, parents = (1 << size) - 1, {}
    while left:
        last = next(
            v
            for v in hubs_last
            if left & bits[v]
            and not must_precede[v] & ~left
            and totals[left ^ bits[v]] + families[left ^ bits[v], v] < totals[left] + TIE
        )
        left = needed = left ^ bits[last]
        for bit in bits:
            if families[needed & ~bit, last] == families[left, last]:
                needed &= ~bit
        parents[last] = np.flatnonzero(bits & needed)
    return OrderedDag(np.array([*reversed(parents)]), [parents[v] for v in range(size)])


def _log_determinants(correlation: Floats) -> Floats:
    """Of every set. Each variable in turn is left out of, or regressed out of, all later ones."""
    logs, later = np.zeros(1), correlation[:, :, None]
    for _ in correlation:
        variance, covariance, rest = later[0, 0], later[0, 1:], later[1:, 1:]
        logs = np.concatenate([logs, logs + np.log(variance)])
        later = np.concatenate([rest, rest - covariance[:, None] * (covariance / variance)], axis=2)
    return logs


@vector_kernel
def _least_costs(
    spreads: Floats, prices: Floats, must_precede: Ints, forbidden: Ints
) -> tuple[Floats, Floats]:
    """For each set, the least cost of every variable with parents from it, and of a DAG on it."""
    size = len(forbidden)
    families, totals = np.empty((len(spreads), size)), np.full(len(spreads), np.inf)
    totals[0] = 0.0
    for members in range(len(spreads)):
        best, count = families[members], 0
        for v in range(size):
            count += members >> v & 1
        for v in range(size):
            with_all = spreads[members | 1 << v] - spreads[members] + prices[count]
            best[v] = np.inf if members & forbidden[v] else with_all
        for last in range(size):
            if members >> last & 1:
                others = members ^ 1 << last
                fewer = families[others]
                for v in range(size):
                    best[v] = best[v] if best[v] < fewer[v] else fewer[v]
                if not must_precede[last] & ~others:
                    totals[members] = min(totals[members], totals[others] + fewer[last])
    return families, totals
