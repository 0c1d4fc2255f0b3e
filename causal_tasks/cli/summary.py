"""What the command prints about a finished run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import click

from causal_tasks.errors import listed
from causal_tasks.graph import Graph
from causal_tasks.notes import Note
from causal_tasks.results import Run
from causal_tasks.results.abstraction import Abstraction
from causal_tasks.results.stored import REPORT
from causal_tasks.store import RunFolder

if TYPE_CHECKING:
    from causal_tasks.representation.result import Representation

_MOST_EDGES = 20
_MOST_CLUSTERS = 10
_ORIGINS = {
    "paired": "learnt from the paired rows",
    "groups": "from the groups given",
    "found": "found in the data",
}


def print_summary(run: Run, out: str) -> None:
    """What was cut short, the graph's size, a few edges, clusters, notes and the report's path."""
    found, graph = run.found, run.found.graph
    kinds = Counter(edge.kind for edge in graph)
    edges = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common()) or "none"
    unfinished = [note for note in found.notes if note.kind == "unfinished"]
    others = [note for note in found.notes if note.kind != "unfinished"]
    lines = [
        *map(str, unfinished),
        f"{run.name}: {len(graph.variables):,} variables, {found.rows:,} rows, "
        f"method {found.method}",
        f"Edges: {edges}",
        *_few_edges(graph),
    ]
    if found.abstraction is not None:
        lines += _clusters(found.abstraction)
    print_lines([*lines, *_ending(others, out)])


def print_factors(hidden: "Representation", out: str) -> None:
    graph = hidden.graph
    between = Graph(graph.variables, (edge for edge in graph if edge.source != edge.target))
    lines = [f"{hidden.name}: {hidden.headline}", *_few_edges(between)]
    print_lines([*lines, *_ending(hidden.notes, out)])


def _ending(notes: Sequence[Note], out: str) -> Iterator[str]:
    for heading, is_doubt in (("Doubts:", True), ("Notes:", False)):
        if lines := [f"  - {note}" for note in notes if note.is_doubt == is_doubt]:
            yield from (heading, *lines)
    yield f"Report: {RunFolder(out)}/{REPORT}"


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(map(_printable, lines)))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    print_lines("  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows)


def _clusters(abstraction: Abstraction) -> list[str]:
    clusters, graph = abstraction.clusters, abstraction.graph
    largest = sorted(clusters, key=lambda name: -len(clusters[name]))[:_MOST_CLUSTERS]
    lines = [f"Clusters: {len(clusters):,}, {_ORIGINS[abstraction.origin]}"]
    lines += [f"  {name}: {listed(clusters[name], most=4)}" for name in largest]
    if len(clusters) > len(largest):
        lines.append(f"  and {len(clusters) - len(largest):,} more")
    lines.append(f"Edges between clusters: {graph.edge_count:,}")
    return lines + _few_edges(graph)


def _few_edges(graph: Graph) -> list[str]:
    return [f"  {edge}" for edge in graph] if graph.edge_count <= _MOST_EDGES else []


def _printable(line: str) -> str:
    """A control character in a column's name must not reach the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in line)
