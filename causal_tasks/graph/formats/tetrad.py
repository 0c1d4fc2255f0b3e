"""Tetrad's text format, which causal-learn also prints."""

import re

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph.formats.assembly import assemble
from causal_tasks.graph.formats.fields import edge_of, ends_of
from causal_tasks.graph.formats.limits import require_names, require_no_lags
from causal_tasks.graph.graph import ARROWS, Edge, Graph

OPENING = re.compile(r"^[ \t]*+Graph Nodes:[ \t\r]*$", re.MULTILINE | re.IGNORECASE)

_ARROWS = ARROWS | {"directed": "-->", "undirected": "---"}
_ARROW = re.compile(r"\s([-<o]-[->o])\s")
_HEADING = re.compile(r"(Graph [A-Za-z ]+|[A-Za-z ]{1,40} triples\b.*):", re.IGNORECASE)
_NODES, _EDGES, _ATTRIBUTES = "Graph Nodes", "Graph Edges", "Graph Attributes"


def write_tetrad(graph: Graph) -> str:
    """See `Graph.to_tetrad`."""
    require_no_lags(graph, "Tetrad's format")
    require_names(graph, "Tetrad's format", unfit=r"[\s;,\x00\ud800-\udfff]|^\(|^[-<o]-[->o]\Z")
    edges = (
        f"{number}. {edge.source} {_ARROWS[edge.kind]} {edge.target}\n"
        for number, edge in enumerate(graph, start=1)
    )
    return (
        f"{_NODES}:\n{';'.join(graph.variables)}\n\n{_EDGES}:\n{''.join(edges)}\n"
        f"{_ATTRIBUTES}:\ngraph_class: {graph.graph_class}\n"
    )


def read_tetrad(text: str) -> Graph:
    """A name in parentheses is latent. Sections on triples and scores are passed over."""
    sections: dict[str, list[tuple[int, str]]] = {}
    section: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if heading := _HEADING.fullmatch(line):
            if heading[1].title() == _NODES and _NODES in sections:
                raise InputError(f"Line {number} starts a second graph. Keep one in a file.")
            section = sections.setdefault(heading[1].title(), [])
        elif line:
            section.append((number, line))
    if _NODES not in sections or _EDGES not in sections:
        raise InputError(f"It needs the lines '{_NODES}:' and '{_EDGES}:', each standing alone.")
    listing = ";".join(line for _, line in sections[_NODES])
    # Older versions of Tetrad part the names with commas or spaces.
    separator = next((sign for sign in ";," if sign in listing), None)
    nodes = {}
    for name in filter(None, map(str.strip, listing.split(separator))):
        is_latent = name.startswith("(") and name.endswith(")")
        nodes[name[1:-1] if is_latent else name] = {"latent": is_latent}
    edges = [_edge(number, line, nodes) for number, line in sections[_EDGES]]
    attributes = dict(line.partition(": ")[::2] for _, line in sections.get(_ATTRIBUTES, []))
    return assemble(nodes, edges, attributes.get("graph_class"))


def _edge(number: int, line: str, nodes: dict[str, dict[str, bool]]) -> Edge:
    parts = _ARROW.split(re.sub(r"^\d+\.\s", "", line), maxsplit=1)
    if len(parts) < 3:
        raise InputError(f"Line {number} is not an edge like '1. a --> b'.")
    left, arrow, rest = map(str.strip, parts)
    # After the edge may come properties such as `dd nl`, and the shares of a bootstrap.
    words = rest.split(" ", 50)
    names = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    right = next((name for name in names if name in nodes), words[0])
    for name in (left, right):
        if name not in nodes:
            raise InputError(f"Line {number}: {unknown('variable', name, nodes)}")
    share = rest.partition(f"[{left} {arrow} {right}]:")[2].partition(";")[0]
    return edge_of(left, right, ends_of(arrow), {"confidence": share}, f"Line {number}")
