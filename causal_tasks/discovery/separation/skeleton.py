"""The first phase of PC: unlink each pair that some set of neighbours makes independent."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from causal_tasks.compute import OutOfTime, Runner, cut
from causal_tasks.compute.runner import BATCH_SECONDS, MOST_BATCHES
from causal_tasks.discovery.separation.foresight import hopeless, subset_seconds
from causal_tasks.graph import Constraints
from causal_tasks.independence import IndependenceTest, Separations, Subsets
from causal_tasks.kernels import Bools, Floats, Ints
from causal_tasks.results import SeparatingSets


@dataclass(frozen=True)
class Skeleton:
    """The links that remain, and why the others went.

    Attributes
    ----------
    links, unlinked
        Pairs, the lower number first: those that remain, and those that knowledge ruled out.
    separations
        A row (first, second, given...) per pair that needed a set, sorted and padded with -1.
    unsupported
        Required pairs that the data would have unlinked.
    unfinished
        Pairs that are still linked, but not in `links`, since some of their sets were not tried.
    forgone_seconds
        The foreseen cost of the tests that were given up in advance.
    """

    links: Ints
    unlinked: Ints
    separations: Ints
    unsupported: list[tuple[int, int]]
    unfinished: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    forgone_seconds: float = 0

    def given(self, pairs: Ints) -> Ints:
        """The separating set of each pair, padded with -1."""
        keys, wanted = _keys(self.separations), _keys(pairs)
        sets = np.full((len(pairs), self.separations.shape[1] - 2), -1)
        if len(keys):
            rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            listed = keys[rows] == wanted
            sets[listed] = self.separations[rows[listed], 2:]
        return sets

    def separating_sets(self, names: tuple[str, ...]) -> SeparatingSets:
        """The sets as a result keeps them."""
        unseparated = np.concatenate([self.links, self.unlinked, self.unfinished])
        return SeparatingSets(names, self.separations[:, :2], self.separations[:, 2:], unseparated)


def find_skeleton(
    test: IndependenceTest, constraints: Constraints, alpha: float, runner: Runner
) -> Skeleton:
    """PC-stable (Colombo and Maathuis 2014, algorithm 4.1).

    Neighbours stay fixed within a level, so its tests are independent batches. Each pair keeps
    the cleanest of its separating sets, not the first, so column order does not matter.

    A variable is dropped from the search if its tests are hopeless, or if time is up.
    """
    adjacent = test.dependent_pairs(alpha, runner)
    unlinked = np.array(constraints.unlinked(), dtype=np.int64).reshape(-1, 2)
    required = np.array(sorted(constraints.required), dtype=np.int64).reshape(-1, 2)
    _mark(adjacent, unlinked, False)
    unsupported: set[tuple[int, int]] = set()
    levels: list[Ints] = []
    dropped, forgone_seconds = np.zeros(len(adjacent), dtype=bool), 0.0
    tried, before = np.zeros(len(adjacent), np.int64), None  # the largest size that is complete
    for size in count(1):
        unsupported.update(pair for pair in constraints.required if not adjacent[pair])
        _mark(adjacent, required, True)
        degrees = np.count_nonzero(adjacent, axis=1)
        pools = np.where(dropped, 0, degrees)
        if size > min(pools.max(initial=0) - 1, test.largest_given):
            break
        too_slow, seconds = hopeless(pools, before, size, test, has_deadline=runner.has_deadline)
        dropped, before = dropped | too_slow, degrees
        forgone_seconds += seconds
        variables = np.flatnonzero(~dropped & (degrees > size))
        if not len(variables):
            break
        batches, seconds = _deal(adjacent, degrees, variables, size, test)
        found = []
        with suppress(OutOfTime):
            found = runner.map_in_time(
                _separate,
                test,
                [(batch, alpha) for batch in batches],
                label=f"Testing links given {size} of their neighbours",
                seconds=seconds,
            )
        if len(found) < len(batches):
            dropped[variables] = True
        else:
            tried[variables] = size
        levels.append(cleanest(found, size).questions)
        _mark(adjacent, levels[-1], False)

    separations = np.full((sum(map(len, levels)), 2 + len(levels)), -1)
    top = 0
    for level in levels:
        separations[top : top + len(level), : level.shape[1]] = level
        top += len(level)
    separations = separations[~adjacent[separations[:, 0], separations[:, 1]]]
    width = 2 + int((separations[:, 2:] >= 0).any(axis=0).sum())
    pairs = np.column_stack(np.divmod(np.flatnonzero(adjacent), len(adjacent)))
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    # Losing neighbours since it was dropped may have left a variable with no set untried.
    dropped[dropped] = np.count_nonzero(adjacent[dropped], axis=1) - 1 > tried[dropped]
    is_open = dropped[pairs].any(axis=1)
    if is_open.any():
        is_open &= ~np.isin(_keys(pairs), _keys(np.sort(required, axis=1)))
    return Skeleton(
        links=pairs[~is_open],
        unlinked=unlinked,
        separations=separations[np.argsort(_keys(separations), kind="stable"), :width],
        unsupported=sorted(unsupported),
        unfinished=pairs[is_open],
        forgone_seconds=forgone_seconds,
    )


def _separate(test: IndependenceTest, batch: tuple[Subsets, float]) -> Separations:
    subsets, alpha = batch
    found = []
    for piece in _pieces(subsets, test):
        Runner().check()
        found.append(test.separate(piece, alpha))
        if len(found) > 1:
            found = [cleanest(found, subsets.size)]
    return found[0]


def _pieces(subsets: Subsets, test: IndependenceTest) -> Iterator[Subsets]:
    """The batch itself; but in a huge level, whose batches are long, a short run at a time."""
    _, starts, stops, _, counts = subsets.runs.T
    each = subset_seconds(stops - starts, subsets.size, test)
    if counts @ each < 5 * BATCH_SECONDS:
        yield subsets
        return
    for run, longest in zip(subsets.runs.tolist(), _longest(each, BATCH_SECONDS), strict=True):
        *place, rank, total = run
        for done in range(0, total, longest):
            runs = np.array([[*place, rank + done, min(longest, total - done)]])
            yield subsets._replace(runs=runs)


def cleanest(found: list[Separations], size: int) -> Separations:
    """For each pair, the cleanest separation that any batch found with sets of this size."""
    nothing = Separations(np.empty((0, 2 + size), np.int64), np.empty(0))
    return Separations(*map(np.concatenate, zip(nothing, *found, strict=True))).cleanest()


def _deal(
    adjacent: Bools, degrees: Ints, variables: Ints, size: int, test: IndependenceTest
) -> tuple[list[Subsets], float]:
    """One level's tests of some variables as batches of even cost, and their cost in all."""
    pools, stops = degrees[variables], np.cumsum(degrees)[variables]
    totals = np.array([math.comb(pool, size) for pool in pools.tolist()])
    each = subset_seconds(pools, size, test)
    seconds = float(totals @ each)
    # A hub's subsets are split over several runs, so that no batch is long.
    longest = _longest(each, max(BATCH_SECONDS, seconds / MOST_BATCHES))
    pieces = -(-totals // longest)
    owner = np.repeat(np.arange(len(variables)), pieces)
    ranks = (np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]) * longest[owner]
    counts = np.minimum(longest[owner], totals[owner] - ranks)
    runs = np.column_stack([variables[owner], (stops - pools)[owner], stops[owner], ranks, counts])
    whole = Subsets(size, runs, np.flatnonzero(adjacent) % len(adjacent))
    return [whole.part(rows) for rows in cut(counts * each[owner], most=MOST_BATCHES)], seconds


def _longest(seconds_each: Floats, batch_seconds: float) -> Ints:
    """The most subsets in one run."""
    return np.ceil(batch_seconds / 2 / seconds_each).astype(np.int64)


def _mark(adjacent: Bools, pairs: Ints, linked: bool) -> None:
    adjacent[pairs[:, 0], pairs[:, 1]] = adjacent[pairs[:, 1], pairs[:, 0]] = linked


def _keys(pairs: Ints) -> Ints:
    return pairs[:, 0] << 32 | pairs[:, 1]
