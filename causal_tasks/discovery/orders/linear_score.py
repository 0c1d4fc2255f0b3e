"""How well a set of parents explains a variable in a linear model."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causal_tasks.discovery.linear.regression import cost, select
from causal_tasks.discovery.noise.negentropy import own_negentropy, rescale, subtract
from causal_tasks.kernels import Floats, Ints, inner_kernel, kernel

_REMEMBERED = 1 << 16


class LinearScore(NamedTuple):
    """Minus twice the log-likelihood, plus a penalty per edge.

    With `standardised` rows, noise is credited for being far from Gaussian, which makes this
    LiNGAM's likelihood. Without them it is the Gaussian BIC. Each search needs its own copy.
    """

    correlation: Floats
    rows: int
    penalty: float
    standardised: Floats
    remembered_keys: NDArray[np.uint64]
    remembered: Floats
    scratch: Floats

    def fresh(self) -> "LinearScore":
        values = self.standardised if len(self.standardised) else None
        return linear_score(self.correlation, self.rows, self.penalty, values)


def linear_score(
    correlation: Floats, rows: int, penalty: float, standardised: Floats | None = None
) -> LinearScore:
    values = np.empty((0, 0)) if standardised is None else standardised
    size = _REMEMBERED if len(values) else 0
    return LinearScore(
        correlation,
        rows,
        penalty,
        values,
        np.zeros(size, np.uint64),
        np.empty(size),
        np.empty((16, 16)),
    )


@kernel
def best_parents(
    score: LinearScore, variable: int, candidates: Ints, start: Ints
) -> tuple[Ints, float]:
    """The parents among `candidates`, searching from `start`, and their cost."""
    parents, slopes, left = select(
        score.correlation, variable, candidates, start, score.rows, score.penalty
    )
    total = cost(left, len(parents), score.rows, score.penalty)
    if len(score.standardised):
        key = set_key(variable, parents)
        slot = key % np.uint64(len(score.remembered))
        if score.remembered_keys[slot] != key:
            noise = np.empty(score.standardised.shape[1])
            fill_noise(noise, score.standardised, variable, parents, slopes)
            score.remembered_keys[slot], score.remembered[slot] = key, own_negentropy(noise)
        total -= 2 * score.rows * score.remembered[slot]
    return parents, total


@kernel
def helps(score: LinearScore, variable: int, more: Ints) -> bool:
    """Whether the last of these parents pays for itself. The search asks this most of all."""
    size, correlation = len(more), score.correlation
    factor = score.scratch if size < len(score.scratch) else np.empty((size + 1, size + 1))
    left = 1.0
    for i in range(size + 1):
        row, left = more[i] if i < size else variable, 1.0
        for j in range(i):
            entry = correlation[row, more[j]]
            for k in range(j):
                entry -= factor[i, k] * factor[j, k] * factor[k, k]
            factor[i, j] = entry
            left -= entry * entry * factor[j, j]
        factor[i, i] = 1 / max(left, 1e-15)
    gain = factor[size, size - 1] ** 2 * factor[size - 1, size - 1] * factor[size, size]
    # The first test spares the logarithm for the many that fall far short.
    return bool(score.rows * gain > score.penalty and score.rows * math.log1p(gain) > score.penalty)


@kernel
def fill_noise(
    noise: Floats, standardised: Floats, variable: int, parents: Ints, slopes: Floats
) -> float:
    """Write the variable's standardised residual into `noise`; return the deviation it had."""
    values = standardised[variable]
    for row in range(len(noise)):
        noise[row] = values[row]
    for number in range(len(parents)):
        subtract(noise, slopes[number], standardised[parents[number]])
    return rescale(noise)


@inner_kernel
def set_key(variable: int, parents: Ints) -> np.uint64:
    """A hash that ignores the order of the parents."""
    key = _scramble(-1 - variable)
    for parent in parents:
        key += _scramble(parent)
    return key


@inner_kernel
def _scramble(number: int) -> np.uint64:
    """The finaliser of SplitMix64."""
    bits = np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
