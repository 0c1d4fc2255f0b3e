"""A code as the terms of a flexible regression."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from causal_tasks.discovery.curves.splines import curve_count, curves
from causal_tasks.kernels import Bools, Floats, Ints, Singles

_MOST_CURVES = 5
_MOST_MULTIPLIED = 24
_STEPS_EACH_TERM = 20


@dataclass(frozen=True, eq=False)
class Terms:
    """Curves of each dimension of a code, and products of pairs.

    `values` is (rows, terms); `uses[dimension, term]` says what each term is made of.
    `lines` are the terms that are the dimensions themselves, standardised.
    """

    values: Floats
    uses: Bools
    lines: Ints


def terms_of(code: Floats | Singles, steps: int, *, products: bool = True) -> Terms:
    size, is_known = code.shape[1], ~np.isnan(code[:, 0])
    affordable = steps // _STEPS_EACH_TERM
    count = int(np.clip(affordable // size, 1, min(_MOST_CURVES, curve_count(steps))))
    pairs = list(combinations(range(size), 2))
    if not products or size > _MOST_MULTIPLIED or size * count + len(pairs) > affordable:
        pairs = []
    known = code[is_known].T.astype(float)
    columns = [curves(values, count) for values in known]
    values = np.zeros((len(code), size * count + len(pairs)))
    values[is_known] = np.vstack([*columns, *(columns[a][0] * columns[b][0] for a, b in pairs)]).T
    each = np.eye(size, dtype=bool)
    uses = np.column_stack([each.repeat(count, axis=1), *(each[a] | each[b] for a, b in pairs)])
    return Terms(values, uses, np.arange(size) * count)
