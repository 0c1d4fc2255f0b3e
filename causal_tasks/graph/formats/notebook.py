"""A graph as HTML for a notebook's cell."""

from html import escape
from itertools import islice
from uuid import uuid4

from causal_tasks.graph.drawing import to_svg
from causal_tasks.graph.graph import Graph

_MOST_VARIABLES, _MOST_EDGES = 150, 300
_MOST_LISTED = 20


def is_drawn(graph: Graph) -> bool:
    """Whether it is small enough to lay out at once and to read in a cell."""
    return len(graph.variables) <= _MOST_VARIABLES and graph.edge_count <= _MOST_EDGES


def graph_html(graph: Graph) -> str:
    """The picture, or for a large graph its size and first edges."""
    if not is_drawn(graph):
        return paragraph(
            f"A graph of {len(graph.variables):,} variables and {graph.edge_count:,} edges is too "
            "large to draw here. Its to_svg() draws it whole, and edges() gives a table."
        ) + bullets([str(edge) for edge in islice(graph, _MOST_LISTED)], graph.edge_count)
    # Cells share one page, and arrowheads vanish if their id leads to a cell that is hidden.
    prefix = f"g{uuid4().hex[:8]}-"
    svg = to_svg(graph).replace(' id="', f' id="{prefix}').replace('"url(#', f'"url(#{prefix}')
    return f'<div style="overflow: auto; max-height: 720px">{svg}</div>'


def paragraph(text: str) -> str:
    # These classes keep MathJax from reading the text between two dollar signs.
    return f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'


def bullets(lines: list[str], total: int) -> str:
    """The first few of `total` lines."""
    shown = lines[:_MOST_LISTED]
    if total > len(shown):
        shown.append(f"and {total - len(shown):,} more")
    items = "".join(f"<li>{escape(line)}</li>" for line in shown)
    return f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>' if shown else ""
