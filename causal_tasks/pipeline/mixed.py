"""`auto` on numbers beside categories: the order search, and the directions that numbers show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from causal_tasks.abstraction.communities import component_labels
from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery import Method, Problem, method_named
from causal_tasks.discovery.common.remarks import pattern_notes
from causal_tasks.discovery.common.weights import pattern_weights
from causal_tasks.discovery.orders.pruning import member_dag
from causal_tasks.graph import Basis, Graph, Pattern
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.independence.linear import indicator_columns
from causal_tasks.results import Discovery

_SHAPES: tuple[Basis, ...] = ("non-gaussian", "nonlinear")
_ROWS_PER_COLUMN = 10


def apart_from_categories(found: Discovery, table: Table) -> list[int]:
    """The numbers that no path of edges joins to a category."""
    groups = _connected(len(table.names), _links(found.graph))
    return sorted(v for group in groups if not any(table.states[v] for v in group) for v in group)


def side_by_side(first: Discovery, second: Discovery, names: Sequence[str]) -> Discovery:
    """One result from two that share no variable, under the method of the first."""
    order = first.order and second.order and [*first.order, *second.order]
    graph = Graph(names, [*first.graph, *second.graph])
    return replace(first, graph=graph, order=order, notes=(*first.notes, *second.notes))


def with_shapes(
    found: Discovery, ordered: Discovery, problem: Problem, numeric: Method, runner: Runner
) -> Discovery:
    """Direct the open edges between numbers by their noises or curves, and all that follows.

    `ordered` is the order search's own result, of which `found` may doubt some edges.
    `numeric` analyses a table of numbers.
    """
    table, graph = problem.table, found.graph
    pattern = Pattern(len(table.names), _links(graph))
    unknown = _links(graph, "unknown")
    pattern.orient([*unknown, *((b, a) for a, b in unknown)], "collider")
    doubted = set(pattern.conflicts)
    for basis in {edge.basis for edge in graph if edge.kind == "directed"}:
        arrows = [
            link for link, edge in zip(_links(graph), graph, strict=True) if edge.basis == basis
        ]
        pattern.orient(arrows, basis or "propagation")
    # A collider of the search that was not drawn is too weak to say anything either way.
    for effect, causes in enumerate(member_dag(ordered).parents):
        pattern.doubt((a, effect, b) for a, b in combinations(causes.tolist(), 2))
    # A link that the knowledge removed still shields its triples.
    for pair in (pair for note in found.notes if note.kind == "knowledge" for pair in note.pairs):
        a, b = map(graph.index, pair)
        pattern.doubt((a, middle, b) for middle in pattern.adjacent[a] & pattern.adjacent[b])
    links = [link for link in pattern.open_arrows() if not any(table.states[v] for v in link)]
    shown: dict[Arrow, Basis] = {}
    for group in _connected(len(table.names), links):
        if len(group) > 1:
            shown |= _directions(problem, pattern, group, numeric, runner)
    if not shown:
        return found
    for shape in _SHAPES:
        pattern.orient([arrow for arrow, basis in shown.items() if basis == shape], shape)
    pattern.propagate()
    graph = Graph(table.names, pattern.edges(table.names, pattern_weights(pattern, table)))
    directed = Graph(found.order or table.names, (e for e in graph if e.kind == "directed"))
    pattern.conflicts -= doubted
    kept = (note for note in found.notes if note.kind != "undirected")
    return replace(
        found,
        graph=graph,
        order=found.order and list(directed.causal_order()),
        notes=(*kept, *pattern_notes(pattern, table.names)),
    )


def _directions(
    problem: Problem, pattern: Pattern, group: list[int], numeric: Method, runner: Runner
) -> dict[Arrow, Basis]:
    """The arrows within a group of numbers, once their known causes are regressed out.

    A category that is linked to several of them may be their cause or their effect. Both are
    tried, and the fits that leave independent noises must agree.
    """
    table = problem.table
    causes = sorted(set().union(*(pattern.parents[v] for v in group)) - set(group))
    near = set().union(*(pattern.undirected[v] for v in group))
    either = [
        v for v in sorted(near) if table.states[v] and len(pattern.adjacent[v] & {*group}) > 1
    ]
    # Beside a category that was left in, a mixture of straight lines would pass for a curve.
    method = method_named("lingam") if either else numeric
    verdicts = []
    for given in [causes, causes + either] if either else [causes]:
        if (residuals := _residuals(table, group, given)) is None:
            return {}
        fit = method(replace(problem.among(group), table=residuals), runner)
        if not either or not any(note.kind == "assumption" for note in fit.notes):
            verdicts.append(dict(_shaped(fit, group)))
    return {
        arrow: basis
        for arrow, basis in (verdicts[0].items() if verdicts else ())
        if all(arrow in verdict for verdict in verdicts)
    }


def _shaped(fit: Discovery, group: list[int]) -> Iterator[tuple[Arrow, Basis]]:
    for (cause, effect), edge in zip(_links(fit.graph), fit.graph, strict=True):
        if edge.basis and edge.basis in _SHAPES:
            yield (group[cause], group[effect]), edge.basis


def _residuals(table: Table, columns: list[int], given: list[int]) -> Table | None:
    """None if the rows are too few for so many columns."""
    taken = table.take_columns(columns)
    if not given:
        return taken
    design = indicator_columns(table.take_columns(given))[0].T
    if table.rows < _ROWS_PER_COLUMN * (design.shape[1] + 2):
        return None
    values = taken.values - (design @ np.linalg.lstsq(design, taken.values.T)[0]).T
    return Table(taken.names, values, taken.states, drawn=taken.drawn)


def _links(graph: Graph, kind: str | None = None) -> list[Arrow]:
    edges = (edge for edge in graph if kind in (None, edge.kind))
    return [(graph.index(edge.source), graph.index(edge.target)) for edge in edges]


def _connected(size: int, links: Sequence[Arrow]) -> list[list[int]]:
    labels = np.array(component_labels(size, links))
    return [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]
