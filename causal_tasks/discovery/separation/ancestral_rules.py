"""The ten rules that complete a partial ancestral graph (Zhang 2008, section 3).

Each rule is asked about one circle, at a on its edge with b, and yields the marks that follow.
Where the paper has uncovered paths, these search walks of known non-colliders: the same proofs
hold for walks, and they can be searched in polynomial time.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations

from causal_tasks.discovery.separation.marks import Claim, End, Mark, Marks, closure

Rule = Callable[[Marks, int, int], Iterator[Claim]]
# The mark at the middle of (end, middle, end) that the tests imply, if they imply one.
Verdict = Callable[[int, int, int], Mark | None]


def complete(marks: Marks, verdict: Verdict) -> None:
    """Apply R1 to R10 until nothing more follows."""
    propagate(
        marks,
        (away_from_collider, _against_cycle, _between_colliders),
        (partial(_discriminated, cache(verdict)),),
        (_circle_cycle, _beside_selection),
        (_along_chain, _around_uncovered_paths),
    )


def propagate(marks: Marks, *groups: tuple[Rule, ...]) -> None:
    """Run rounds of the first group of rules that still has something to say."""
    while any(
        marks.settle(
            [claim for end in marks.circles for rule in rules for claim in rule(marks, *end)],
            "propagation",
        )
        for rules in groups
    ):
        pass


def away_from_collider(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R1: c *-> a o-* b, which is no collider, gives a -> b."""
    for c in marks.into[a]:
        if marks.no_collider(c, a, b) and _may_lead(marks, a, b):
            yield (a, b), "tail"
            yield (b, a), "head"


def _against_cycle(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R2: b -> c *-> a or b *-> c -> a gives a head at a."""
    for c in marks.into[a]:
        if b in marks.parents[c] or (c in marks.parents[a] and marks.at[c].get(b) == "head"):
            yield (a, b), "head"


def _between_colliders(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R3: c *-> a <-* d with c *-o b o-* d, which is no collider, gives a head at a."""
    beside = [c for c in marks.into[a] if marks.at[b].get(c) == "circle"]
    if beside and any(marks.no_collider(c, b, d) for c, d in combinations(beside, 2)):
        yield (a, b), "head"


def _discriminated(verdict: Verdict, marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R4: on a path d *-> ... <-> c <-* a o-* b whose colliders are parents of b, the set that
    separates d from b tells whether a is a collider."""
    parents = marks.parents[b]

    def spouses(c: int) -> list[int]:
        return [d for d in marks.into[c] if d in parents and marks.at[d][c] == "head"]

    for c in parents:
        if marks.at[c].get(a) != "head":
            continue
        starts = {d for collider in closure([c], spouses) for d in marks.into[collider]}
        for d in starts - marks.at[b].keys() - {b}:
            mark = verdict(d, a, b)
            if mark and marks.at[b][a] != "tail":
                yield (a, b), mark
                yield (b, a), "head"
                if mark == "head":
                    yield (a, c), "head"


def _circle_cycle(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R5: an edge on an uncovered cycle of o-o edges is undirected."""

    def is_open(c: int, d: int) -> bool:
        return marks.at[c][d] == marks.at[d][c] == "circle"

    if (
        a < b
        and is_open(a, b)
        and (a, b) in _walks(marks, _onward(marks, (a, b), is_open), is_open)
    ):
        yield (a, b), "tail"
        yield (b, a), "tail"


def _beside_selection(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R6 and R7: c -- a o-* b gives a tail at a; so does c --o a o-* b if it is no collider."""
    for c, mark in marks.at[a].items():
        if marks.at[c][a] == "tail" and (
            mark == "tail" or (mark == "circle" and marks.no_collider(c, a, b))
        ):
            yield (a, b), "tail"


def _along_chain(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R8: a -> c -> b or a --o c -> b turns a o-> b into a -> b."""
    if marks.at[b][a] == "head" and any(
        marks.at[a].get(c) == "tail" and _may_lead(marks, a, c) for c in marks.parents[b]
    ):
        yield (a, b), "tail"


def _around_uncovered_paths(marks: Marks, a: int, b: int) -> Iterator[Claim]:
    """R9 and R10: a o-> b becomes a -> b if a must cause one of two neighbours, and each of
    them would then be b or lead to it."""
    if marks.at[b][a] != "head":
        return
    may_lead = partial(_may_lead, marks)
    goals = marks.parents[b] | {b}

    def arrives(c: int) -> bool:
        return any(d in goals for _, d in _walks(marks, [(a, c)], may_lead))

    firsts = [c for c in marks.at[a] if may_lead(a, c)]
    forks = [(c, d) for c, d in combinations(firsts, 2) if marks.no_collider(c, a, d)]
    leading = set(filter(arrives, set().union(*forks)))
    if any(map(leading.issuperset, forks)):
        yield (a, b), "tail"


def _may_lead(marks: Marks, a: int, b: int) -> bool:
    return marks.at[a][b] in ("circle", "tail") and marks.at[b][a] in ("circle", "head")


def _onward(marks: Marks, step: End, is_allowed: Callable[[int, int], bool]) -> list[End]:
    a, b = step
    return [(b, c) for c in marks.at[b] if is_allowed(b, c) and marks.no_collider(a, b, c)]


def _walks(
    marks: Marks, starts: list[End], is_allowed: Callable[[int, int], bool]
) -> Iterator[End]:
    """Every step of the uncovered walks that begin with one of `starts`."""
    return closure(starts, lambda step: _onward(marks, step, is_allowed))
