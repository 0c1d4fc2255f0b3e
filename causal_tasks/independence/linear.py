"""The linear test for any mix of columns, with or without missing cells."""

import numpy as np

from causal_tasks.data import Table
from causal_tasks.independence.base import IndependenceTest, chi_squared_tail
from causal_tasks.kernels import (
    Bools,
    Floats,
    Ints,
    inner_kernel,
    inner_vector_kernel,
    kernel,
)

# A column with less than this share of its variance left is determined by those before it.
SINGULAR = 1e-13


class LinearTest(IndependenceTest):
    """Wilks's likelihood-ratio test, with each category spread over indicator columns.

    This is the degenerate Gaussian model of Andrews, Ramsey and Cooper (2019). Each test uses
    the rows that are complete in its own columns.
    """

    title = "a linear likelihood-ratio test"

    def __init__(self, table: Table) -> None:
        super().__init__(len(table.names), table.rows - 4)
        self._values, self._starts = indicator_columns(table)
        self._gappy = np.isnan(self._values.sum(axis=1))
        filled = np.nan_to_num(self._values) if self._gappy.any() else self._values
        self._products = filled @ filled.T
        if not self._gappy.any():
            self._values = np.empty((0, table.rows))  # so that the rows need not travel

    def p_values(self, questions: Ints) -> Floats:
        return chi_squared_tail(
            *_wilks(self._products, self._values, self._gappy, self._starts, questions)
        )

    def seconds_each(self, given: int) -> float:
        width = (given + 2) * len(self._gappy) / self.variables
        return float(
            5e-7 + width**2 * (1e-9 * width + 2e-10 * self._values.shape[1] * self._gappy.any())
        )


def indicator_columns(table: Table) -> tuple[Floats, Ints]:
    """Standardised columns, a category giving one for each state but its first; and where each
    variable's columns start. Missing cells stay NaN."""
    blocks = []
    for column, states in zip(table.values, table.states, strict=True):
        if states is None:
            blocks.append(column[None])
        else:
            flags = column == np.arange(1, len(states))[:, None]
            blocks.append(np.where(np.isnan(column), np.nan, flags))
    values = np.concatenate(blocks)
    for column in values:
        present = column[~np.isnan(column)]
        if len(present):
            column -= present.mean()
            column /= present.std() or 1.0
    return values, np.cumsum([0, *map(len, blocks)])


@kernel
def _wilks(
    products: Floats, values: Floats, gappy: Bools, starts: Ints, questions: Ints
) -> tuple[Floats, Floats]:
    statistic, freedom = np.zeros(len(questions)), np.zeros(len(questions))
    columns = np.empty(2 * len(gappy), np.int64)
    for number, question in enumerate(questions):
        # The given columns, then the first variable's, then the second's.
        width = given = second = 0
        for place in range(len(question) - 1, -1, -1):
            if place == 1:
                given = width
            second = width
            if question[place] >= 0:
                for column in range(starts[question[place]], starts[question[place] + 1]):
                    columns[width] = column
                    width += 1
        local, rows = _local_products(products, values, gappy, columns[:width])
        scale = np.diag(local).copy()
        given_rank, _ = eliminate(local, scale, 0, given)
        second_rank, alone = eliminate(local.copy(), scale, second, width)
        first_rank, _ = eliminate(local, scale, given, second)
        rank_left, together = eliminate(local, scale, second, width)
        together += (second_rank - rank_left) * np.log(SINGULAR)
        # Bartlett's correction keeps the error rate in small samples.
        effective = rows - 1 - given_rank - (first_rank + second_rank + 1) / 2
        if rows - 1 > given_rank + first_rank + second_rank:
            statistic[number] = effective * (alone - together)
            freedom[number] = first_rank * second_rank
    return statistic, freedom


@inner_vector_kernel
def _local_products(
    products: Floats, values: Floats, gappy: Bools, columns: Ints
) -> tuple[Floats, int]:
    """Centred sums of products over the rows that are complete in `columns`, and their number."""
    width, rows = len(columns), values.shape[1]
    local = np.empty((width, width))
    if not gappy[columns].any():
        for i in range(width):
            for j in range(width):
                local[i, j] = products[columns[i], columns[j]]
        return local, rows
    complete = np.ones(rows, np.bool_)
    for column in columns:
        for row in range(rows):
            complete[row] &= values[column, row] == values[column, row]
    count = complete.sum()
    sums = np.zeros(width)
    for i in range(width):
        left = values[columns[i]]
        for j in range(i + 1):
            right = values[columns[j]]
            total = product = 0.0
            for row in range(rows):
                a, b = left[row], right[row]
                total += a if complete[row] else 0.0
                product += a * b if complete[row] else 0.0
            sums[i] = total
            local[i, j] = local[j, i] = product - total * sums[j] / max(count, 1)
    return local, count


@inner_kernel
def eliminate(matrix: Floats, scale: Floats, start: int, stop: int) -> tuple[int, float]:
    """Regress the later columns on these, in place. Returns their rank and log determinant."""
    rank, log_determinant = 0, 0.0
    for pivot in range(start, stop):
        if matrix[pivot, pivot] > SINGULAR * max(scale[pivot], 1.0):
            rank += 1
            log_determinant += np.log(matrix[pivot, pivot] / scale[pivot])
            for i in range(pivot + 1, len(matrix)):
                slope = matrix[i, pivot] / matrix[pivot, pivot]
                for j in range(pivot + 1, i + 1):
                    matrix[i, j] -= slope * matrix[j, pivot]
    return rank, log_determinant
