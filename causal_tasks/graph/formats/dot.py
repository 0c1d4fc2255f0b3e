"""Graphviz's DOT, where the marks at an edge's ends give its kind."""

import re
from html import unescape

from causal_tasks.errors import unknown
from causal_tasks.graph.drawing import LOOKS
from causal_tasks.graph.formats.assembly import assemble
from causal_tasks.graph.formats.fields import (
    ENDS,
    Ends,
    Mark,
    caption,
    edge_of,
    ends_of,
    fields_of,
    is_set,
)
from causal_tasks.graph.formats.limits import require_names
from causal_tasks.graph.formats.statements import Link, Statements
from causal_tasks.graph.graph import Edge, Graph

_SHAPES: dict[Mark, str] = {"tail": "none", "arrow": "normal", "circle": "odot"}
_MARKED_ENDS = {"forward": (0, 1), "back": (1, 0), "both": (1, 1), "none": (0, 0)}
_ARROW_SHAPES = ("normal", "vee", "open", "empty", "halfopen", "inv", "invempty", "invdot")
_OTHER_SHAPES = ("invodot", "tee", "box", "crow", "diamond", "ediamond", "curve", "icurve")
_SHAPE = re.compile(f"(?:[oe]?[lr]?(?:{'|'.join(_ARROW_SHAPES + _OTHER_SHAPES)}|dot|none)){{1,4}}")


def write_dot(graph: Graph) -> str:
    """See `Graph.to_dot`."""
    require_names(graph, "DOT", unfit="[\x00\ud800-\udfff]")
    # DoWhy needs a graph with no name, and joins the lines, so each ends in a semicolon.
    lines = [
        f"graph [rankdir=LR, graph_class={graph.graph_class}]",
        'node [shape=box, style=rounded, fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=10]',
        *map(_node, graph.variables),
    ]
    for edge in graph:
        source, target = _quoted(edge.source), _quoted(edge.target)
        lines.append(f"{source} -> {target}{_listed(_attributes(edge))}")
        if edge.kind != "directed":
            # A program that ignores the marks then finds a cycle, and never a false arrow.
            lines.append(f"{target} -> {source} [dir=none, style=invis, constraint=false]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def read_dot(found: Statements) -> Graph:
    """Invisible edges only steer a layout, so they are left out."""
    nodes = {
        name: {**fields, "label": unescape(fields.get("label", "").replace(r"\N", name))}
        for name, fields in found.nodes.items()
    }
    edges = (
        _edge(link)
        for link in found.links
        if "invis" not in link.attributes.get("style", "")
        and not is_set(link.attributes.get("mirror"))
    )
    return assemble(nodes, edges, found.attributes.get("graph_class"))


def _node(name: str) -> str:
    # Graphviz would decode `&amp;` in a name, and show a number for one that starts with `%`.
    label = {"label": name.replace("&", "&amp;")} if re.search("^%|&", name) else {}
    return _quoted(name) + _listed(label)


def _attributes(edge: Edge) -> dict[str, str]:
    attributes = {}
    if edge.kind == "undirected":
        attributes["dir"] = "none"
    elif edge.kind != "directed":
        tail, head = (_SHAPES[mark] for mark in ENDS[edge.kind])
        attributes |= {"dir": "both", "arrowtail": tail, "arrowhead": head}
    if edge.kind != "directed":
        attributes["color"] = LOOKS[edge.kind].colour
    if LOOKS[edge.kind].dashes:
        attributes["style"] = "dashed"
    if words := caption(edge):
        attributes["label"] = words
    # To Graphviz, `weight` is how hard the layout pulls on an edge.
    return attributes | {
        "beta" if field == "weight" else field: str(value)
        for field, value in fields_of(edge).items()
        if field != "kind" and (field != "lag" or value)
    }


def _listed(attributes: dict[str, str]) -> str:
    pairs = ", ".join(f"{key}={_quoted(value)}" for key, value in attributes.items())
    return f" [{pairs}]" if pairs else ""


def _quoted(text: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n").replace("\r", r"\r")
    return f'"{escaped}"'


def _edge(link: Link) -> Edge:
    fields = link.attributes
    # An edge with a `kind` came from `to_networkx`, where `weight` is the effect.
    weight = fields.get("beta", fields.get("weight") if "kind" in fields else None)
    return edge_of(link.left, link.right, _ends(link), {**fields, "weight": weight})


def _ends(link: Link) -> Ends:
    if link.arrow not in ("->", "--"):
        return ends_of(link.arrow)
    direction = link.attributes.get("dir") or ("forward" if link.arrow == "->" else "none")
    if direction.lower() not in _MARKED_ENDS:
        raise unknown("dir", direction, _MARKED_ENDS)
    tail, head = (
        _mark(link.attributes.get(end) or "normal") if is_marked else "tail"
        for end, is_marked in zip(
            ("arrowtail", "arrowhead"), _MARKED_ENDS[direction.lower()], strict=True
        )
    )
    return tail, head


def _mark(shape: str) -> Mark:
    if not _SHAPE.fullmatch(shape.lower()):
        raise unknown("arrow shape", shape, (*_SHAPES.values(), *_ARROW_SHAPES, *_OTHER_SHAPES))
    marks: dict[str, Mark] = {"none": "tail", "odot": "circle", "dot": "circle"}
    return marks.get(shape.lower(), "arrow")
