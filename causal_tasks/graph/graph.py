"""The graph that every method returns and every question takes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.graph.conversions import Conversions

if TYPE_CHECKING:
    import pandas as pd

EdgeKind = Literal["directed", "undirected", "bidirected", "partial", "selection", "unknown"]
GraphClass = Literal["dag", "pdag", "admg", "pag"]
Basis = Literal[
    "collider", "propagation", "non-gaussian", "nonlinear", "variance", "time", "knowledge"
]

ARROWS: dict[EdgeKind, str] = {
    "directed": "->",
    "undirected": "--",
    "bidirected": "<->",
    "partial": "o->",
    "selection": "o--",
    "unknown": "o-o",
}
SYMMETRIC: frozenset[EdgeKind] = frozenset({"undirected", "bidirected", "unknown"})
# Narrowest first: a graph that does not state its class takes the first that fits.
_KINDS_OF_CLASS: dict[GraphClass, frozenset[EdgeKind]] = {
    "dag": frozenset({"directed"}),
    "pdag": frozenset({"directed", "undirected", "unknown"}),
    "admg": frozenset({"directed", "bidirected"}),
    "pag": frozenset(ARROWS),
}
_KIND_OF_ARROW = {arrow: kind for kind, arrow in ARROWS.items()}
_TOKEN = re.compile(
    r'"(?P<quoted>(?:[^"]|"")*)"'
    r"|(?P<arrow><->|->|<-|--|(?<!\S)o-[>o-](?!\S))"
    r"|(?P<end>[;\n])"
    r'|(?P<letter>[^"])'
)


class Edge(NamedTuple):
    """One link. `weight` is in the data's units; `basis` is the evidence for its direction."""

    source: str
    target: str
    kind: EdgeKind = "directed"
    lag: int = 0
    weight: float | None = None
    confidence: float | None = None
    basis: Basis | None = None

    def __str__(self) -> str:
        lag = f" (lag {self.lag})" if self.lag else ""
        return f"{self.source} {ARROWS[self.kind]} {self.target}{lag}"


@dataclass(frozen=True, init=False, repr=False)
class Graph(Conversions):
    """An immutable causal graph over named variables. Iterating over it gives its edges.

    Parameters
    ----------
    variables
        The names, which fix the order of the edges.
    edges
        A symmetric edge is stored with its names in alphabetical order.
    graph_class
        `dag`; `pdag`, an equivalence class; `admg`, a DAG with hidden confounders; or `pag`, a
        partial ancestral graph. By default, the first of these that allows the edges.

    Raises
    ------
    InputError
        For an unknown or repeated name, a repeated edge, or a directed cycle at lag 0.

    Examples
    --------
    >>> graph = Graph.parse("Z -> T -> R; Z -> R; A <-> B")
    >>> graph.graph_class, graph.parents("R")
    ('admg', ('Z', 'T'))
    """

    variables: tuple[str, ...]
    graph_class: GraphClass
    _edges: tuple[Edge, ...]

    def __init__(
        self,
        variables: Iterable[str],
        edges: Iterable[Edge] = (),
        graph_class: GraphClass | None = None,
    ) -> None:
        object.__setattr__(self, "variables", tuple(variables))
        if len(self._positions) < len(self.variables):
            repeated = [name for name, count in Counter(self.variables).items() if count > 1]
            raise InputError(f"The graph names {listed(repeated)} more than once.")
        ordered = sorted(
            map(canonical, edges),
            key=lambda edge: (
                self.index(edge.source),
                self.index(edge.target),
                edge.lag,
                edge.kind,
            ),
        )
        object.__setattr__(self, "_edges", tuple(ordered))
        object.__setattr__(self, "graph_class", _class_of(ordered, graph_class))
        self._check_pairs()
        self.causal_order()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read statements such as `a -> b <- c`, parted by semicolons or new lines.

        The arrows are `->`, `<-`, `--`, `<->`, `o->`, `o--` and `o-o`. A name alone is an
        isolated variable. A name that holds an arrow or a semicolon goes in double quotes.
        """
        variables: dict[str, None] = {}
        edges: dict[Edge, None] = {}
        for names, arrows in _statements(text):
            variables.update(dict.fromkeys(names))
            for left, arrow, right in zip(names, arrows, names[1:], strict=False):
                if arrow == "<-":
                    left, arrow, right = right, "->", left
                edges[canonical(Edge(left, right, _KIND_OF_ARROW[arrow]))] = None
        return cls(variables, edges)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        return cls(stored["variables"], (Edge(**edge) for edge in stored["edges"]), stored["class"])

    def to_dict(self) -> dict[str, Any]:
        """The graph as plain data, ready for JSON."""
        return {
            "class": self.graph_class,
            "variables": list(self.variables),
            "edges": [edge._asdict() for edge in self],
        }

    def edges(self) -> "pd.DataFrame":
        """A new table with the columns source, target, kind, lag, weight and confidence."""
        import pandas as pd

        frame = pd.DataFrame(self._edges, columns=list(Edge._fields)).drop(columns="basis")
        return frame.astype({"lag": int, "weight": float, "confidence": float})

    def index(self, name: str) -> int:
        """The position of a variable."""
        try:
            return self._positions[name]
        except KeyError:
            raise unknown("variable", name, self.variables) from None

    def parents(self, name: str) -> tuple[str, ...]:
        """The direct causes of a variable at lag 0."""
        return self._parents[self.index(name)]

    def children(self, name: str) -> tuple[str, ...]:
        """The direct effects of a variable at lag 0."""
        return self._children[self.index(name)]

    def ancestors(self, *names: str) -> set[str]:
        """The given variables and all their causes at lag 0."""
        found, waiting = set(names), list(names)
        while waiting:
            new = set(self.parents(waiting.pop())) - found
            found |= new
            waiting.extend(new)
        return found

    def causal_order(self) -> tuple[str, ...]:
        """An order of the variables in which every arrow of lag 0 points forwards."""
        parents = dict(zip(self.variables, self._parents, strict=True))
        try:
            return tuple(TopologicalSorter(parents).static_order())
        except CycleError as error:
            raise InputError(f"The graph has a cycle: {' -> '.join(error.args[1])}.") from None

    def __iter__(self) -> Iterator[Edge]:
        return iter(self._edges)

    @property
    def edge_count(self) -> int:
        return len(self._edges)

    def __repr__(self) -> str:
        shown = "; ".join(map(str, self._edges[:12])) + ("; ..." if self.edge_count > 12 else "")
        size = f"{len(self.variables):,} variables, {self.edge_count:,} edges"
        return f"<Graph ({self.graph_class}, {size}){': ' if shown else ''}{shown}>"

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.variables)}

    @cached_property
    def _parents(self) -> list[tuple[str, ...]]:
        return self._group((edge.target, edge.source) for edge in self._arrows())

    @cached_property
    def _children(self) -> list[tuple[str, ...]]:
        return self._group((edge.source, edge.target) for edge in self._arrows())

    def _arrows(self) -> Iterator[Edge]:
        return (edge for edge in self if edge.kind == "directed" and not edge.lag)

    def _group(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, ...]]:
        groups: list[list[str]] = [[] for _ in self.variables]
        for key, member in pairs:
            groups[self._positions[key]].append(member)
        return list(map(tuple, groups))

    def _check_pairs(self) -> None:
        seen: dict[tuple[str, str, int, bool], Edge] = {}
        for edge in self:
            source, target, kind, lag = edge[:4]
            if lag < 0 or (source == target and not lag):
                raise InputError(f"The edge {edge} is impossible: a cause precedes its effect.")
            if not lag and target < source:
                source, target = target, source
            # A hidden confounder may stand beside a direct effect.
            key = (source, target, lag, kind == "bidirected" and self.graph_class == "admg")
            if key in seen:
                raise InputError(f"The graph has both {seen[key]} and {edge}; keep one.")
            seen[key] = edge


def canonical(edge: Edge) -> Edge:
    """The edge as a graph stores it."""
    if edge.kind in SYMMETRIC and not edge.lag and edge.target < edge.source:
        return edge._replace(source=edge.target, target=edge.source)
    return edge


def _class_of(edges: list[Edge], stated: GraphClass | None) -> GraphClass:
    kinds = {edge.kind for edge in edges}
    if strange := kinds - set(ARROWS):
        raise unknown("kind of edge", min(strange), ARROWS)
    if stated is None:
        return next(name for name, allowed in _KINDS_OF_CLASS.items() if kinds <= allowed)
    if stated not in _KINDS_OF_CLASS:
        raise unknown("class of graph", stated, _KINDS_OF_CLASS)
    for edge in edges:
        if edge.kind not in _KINDS_OF_CLASS[stated]:
            raise InputError(f"A graph of class {stated!r} cannot hold the edge {edge}.")
    return stated


def _statements(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each statement's names, and the arrows between them."""
    if text.count('"') % 2:
        raise InputError("The graph's text has a double quote that is never closed.")
    names: list[str] = []
    arrows: list[str] = []
    letters, quoted, start = "", "", 0
    for token in _TOKEN.finditer(text + ";"):
        if token.lastgroup == "letter":
            letters += token[0]
        elif token.lastgroup == "quoted":
            quoted += token["quoted"].replace('""', '"')
        else:
            bare = letters.strip()
            is_blank = not (bare or quoted or arrows or token["arrow"])
            if not is_blank and (bool(bare) == bool(quoted) or re.search(r"^[->]|[-<]$", bare)):
                statement = re.split(r"[;\n]", text[start:])[0].strip()
                raise InputError(f"Cannot read {statement!r}: write edges like 'a -> b'.")
            names.append(bare or quoted)
            letters = quoted = ""
            if token["arrow"]:
                arrows.append(token["arrow"])
                continue
            if not is_blank:
                yield names, arrows
            names, arrows, start = [], [], token.end()
