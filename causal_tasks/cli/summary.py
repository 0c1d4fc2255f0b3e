"""What the command prints about a finished run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from causal_tasks.cli.output import aligned, print_lines
from causal_tasks.errors import listed
from causal_tasks.graph import Graph
from causal_tasks.graph.drawing import LOOKS
from causal_tasks.graph.graph import ARROWS
from causal_tasks.notes import Note
from causal_tasks.report.summary import shaky_doubt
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
    unfinished = [note for note in found.notes if note.kind == "unfinished"]
    others = [note for note in found.notes if note.kind != "unfinished"]
    others += [Note("assumption", text) for text in shaky_doubt(graph)]
    lines = [
        *map(str, unfinished),
        f"{run.name}: {len(graph.variables):,} variables, {found.rows:,} rows, "
        f"method {found.method}",
        f"Edges: {_count_edges(graph)}",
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


def _clusters(abstraction: Abstraction) -> list[str]:
    clusters, graph = abstraction.clusters, abstraction.graph
    largest = sorted(clusters, key=lambda name: -len(clusters[name]))[:_MOST_CLUSTERS]
    lines = [f"Clusters: {len(clusters):,}, {_ORIGINS[abstraction.origin]}"]
    lines += [f"  {name}: {listed(clusters[name], most=4)}" for name in largest]
    if len(clusters) > len(largest):
        lines.append(f"  and {len(clusters) - len(largest):,} more")
    lines.append(f"Edges between clusters: {graph.edge_count:,}")
    return lines + _few_edges(graph)


def _count_edges(graph: Graph) -> str:
    """Each kind of edge, with the meaning of any sign that is not an arrow."""
    counts = []
    for kind, count in Counter(edge.kind for edge in graph).most_common():
        meaning = "" if kind == "directed" else f" ({ARROWS[kind]} {LOOKS[kind].meaning})"
        counts.append(f"{count:,} {kind}{meaning}")
    return ", ".join(counts) or "none"


def _few_edges(graph: Graph) -> list[str]:
    """With a bootstrap, the most confident come first."""
    if graph.edge_count > _MOST_EDGES:
        return ["  Too many to list here; the report has them all."]
    rows = [
        (f"  {edge}", "" if edge.confidence is None else f"{edge.confidence:4.0%} of resamples")
        for edge in sorted(graph, key=lambda edge: -(edge.confidence or 0))
    ]
    return aligned(rows)
