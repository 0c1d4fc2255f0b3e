"""A graph as CSV that a spreadsheet can open: a list of edges, or an adjacency table."""

import csv
import io
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph import Edge, Graph
from causal_tasks.graph.formats.fields import ENDS, edge_of, is_kind
from causal_tasks.graph.formats.limits import require_names
from causal_tasks.graph.graph import canonical
from causal_tasks.results.cells import as_cell, for_spreadsheet, from_cell

_END_COLUMNS = (("source", "target"), ("from", "to"), ("cause", "effect"))
_COLUMNS = (*Edge._fields, "graph_class")
_KIND_COLUMNS = ("type", "edge_type", "edge type", "interaction")  # as Gephi and others have it
_CORNER = "cause \\ effect"
_MOST_CELLS = 25_000_000
# A reader strips spaces from a cell, and the apostrophe that guards a formula.
_UNFIT = r"[\x00\ud800-\udfff]|^\s|\s\Z|^'(\s*[=+\-@]|[\t\r])"


def edges_csv(graph: Graph) -> bytes:
    """A run's edges.csv, which takes any name and leaves the rest to graph.json."""
    return for_spreadsheet(_csv(chain([Edge._fields], _edge_rows(graph))).encode())


def write_edge_list(graph: Graph) -> str:
    """Every field of every edge, and a row with no target for each isolated variable."""
    require_names(graph, "An edge list", unfit=_UNFIT)
    linked = {name for edge in graph for name in edge[:2]}
    blank = [""] * (len(Edge._fields) - 1)
    rows = chain(
        _edge_rows(graph),
        ((as_cell(name), *blank) for name in graph.variables if name not in linked),
    )
    return _csv(chain([_COLUMNS], ((*row, graph.graph_class) for row in rows)))


def write_adjacency(graph: Graph) -> str:
    """`Graph.to_adjacency`, with both axes named in the corner, and `NA` for NaN."""
    if len({0, *(edge.lag for edge in graph)}) * len(graph.variables) ** 2 > _MOST_CELLS:
        raise InputError(f"The table would have over {_MOST_CELLS:,} cells. Export an edge list.")
    table = graph.to_adjacency()
    rows = (
        [as_cell(cause), *({0: "0", 1: "1"}.get(cell, "NA") for cell in cells.tolist())]
        for cause, cells in zip(table.index, table.to_numpy(), strict=True)
    )
    return _csv(chain([[_CORNER, *map(as_cell, graph.variables)]], rows))


def read_edge_list(text: str) -> Graph | None:
    """The graph under the first line that is a header, or None if no line near the top is."""
    if text.startswith(_CORNER):
        raise InputError("It is an adjacency table, which lacks the kinds. Export an edge list.")
    lines = io.StringIO(text, newline="")
    for above, line in zip(range(1, 21), lines, strict=False):
        for separator, header in _headers(line):
            for ends in _END_COLUMNS:
                if set(ends) <= set(header):
                    renamed = dict(zip(ends, _END_COLUMNS[0], strict=True))
                    fields = [renamed.get(name, name) for name in header]
                    _refuse_misspelt(fields)
                    rows = csv.DictReader(lines, fields, restval="", delimiter=separator)
                    return _graph_of(rows, above)
    return None


def refuse_misspelt_header(text: str) -> None:
    """Name the typo, if the first line was meant to head an edge list."""
    for _, header in _headers(io.StringIO(text, newline="").readline()):
        _refuse_misspelt(header)


def _edge_rows(graph: Graph) -> Iterator[tuple[object, ...]]:
    shown = {name: as_cell(name) for name in graph.variables}
    return ((shown[edge.source], shown[edge.target], *edge[2:]) for edge in graph)


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _headers(line: str) -> Iterator[tuple[str, list[str]]]:
    for separator in ",;\t|":
        cells = next(csv.reader([line[:10_000]], delimiter=separator), [])
        yield separator, [cell.strip().lower() for cell in cells]


def _refuse_misspelt(header: list[str]) -> None:
    """Other columns are ignored, but a misspelt `kind` would make every edge an arrow."""
    missing = [name for name in Edge._fields if name not in header]
    for name in header:
        alike = [one for one in missing if one[0] == name[:1] and abs(len(one) - len(name)) < 2]
        if name not in _COLUMNS and get_close_matches(name, alike, cutoff=0.75):
            raise unknown("column", name, alike)


def _graph_of(rows: "csv.DictReader[str]", lines_above: int) -> Graph:
    variables: dict[str, None] = {}
    edges: dict[Edge, None] = {}
    stated = None
    for row in rows:
        where = f"Line {lines_above + rows.line_num}"
        if any(row.get(None) or ()):
            raise InputError(f"{where} has more cells than the header. Quote names with commas.")
        source, target = from_cell(row["source"]), from_cell(row["target"])
        if target and not source:
            raise InputError(f"{where} has a target but no source.")
        variables.update(dict.fromkeys(filter(None, (source, target))))
        stated = row.get("graph_class", "").strip().lower() or stated
        if target:
            kind = next(filter(is_kind, (row.get(name, "") for name in _KIND_COLUMNS)), "")
            fields = {"kind": kind, **row}
            edges[canonical(edge_of(source, target, ENDS["directed"], fields, where))] = None
    return Graph(variables, edges, stated)  # type: ignore[arg-type]
