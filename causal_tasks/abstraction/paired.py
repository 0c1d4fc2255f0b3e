"""Abs-LiNGAM (Massidda, Magliacane and Bacciu 2024): the map T, and each variable's block."""

from collections.abc import Iterator

import numpy as np

from causal_tasks.abstraction.hints import PairedRows
from causal_tasks.data import Moments
from causal_tasks.data.moments import moments_of
from causal_tasks.discovery.linear.regression import edge_penalty, select
from causal_tasks.discovery.orders.pruning import whitener
from causal_tasks.errors import InputError, listed
from causal_tasks.independence.base import chi_squared_tail
from causal_tasks.kernels import Bools, Floats, Ints
from causal_tasks.notes import Note

# Residuals and terms below this share of an abstract variable's deviation are rounding error.
_EXACT = 1e-9


def learn_tau(paired: PairedRows, alpha: float) -> tuple[Floats, list[Note]]:
    """T, of shape (concrete, abstract), in the data's units and with exact zeros; and doubts.

    Raises
    ------
    InputError
        If no concrete variable explains any abstract one.
    """
    size, rows = paired.concrete.shape
    both = np.concatenate([paired.concrete, paired.abstract])
    moments = moments_of(both)
    scale = np.where(moments.deviation > 0, moments.deviation, 1.0)
    standardised = ((both - moments.mean[:, None]) / scale[:, None]).T
    concrete, abstract = standardised[:, :size], standardised[:, size:]
    penalty = edge_penalty(rows, size, alpha)
    notable, is_exact = _full_regression(concrete, abstract, penalty)
    tau = np.zeros((size, len(paired.names)))
    for number in range(len(paired.names)):
        support = np.flatnonzero(notable[:, number])
        if not is_exact[number]:
            support = _sparse_support(moments, size + number, size, support, penalty)
        weights = np.linalg.lstsq(concrete[:, support], abstract[:, number])[0]
        tau[support, number] = np.where(np.abs(weights) > _EXACT, weights, 0.0)
    left = (abstract - concrete @ tau).var(axis=0)
    return tau * scale[size:] / scale[:size, None], list(_doubts(paired, tau, left))


def _doubts(paired: PairedRows, tau: Floats, left: Floats) -> Iterator[Note]:
    size, rows = paired.concrete.shape
    names, terms = np.array(paired.names), np.count_nonzero(tau, axis=0)
    unexplained = f"In the {rows:,} paired rows, no concrete column explains"
    if not terms.any():
        raise InputError(f"{unexplained} {listed(paired.names)}. Give more paired rows.")
    if empty := names[terms == 0].tolist():
        yield Note("assumption", f"{unexplained} {listed(empty)}, so that is left out of T.")
    # With fewer rows than variables, only an exact fit shows that no term is missing.
    if rough := names[(terms > 0) & (left > _EXACT) & (rows <= size + 1)].tolist():
        yield Note(
            "assumption",
            f"{rows:,} paired rows do not fix T for {listed(rough)}, which may have wrong or "
            "missing terms. The concrete graph is checked against the data, not against T.",
        )


def place(moments: Moments, tau: Floats, order: Ints, alpha: float) -> Ints:
    """The abstract variable whose block each concrete one is in, given their causal order.

    Only relevant variables, those with a weight in T, have effects outside their block. So
    given the relevant variables of earlier blocks, those of a block are independent of all
    earlier variables, but not of their own causes. Each other variable therefore goes in the
    last block on which it still depends.
    """
    shares = np.abs(tau) * moments.deviation[:, None]
    owner: Ints = np.where(tau.any(axis=1), (shares / shares.sum(axis=0)).argmax(axis=1), -1)
    relevant = [np.flatnonzero(owner == abstract) for abstract in order]
    others, known = np.flatnonzero(owner < 0), np.concatenate(relevant)
    explained = (
        whitener(moments.correlation, known) @ moments.correlation[np.ix_(known, others)]
    ) ** 2
    owner[others] = order[0]
    left: Floats = np.ones(len(others))
    parts = np.split(explained, np.cumsum(list(map(len, relevant)))[:-1])
    for abstract, part in zip(order, parts, strict=True):
        after = np.maximum(left - part.sum(axis=0), 1e-15)
        statistic = max(moments.rows - len(known), 1) * np.log(left / after)
        p_values = chi_squared_tail(statistic, np.full(len(others), float(len(part))))
        owner[others[p_values < alpha / tau.size]] = abstract
        left = after
    return owner


def _full_regression(concrete: Floats, abstract: Floats, penalty: float) -> tuple[Bools, Bools]:
    """Which coefficients stand out, and which abstract variables are fitted exactly.

    QR on the rows keeps twice the digits that a correlation matrix would.
    """
    rows, size = concrete.shape
    notable, is_exact = np.zeros((size, abstract.shape[1]), bool), np.zeros(abstract.shape[1], bool)
    if rows <= size + 1:
        return notable, is_exact
    triangle = np.asarray(np.linalg.qr(np.hstack([concrete, abstract]), mode="r"))
    if np.abs(triangle.diagonal()[:size]).min() < _EXACT / 100:
        return notable, is_exact
    inverse = np.linalg.inv(triangle[:size, :size])
    noise = np.sqrt((triangle[size:, size:] ** 2).sum(axis=0) / (rows - size - 1))
    # Rounding errors are not independent, so an exact fit gets a wide margin over them.
    errors = np.linalg.norm(inverse, axis=1)[:, None] * np.where(
        noise < _EXACT, 100 * noise + 1e-13, noise
    )
    return (inverse @ triangle[:size, size:]) ** 2 > penalty * errors**2, noise < _EXACT


def _sparse_support(moments: Moments, target: int, size: int, start: Ints, penalty: float) -> Ints:
    """Grow at a low price, so that the true terms get in beside their proxies; then prune."""
    for price in (penalty / 5, penalty):
        start = select(moments.correlation, target, np.arange(size), start, moments.rows, price)[0]
    return start
