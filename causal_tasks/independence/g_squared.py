"""The G-squared test for categorical columns."""

import numpy as np

from causal_tasks.data import Table
from causal_tasks.independence.base import IndependenceTest, chi_squared_tail
from causal_tasks.independence.counting import (
    Categories,
    bitset_space,
    categories_of,
    count_bits,
    count_rows,
    fits_bitsets,
    split_bits,
    split_rows,
)
from causal_tasks.kernels import Floats, Ints, inner_kernel, kernel

# A table this much larger than the data is nearly all zeros, and can show no dependence.
_MOST_CELLS_PER_ROW = 64


class GSquared(IndependenceTest):
    """The likelihood-ratio test of a contingency table, summed over the given states.

    States that never occur in a stratum cost no degree of freedom. Each test uses the rows
    that are complete in its own columns.
    """

    title = "the G-squared test"

    def __init__(self, table: Table) -> None:
        super().__init__(len(table.names), len(table.names))
        self._data = categories_of(table)

    def p_values(self, questions: Ints) -> Floats:
        return chi_squared_tail(*_statistics(self._data, questions))

    def seconds_each(self, given: int) -> float:
        cells = float(self._data.states.mean()) ** min(given + 2, 12)
        return 5e-7 + len(self._data.x_log_x) * min(2e-12 * cells, 2e-9)


@kernel
def _statistics(data: Categories, questions: Ints) -> tuple[Floats, Floats]:
    statistic, freedom = np.zeros(len(questions)), np.zeros(len(questions))
    masks, cells = bitset_space(data), 0
    contexts, strata = np.empty(0, np.int64), 0
    # The given variables and then the first: consecutive questions mostly share them.
    split = np.full(questions.shape[1] - 1, -1)
    for number, question in enumerate(questions):
        first, second = question[0], question[1]
        for place in range(len(split)):
            variable = question[place + 2] if place + 1 < len(split) else first
            if split[place] != variable:
                split[place], cells, strata = variable, 0, 0
        if fits_bitsets(data, question):
            cells = cells or split_bits(data, split, masks)
            counts = count_bits(data, masks[:cells], second)
        else:
            if not strata:
                contexts, strata = split_rows(data, split[:-1])
                for row, code in enumerate(data.codes[first]):
                    contexts[row] = contexts[row] * data.states[first] + code if code >= 0 else -1
            lines = strata * data.states[first]
            if lines * data.states[second] > _MOST_CELLS_PER_ROW * len(contexts):
                continue
            counts = count_rows(data, contexts, lines, second)
        statistic[number], freedom[number] = _g_squared(counts, data.states[first], data.x_log_x)
    return statistic, freedom


@inner_kernel
def _g_squared(counts: Ints, height: int, x_log_x: Floats) -> tuple[float, float]:
    """For strata of `height` lines each, stacked."""
    statistic = freedom = 0.0
    column_sums = np.empty(counts.shape[1], np.int64)
    for top in range(0, len(counts), height):
        column_sums[:] = 0
        information, total, lines, columns = 0.0, 0, 0, 0
        for line in range(top, top + height):
            line_sum = 0
            for column in range(counts.shape[1]):
                information += x_log_x[counts[line, column]]
                line_sum += counts[line, column]
                column_sums[column] += counts[line, column]
            information -= x_log_x[line_sum]
            total += line_sum
            lines += line_sum > 0
        for column_sum in column_sums:
            information -= x_log_x[column_sum]
            columns += int(column_sum > 0)
        if lines > 1 and columns > 1:
            # With few rows per cell the statistic runs high, by a sixth at the most. This is
            # Williams's correction with a second term, fitted to the mean for Poisson cells.
            sparsity = (lines - 1) * (columns - 1) / total
            inflation = 1 + min(sparsity / 6 + sparsity**2 / 2, 1 / 6)
            statistic += 2 * (information + x_log_x[total]) / inflation
            freedom += (lines - 1) * (columns - 1)
    return statistic, freedom
