"""Sets to adjust for, sets of mediators for the front door, and the parent sets of a class."""

from collections.abc import Iterator
from functools import cached_property

from causal_tasks.errors import InputError
from causal_tasks.graph import Edge, Graph
from causal_tasks.graph.separation import Paths, reach
from causal_tasks.inference.questions import instantaneous_graph
from causal_tasks.results.graph_source import GraphSource

MOST_PARENT_SETS = 4096


class CausalPaths:
    """The paths by which a treatment may act on an outcome, and the criteria that rest on them.

    Attributes
    ----------
    affected
        The treatments and their possible descendants.
    on_path
        The variables after the treatment on a possibly causal path, the outcome among them.
    """

    def __init__(self, graph: Graph, treatment: set[str], outcome: set[str]) -> None:
        self.graph, self.treatment, self.outcome = graph, treatment, outcome
        self.paths = paths = Paths(graph, either_way=True)
        # No member of a class has a cycle, but an unknown edge may mark evidence of one.
        earlier: set[str] = set()
        if all(edge.kind != "unknown" for edge in graph):
            earlier = set.intersection(*(graph.ancestors(name) for name in treatment))
        self.affected = reach(paths.effects, treatment, avoiding=earlier)
        leading = reach(paths.causes, outcome - earlier, avoiding=treatment | earlier)
        self.on_path = reach(paths.effects, treatment, within=leading) - treatment

    def unsettled_first_edges(self) -> list[Edge]:
        """The edges that start a possibly causal path and are not plainly unconfounded arrows.

        The graph is amenable to adjustment if there are none (Perković and others, 2018).
        """
        return [
            edge
            for edge in self.graph
            for cause, effect in (edge[:2], edge[1::-1])
            if self._starts_path(cause, effect) and effect in self.paths.effects[cause]
            if edge.kind != "directed" or not self._visible(cause, effect)
        ]

    def adjustment_set(self, given: set[str]) -> set[str] | None:
        """A set that, with `given`, meets the generalised adjustment criterion of amenable graphs.

        The one nearest the outcome comes first: without hidden confounders it is the optimal set
        of Henckel, Perković and Maathuis. If all the permitted ancestors fail too, every set does.
        """
        paths, ends = self.paths, self.treatment | self.outcome
        if given & self.affected:
            return None
        forbidden = reach(paths.effects, self.on_path, within=self.affected)
        permitted = (
            reach(paths.causes, ends | given) - (self.affected if given else forbidden) - ends
        )
        core = reach(paths.confounded, self.on_path | self.outcome, within=permitted)
        nearest = core.union(*(paths.causes[name] for name in core)) & permitted
        for candidate in (nearest, permitted):
            opened = paths.connected(self.outcome, candidate | given, is_cut=self._starts_path)
            if self.treatment.isdisjoint(opened):
                return candidate - given
        return None

    def front_door_set(self) -> set[str] | None:
        """Mediators that meet the front-door criterion, in a graph without open edges."""
        paths, treatment = self.paths, self.treatment
        confounded = paths.connected(treatment, is_cut=lambda cause, _: cause in treatment)
        mediators = self.on_path - self.outcome - confounded
        while spoiled := self._with_back_door(mediators):
            mediators -= reach(paths.effects, spoiled, avoiding=treatment)
        unscreened = reach(paths.effects, treatment, avoiding=mediators)
        if not mediators or unscreened & self.outcome:
            return None
        first = {name for name in mediators if paths.causes[name] & unscreened}
        return mediators if self._with_back_door(first) else first

    def _with_back_door(self, mediators: set[str]) -> set[str]:
        return mediators & self.paths.connected(
            self.outcome, self.treatment, is_cut=lambda cause, _: cause in mediators
        )

    def _starts_path(self, cause: str, effect: str) -> bool:
        return cause in self.treatment and effect in self.on_path

    def _visible(self, cause: str, effect: str) -> bool:
        """Whether the graph rules out a hidden common cause beside this arrow (Zhang, 2008)."""
        if self.graph.graph_class != "pag":
            return True
        into, spouses = self._arrowheads
        colliders = reach(spouses, [cause], within=set(self.graph.parents(effect)))
        near = self.paths.adjacent[effect] | {effect}
        return any(not into[name] <= near for name in colliders)

    @cached_property
    def _arrowheads(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """Per variable, the neighbours that surely point into it, and the bidirected ones."""
        into: dict[str, set[str]] = {name: set() for name in self.graph.variables}
        spouses: dict[str, set[str]] = {name: set() for name in self.graph.variables}
        for edge in self.graph:
            if edge.kind in ("directed", "partial", "bidirected"):
                into[edge.target].add(edge.source)
            if edge.kind == "bidirected":
                into[edge.source].add(edge.target)
                spouses[edge.source].add(edge.target)
                spouses[edge.target].add(edge.source)
        return into, spouses


def possible_parent_sets(graph: GraphSource, treatment: str) -> list[tuple[str, ...]]:
    """Each set of parents that the treatment has in some member of an equivalence class (IDA).

    The new parents must form no new collider and close no cycle, which is also enough where
    knowledge has directed further edges (Fang and He, 2020). If a set holds the outcome, the
    effect in those members is zero; otherwise it is a valid adjustment set in them.

    Raises
    ------
    InputError
        If the treatment may have a hidden cause, so that adjusting for parents would mislead.

    Examples
    --------
    >>> possible_parent_sets("a -- x -- b", "x")
    [(), ('a',), ('b',)]
    """
    graph = instantaneous_graph(graph)
    parents = set(graph.parents(treatment))
    if graph.graph_class == "pag":
        raise InputError(
            "A partial ancestral graph allows hidden causes, so it has no parent sets."
        )
    for edge in graph:
        if treatment in edge[:2] and edge.kind in ("unknown", "bidirected"):
            raise InputError(
                f"The edge {edge} may be a hidden common cause, so adjusting for the parents of "
                f"{treatment!r} gives no effect. Give the edge a direction if you know it."
            )
    paths = Paths(graph)
    siblings = paths.adjacent[treatment] - parents - paths.effects[treatment]
    above = {name: graph.ancestors(name) for name in siblings}
    forced = siblings & graph.ancestors(treatment)
    free = sorted(name for name in siblings - forced if treatment not in above[name])
    found = []
    for count, chosen in enumerate(_cliques(paths, free)):
        if count == MOST_PARENT_SETS:
            raise InputError(
                f"The undirected edges at {treatment!r} can be directed in more than "
                f"{MOST_PARENT_SETS:,} ways. Give some of them a direction."
            )
        if all(above[name] & siblings <= chosen | forced for name in chosen):
            found.append(tuple(sorted(parents | forced | chosen, key=graph.index)))
    return sorted(found, key=lambda names: (len(names), names))


def _cliques(paths: Paths, names: list[str]) -> Iterator[set[str]]:
    waiting = [(set[str](), names)]
    while waiting:
        clique, rest = waiting.pop()
        yield clique
        for place, name in enumerate(rest):
            linked = [other for other in rest[place + 1 :] if other in paths.adjacent[name]]
            waiting.append((clique | {name}, linked))
