"""A graph being oriented: colliders, Meek's rules, and what to do when they disagree."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from causal_tasks.errors import InputError
from causal_tasks.graph.graph import Basis, Edge, Graph
from causal_tasks.graph.knowledge import Arrow, Constraints


class Pattern:
    """A mutable, partly directed graph over numbered variables.

    Arrows are added in rounds. Those of one round that oppose each other or close a cycle become
    `conflicts` instead, so the result is acyclic and does not depend on the numbering.

    Attributes
    ----------
    doubtful
        Unshielded triples (end, middle, end), in both directions, that may or may not be
        colliders. Meek's rules draw nothing from them.
    """

    def __init__(self, size: int, links: Iterable[Arrow]) -> None:
        self.adjacent: list[set[int]] = [set() for _ in range(size)]
        for first, second in links:
            self.adjacent[first].add(second)
            self.adjacent[second].add(first)
        self.undirected = [set(others) for others in self.adjacent]
        self.parents: list[set[int]] = [set() for _ in range(size)]
        self.children: list[set[int]] = [set() for _ in range(size)]
        self.arrows: dict[Arrow, Basis] = {}
        self.conflicts: set[Arrow] = set()
        self.doubtful: set[tuple[int, int, int]] = set()

    def orient(self, arrows: Iterable[Arrow], basis: Basis) -> None:
        """Direct, as one round, those of `arrows` that are still undirected."""
        fresh = {(a, b) for a, b in arrows if b in self.undirected[a]}
        opposed = {(a, b) for a, b in fresh if (b, a) in fresh}
        for cause, effect in fresh - opposed:
            self.parents[effect].add(cause)
            self.children[cause].add(effect)
        cyclic = self._on_cycles(fresh - opposed)
        for cause, effect in cyclic:
            self.parents[effect].remove(cause)
            self.children[cause].remove(effect)
        self.arrows.update(dict.fromkeys(fresh - opposed - cyclic, basis))
        for first, second in fresh:
            self.undirected[first].discard(second)
            self.undirected[second].discard(first)
        self.conflicts.update((min(arrow), max(arrow)) for arrow in opposed | cyclic)

    def honour(self, constraints: Constraints, sparing: Iterable[Arrow] = ()) -> None:
        """Direct each edge that the knowledge allows one way only, but for those to spare."""
        if constraints:
            self.orient(constraints.required, "knowledge")
            one_way = {(a, b) for a, b in self.open_arrows() if not constraints.allows(b, a)}
            self.orient(
                one_way - {pair[::step] for pair in sparing for step in (1, -1)}, "knowledge"
            )

    def doubt(self, triples: Iterable[Sequence[int]]) -> None:
        """Let Meek's rules draw nothing from these (end, middle, end)."""
        for first, middle, last in triples:
            self.doubtful |= {(first, middle, last), (last, middle, first)}

    def propagate(self) -> None:
        """Apply Meek's four rules (1995) until nothing more follows."""
        while implied := [arrow for arrow in self.open_arrows() if self._implied(*arrow)]:
            self.orient(implied, "propagation")

    def unlink(self, pairs: Iterable[Arrow]) -> None:
        """Remove edges, whatever has become of their direction."""
        for pair in pairs:
            for first, second in (pair, pair[::-1]):
                self.arrows.pop((first, second), None)
                self.conflicts.discard((first, second))
                for group in (self.adjacent, self.undirected, self.parents, self.children):
                    group[first].discard(second)

    def open_arrows(self) -> Iterator[Arrow]:
        """Each undirected edge, in both directions."""
        return ((a, b) for a, others in enumerate(self.undirected) for b in others)

    def unshielded_triples(self) -> list[tuple[int, int, int]]:
        """Each (end, middle, end) whose ends are not linked, the lower end first."""
        return [
            (first, middle, last)
            for middle, others in enumerate(self.adjacent)
            for first, last in combinations(sorted(others), 2)
            if last not in self.adjacent[first]
        ]

    def edges(self, names: Sequence[str], weights: Mapping[Arrow, float]) -> list[Edge]:
        """The named edges, conflicts among them with the kind `unknown`."""
        return [
            *(
                Edge(names[a], names[b], "directed", 0, weights.get((a, b)), None, basis)
                for (a, b), basis in self.arrows.items()
            ),
            *(Edge(names[a], names[b], "undirected") for a, b in self.open_arrows() if a < b),
            *(Edge(names[a], names[b], "unknown") for a, b in self.conflicts),
        ]

    def _implied(self, a: int, b: int) -> bool:
        """Whether b -> a would make a new collider or a cycle."""
        if any(self._no_collider(c, a, b) for c in self.parents[a]):
            return True
        if not self.children[a].isdisjoint(self.parents[b]):
            return True
        beside = self.undirected[a] & self.parents[b]
        if any(self._no_collider(c, a, d) for c, d in combinations(beside, 2)):
            return True
        return any(
            self._no_collider(c, a, b)
            for d in self.parents[b] & self.adjacent[a]
            for c in self.parents[d] & self.undirected[a]
        )

    def _no_collider(self, first: int, middle: int, last: int) -> bool:
        return last not in self.adjacent[first] and (first, middle, last) not in self.doubtful

    def _on_cycles(self, arrows: set[Arrow]) -> set[Arrow]:
        if not arrows:
            return set()
        # Peeling off variables without causes leaves only what a cycle leads to: usually nothing.
        causes = [len(parents) for parents in self.parents]
        peeled = [variable for variable, count in enumerate(causes) if not count]
        for variable in peeled:
            for child in self.children[variable]:
                causes[child] -= 1
                if not causes[child]:
                    peeled.append(child)
        return {(a, b) for a, b in arrows if causes[a] and self._leads(b, a)}

    def _leads(self, start: int, goal: int) -> bool:
        seen, waiting = {start}, [start]
        while waiting and goal not in seen:
            new = self.children[waiting.pop()] - seen
            seen |= new
            waiting.extend(new)
        return goal in seen


def arrows_of(parents: Sequence[Iterable[int]]) -> list[Arrow]:
    """Each (cause, effect) of a DAG that is given as each variable's parents."""
    return [(cause, effect) for effect, causes in enumerate(parents) for cause in sorted(causes)]


def unshielded_colliders(parents: Sequence[Collection[int]]) -> Iterator[tuple[int, int, int]]:
    """Each (cause, effect, cause) of a DAG whose causes are not linked, the lower one first."""
    for effect, causes in enumerate(parents):
        for a, b in combinations(sorted(causes), 2):
            if a not in parents[b] and b not in parents[a]:
                yield a, effect, b


def collider_arrows(parents: Sequence[set[int]]) -> list[Arrow]:
    """The arrows of a DAG that meet another at an unshielded collider."""
    near = [{variable, *causes} for variable, causes in enumerate(parents)]
    for effect, causes in enumerate(parents):
        for cause in causes:
            near[cause].add(effect)
    return [
        (cause, effect)
        for effect, causes in enumerate(parents)
        for cause in causes
        if not causes <= near[cause]
    ]


def pattern_of(parents: Sequence[set[int]]) -> Pattern:
    """A DAG with only the arrows that its independences fix."""
    pattern = Pattern(len(parents), arrows_of(parents))
    pattern.orient(collider_arrows(parents), "collider")
    pattern.propagate()
    return pattern


def equivalence_class(dag: Graph) -> Graph:
    """The graph of all DAGs that imply the same independences: arrows are those they share.

    >>> equivalence_class(Graph.parse("a -> b -> c"))
    <Graph (pdag, 3 variables, 2 edges): a -- b; b -- c>
    """
    if dag.graph_class != "dag" or any(edge.lag for edge in dag):
        raise InputError("Only a DAG without lags has an equivalence class of this kind.")
    pattern = pattern_of([set(map(dag.index, dag.parents(name))) for name in dag.variables])
    return Graph(dag.variables, pattern.edges(dag.variables, {}), "pdag")
