"""GraphML, as networkx, igraph, Gephi and yEd know it.

networkx refuses a file that mixes directed and undirected edges, and drops yEd's arrowheads, so
the XML is read here.
"""

from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph.drawing import NOT_IN_XML
from causal_tasks.graph.formats.assembly import assemble
from causal_tasks.graph.formats.fields import Ends, Mark, arcs_of, edge_of, is_set
from causal_tasks.graph.formats.limits import require_names
from causal_tasks.graph.graph import Edge, Graph

_KEYS = {
    "graph_class": ("graph", "string"),
    "kind": ("edge", "string"),
    "lag": ("edge", "int"),
    "weight": ("edge", "double"),
    "confidence": ("edge", "double"),
    "basis": ("edge", "string"),
    "mirror": ("edge", "boolean"),
}


def write_graphml(graph: Graph) -> str:
    """See `Graph.to_graphml`."""
    require_names(graph, "GraphML", unfit=NOT_IN_XML.pattern)
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for name, (owner, type_) in _KEYS.items():
        SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": type_})
    body = SubElement(root, "graph", edgedefault="directed")
    _add_data(body, {"graph_class": graph.graph_class})
    for name in graph.variables:
        SubElement(body, "node", id=name)
    for edge in graph:
        for source, target, fields in arcs_of(edge):
            _add_data(SubElement(body, "edge", source=source, target=target), fields)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def read_graphml(text: str) -> Graph:
    """An edge's kind is its `kind`, or else its arrowheads in yEd, or else its direction."""
    if "<!ENTITY" in text:
        raise InputError("It declares XML entities, which GraphML never needs. Remove them.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"It is not well-formed XML: {error}.") from None
    graphs = root.findall("{*}graph")
    if len(graphs) != 1:
        raise InputError(f"It is XML with {len(graphs)} graphs, and GraphML with one is needed.")
    if root.find(".//{*}hyperedge") is not None:
        raise InputError("It has hyperedges. Write each as edges between two variables.")
    keys = _Keys(root)
    nodes: dict[str, dict[str, Any]] = {}
    for node in root.iterfind(".//{*}node"):
        if node.find("{*}graph") is None:  # one that holds a graph only groups others
            fields, drawn = keys.fields(node, "node"), node.findtext("{*}data/*/{*}NodeLabel", "")
            label = drawn.strip() or fields.get("name") or fields.get("label")
            nodes[node.get("id", "")] = fields | {"label": label}
    edges = [
        _edge(edge, fields, body, nodes)
        for body in root.iterfind(".//{*}graph")
        for edge in body.iterfind("{*}edge")
        if not is_set((fields := keys.fields(edge, "edge")).get("mirror"))
    ]
    return assemble(nodes, edges, keys.fields(graphs[0], "graph").get("graph_class"))


class _Keys:
    """The names and defaults of a file's fields."""

    _USED = frozenset({*_KEYS, "name", "label", "latent", "observed"})

    def __init__(self, root: Element) -> None:
        self._names: dict[str | None, str] = {}
        self._defaults: dict[tuple[str, str], str] = {}
        for key in root.iterfind("{*}key"):
            name = self._names[key.get("id")] = key.get("attr.name", key.get("id", "")).lower()
            if name in self._USED and (default := key.findtext("{*}default")):
                self._defaults[key.get("for", "all"), name] = default

    def fields(self, element: Element, owner: str) -> dict[str, Any]:
        defaults = {
            name: value for (of, name), value in self._defaults.items() if of in (owner, "all")
        }
        return defaults | {
            self._names.get(data.get("key"), data.get("key", "")): data.text
            for data in element.iterfind("{*}data")
            if data.text != "NaN"  # igraph's mark for a missing number
        }


def _add_data(element: Element, fields: Mapping[str, Any]) -> None:
    for key, value in fields.items():
        SubElement(element, "data", key=key).text = str(value).lower()


def _edge(
    edge: Element, fields: Mapping[str, Any], body: Element, nodes: Mapping[str, object]
) -> Edge:
    source, target = edge.get("source", ""), edge.get("target", "")
    for end in (source, target):
        if end not in nodes:
            raise unknown("node", end, nodes)
    default = body.get("edgedefault", "directed")
    if default not in ("directed", "undirected"):
        raise unknown("edgedefault", default, ("directed", "undirected"))
    is_directed = is_set(edge.get("directed", default == "directed"))
    ends: Ends = ("tail", "arrow" if is_directed else "tail")
    if (arrows := edge.find("{*}data/*/{*}Arrows")) is not None:
        ends = (_mark(arrows.get("source", "none")), _mark(arrows.get("target", "none")))
    return edge_of(source, target, ends, fields)


def _mark(shape: str) -> Mark:
    return "tail" if shape == "none" else "circle" if "circle" in shape else "arrow"
