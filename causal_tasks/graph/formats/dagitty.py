"""The model code of dagitty, which its R package, its web page and pgmpy read."""

import re
from decimal import Decimal
from difflib import get_close_matches

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph.formats.assembly import assemble
from causal_tasks.graph.formats.fields import ENDS, Fields, edge_of, ends_of
from causal_tasks.graph.formats.limits import require_names, require_no_lags
from causal_tasks.graph.formats.statements import Attributes, Statements
from causal_tasks.graph.graph import ARROWS, Edge, Graph

_LATENT = ("latent", "unobserved", "l", "u")
_SELECTED = ("selected", "s")


def write_dagitty(graph: Graph) -> str:
    """See `Graph.to_dagitty`."""
    require_no_lags(graph, "dagitty")
    require_names(graph, "dagitty", unfit=r"[\x00-\x1f\x7f\ud800-\udfff]|\\\Z|^(node|graph)\Z")
    header, lines = graph.graph_class.replace("admg", "dag"), []
    if header == "pdag" and any("circle" in ENDS[edge.kind] for edge in graph):
        header, lines = "pag", ["graph_class=pdag"]  # dagitty has circles only in a PAG
    lines += [*map(_name, graph.variables), *map(_edge, graph)]
    return "\n".join([f"{header} {{", *lines, "}\n"])


def read_dagitty(found: Statements) -> Graph:
    """A MAG is read as a PAG without circles, since its arrows too may hide a confounder."""
    nodes = {name: _node(name, attributes) for name, attributes in found.nodes.items()}
    edges = (
        edge_of(left, right, ends_of(arrow), {**fields, "weight": fields.get("beta")})
        for left, arrow, right, fields in found.links
    )
    stated = {"mag": "pag", "pag": "pag"}.get(found.type)
    graph = assemble(nodes, edges, found.attributes.get("graph_class", stated))
    if (found.type, graph.graph_class) == ("pdag", "dag"):
        return Graph(graph.variables, graph, "pdag")
    return graph


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else _quoted(name)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '\\"') + '"'


def _edge(edge: Edge) -> str:
    # dagitty reads no exponents, and pgmpy no attribute but `beta`.
    beta = "" if edge.weight is None else f" [beta={Decimal(str(float(edge.weight))):f}]"
    return f"{_name(edge.source)} {ARROWS[edge.kind].replace('o', '@')} {_name(edge.target)}{beta}"


def _node(name: str, attributes: Attributes) -> Fields:
    if not attributes.keys().isdisjoint(_SELECTED):
        raise InputError(
            f"{name!r} is marked as selected, and a graph cannot say that rows were selected on "
            "a variable. Remove the mark to treat it as any other."
        )
    # dagitty takes any attribute, but a misspelt `latent` would make a confounder observed.
    for key in attributes.keys() - {*_LATENT}:
        if get_close_matches(key.lower(), _LATENT[:2], cutoff=0.8):
            raise unknown("attribute", key, _LATENT)
    return {"latent": not attributes.keys().isdisjoint(_LATENT)}
