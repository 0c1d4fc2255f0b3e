"""Tests of independence where the gaps depend on other columns.

Keeping the rows that have a value then selects on that column, which makes its causes look
dependent. A table with the gaps filled has no such selection.
"""

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery.common.admission import without_gaps
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.independence import IndependenceTest, independence_test
from causal_tasks.independence.base import chi_squared_tail
from causal_tasks.independence.linear import indicator_columns
from causal_tasks.kernels import Floats, Ints


class _Both(IndependenceTest):
    """Finds a dependence only where both tests do."""

    def __init__(self, observed: IndependenceTest, filled: IndependenceTest) -> None:
        super().__init__(observed.variables, observed.largest_given)
        self._tests = observed, filled
        self.title = f"{observed.title}, with and without values drawn for the missing cells"

    def p_values(self, questions: Ints) -> Floats:
        return np.maximum(*(test.p_values(questions) for test in self._tests))

    def seconds_each(self, given: int) -> float:
        return sum(test.seconds_each(given) for test in self._tests)


def independence_in(problem: Problem, runner: Runner) -> tuple[IndependenceTest, Table]:
    """The problem's test, and the table to take weights from."""
    table = problem.table
    test = independence_test(problem.test, table, problem.one_hot, problem.seed)
    if not table.has_missing or not _gaps_follow_values(table, problem.alpha):
        return test, table
    filled = without_gaps(problem, "The test", runner)[0].table
    return _Both(
        test, independence_test(problem.test, filled, problem.one_hot, problem.seed)
    ), filled


def _gaps_follow_values(table: Table, alpha: float) -> bool:
    """Whether some column's level foretells where another is empty."""
    gaps = np.isnan(table.values)
    gaps = gaps[gaps.any(axis=1)]
    centred = gaps - gaps.mean(axis=1, keepdims=True)
    values = np.nan_to_num(indicator_columns(table)[0])
    # The larger of two estimates of variance guards against rare gaps and rare values alike.
    variance = np.maximum(
        centred**2 @ values.T**2, np.outer(centred.var(axis=1), (values**2).sum(axis=1))
    )
    largest = ((centred @ values.T) ** 2 / np.maximum(variance, 1e-12)).max(keepdims=True)
    return bool(chi_squared_tail(largest, np.ones((1, 1))).item() * variance.size < alpha)
