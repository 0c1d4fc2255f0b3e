"""Whether an arrow between smooth functions fits clearly better than its reverse."""

import math
from collections.abc import Sequence

import numpy as np

from causal_tasks.discovery.curves.fit import Curves, Regression
from causal_tasks.graph import Basis
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.kernels import Floats


def is_clear(gain: float, by_row: Floats, alpha: float) -> bool:
    """Whether a gain in twice the log-likelihood, which the rows share so, is beyond chance."""
    # A gain that comes from a few rows has a large standard error.
    return gain > 2 * math.log(4 / alpha) + math.sqrt(by_row @ by_row)


def direction_basis(
    model: Curves, arrow: Arrow, given: Sequence[int], alpha: float
) -> Basis | None:
    """The reason, if it does. `given` are the other parents of both ends, beside which a linear
    Gaussian edge fits equally well either way."""
    if model.coarse[list(arrow)].any():
        return None
    fits = []
    for first, second in arrow, arrow[::-1]:
        regression = Regression(model, second, [first], given)
        fits += [regression.fit([first, *given], 0.0), regression.fit(given, 0.0)]
    signs = np.array([-1, 1, 1, -1])
    gain = signs @ [fit.cost for fit in fits]
    credit = -signs @ [fit.credit for fit in fits]
    by_row = signs @ np.array([fit.noise for fit in fits]) ** 2
    if not is_clear(gain, by_row, alpha):
        return None
    return "nonlinear" if gain - credit > model.column_price else "non-gaussian"
