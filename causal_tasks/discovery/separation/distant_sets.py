"""FCI's Possible-D-SEP stage: a separating set may lie beyond the neighbours."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, count
from math import comb
from typing import NamedTuple

import numpy as np

from causal_tasks.compute import OutOfTime, Runner, cut
from causal_tasks.discovery.separation.marks import End, Marks, closure
from causal_tasks.discovery.separation.skeleton import Skeleton, cleanest
from causal_tasks.graph import Constraints
from causal_tasks.independence import IndependenceTest, Separations
from causal_tasks.kernels import Ints

# The sets of one size that are tried for one end of a link: every subset of a pool of twelve,
# or of nine if the test is slow.
_MOST_SETS = 1000
_MOST_SLOW_SETS = 130
_SLOW_SECONDS = 2e-4


class _Search(NamedTuple):
    """A link, and the variables that may separate it. The first `near` adjoin its first end."""

    link: End
    pool: list[int]
    near: int


def separate_further(
    skeleton: Skeleton,
    marks: Marks,
    test: IndependenceTest,
    constraints: Constraints,
    alpha: float,
    runner: Runner,
) -> tuple[Skeleton, set[End]]:
    """The skeleton without the links that a distant set separates, and the links that stay
    although some of their sets were not tried. Smaller sets come first, so each is minimal.

    The links that the deadline left become the skeleton's `unfinished`.
    """
    searches = _searches(marks, constraints)
    most = _MOST_SLOW_SETS if test.seconds_each(2) > _SLOW_SECONDS else _MOST_SETS
    unfinished: set[End] = set()
    for size in count(1):
        searches = [search for search in searches if size <= len(search.pool)]
        beyond = [size > 1 and comb(len(search.pool), size) > most for search in searches]
        unfinished |= {_pair(s) for s, skip in zip(searches, beyond, strict=True) if skip}
        searches = [search for search, skip in zip(searches, beyond, strict=True) if not skip]
        if not searches or size > test.largest_given:
            break
        sets = np.array([comb(len(search.pool), size) for search in searches])
        seconds = sets * (2e-7 + test.seconds_each(size))
        batches, found = [(searches[part], size, alpha) for part in cut(seconds)], []
        with suppress(OutOfTime):
            label = f"Testing links given {size} more distant variables"
            found = runner.map_in_time(_separate, test, batches, label=label, seconds=seconds.sum())
        rows = cleanest(found, size).questions
        if len(rows):
            skeleton = _without(skeleton, rows)
            gone = set(map(tuple, rows[:, :2].tolist()))
            searches = [search for search in searches if _pair(search) not in gone]
            unfinished -= gone
        if len(found) < len(batches):
            late = {_pair(search) for search in searches}
            is_late = np.array(
                [tuple(link) in late for link in skeleton.links.tolist()], dtype=bool
            )
            links = skeleton.links
            return replace(skeleton, links=links[~is_late], unfinished=links[is_late]), unfinished
    return skeleton, unfinished


def _searches(marks: Marks, constraints: Constraints) -> list[_Search]:
    """Possible-D-SEP (Spirtes, Glymour and Scheines 2000), narrowed without loss.

    If no neighbours separate a and b, neither is an ancestor of the other. Each is then separated
    from the other by the ancestors of the two that it reaches along colliders, so the smaller of
    the two pools is enough. Such a path starts with a <-> c, where c is an ancestor of b.
    """
    at = marks.at

    @cache
    def ancestors(b: int) -> set[int]:
        return set(closure([b], lambda c: [d for d in at[c] if at[d][c] != "head"]))

    def pool(a: int, b: int) -> _Search | None:
        first = [(a, c) for c in at[a] if c != b and "tail" not in (at[a][c], at[c][a])]
        first = [(a, c) for _, c in first if c in ancestors(b)]
        if not first:
            return None
        allowed = (ancestors(a) | ancestors(b)) - {a, b}

        def onward(step: End) -> list[End]:
            c, d = step
            return [
                (d, e)
                for e, mark in at[d].items()
                if e in allowed and "tail" not in (mark, at[d][c])
                if e in at[c] or (c, d, e) in marks.colliders
            ]

        far = sorted({d for _, d in closure(first, onward)} - at[a].keys())
        near = sorted(allowed & at[a].keys())
        return _Search((a, b), near + far, len(near)) if far else None

    searches = []
    for a, others in enumerate(at):
        for b in others:
            if a > b or "tail" in (at[a][b], at[b][a]) or constraints.required & {(a, b), (b, a)}:
                continue
            if (one := pool(a, b)) and (other := pool(b, a)):
                least = min(len(one.pool), len(other.pool))
                searches += [search for search in (one, other) if len(search.pool) == least]
    return searches


def _separate(test: IndependenceTest, batch: tuple[list[_Search], int, float]) -> Separations:
    searches, size, alpha = batch
    blocks = []
    for link, pool, near in searches:
        places = _subsets(len(pool), size)
        given = np.array(pool)[places[places[:, -1] >= near]]  # the skeleton tried the others
        blocks.append(np.hstack([np.broadcast_to(link, (len(given), 2)), given]))
    return test.separations(np.concatenate(blocks), alpha)


@cache
def _subsets(pool: int, size: int) -> Ints:
    return np.array(list(combinations(range(pool), size)))


def _pair(search: _Search) -> End:
    return min(search.link), max(search.link)


def _without(skeleton: Skeleton, rows: Ints) -> Skeleton:
    old = skeleton.separations
    merged = np.full((len(old) + len(rows), max(old.shape[1], rows.shape[1])), -1)
    merged[: len(old), : old.shape[1]], merged[len(old) :, : rows.shape[1]] = old, rows
    merged = merged[np.lexsort((merged[:, 1], merged[:, 0]))]
    separated = replace(skeleton, separations=merged)
    return replace(separated, links=skeleton.links[separated.given(skeleton.links)[:, 0] < 0])
