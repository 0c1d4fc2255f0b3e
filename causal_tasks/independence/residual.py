"""The kernel and mixed tests: do two variables still covary after a flexible regression?"""

from abc import abstractmethod
from collections import defaultdict

import numpy as np

from causal_tasks.data import Table
from causal_tasks.independence.base import IndependenceTest
from causal_tasks.independence.features import Features, Rows
from causal_tasks.independence.linear import LinearTest
from causal_tasks.kernels import Floats, Ints

_RIDGE = 1e-8
# A feature with less variance left is determined by the given variables.
_LEAST_VARIANCE = 1e-10
# The covariance of more products than this costs too much, and the rows would not pin it down.
_MOST_PRODUCTS = 256
_KERNEL_WAVES = 4


class ResidualTest(IndependenceTest):
    """Regresses features of both variables on a basis in the given ones, and tests the products
    of the residuals. Each test uses the rows that are complete in its own columns."""

    def __init__(self, table: Table, seed: int) -> None:
        super().__init__(len(table.names), table.rows // 10)
        self._features, self._rows = Features(table, seed), table.rows
        self._gappy = set(np.flatnonzero(np.isnan(table.values.sum(axis=1))).tolist())

    @abstractmethod
    def _targets(self, variable: int, rows: Rows) -> Floats:
        """The features of a variable under test."""

    def _weighted(self, variances: Floats) -> Floats:
        """The variance to give each principal component of a variable's residuals."""
        return variances

    def p_values(self, questions: Ints) -> Floats:
        # Questions with the same given variables and the same rows share one regression.
        groups = defaultdict(list)
        for number, (first, second, *rest) in enumerate(questions.tolist()):
            given = tuple(sorted(set(rest) - {-1}))
            groups[given, frozenset(self._gappy & {first, second, *given})].append(number)
        p_values = np.ones(len(questions))
        for (given, gappy), numbers in groups.items():
            complete = np.isnan(self._features.values[list(gappy)]).sum(axis=0) == 0
            rows, count = complete if gappy else slice(None), int(complete.sum())
            if count > len(given) + 3:
                p_values[numbers] = self._test_pairs(questions[numbers, :2], given, rows, count)
        return p_values

    def seconds_each(self, given: int) -> float:
        return 2e-4 + self._rows * (5e-8 if given < 2 else 4e-7)

    def _test_pairs(
        self, pairs: Ints, given: tuple[int, ...], rows: Rows, count: int
    ) -> list[float]:
        basis = self._features.basis(given, rows, count)
        # The inverse of the factor, since that of the whole matrix loses twice the digits.
        ridge = _RIDGE * count
        inverse = np.linalg.inv(np.linalg.cholesky(basis @ basis.T + ridge * np.eye(len(basis))))
        freedom = count - len(basis) + ridge * float(np.square(inverse).sum())
        variables, residuals = np.unique(pairs).tolist(), {}
        blocks = [self._targets(variable, rows) for variable in variables]
        # One product for all, since reading the basis costs more than multiplying by it.
        targets = np.concatenate(blocks)
        targets -= targets.mean(axis=1, keepdims=True)
        targets -= targets @ basis.T @ inverse.T @ inverse @ basis
        parts = np.split(targets, np.cumsum([len(block) for block in blocks[:-1]]))
        for variable, left in zip(variables, parts, strict=True):
            variances, axes = np.linalg.eigh(left @ left.T / count)
            axes, variances = (part[..., variances > _LEAST_VARIANCE] for part in (axes, variances))
            residuals[variable] = (axes * np.sqrt(self._weighted(variances) / variances)).T @ left
        return [_p_value(residuals[a], residuals[b], freedom) for a, b in pairs.tolist()]


class KernelTest(ResidualTest):
    """For relations of any smooth shape, after RCoT (Strobl, Zhang and Visweswaran 2019).

    The two variables under test get fixed features, the leading eigenfunctions of the distance
    kernel on ranks, so that a lucky draw does not decide which dependence can be seen.
    """

    title = "a kernel test with random features"

    def _targets(self, variable: int, rows: Rows) -> Floats:
        if self._features.states[variable]:
            return self._features.plain(variable, rows)
        turns = np.arange(1.0, _KERNEL_WAVES + 1)[:, None]
        return self._features.waves(variable, rows, _KERNEL_WAVES) / turns


class MixedTest(ResidualTest):
    """For numbers and categories together.

    A category's chances are not linear in its causes, and it may change the spread of its
    effects. So the linear test answers only where nothing is given or no category takes part.
    """

    title = "a regression test for mixed columns"

    def __init__(self, table: Table, seed: int) -> None:
        super().__init__(table, seed)
        self._linear = LinearTest(table)
        self._is_category = np.array([*self._features.states, 0]) > 0  # the last is for -1

    def p_values(self, questions: Ints) -> Floats:
        curved = self._is_category[questions].any(axis=1) & (questions[:, 2:] >= 0).any(axis=1)
        p_values = np.empty(len(questions))
        p_values[curved] = super().p_values(questions[curved])
        p_values[~curved] = self._linear.p_values(questions[~curved])
        return p_values

    def seconds_each(self, given: int) -> float:
        return super().seconds_each(given) if given else self._linear.seconds_each(given)

    def _targets(self, variable: int, rows: Rows) -> Floats:
        return self._features.plain(variable, rows)

    def _weighted(self, variances: Floats) -> Floats:
        return np.ones_like(variances)


def _p_value(first: Floats, second: Floats, freedom: float) -> float:
    """For residuals whose features are uncorrelated within each variable.

    The covariance of their products is estimated twice, and the larger p-value counts. Row by
    row, it allows for spreads that vary together. From the two variances alone, it holds for
    rare states that never meet.
    """
    count, products = first.shape[1], len(first) * len(second)
    if not products or freedom < len(first) + len(second):
        return 1.0
    statistic = freedom * float(np.square(first @ second.T / count).sum())
    p_value = _tail(
        statistic, np.outer(np.vecdot(first, first), np.vecdot(second, second)) / count**2
    )
    if products > _MOST_PRODUCTS:
        return p_value
    terms = (first[:, None] * second).reshape(products, count)
    return max(p_value, _tail(statistic, np.linalg.eigvalsh(terms @ terms.T / count)))


def _tail(statistic: float, weights: Floats) -> float:
    """Of a weighted sum of chi-squares, from the one chi-square with the same three moments."""
    from scipy.special import chdtrc

    mean, squares, cubes = (float((weights**power).sum()) for power in (1, 2, 3))
    if cubes <= 0:
        return 1.0
    freedom = squares**3 / cubes**2
    return float(chdtrc(freedom, max(freedom + (statistic - mean) * squares / cubes, 0)))
