"""Arithmetic on tables of probabilities, in which NaN marks what is undefined."""

from collections.abc import Iterable
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from causal_tasks.errors import InputError, listed
from causal_tasks.graph.elimination_order import elimination_steps
from causal_tasks.kernels import Floats

MOST_CELLS = 50_000_000


class Factor(NamedTuple):
    """A table with one axis per variable, in that order."""

    variables: tuple[str, ...]
    values: Floats

    def along(self, variables: Iterable[str]) -> Floats:
        """The values with these axes. One that the table does not depend on has length 1."""
        names = list(variables)
        axes = [self.variables.index(name) for name in names if name in self.variables]
        lacking = [axis for axis, name in enumerate(names) if name not in self.variables]
        return np.expand_dims(np.transpose(self.values, axes), lacking)


def sum_product(factors: list[Factor], over: Iterable[str] = ()) -> Factor:
    """The product of the factors, with the variables `over` summed out one at a time."""
    pool = dict(enumerate(factors))
    steps = elimination_steps([factor.variables for factor in factors], over, _sizes(*factors))
    for number, (joined, name, _) in enumerate(steps, len(factors)):
        names, values = reduce(_multiply, map(pool.pop, joined))
        rest = tuple(other for other in names if other != name)
        pool[number] = Factor(rest, np.asarray(values.sum(names.index(name))))
    return reduce(_multiply, pool.values(), Factor((), np.ones(())))


def divide(first: Factor, second: Factor) -> Factor:
    names, top, bottom = _aligned(first, second)
    return Factor(names, np.asarray(top / np.where(bottom == 0, np.nan, bottom)))


def _multiply(first: Factor, second: Factor) -> Factor:
    names, left, right = _aligned(first, second)
    # An undefined term does no harm where it has no weight.
    return Factor(names, np.where((left == 0) | (right == 0), 0.0, left * right))


def _aligned(first: Factor, second: Factor) -> tuple[tuple[str, ...], Floats, Floats]:
    sizes = _sizes(first, second)
    if prod(sizes.values()) > MOST_CELLS:
        raise InputError(
            f"The formula needs a table over {listed(sizes)}, with more than {MOST_CELLS:,} "
            "cells. Merge rare states of these variables."
        )
    return tuple(sizes), first.along(sizes), second.along(sizes)


def _sizes(*factors: Factor) -> dict[str, int]:
    return {
        name: size
        for names, cells in factors
        for name, size in zip(names, cells.shape, strict=True)
    }
