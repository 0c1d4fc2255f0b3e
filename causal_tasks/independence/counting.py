"""Contingency tables of categorical columns: by bitsets when small, by rows when large."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from causal_tasks.data import Table
from causal_tasks.kernels import Floats, Ints, inner_kernel, kernel

Words = NDArray[np.uint64]

# A cell costs a pass over rows / 64 words, several at a time; past this a pass over the rows wins.
_MOST_BITSET_CELLS = 1024
_MOST_BITSET_STATES = 32


class Categories(NamedTuple):
    """Categorical columns, ready for counting.

    Attributes
    ----------
    codes
        Shape (variables, rows); -1 where a cell is missing.
    bits
        From row `starts[variable]` on, a bitset of the rows in each of its states. A variable
        with many states has none.
    x_log_x
        `n log n` for each possible count.
    """

    codes: NDArray[np.int16]
    states: Ints
    bits: Words
    starts: Ints
    x_log_x: Floats


def categories_of(table: Table) -> Categories:
    states = np.array([len(states or ()) for states in table.states], dtype=np.int64)
    starts = np.cumsum([0, *np.where(states <= _MOST_BITSET_STATES, states, 0)])
    counts = np.arange(table.rows + 1.0)
    codes, bits = _encode(table.values, starts)
    return Categories(codes, states, bits, starts, counts * np.log(np.maximum(counts, 1)))


@inner_kernel
def fits_bitsets(data: Categories, variables: Ints) -> bool:
    """Whether the table of these variables, -1 aside, is best counted with `split_bits`."""
    cells = 1
    for variable in variables:
        if variable >= 0:
            cells *= data.states[variable]
            if cells > _MOST_BITSET_CELLS or data.states[variable] > _MOST_BITSET_STATES:
                return False
    return True


@kernel
def bitset_space(data: Categories) -> Words:
    """Room for `split_bits` to work in."""
    return np.empty((_MOST_BITSET_CELLS, data.bits.shape[1]), np.uint64)


@inner_kernel
def split_bits(data: Categories, variables: Ints, masks: Words) -> int:
    """Fill `masks` with the rows of each joint state, the last variable varying fastest.

    Returns how many there are.
    """
    masks[0] = ~np.uint64(0)
    count = 1
    for variable in variables:
        if variable >= 0:
            states = data.states[variable]
            for old in range(count - 1, -1, -1):
                for state in range(states - 1, -1, -1):
                    rows = data.bits[data.starts[variable] + state]
                    source, target = masks[old], masks[old * states + state]
                    if old == 0 and state == 0:
                        target &= rows
                    else:
                        for word in range(len(rows)):
                            target[word] = source[word] & rows[word]
            count *= states
    return count


@inner_kernel
def count_bits(data: Categories, masks: Words, variable: int) -> Ints:
    """Shape (masks, states of the variable)."""
    counts = np.empty((len(masks), data.states[variable]), np.int64)
    for cell in range(len(masks)):
        mask = masks[cell]
        for state in range(counts.shape[1]):
            rows = data.bits[data.starts[variable] + state]
            total = np.uint64(0)
            for word in range(len(rows)):
                total += _popcount(mask[word] & rows[word])
            counts[cell, state] = total
    return counts


@inner_kernel
def split_rows(data: Categories, variables: Ints) -> tuple[Ints, int]:
    """Per row, the number of its joint state among those that occur, or -1; and their count."""
    contexts = np.zeros(data.codes.shape[1], np.int64)
    count = 1
    for variable in variables:
        if variable >= 0:
            states, codes = data.states[variable], data.codes[variable]
            numbers = np.full(count * states, -1, np.int32)
            count = 0
            for row in range(len(contexts)):
                if contexts[row] < 0 or codes[row] < 0:
                    contexts[row] = -1
                    continue
                cell = contexts[row] * states + codes[row]
                if numbers[cell] < 0:
                    numbers[cell] = count
                    count += 1
                contexts[row] = numbers[cell]
    return contexts, count


@inner_kernel
def count_rows(data: Categories, contexts: Ints, count: int, variable: int) -> Ints:
    """Shape (contexts, states of the variable)."""
    counts = np.zeros((count, data.states[variable]), np.int64)
    codes = data.codes[variable]
    for row in range(len(contexts)):
        if contexts[row] >= 0 and codes[row] >= 0:
            counts[contexts[row], codes[row]] += 1
    return counts


@kernel
def _encode(values: Floats, starts: Ints) -> tuple[NDArray[np.int16], Words]:
    variables, rows = values.shape
    codes = np.empty((variables, rows), np.int16)
    bits = np.zeros((starts[-1], (rows + 63) // 64), np.uint64)
    for variable in range(variables):
        column = codes[variable]
        for row in range(rows):
            value = values[variable, row]
            column[row] = np.int16(value if value >= 0 else -1.0)
        for state in range(starts[variable + 1] - starts[variable]):
            for word in range(bits.shape[1]):
                part, packed = column[64 * word : 64 * word + 64], np.uint64(0)
                for bit in range(len(part)):
                    packed |= np.uint64(part[bit] == state) << np.uint64(bit)
                bits[starts[variable] + state, word] = packed
    return codes, bits


def _emit_popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


_popcount: Any = intrinsic(_emit_popcount)
