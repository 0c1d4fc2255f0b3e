"""A Mermaid flowchart, which GitHub and many wikis draw from Markdown."""

import re

from causal_tasks.graph.drawing import LOOKS
from causal_tasks.graph.formats.fields import caption
from causal_tasks.graph.graph import Edge, EdgeKind, Graph

_LINKS: dict[EdgeKind, str] = {
    "directed": "-->",
    "undirected": "---",
    "bidirected": "<-.->",
    "partial": "-.->",
    "selection": "--o",
    "unknown": "o-.-o",
}
# A label is read as Markdown, HTML and LaTeX, so only letters and what parts words stay bare.
_NOT_PLAIN = re.compile(r"[^\w ]|(?<![^\W_])[_ ]|[_ ](?![^\W_])|(?<=direction) ")


def write_mermaid(graph: Graph) -> str:
    """See `Graph.to_mermaid`."""
    nodes = (f'v{number}("{_text(name)}")' for number, name in enumerate(graph.variables))
    lines = [*nodes, *(_link(graph, edge) for edge in graph)]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _link(graph: Graph, edge: Edge) -> str:
    left, right = graph.index(edge.source), graph.index(edge.target)
    if edge.kind == "selection":  # a lone circle can only be at the end
        left, right = right, left
    # Mermaid cannot draw a circle at one end and an arrowhead at the other.
    meaning = LOOKS[edge.kind].meaning if edge.kind == "partial" else ""
    words = ", ".join(filter(None, (meaning, caption(edge))))
    label = f'|"{words}"|' if words else ""
    return f"v{left} {_LINKS[edge.kind]}{label} v{right}"


def _text(name: str) -> str:
    return _NOT_PLAIN.sub(lambda letter: f"#{ord(letter[0])};", name) or " "
