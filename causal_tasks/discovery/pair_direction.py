"""Which of two variables is more likely the cause, when an answer is needed either way."""

import numpy as np
from numpy.typing import ArrayLike

from causal_tasks.discovery.curves.splines import curve_count, curves
from causal_tasks.errors import InputError
from causal_tasks.kernels import Floats

_FEWEST_ROWS = 10
_STEPS = 30
_SPREAD_CURVES = 4
# Without a floor, a stretch of tied values would have infinite likelihood.
_LEAST_VARIANCE = 1e-4


def direction_score(first: ArrayLike, second: ArrayLike) -> float:
    """Positive if `first` looks like the cause of `second`, negative for the reverse.

    Both become normal scores, so that neither outliers nor a logarithm change the answer. Each is
    then fitted as Gaussian, with a mean and a spread that are smooth functions of the other, and
    the score is the difference in log-likelihood per row. It is a guess without an error rate:
    the method `anm` draws an arrow only when the data support it.

    Raises
    ------
    InputError
        Unless the two are equally long, and both vary over at least ten complete rows.

    >>> cause, noise = np.random.default_rng(0).standard_normal((2, 500))
    >>> direction_score(cause, cause**2 + noise) > 0
    True
    """
    from scipy.special import ndtri
    from scipy.stats import rankdata

    x, y = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if x.ndim != 1 or x.shape != y.shape:
        raise InputError(
            f"A direction needs two columns of one length, not shapes {x.shape} and {y.shape}."
        )
    values = np.array([x, y])[:, np.isfinite(x) & np.isfinite(y)]
    if values.shape[1] < _FEWEST_ROWS or not np.ptp(values, axis=1).all():
        raise InputError(
            f"A direction needs two columns that vary over at least {_FEWEST_ROWS} complete rows."
        )
    scores = ndtri(rankdata(values, axis=1) / (values.shape[1] + 1))
    one, other = (curves(sample, curve_count(len(sample))) for sample in scores)
    return _log_likelihood(one, other[0]) - _log_likelihood(other, one[0])


def _log_likelihood(basis: Floats, effect: Floats) -> float:
    """Per row, by alternating weighted least squares with a scoring step for the log variance."""
    rows = len(effect)
    design = np.vstack([np.ones(rows), basis[basis.any(axis=1)]])
    gentle = design[: 1 + _SPREAD_CURVES]
    floor = max(_LEAST_VARIANCE, float(np.median(np.diff(np.unique(effect)))) ** 2 / 12)
    log_variance, best = np.zeros(rows), -np.inf
    for _ in range(_STEPS):
        weighted = design * np.exp(-log_variance)
        slopes = np.linalg.lstsq(weighted @ design.T, weighted @ effect)[0]
        squares = (effect - slopes @ design) ** 2 + floor
        log_variance += np.log(np.mean(squares * np.exp(-log_variance)))
        best = max(best, -float(log_variance.mean()) / 2)
        step = gentle @ (squares * np.exp(-log_variance) - 1) / rows @ gentle
        log_variance += step / max(2.0, np.abs(step).max())
    return best
