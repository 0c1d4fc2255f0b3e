"""Whether the rows of a table are steps in time, or merely sorted or stacked.

Sorting and stacking move a column's level, but leave nearby rows exchangeable: a value is as far
from the next one as from the one after, and no column moves ahead of another. Time breaks both.
"""

from statistics import NormalDist

import numpy as np

from causal_tasks.data import Table
from causal_tasks.kernels import Bools, Floats

_FEWEST_ROWS = 32
_MOST_ROWS = 1024
_MOST_COLUMNS = 24
_WINDOW = 16
_MOST_LABELS = 10
# The share of tables with independent rows that may pass either of the two tests.
_CHANCE = 3e-4
# In standard errors, however few the comparisons: a short table is far from the normal law.
_CLEAR_MEMORY, _CLEAR_LEAD = 4.0, 4.5
# Two steps go this much further than one at an autocorrelation of 0.2, or in blocks of 15 rows.
_LEAST_GROWTH = 0.1
_LEAST_LEAD = 0.2
_MOST_LEAD_ROWS = 5
_LEAST_SHARE = 1 / 3


def is_time_series(table: Table) -> bool:
    """Whether serial dependence is left once trends and jumps are discounted.

    It reads a bounded part of the table. A sample of a larger table is no series, and neither is
    a table with a category of three or more states, which may label subjects or sites.
    """
    if table.whole or table.many_valued or table.rows < _FEWEST_ROWS:
        return False
    start = max(table.rows - _MOST_ROWS, 0) // 2
    values = table.values[:, start : start + _MOST_ROWS]
    keys = _sort_keys(values)
    others = np.delete(np.arange(len(values)), keys)
    cells = values[others[:: len(others) // _MOST_COLUMNS + 1]]
    steps = np.diff(cells)
    drift = np.nan_to_num(steps).mean(axis=1, keepdims=True)
    # The settings of an experiment are mostly held, or swept one way again and again.
    turns = np.minimum((steps > drift).sum(axis=1), (steps < drift).sum(axis=1))
    present = np.isfinite(steps).sum(axis=1)
    is_free = (2 * (steps == 0).sum(axis=1) < present) & (8 * turns > present)
    if not is_free.any() or is_free.mean() < _LEAST_SHARE:
        return False
    if keys:
        free = _without_keys(cells[is_free], values[keys])
    else:
        free = cells[is_free] - drift[is_free] * np.arange(cells.shape[1])
    starts = _block_starts(np.concatenate([cells[~is_free], values[keys]]))
    free[:, starts[: free.shape[1]]] = np.nan
    return _has_memory(free) or _has_leader(free)


def _sort_keys(values: Floats) -> list[int]:
    """A column that never turns back, then one that never does where that is tied, and so on."""
    keys: list[int] = []
    steps = np.diff(values)
    while True:
        ups, downs = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
        moves = np.where(np.minimum(ups, downs) == 0, ups + downs, 0)
        if not moves.any() or steps.shape[1] < _WINDOW:
            return keys
        keys.append(int(moves.argmax()))
        steps = steps[:, steps[keys[-1]] == 0]


def _block_starts(values: Floats) -> Bools:
    """The rows at which a label changes: a column of few values that come in runs."""
    levels = (np.diff(np.sort(values)) > 0).sum(axis=1) + 1
    changes = np.diff(values, prepend=values[:, :1]) != 0
    by_chance = (values != np.roll(values, values.shape[1] // 3, axis=1)).mean(axis=1)
    is_label = (levels <= _MOST_LABELS) & (changes.mean(axis=1) < 2 / 3 * by_chance)
    return np.asarray(changes[is_label].any(axis=0))


def _without_keys(values: Floats, keys: Floats) -> Floats:
    """The values less a plane in the keys, fitted afresh in each short window."""
    rows = values.shape[1] - values.shape[1] % _WINDOW
    both = np.concatenate([np.nan_to_num(keys), values])[:, :rows]
    cells = _centred(both.reshape(len(both), -1, _WINDOW))
    for _ in keys:
        ramp, cells = cells[0], cells[1:]
        ramp /= np.maximum(np.linalg.norm(ramp, axis=1, keepdims=True), 1e-300)
        cells -= ramp * np.nansum(cells * ramp, axis=2, keepdims=True)
    cells[..., 0] = np.nan  # so that no step crosses from one fit to the next
    return cells.reshape(len(values), rows)


def _centred(cells: Floats) -> Floats:
    present = np.maximum(np.isfinite(cells).sum(axis=-1, keepdims=True), 1)
    centred: Floats = cells - np.nansum(cells, axis=-1, keepdims=True) / present
    return centred


def _has_memory(values: Floats) -> bool:
    """Whether two steps go further than one, or less far, in enough of the columns."""
    near, far = np.abs(values[:, 1:-1] - values[:, :-2]), np.abs(values[:, 2:] - values[:, :-2])
    # A repeated row is no step. The cap keeps outliers and jumps between blocks from counting.
    counts = (near > 0) & (far > 0)
    cap = _cap(near)
    near, far = (np.where(counts, np.minimum(part, cap), 0).sum(axis=1) for part in (near, far))
    growth = np.abs(np.log(np.maximum(far, 1e-300) / np.maximum(near, 1e-300)))
    # Gaussian and heavy-tailed rows give about 0.75, and skewed ones a little more.
    error = 0.8 / np.sqrt(np.maximum(counts.sum(axis=1), 1))
    if not (growth > max(_CLEAR_MEMORY, _bar(2 * len(values))) * error).any():
        return False
    return bool((growth > np.maximum(_LEAST_GROWTH, 2 * error)).mean() >= _LEAST_SHARE)


def _has_leader(values: Floats) -> bool:
    """Whether one column's steps foretell another's better than the other way round."""
    steps = np.diff(values)
    cap = _cap(np.abs(steps))
    steps = np.nan_to_num(np.clip(steps, -cap, cap) / cap)
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-300)
    clear = max(_CLEAR_LEAD, _bar(_MOST_LEAD_ROWS * len(steps) ** 2))
    for lag in range(1, _MOST_LEAD_ROWS + 1):
        earlier, later = steps[:, :-lag], steps[:, lag:]
        lead, squares = earlier @ later.T, earlier**2 @ later.T**2
        # The larger of two estimates guards against a few large steps that meet by chance.
        # Neighbouring steps share a row, which adds half again.
        variance = 1.5 * np.maximum(squares + squares.T, 2 / steps.shape[1])
        if (lead - lead.T > np.maximum(_LEAST_LEAD, clear * np.sqrt(variance))).any():
            return True
    return False


def _bar(comparisons: int) -> float:
    """The standard errors that the largest of so many seldom reaches by chance."""
    return -NormalDist().inv_cdf(_CHANCE / comparisons)


def _cap(sizes: Floats) -> Floats:
    """Per column, about three times its typical step."""
    ordered = np.sort(np.where(sizes[:, ::3] > 0, sizes[:, ::3], np.inf))
    middle = np.isfinite(ordered).sum(axis=1, keepdims=True) // 2
    return np.asarray(3 * np.minimum(np.take_along_axis(ordered, middle, axis=1), 1e300))
