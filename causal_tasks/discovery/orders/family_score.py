"""How well a set of parents explains a variable in a table with categories."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causal_tasks.data import Table
from causal_tasks.discovery.orders.linear_score import set_key
from causal_tasks.independence.counting import (
    Categories,
    Words,
    bitset_space,
    categories_of,
    count_bits,
    count_rows,
    fits_bitsets,
    split_bits,
    split_rows,
)
from causal_tasks.independence.linear import SINGULAR, eliminate, indicator_columns
from causal_tasks.kernels import Floats, Ints, inner_kernel, kernel

_REMEMBERED = 1 << 19


class FamilyScore(NamedTuple):
    """A cost for each variable and set of parents, in which equivalent DAGs tie.

    If every column is a category, it is the quotient normalised maximum likelihood of Silander
    et al. (2018). Otherwise it is the BIC of the linear model with categories as indicator
    columns. Either way an edge pays `penalty` on top. Each search needs its own copy.
    """

    categories: Categories
    products: Floats
    starts: Ints
    rows: int
    penalty: float
    masks: Words
    remembered_keys: NDArray[np.uint64]
    remembered: Floats

    def fresh(self) -> "FamilyScore":
        return self._replace(
            masks=bitset_space(self.categories),
            remembered_keys=np.zeros(_REMEMBERED, np.uint64),
            remembered=np.empty(_REMEMBERED),
        )


def family_score(table: Table, penalty: float) -> FamilyScore:
    """For a table without missing cells."""
    products, starts = np.empty((0, 0)), np.empty(0, np.int64)
    if table.continuous:
        values, starts = indicator_columns(table)
        products = values @ values.T / table.rows
    categories = categories_of(table.take_columns([]) if table.continuous else table)
    nothing = np.empty((0, 0), np.uint64), np.empty(0, np.uint64), np.empty(0)
    return FamilyScore(categories, products, starts, table.rows, penalty, *nothing).fresh()


@kernel
def best_parents(
    score: FamilyScore, variable: int, candidates: Ints, start: Ints
) -> tuple[Ints, float]:
    """Make the best single removal or addition until none gains."""
    parents = np.empty(len(start) + len(candidates) + 1, np.int64)
    size = len(start)
    for place in range(size):
        parents[place] = start[place]
    least = _cost(score, variable, parents[:size])
    while True:
        best = -1
        for place in range(size):
            parents[place], parents[size - 1] = parents[size - 1], parents[place]
            cost = _cost(score, variable, parents[: size - 1])
            parents[place], parents[size - 1] = parents[size - 1], parents[place]
            if cost < least:
                best, least = place, cost
        if best >= 0:
            size -= 1
            parents[best] = parents[size]
            continue
        for candidate in candidates:
            is_new = True
            for place in range(size):
                is_new &= parents[place] != candidate
            parents[size] = candidate
            cost = _cost(score, variable, parents[: size + 1]) if is_new else np.inf
            if cost < least:
                best, least = candidate, cost
        if best < 0:
            return parents[:size], least
        parents[size] = best
        size += 1


@kernel
def helps(score: FamilyScore, variable: int, more: Ints) -> bool:
    return _cost(score, variable, more) < _cost(score, variable, more[:-1])


@inner_kernel
def _cost(score: FamilyScore, variable: int, parents: Ints) -> float:
    key = set_key(variable, parents)
    slot = key % np.uint64(len(score.remembered))
    if score.remembered_keys[slot] != key:
        fit = (
            _linear(score, variable, parents)
            if len(score.starts)
            else _counted(score, variable, parents)
        )
        score.remembered_keys[slot], score.remembered[slot] = (
            key,
            fit + score.penalty * len(parents),
        )
    return float(score.remembered[slot])


@inner_kernel
def _counted(score: FamilyScore, variable: int, parents: Ints) -> float:
    data = score.categories
    if fits_bitsets(data, np.append(parents, variable)):
        counts = count_bits(data, score.masks[: split_bits(data, parents, score.masks)], variable)
    else:
        contexts, occurring = split_rows(data, parents)
        counts = count_rows(data, contexts, occurring, variable)
    likelihood, cells = 0.0, 1.0
    for line in counts:
        likelihood -= data.x_log_x[line.sum()]
        for count in line:
            likelihood += data.x_log_x[count]
    for parent in parents:
        cells *= data.states[parent]
    regret = _regret(cells * data.states[variable], score.rows) - _regret(cells, score.rows)
    return 2 * (regret - likelihood)


@inner_kernel
def _regret(states: float, rows: int) -> float:
    """The log normaliser of a multinomial, by Szpankowski and Weinberger's approximation."""
    ratio = states / rows
    root = 0.5 + 0.5 * math.sqrt(1 + 4 / ratio)
    main = math.log(ratio) + (ratio + 2) * math.log(root) - 1 / root
    return rows * main - 0.5 * math.log(root + 2 / ratio)


@inner_kernel
def _linear(score: FamilyScore, variable: int, parents: Ints) -> float:
    columns = [
        column
        for member in np.append(parents, variable)
        for column in range(score.starts[member], score.starts[member + 1])
    ]
    local = np.empty((len(columns), len(columns)))
    for i in range(len(columns)):
        for j in range(i + 1):
            local[i, j] = score.products[columns[i], columns[j]]
    own = score.starts[variable + 1] - score.starts[variable]
    given, scale = len(columns) - own, np.ones(len(columns))
    eliminate(local, scale, 0, given)
    rank, log_determinant = eliminate(local, scale, given, len(columns))
    log_determinant += (own - rank) * math.log(SINGULAR)
    # As regressors use up the rows, chance alone explains more.
    price = math.log(score.rows) * score.rows / max(score.rows - len(columns) - 0.5, 1e-3)
    return float(score.rows * log_determinant + price * own * given)
