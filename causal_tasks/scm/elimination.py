"""Exact sums over a discrete network, one variable at a time."""

from collections.abc import Mapping, Sequence
from math import log, prod
from typing import Any

import numpy as np

from causal_tasks.graph.elimination_order import elimination_steps
from causal_tasks.kernels import Floats

Factor = tuple[tuple[str, ...], Floats]

_MOST_CELLS = 20_000_000
_MOST_AXES = 50
_AT_ONCE = 4
_TINY = 1e-40


def marginal(
    factors: Sequence[Factor], keep: tuple[str, ...], sizes: Mapping[str, int]
) -> tuple[Floats, float] | None:
    """The product of the factors with the axes `keep`, and the log of a scale taken out.

    None if a step would need too large a table.
    """
    waiting = dict(enumerate(factors))
    size, scale = sizes.__getitem__, 0.0
    over = (name for name in sizes if name not in keep)
    steps = elimination_steps([names for names, _ in factors], over, sizes)
    for number, (joined, name, rest) in enumerate(steps, len(factors)):
        if prod(map(size, rest), start=size(name)) > _MOST_CELLS or len(rest) > _MOST_AXES:
            return None
        cells, taken = _contract(list(map(waiting.pop, joined)), rest)
        waiting[number], scale = (rest, cells), scale + taken
    cells, taken = _contract([(keep, np.ones([*map(size, keep)])), *waiting.values()], keep)
    return cells, scale + taken


def _contract(factors: list[Factor], keep: tuple[str, ...]) -> tuple[Floats, float]:
    """Multiply a few factors at a time, rescaling, since much evidence would underflow."""
    scale = 0.0
    while True:
        batch, factors = factors[:_AT_ONCE], factors[_AT_ONCE:]
        axes: dict[str, int] = {}
        operands: list[Any] = []
        for names, cells in batch:
            operands += cells, [axes.setdefault(name, len(axes)) for name in names]
        left = tuple(axes) if factors else keep
        cells = np.einsum(*operands, [axes[name] for name in left])
        if cells.item(0) < _TINY and 0 < (peak := cells.max()) < _TINY:
            cells, scale = cells / peak, scale + log(peak)
        if not factors:
            return cells, scale
        factors.insert(0, (left, cells))
