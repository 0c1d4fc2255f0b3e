"""Foreseeing which of PC's tests would take days, from counts alone, so always alike."""

import math

import numpy as np

from causal_tasks.independence import IndependenceTest
from causal_tasks.kernels import Bools, Floats, Ints

# Each is in seconds of one core. A level this short is simply run, as it may thin the graph.
_SHORT_LEVEL = 30.0
_LONGEST_SEARCH = 24 * 3600.0
# Under a time limit anything is attempted whose subsets can still be numbered.
_LONGEST_LEVEL = 1e7


def subset_seconds(pools: Ints | Floats, size: int, test: IndependenceTest) -> Floats:
    """The cost of testing each variable against its neighbours given one subset of them."""
    # A subset has a fixed cost of about ten tests' worth in the vectorised kernel.
    return np.asarray(pools * test.seconds_each(size) + 2e-8, dtype=float)


def hopeless(
    pools: Ints, before: Ints | None, size: int, test: IndependenceTest, *, has_deadline: bool
) -> tuple[Bools, float]:
    """The variables whose search should end before sets of `size`, and the cost that this saves.

    `pools` counts each variable's neighbours, and `before` those it had a level ago. Each is taken
    to go on losing the same share. If the rest of the search would then take over a day, only the
    variables that can all finish shortly go on.
    """
    nobody = np.zeros(len(pools), dtype=bool), 0.0
    most, level = int(pools.max()), _LONGEST_LEVEL if has_deadline else _SHORT_LEVEL
    ceiling = len(pools) * (most * test.seconds_each(size) + 2e-8)
    if math.comb(most, size) < level / ceiling:
        return nobody
    seconds = _level_seconds(pools.astype(float), size, test)
    if seconds.sum() < level:
        return nobody
    if before is not None:
        kept, left = pools / np.maximum(before, 1), pools.astype(float)
        for later in range(size + 1, min(most, test.largest_given + 1)):
            left *= kept
            if left.max() <= later:
                break
            seconds += _level_seconds(left, later, test)
    if not has_deadline and seconds.sum() < _LONGEST_SEARCH:
        return nobody
    too_slow = seconds > level / np.count_nonzero(seconds)
    return too_slow, float(seconds[too_slow].sum())


def _level_seconds(pools: Floats, size: int, test: IndependenceTest) -> Floats:
    from scipy.special import binom

    subsets = np.minimum(binom(np.maximum(pools, size), size), 1e100)
    return np.where(pools > size, subsets * subset_seconds(pools, size, test), 0.0)
