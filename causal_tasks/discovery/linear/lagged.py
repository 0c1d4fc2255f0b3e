"""A time series laid out for regression: each step beside the steps before it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.data.moments import Moments, moments_of
from causal_tasks.discovery.common.admission import are_few
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.gaps.confirmation import Witness
from causal_tasks.discovery.gaps.linear_draws import linear_draws
from causal_tasks.discovery.linear.regression import edge_penalty, regress, select
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Bools, Floats, Ints

# Without terms for its own trend, any other trending series would help to predict a variable.
_TREND_DEGREE = 5
# Dickey and Fuller's statistic, steps * (1 - weight), stays below this in 99% of random walks.
WALK = 21
# Regressions among such walks have t statistics with far heavier tails than the normal law's.
_WANDERING_CAUTION = 30


def usable_steps(values: Floats, lags: int) -> Ints:
    """The steps that have a value and `lags` steps before them.

    Where that costs few, only those with no missing cell, and none in the steps before.
    """
    missing = np.isnan(values)
    steps = np.flatnonzero(~missing[:, lags:].all(axis=0)) + lags
    gaps = np.concatenate([[0], missing.any(axis=0).cumsum()])
    complete = steps[gaps[steps + 1] == gaps[steps - lags]]
    return complete if are_few(len(steps) - len(complete), len(steps)) else steps


@dataclass(frozen=True, eq=False)
class Lagged:
    """Term `lag * size + v` is variable v, `lag` steps earlier. The trend's terms come last.

    `drawn` marks the cells that were missing, and come from a linear model of the other terms.
    """

    values: Floats
    size: int
    lags: int
    alpha: float
    drawn: Bools | None = None

    @classmethod
    def of(cls, problem: Problem, lags: int, runner: Runner) -> "Lagged":
        series, size = problem.table.values, len(problem.table.names)
        steps = usable_steps(series, lags)
        if problem.steps is not None:
            steps = problem.steps[np.isin(problem.steps, steps)]
        values = np.empty(((lags + 1) * size + _TREND_DEGREE, len(steps)))
        for lag in range(lags + 1):
            values[lag * size : (lag + 1) * size] = series[:, steps - lag]
        time = 2 * steps / problem.table.rows - 1
        values[-_TREND_DEGREE:] = np.polynomial.legendre.legvander(time, _TREND_DEGREE).T[1:]
        if not problem.table.has_missing or not (gaps := np.isnan(values)).any():
            return cls(values, size, lags, problem.alpha)
        # Drawing in the order of the names keeps column order out of the result.
        by_name = np.argsort(problem.table.names) + size * np.arange(lags + 1)[::-1, None]
        terms = np.concatenate([np.arange(-_TREND_DEGREE, 0), by_name.ravel()])
        rng = np.random.default_rng(problem.seed)
        values[terms] = linear_draws(values[terms], problem.alpha, rng, runner)
        return cls(values, size, lags, problem.alpha, gaps)

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def moments(self) -> Moments:
        return moments_of(self.values)

    @property
    def past(self) -> Ints:
        return np.arange(self.size, (self.lags + 1) * self.size)

    @property
    def trend(self) -> Ints:
        return np.arange((self.lags + 1) * self.size, len(self.values))

    def in_past(self, terms: Ints) -> Ints:
        return np.asarray(terms[(terms >= self.size) & (terms < self.trend[0])])

    def choose(self, effect: int, candidates: Ints, present: list[int]) -> Ints:
        """The terms that pay for themselves: candidates, the trend, and variables at lag 0.

        The effect's own last value and the trend go in first, so others must add to them.
        """
        own = candidates[candidates == self.size + effect]
        start = np.concatenate([np.array(present, dtype=np.int64), own, self.trend])
        penalty = edge_penalty(self.rows, self.size * self.lags, self._level(effect))
        pool = np.union1d(candidates, start)
        return select(self.moments.correlation, effect, pool, start, self.rows, penalty)[0]

    def confirmed(self, effect: int, terms: Ints) -> Ints:
        """Without the terms of the past that only drawn cells support."""
        if self.drawn is None:
            return terms
        count, past = len(self.values), self.in_past(terms).tolist()
        table = Table(tuple(map(str, range(count))), self.values, (None,) * count, drawn=self.drawn)
        given = set(terms.tolist()) - set(past)
        witness = Witness(Problem(table, Constraints.none(count), self._level(effect)))
        return np.asarray(terms[np.isin(terms, [*given, *witness.parents(effect, past, given)])])

    def slopes(self, effect: int, terms: Ints) -> Floats:
        """Least-squares coefficients in the data's units."""
        deviation = self.moments.deviation
        standard = regress(self.moments.correlation, effect, terms)[0]
        return np.asarray(standard * deviation[effect] / np.maximum(deviation[terms], 1e-300))

    def innovations(self, chosen: list[Ints]) -> Floats:
        """Per variable, what its chosen terms leave unexplained; NaN where it is missing."""
        left = self._residuals(chosen)
        return left if self.drawn is None else np.where(self.drawn[: self.size], np.nan, left)

    def _level(self, effect: int) -> float:
        memory = self.moments.correlation[effect, self.size + effect]
        return self.alpha / (_WANDERING_CAUTION if self.rows * (1 - memory) < WALK else 1)

    def _residuals(self, chosen: list[Ints]) -> Floats:
        shared = np.unique(np.concatenate(chosen))
        # With the same terms for all, the residuals keep the instantaneous relations exactly.
        if 10 * len(shared) < self.rows:
            cells = self.values[shared] - self.moments.mean[shared, None]
            cells /= self.moments.deviation[shared, None]
            basis, present = np.linalg.qr(cells.T)[0], self.values[: self.size]
            present = present - self.moments.mean[: self.size, None]
            return np.asarray(present - present @ basis @ basis.T)
        fitted = [self.slopes(v, terms) @ self.values[terms] for v, terms in enumerate(chosen)]
        return self.values[: self.size] - np.array(fitted)
