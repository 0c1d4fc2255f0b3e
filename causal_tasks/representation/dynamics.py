"""How each factor follows from the last step: the graph, and the evidence for the factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtr

from causal_tasks.kernels import Bools, Floats, Ints, Singles
from causal_tasks.representation.steps import Steps
from causal_tasks.representation.terms import terms_of

_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Dependence:
    """`shares[i, j]` is how much of factor j's surprise the terms of factor i explain.

    `surprises` are the variances of what remains.
    """

    shares: Floats
    p_values: Floats
    surprises: Floats


class Dynamics:
    """Regressions of each factor, on the steps that left it alone."""

    def __init__(self, code: Singles, steps: Steps) -> None:
        self._steps, self._owners = steps, steps.owners
        self._terms = terms_of(code, int((~steps.flags[steps.training]).sum(axis=0).min()) // 2)
        uses = self._terms.uses[: len(self._owners)]
        self._uses = np.array([uses[self._owners == at].any(axis=0) for at in self._targets])
        # A design holds a 1, the terms of the last row, and the terms of this one.
        count = uses.shape[1]
        self._past, self._present = np.arange(1 + count), 1 + count + np.arange(count)

    def causes(self) -> Dependence:
        """On each factor's last value, given all the rest of the last step."""
        groups = [self._past[1:][uses] for uses in self._uses]
        return self._dependence([(self._past, groups)] * len(groups))

    def leaks(self, *, curves_only: bool = False) -> Dependence:
        """On another factor's present value, given the last step. True factors have none."""
        questions, is_asked = [], np.ones(len(self._present), bool)
        is_asked[self._terms.lines] = not curves_only
        for own in self._uses:
            groups = [self._present[uses & ~own & is_asked] for uses in self._uses]
            questions.append((np.concatenate([self._past, self._present[~own]]), groups))
        return self._dependence(questions)

    def slope(self, cause: int, effect: int, causes: Ints) -> float | None:
        """The weight of an edge between single dimensions, if a straight line describes it."""
        if max(self._steps.sizes[cause], self._steps.sizes[effect]) > 1:
            return None
        gram, outcome = self._grams[effect], self._outcomes(effect)
        line = 1 + self._terms.lines[np.searchsorted(self._owners, cause)]
        others = self._past[np.r_[True, self._uses[causes].any(axis=0) & ~self._uses[cause]]]
        curved = np.concatenate([others, self._past[1:][self._uses[cause]]])
        (_, without, _), (slopes, straight, _), (_, best, _) = (
            _regress(gram, columns, outcome) for columns in (others, np.r_[others, line], curved)
        )
        return float(slopes[-1, 0]) if without - straight > 0.98 * (without - best) else None

    def responses(self) -> tuple[Floats, Floats]:
        """On held-out steps, how far each factor strays from its forecast under each target.

        Entry [target, factor] is the ratio of the root mean square with that target to the one
        without; the second matrix has the p-values of ratios of 1. A factor's own interventions
        are left out of the other targets' figures.
        """
        at, size = self._steps.testing, len(self._targets)
        design, flags = self._design(at), self._steps.flags[at]
        ratios, p_values = np.ones((size, size)), np.ones((size, size))
        for factor in self._targets:
            is_free, outcomes = ~flags[:, factor], self._outcomes(factor)
            unseen = self._grams[factor] - design[is_free].T @ design[is_free]
            slopes, squares, _ = _regress(unseen, self._past, outcomes)
            strays = ((design[:, outcomes] - design[:, self._past] @ slopes) ** 2 / squares).sum(1)
            for target in self._targets:
                counted = is_free | (target == factor)
                answer = _compare(strays[counted], flags[counted, target])
                ratios[target, factor], p_values[target, factor] = answer
        return ratios, p_values

    @property
    def _targets(self) -> range:
        return range(len(self._steps.sizes))

    def _outcomes(self, factor: int) -> Ints:
        return self._terms.lines[np.flatnonzero(self._owners == factor)] + len(self._past)

    def _design(self, at: Ints) -> Floats:
        values = self._terms.values
        return np.column_stack([np.ones(len(at)), values[at - 1], values[at]])

    @cached_property
    def _grams(self) -> Floats:
        at, width = self._steps.every, len(self._past) + len(self._present)
        grams = np.zeros((len(self._targets), width, width))
        for part in np.array_split(at, -(-len(at) // 20_000)):
            design = self._design(part)
            grams += design.T @ design
            for gram, is_set in zip(grams, self._steps.flags[part].T, strict=True):
                left_out = design[is_set]
                gram -= left_out.T @ left_out
        return grams

    def _dependence(self, questions: list[tuple[Ints, list[Ints]]]) -> Dependence:
        """For each factor: its regressors, and the groups of them to leave out in turn."""
        shares, p_values = np.zeros((len(questions),) * 2), np.ones((len(questions),) * 2)
        surprises = np.zeros(len(questions))
        for effect, (columns, groups) in enumerate(questions):
            gram = self._grams[effect]
            slopes, squares, inverse = _regress(gram, columns, self._outcomes(effect))
            freedom = max(gram[0, 0] - len(columns), 1)
            surprises[effect] = squares.mean() / freedom
            for cause, group in enumerate(groups):
                if len(places := np.searchsorted(columns, group)):
                    lost = np.linalg.solve(inverse[np.ix_(places, places)], slopes[places])
                    statistic = freedom * ((slopes[places] * lost).sum(axis=0) / squares).sum()
                    p_values[cause, effect] = chdtrc(lost.size, statistic)
                    shares[cause, effect] = max(statistic - lost.size, 0) / freedom / len(squares)
        return Dependence(shares, p_values, surprises)


def _regress(gram: Floats, columns: Ints, outcomes: Ints) -> tuple[Floats, Floats, Floats]:
    """The slopes, each outcome's residual sum of squares, and the inverse of the regressors'."""
    ridge = _RIDGE * gram[0, 0]
    inverse = np.linalg.inv(gram[np.ix_(columns, columns)] + ridge * np.eye(len(columns)))
    cross = gram[np.ix_(columns, outcomes)]
    slopes = inverse @ cross
    squares = gram[outcomes, outcomes] - (slopes * cross).sum(axis=0)
    return slopes, np.maximum(squares, ridge), inverse


def _compare(strays: Floats, is_set: Bools) -> tuple[float, float]:
    """The ratio of the two groups' root means, and its p-value, by cube roots to tame the tails."""
    groups = strays[is_set], strays[~is_set]
    if min(map(len, groups)) < 2:
        return np.nan, 1.0
    first, second = map(np.cbrt, groups)
    error = np.cbrt(strays).std() * np.sqrt(1 / len(first) + 1 / len(second))
    ratio = np.sqrt(groups[0].mean() / groups[1].mean())
    return float(ratio), float(2 * ndtr(-abs(first.mean() - second.mean()) / error))
