"""Categorical columns that say the same thing: relabelled copies, and one-hot groups."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from causal_tasks.data.limits import MIN_ROWS
from causal_tasks.data.table import Table
from causal_tasks.kernels import Bools, Floats, Ints, inner_kernel, kernel

# Independent columns miss this many expected coincidences once in a thousand times.
_SURPRISE = 7.0


def relabelled_copies(table: Table, columns: Sequence[int]) -> dict[int, int]:
    """Each categorical column whose states match an earlier one's one to one, with that column."""
    index = np.array([at for at in columns if table.states[at]], dtype=np.int64)
    if len(index) < 2:
        return {}
    sizes = np.array([len(table.states[at] or ()) for at in index])
    originals = _originals(table.values, index, sizes)
    return {
        int(index[copy]): int(index[original])
        for copy, original in enumerate(originals)
        if original >= 0 and not _are_one_hot_pair(table, index[original], index[copy])
    }


def one_hot_groups(table: Table) -> list[tuple[str, ...]]:
    """Groups of 0/1 columns that are never 1 together, where that is no accident.

    Their names share a stem, or one of them is 1 in every row, or chance would have made them
    coincide many times.
    """
    index = [at for at, states in enumerate(table.states) if states == (0, 1)]
    if len(index) < 2:
        return []
    bits = np.array([np.packbits(table.values[at] == 1) for at in index])
    counts = np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
    apart = _never_together(bits)
    free = apart.sum(axis=1) > 0
    groups = []
    stems = defaultdict(list)
    for place in np.flatnonzero(free).tolist():
        for stem in _stems(table.names[index[place]]):
            stems[stem].append(place)
    for group in sorted(stems.values(), key=len, reverse=True):
        pairs = len(group) * (len(group) - 1)
        if pairs and free[group].all() and apart[np.ix_(group, group)].sum() == pairs:
            groups.append(group)
            free[group] = False
    # The commonest come first, whatever the order of the columns.
    order = np.lexsort(([table.names[at] for at in index], -counts))
    for seed in order.tolist():
        if not free[seed]:
            continue
        group, fitting = [seed], free & apart[seed]
        while fitting.any():
            group.append(int(order[fitting[order].argmax()]))
            fitting &= apart[group[-1]]
        total = counts[group].sum()
        if total < table.rows:
            expected = counts[group] * (total - counts[group]) / table.rows
            group = np.array(group)[expected > _SURPRISE + 2 * np.log(len(index))].tolist()
        if len(group) > 1:
            groups.append(group)
            free[group] = False
    return [tuple(table.names[index[at]] for at in group) for group in sorted(map(sorted, groups))]


def _stems(name: str) -> Iterator[str]:
    return (name[: mark.end()] for mark in re.finditer(r"(?<=.)[_=:.\[]", name))


def _are_one_hot_pair(table: Table, first: int, second: int) -> bool:
    return (
        table.states[first] == table.states[second] == (0, 1)
        and not set(_stems(table.names[first])).isdisjoint(_stems(table.names[second]))
        and not (table.values[first] == table.values[second]).any()
    )


@kernel
def _never_together(bits: NDArray[np.uint8]) -> Bools:
    apart = np.zeros((len(bits), len(bits)), np.bool_)
    for first in range(len(bits)):
        busy = np.flatnonzero(bits[first])
        for second in range(first):
            for at in busy:
                if bits[first, at] & bits[second, at]:
                    break
            else:
                apart[first, second] = apart[second, first] = True
    return apart


@kernel
def _originals(values: Floats, columns: Ints, sizes: Ints) -> Ints:
    originals = np.full(len(columns), -1)
    pairing = np.empty((2, sizes.max()), np.int64)
    for later in range(len(columns)):
        copy = values[columns[later]]
        # Beginning where it first changes tells apart, at once, columns that seldom do.
        start = 0
        while start + 1 < len(copy) and copy[start + 1] == copy[0]:
            start += 1
        for earlier in range(later):
            comparable = sizes[earlier] == sizes[later] and originals[earlier] < 0
            if comparable and _match(values[columns[earlier]], copy, start, sizes[later], pairing):
                originals[later] = earlier
                break
    return originals


@inner_kernel
def _match(first: Floats, second: Floats, start: int, size: int, pairing: Ints) -> bool:
    """Whether the rows that have both cells pair off all the states."""
    for state in range(size):
        pairing[0, state] = pairing[1, state] = -1
    shared = paired = 0
    for step in range(len(first)):
        row = start + step if start + step < len(first) else start + step - len(first)
        if np.isnan(first[row]) or np.isnan(second[row]):
            continue
        one, other = int(first[row]), int(second[row])
        if pairing[0, one] < 0 and pairing[1, other] < 0:
            pairing[0, one], pairing[1, other] = other, one
            paired += 1
        elif pairing[0, one] != other:
            return False
        shared += 1
    return paired == size and shared >= 2 * MIN_ROWS
