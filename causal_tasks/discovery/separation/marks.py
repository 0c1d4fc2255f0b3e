"""A partial ancestral graph being oriented: a mark at each end of each edge."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Literal, TypeVar

from causal_tasks.graph import Edge, EdgeKind
from causal_tasks.graph.graph import Basis

# A clash is drawn as a circle, but no rule reads or changes it.
Mark = Literal["circle", "clash", "tail", "head"]
End = tuple[int, int]  # the end at the first variable, of its edge with the second
Claim = tuple[End, Mark]
State = TypeVar("State", bound=Hashable)

_KINDS: dict[tuple[Mark, Mark], EdgeKind] = {
    ("tail", "head"): "directed",
    ("circle", "head"): "partial",
    ("circle", "tail"): "selection",
    ("head", "head"): "bidirected",
    ("tail", "tail"): "undirected",
    ("circle", "circle"): "unknown",
}


class Marks:
    """Marks are set in rounds. Those of one round that oppose each other or close a cycle become
    clashes instead, so the result is acyclic and does not depend on the numbering.

    Attributes
    ----------
    at
        `at[a][b]` is the mark at a on its edge with b. A head says that a is no ancestor of b or
        of the selection, and a tail that it is.
    into
        Per variable, the neighbours whose edge has a head at it.
    colliders, doubtful
        Unshielded triples (end, middle, end), in both directions.
    """

    def __init__(self, size: int, links: Iterable[Sequence[int]]) -> None:
        self.at: list[dict[int, Mark]] = [{} for _ in range(size)]
        for a, b in links:
            self.at[a][b] = self.at[b][a] = "circle"
        self.circles = {(a, b) for a, others in enumerate(self.at) for b in others}
        self.parents: list[set[int]] = [set() for _ in range(size)]
        self.into: list[set[int]] = [set() for _ in range(size)]
        self.colliders: set[tuple[int, int, int]] = set()
        self.doubtful: set[tuple[int, int, int]] = set()
        self._basis: dict[End, Basis] = {}

    def settle(self, claims: Iterable[Claim], basis: Basis) -> bool:
        """Replace circles, as one round. Returns whether there were any to replace."""
        fresh: dict[End, Mark] = {}
        for end, mark in claims:
            if end in self.circles:
                fresh[end] = mark if fresh.get(end, mark) == mark else "clash"
        self.circles.difference_update(fresh)
        for (a, b), mark in fresh.items():
            self.at[a][b], self._basis[a, b] = mark, basis
            if mark == "head":
                self.into[a].add(b)
        arrows = {
            (a, b)
            for end in fresh
            for a, b in (end, end[::-1])
            if self.at[a][b] == "tail" and self.at[b][a] == "head"
        }
        for a, b in arrows:
            self.parents[b].add(a)
        for a, b in [(a, b) for a, b in arrows if b in closure([a], self.parents.__getitem__)]:
            self.parents[b].remove(a)
            for here, there in fresh.keys() & {(a, b), (b, a)}:
                self.at[here][there] = "clash"
                self.into[here].discard(there)
        return bool(fresh)

    def no_collider(self, a: int, b: int, c: int) -> bool:
        """Whether the triple is unshielded, and b is in the set that separates its ends."""
        triple = a, b, c
        return not (
            a == c or c in self.at[a] or triple in self.colliders or triple in self.doubtful
        )

    def clashes(self) -> set[End]:
        """The edges with a clash, the lower number first."""
        return {(min(a, b), max(a, b)) for a, b in self._basis if self.at[a][b] == "clash"}

    def edges(self, names: Sequence[str]) -> list[Edge]:
        """The named edges. Where there is one head, `basis` is the evidence for it."""
        edges = []
        for a, others in enumerate(self.at):
            for b, mark in others.items():
                near, far = _drawn(mark), _drawn(self.at[b][a])
                if (near, far) in _KINDS and (near != far or a < b):
                    basis = self._basis[b, a] if near != far == "head" else None
                    edges.append(Edge(names[a], names[b], _KINDS[near, far], basis=basis))
        return edges


def closure(starts: Iterable[State], step: Callable[[State], Iterable[State]]) -> Iterator[State]:
    """The starts, and all that repeated steps lead to, nearest first."""
    seen = set(starts)
    found = list(seen)
    for state in found:
        yield state
        for later in step(state):
            if later not in seen:
                seen.add(later)
                found.append(later)


def _drawn(mark: Mark) -> Mark:
    return "circle" if mark == "clash" else mark
