"""Finding the columns that are a linear function of a few others.

The correlations only propose: they cannot tell an exact relation from real variables that are
nearly collinear. The cells decide, first on a few rows and then on many.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpotrf

from causal_tasks.data.moments import Moments, moments_of
from causal_tasks.data.rounding import (
    MOST_UNEXPLAINED,
    cell_steps,
    exact_weights,
    least_rows,
    rounding_steps,
    scattered,
)
from causal_tasks.data.table import Table
from causal_tasks.kernels import (
    Floats,
    Ints,
    inner_kernel,
    inner_vector_kernel,
    kernel,
    vector_kernel,
)

FEW = 12
_SPARE_ROWS = 30
_TRIAL_ROWS = 64
_PRUNING_ROWS = 2000
_PROOF_ROWS = 100_000
_RIDGE = 1e-10


@dataclass(frozen=True, eq=False)
class Relation:
    """Columns, in the table's order, whose sum under `weights` is constant. None is needless."""

    columns: list[int]
    weights: Floats


def find_relations(table: Table, columns: Sequence[int]) -> list[Relation]:
    """Relations among `columns`, none of which includes the last column of one before it."""
    index = np.asarray(columns, dtype=np.int64)
    measured = np.array([at for at in columns if not table.states[at]], dtype=np.int64)
    if len(index) < 2 or not len(measured):
        return []
    moments, is_exact = _moments_to_search(table, index)
    steps = rounding_steps(table.values, measured)
    typical = np.hypot(moments.mean, moments.deviation)
    noise = cell_steps(typical[:, None], steps)[:, 0] / np.sqrt(12)
    correlation = moments.correlation
    if len(index) < len(correlation):
        correlation = correlation[np.ix_(index, index)]
    if is_exact:
        share = np.minimum(noise / np.maximum(moments.deviation, 1e-300), 1)[index] ** 2
        proposals = _propose_by_factoring(correlation, share)
    else:
        proposals = _propose_by_selection(correlation, np.arange(len(index)))
    if not len(proposals):
        return []
    proposals = np.where(proposals < 0, -1, index[proposals])
    return list(_confirm(table, steps, _promising(table.values, proposals, noise)))


def _moments_to_search(table: Table, columns: Ints) -> tuple[Moments, bool]:
    """Moments, and whether a relation shows in them as a singularity that nothing else causes."""
    needed = len(columns) + _SPARE_ROWS
    if not table.has_missing:
        return table.moments, table.rows >= needed
    head = table.values[:, : max(_PROOF_ROWS, 4 * needed)]
    complete = np.flatnonzero(~np.isnan(head).any(axis=0))[: needed + _PRUNING_ROWS]
    if len(complete) >= needed:
        return moments_of(head.take(complete, axis=1)), True
    return moments_of(table.values, impute=True), False


def _propose_by_factoring(correlation: Floats, rounding: Floats) -> Ints:
    """Rows of a column and its likely explainers, for those that the earlier columns explain."""
    shifted = correlation.copy()
    shifted.flat[:: len(shifted) + 1] += _RIDGE
    factor, failed = dpotrf(shifted.T, lower=1, clean=0, overwrite_a=1)
    if failed:
        return _propose_by_selection(correlation, np.arange(len(correlation)))
    # A difference of similar columns magnifies their rounding.
    limit = np.minimum(1000 * (np.maximum.accumulate(rounding) + _RIDGE), 1.5 * MOST_UNEXPLAINED)
    suspects = np.flatnonzero(factor.diagonal() ** 2 < limit)
    if not len(suspects):
        return np.empty((0, FEW + 1), dtype=np.int64)
    earlier = np.arange(len(factor)) < suspects[:, None]
    loadings = np.where(earlier, factor[suspects], 0.0).T
    sizes = np.abs(solve_triangular(factor, loadings, lower=True, trans=1, check_finite=False).T)
    count = min(FEW, len(factor) - 1)
    largest = np.argpartition(-sizes, count - 1, axis=1)[:, :count]
    proposals = np.full((len(suspects), FEW + 1), -1)
    proposals[:, 0] = suspects
    proposals[:, 1 : count + 1] = np.where(largest < suspects[:, None], largest, -1)
    # Among nearly collinear columns the weights are unsteady, and selection does better.
    return np.concatenate([proposals, _propose_by_selection(correlation, suspects)])


def _confirm(table: Table, steps: Floats, proposals: Ints) -> Iterator[Relation]:
    """Test each proposal on many rows, and strip it of the columns that it does not need."""
    explained: set[int] = set()
    for proposal in proposals.tolist():
        members = [at for at in proposal[:0:-1] if at >= 0 and at not in explained] + proposal[:1]
        if proposal[0] in explained or all(table.states[at] for at in members):
            continue
        cells = complete_cells(table, members, _PRUNING_ROWS)
        digits = cell_steps(cells, steps[members])
        weights = exact_weights(cells, digits)
        if weights is None:
            continue
        needed = list(range(len(members)))
        for place in np.argsort(np.abs(weights * cells.std(axis=1))[:-1]).tolist():
            fewer = [other for other in needed if other != place]
            if exact_weights(cells[fewer], digits[fewer]) is not None:
                needed = fewer
        members = [members[place] for place in needed]
        cells = complete_cells(table, members, _PROOF_ROWS)
        weights = exact_weights(cells, cell_steps(cells, steps[members]))
        if weights is not None and not all(table.states[at] for at in members):
            explained.add(max(members))
            yield Relation(sorted(members), weights[np.argsort(members)])


def complete_cells(table: Table, columns: Sequence[int], most: int) -> Floats:
    """Some columns on at most `most` evenly spread rows in which they all have a value."""
    if not table.has_missing:
        return table.values[columns, :: -(-table.rows // most)]
    rows = np.flatnonzero(~np.isnan(sum(table.values[at] for at in columns)))
    rows = rows[:: max(1, -(-len(rows) // most))]
    return np.array([table.values[at, rows] for at in columns])


@vector_kernel
def _propose_by_selection(correlation: Floats, targets: Ints) -> Ints:
    """Rows of a target and the columns that forward selection picks for it, padded with -1."""
    size = len(correlation)
    proposals = np.full((len(targets), FEW + 1), -1)
    basis = np.empty((FEW, size))
    shared, left, gain = np.empty(size), np.empty(size), np.empty(size)
    for place in range(len(targets)):
        target = proposals[place, 0] = targets[place]
        for other in range(size):
            shared[other], left[other] = correlation[target, other], 1.0
        left[target] = 0.0
        for step in range(FEW):
            for other in range(size):
                gain[other] = shared[other] ** 2 / left[other] if left[other] > 1e-13 else 0.0
            best, most = -1, 1e-3 * max(shared[target], 1e-12)
            for other in range(size):
                if gain[other] > most:
                    best, most = other, gain[other]
            if best < 0:
                break
            proposals[place, step + 1] = best
            direction, scale = basis[step], 1 / np.sqrt(left[best])
            for other in range(size):
                direction[other] = correlation[best, other] * scale
            for before in range(step):
                overlap = basis[before, best] * scale
                for other in range(size):
                    direction[other] -= overlap * basis[before, other]
            pull = shared[best] * scale
            for other in range(size):
                shared[other] -= pull * direction[other]
                left[other] -= direction[other] ** 2
    return proposals


@kernel
def _promising(values: Floats, proposals: Ints, noise: Floats) -> Ints:
    """The proposals that fit a few rows about as well as the columns' rounding `noise` allows.

    Where too few rows are complete, a proposal loses its last columns.
    """
    passed = np.zeros(len(proposals), np.bool_)
    cells = np.empty((FEW + 1, _TRIAL_ROWS + FEW + 1))
    for place in range(len(proposals)):
        proposal = proposals[place]
        for last in range(FEW, 0, -1):
            if proposal[last] < 0:
                continue
            members = proposal[proposal >= 0][::-1]
            rows = _gather(values, members, cells)
            if rows >= least_rows(len(members)):
                passed[place] = _fits(cells[: len(members)], rows, noise[members])
                break
            proposal[last] = -1
    return proposals[passed]


@inner_kernel
def _gather(values: Floats, members: Ints, cells: Floats) -> int:
    rows = 0
    for turn in range(values.shape[1]):
        row = scattered(turn, values.shape[1])
        for place in range(len(members)):
            cells[place, rows] = values[members[place], row]
            if np.isnan(cells[place, rows]):
                break
        else:
            rows += 1
            if rows == _TRIAL_ROWS:
                break
    return rows


@inner_vector_kernel
def _fits(cells: Floats, rows: int, noise: Floats) -> bool:
    """Gram-Schmidt on the first `rows` cells of each column, the last being the target.

    Further cells carry each column's rounding through the same steps, and so end up holding
    the rounding that the residual is entitled to.
    """
    count = len(cells)
    energy = np.zeros(count)
    total = 0.0
    for place in range(count):
        column = cells[place]
        column[:rows] -= column[:rows].mean()
        column[rows:] = 0.0
        column[rows + place] = noise[place]
        total = _dot(column, column, rows)
        for before in range(place):
            if energy[before] > 0:
                weight = _dot(column, cells[before], rows) / energy[before]
                for at in range(rows + count):
                    column[at] -= weight * cells[before, at]
        left = _dot(column, column, rows)
        energy[place] = left if left > 1e-24 * total else 0.0
    entitled = _dot(cells[-1, rows:], cells[-1, rows:], count) * rows
    return bool(energy[-1] <= min(9 * entitled, 4 * MOST_UNEXPLAINED * total))


@inner_vector_kernel
def _dot(first: Floats, second: Floats, length: int) -> float:
    total = 0.0
    for at in range(length):
        total += first[at] * second[at]
    return total
