"""Signs in a linear model's noises that some relation is curved."""

import numpy as np

from causal_tasks.data import Table
from causal_tasks.discovery.linear.fit import fit_linear
from causal_tasks.discovery.noise.dependence import shape_features
from causal_tasks.discovery.orders.linear_score import linear_score
from causal_tasks.discovery.orders.pruning import OrderedDag
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.independence.base import chi_squared_tail
from causal_tasks.kernels import Bools, Singles

# A bend that explains less of a variable's noise than this changes no conclusion.
_LEAST_BEND = 0.01
# Beyond this many variables, fitting curves would take many times as long as the linear search.
MOST_CURVED = 300


def bends(table: Table, dag: OrderedDag, alpha: float) -> list[Arrow]:
    """Pairs in which a curve of the first predicts the linear model's noise in the second.

    Every variable but its own effects is tried, since a symmetric curve leaves no linear edge.
    """
    size, standardised = len(table.names), table.standardised()
    score = linear_score(table.moments.correlation, table.rows, 0.0, standardised)
    noises = fit_linear(score, dag, alpha).noises.astype(np.float32)
    curves = shape_features(standardised)[0][:, 1:].reshape(2 * size, -1)
    is_bent = _is_bent(curves, noises, table.rows, alpha)
    if table.drawn is not None:
        seen = ~table.drawn
        whole = np.array([seen[[v, *causes]].all(axis=0) for v, causes in enumerate(dag.parents)])
        twice = seen.repeat(2, axis=0)
        rows = twice.astype(np.float32) @ whole.T.astype(np.float32)
        is_bent &= _is_bent(curves * twice, noises * whole, np.maximum(rows, 1), alpha)
    downstream = np.eye(size, dtype=bool)
    for variable in dag.order:
        downstream[variable] |= downstream[dag.parents[variable]].any(axis=0)
    return [(cause, effect) for cause, effect in np.argwhere(is_bent & ~downstream).tolist()]


def _is_bent(curves: Singles, noises: Singles, rows: int | Singles, alpha: float) -> Bools:
    """Per variable and noise. There are two curves for each variable, and `rows` for each curve."""
    size = len(noises)
    # The larger of two estimates of variance guards against a few shared outliers.
    squares = (curves @ noises.T) ** 2 / np.maximum(curves**2 @ noises.T**2, rows)
    statistic, share = (
        part.reshape(size, 2, size).sum(axis=1).astype(float) for part in (squares, squares / rows)
    )
    is_clear = chi_squared_tail(statistic, np.full_like(statistic, 2)) < alpha / size**2
    return np.asarray(is_clear & (share > _LEAST_BEND))
