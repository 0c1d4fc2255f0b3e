"""Each variable as a few orthonormal curves, from a straight line to the most wavy."""

import numpy as np

from causal_tasks.kernels import Bools, Floats

_MOST_CURVES = 14
_MOST_WILD = 0.05


def curve_count(rows: int) -> int:
    return int(np.clip(round(rows ** (1 / 3)), 2, _MOST_CURVES))


def curves(values: Floats, count: int) -> Floats:
    """Natural cubic splines of one sample, shape (count, rows), with mean 0 and variance 1.

    The first is the sample itself. Those that its distinct values cannot fill are all 0.
    """
    from scipy.interpolate import CubicSpline

    basis = np.zeros((count, len(values)))
    distinct = np.unique(values)
    if len(distinct) < 2:
        return basis
    mean, deviation = values.mean(), values.std()
    basis[0], distinct = (values - mean) / deviation, (distinct - mean) / deviation
    knots = distinct
    if len(distinct) > count + 1:
        # Quantiles follow the data, and even steps keep some knots in a long tail.
        low, high = np.quantile(distinct, [0.005, 0.995])
        even = np.linspace(low, high, count + 1)
        knots = (np.quantile(distinct, np.linspace(0, 1, count + 1)) + even) / 2
        knots[[0, -1]] = distinct[[0, -1]]
    knots = np.unique(knots.round(9))
    waves = np.arange(1, len(knots) - 1)
    if len(waves) > 1:
        waves[:2] = 2, 1  # a single bend is the commonest curve
    if len(waves):
        heights = np.cos(np.outer(np.linspace(0, np.pi, len(knots)), waves + (len(waves) == 1)))
        basis[1 : len(waves) + 1] = CubicSpline(knots, heights, bc_type="natural")(basis[0]).T
    for number in range(1, len(waves) + 1):
        curve, earlier = basis[number], basis[:number]
        curve -= curve.mean()
        curve -= earlier @ curve / len(values) @ earlier
        size = curve.std()
        curve *= 1 / size if size > 1e-6 else 0.0
    return basis


def tame_rows(values: Floats) -> Bools:
    """All rows but the few that lie far outside the bulk of some variable.

    Far means beyond the 1st or 99th percentile by more than the distance between the two.
    """
    low = np.quantile(values, 0.01, axis=1, keepdims=True, method="higher")
    high = np.quantile(values, 0.99, axis=1, keepdims=True, method="lower")
    span = np.where(high > low, high - low, np.inf)
    wildness = (np.maximum(low - values, values - high) / span).max(axis=0).round(9)
    tame: Bools = wildness <= max(1.0, np.quantile(wildness, 1 - _MOST_WILD, method="higher"))
    return tame
