"""A graph as SVG: a picture that stands alone, and the pieces from which a page builds its own.

Looks are set by attributes, never by `style`, so they survive a Content-Security-Policy and a
page's style sheet can override them.
"""

import re
from collections.abc import Mapping
from html import escape
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from causal_tasks.graph.graph import Edge, EdgeKind, Graph
from causal_tasks.graph.layout import BOX_HEIGHT, Box, Point, Route, lay_out

_FONT = 'font-family="Helvetica, Arial, sans-serif" font-size="14"'
_INK, _FAINT_INK = "#17212e", "#5b6878"
_MARGIN = 16
_PADDING = 9
_NARROWEST_BOX = 44
_WIDEST_LABEL = 200
_CAPTION_SIZE, _CAPTION_ROW = 11, 14
_LEGEND_ROW, _LEGEND_WIDTH = 22, 440
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Look(NamedTuple):
    """How one kind of edge is drawn. Marks and dashes tell the kinds apart without colour."""

    meaning: str
    colour: str
    start: str = ""
    end: str = ""
    dashes: str = ""


LOOKS: dict[EdgeKind, Look] = {
    "directed": Look("causes", "#52637a", end="arrow"),
    "undirected": Look("linked, direction not settled", "#c2700a"),
    "bidirected": Look("share a hidden cause", "#8a4bc2", "arrow", "arrow", "6 4"),
    "partial": Look("causes, or shares a hidden cause", "#0b8585", "circle", "arrow"),
    "selection": Look("is caused by, or linked by how rows were selected", "#55801c", "circle"),
    "unknown": Look("linked, in a way that is unclear", "#c73e55", "circle", "circle", "2 3"),
}
_MARKS = {
    "arrow": '<path d="M1 1.8 10 6 1 10.2z" fill="{colour}"/>',
    "circle": '<circle cx="6" cy="6" r="3.4" fill="#fff" stroke="{colour}" stroke-width="1.4"/>',
}


class Drawing(NamedTuple):
    """SVG elements that fill `width` by `height`, and need `marks()` in the same document.

    The groups `.edges` and `.nodes` have one child for each edge and each variable, in the
    graph's order.
    """

    width: int
    height: int
    elements: str


class Emphasis(NamedTuple):
    """Captions under the names, the thickness of lines, and other wording."""

    captions: Mapping[str, str] = {}
    thickness: Mapping[Edge, float] = {}
    meanings: Mapping[EdgeKind, str] = {}
    unlinked: str = "No links"

    def meaning(self, kind: EdgeKind) -> str:
        return self.meanings.get(kind, LOOKS[kind].meaning)


PLAIN = Emphasis()


def to_svg(graph: Graph, emphasis: Emphasis = PLAIN) -> str:
    """A standalone picture of a graph, with a legend unless every edge is a plain arrow.

    >>> to_svg(Graph.parse("rain -> mud")).count('class="node"')
    2
    """
    width, height, elements = draw(graph, emphasis)
    kinds = kinds_in(graph)
    if kinds and kinds != ["directed"]:
        for kind in kinds:
            elements += (
                f'<g transform="translate({_MARGIN} {height})" {_FONT}>{sample(kind)}'
                f'<text x="52" y="11" font-size="12" fill="{_FAINT_INK}">'
                f"{emphasis.meaning(kind)}</text></g>"
            )
            height += _LEGEND_ROW
        width, height = max(width, _LEGEND_WIDTH), height + _MARGIN // 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img"><title>Causal graph</title>{marks()}'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{elements}</svg>'
    )


def draw(graph: Graph, emphasis: Emphasis = PLAIN) -> Drawing:
    """Lay a graph out and draw it."""
    labels = [_shortened(name) for name in graph.variables]
    captions = [emphasis.captions.get(name, "") for name in graph.variables]
    texts = (
        max(_text_width(label), _text_width(caption) * _CAPTION_SIZE / 14)
        for label, caption in zip(labels, captions, strict=True)
    )
    widths = [max(round(text) + 2 * _PADDING, _NARROWEST_BOX) for text in texts]
    layout = lay_out(graph, widths, BOX_HEIGHT + _CAPTION_ROW * any(captions))
    edges = "".join(
        _edge(edge, layout.routes[edge], emphasis.thickness.get(edge)) for edge in graph
    )
    nodes = "".join(
        _node(name, label, caption, layout.boxes[name])
        for name, label, caption in zip(graph.variables, labels, captions, strict=True)
    )
    caption = ""
    if layout.shelf is not None:
        caption = (
            f'<text x="11" y="{layout.shelf - 9:.0f}" font-size="12">{emphasis.unlinked}</text>'
        )
    return Drawing(
        round(layout.width) + 2 * _MARGIN,
        round(layout.height) + 2 * _MARGIN,
        f'<g transform="translate({_MARGIN} {_MARGIN})" {_FONT} fill="{_FAINT_INK}">{caption}'
        f'<g class="edges" fill="none" stroke-width="1.4" text-anchor="middle">{edges}</g>'
        f'<g class="nodes" fill="{_INK}" text-anchor="middle">{nodes}</g></g>',
    )


def marks() -> str:
    """The definitions of the arrowheads and circles."""
    markers = (
        f'<marker id="{kind}-{mark}" markerWidth="12" markerHeight="12" refX="9.6" refY="6" '
        'markerUnits="userSpaceOnUse" orient="auto-start-reverse">'
        f"{_MARKS[mark].format(colour=look.colour)}</marker>"
        for kind, look in LOOKS.items()
        for mark in _MARKS
        if mark in (look.start, look.end)
    )
    return f"<defs>{''.join(markers)}</defs>"


def kinds_in(graph: Graph) -> list[EdgeKind]:
    """The kinds of edge that a legend must explain."""
    present = {edge.kind for edge in graph}
    return [kind for kind in LOOKS if kind in present]


def sample(kind: EdgeKind) -> str:
    """A short edge for a legend, 44 wide and 14 high."""
    return f'<g fill="none" stroke-width="1.4">{_line(kind, "M2 7H42")}</g>'


def _node(name: str, label: str, caption: str, box: Box) -> str:
    x, y, width, height = box
    words = f'<text y="{-2 if caption else 5}">{_text(label)}</text>'
    if caption:
        words += (
            f'<text y="13" font-size="{_CAPTION_SIZE}" fill="{_FAINT_INK}">{_text(caption)}</text>'
        )
    return (
        f'<g class="node" transform="translate({x:.0f} {y:.0f})"><title>{_text(name)}</title>'
        f'<rect x="{-width / 2:g}" y="{-height / 2:g}" width="{width:g}" height="{height:g}" '
        f'rx="6" fill="#f1f5fb" stroke="#9fb0c7"/>{words}</g>'
    )


def _edge(edge: Edge, route: Route, thickness: float | None) -> str:
    path, (x, y) = _loop(route) if edge.source == edge.target else _curve(route)
    label = ""
    if edge.lag:
        label = (
            f'<text x="{x:.0f}" y="{y + 3:.0f}" font-size="11" fill="{LOOKS[edge.kind].colour}" '
            f'stroke="#fff" stroke-width="5" paint-order="stroke">lag {edge.lag}</text>'
        )
    # A thick line is paler, so that its arrowhead still stands out.
    weight = f' stroke-width="{thickness:.1f}" stroke-opacity="0.6"' if thickness else ""
    return f'<g class="edge"{weight}>{_line(edge.kind, path)}{label}</g>'


def _line(kind: EdgeKind, path: str) -> str:
    look = LOOKS[kind]
    start = f' marker-start="url(#{kind}-{look.start})"' if look.start else ""
    end = f' marker-end="url(#{kind}-{look.end})"' if look.end else ""
    dashes = f' stroke-dasharray="{look.dashes}"' if look.dashes else ""
    return f'<path d="{path}" stroke="{look.colour}"{start}{end}{dashes}/>'


def _curve(route: Route) -> tuple[str, Point]:
    """A path that is straight in columns and bends between them, and the place for its label."""
    points = [(round(x), round(y)) for x, y in route]
    steps = ["M{} {}".format(*points[0])]
    for (x0, y0), (x1, y1) in pairwise(points):
        if y0 == y1:
            if steps[-1][0] == "H":
                steps.pop()
            steps.append(f"H{x1}")
        else:
            middle = (x0 + x1) // 2
            steps.append(f"C{middle} {y0} {middle} {y1} {x1} {y1}")
    (x0, y0), (x1, y1) = points[1:3]
    return "".join(steps), ((x0 + x1) / 2, (y0 + y1) / 2)


def _loop(route: Route) -> tuple[str, Point]:
    (left, y), _, (right, top), _ = route
    path = f"M{left:.0f} {y:.0f}V{top + 7:.0f}q0 -7 7 -7H{right - 7:.0f}q7 0 7 7V{y:.0f}"
    return path, ((left + right) / 2, top - 1)


def _text(name: str) -> str:
    return escape(NOT_IN_XML.sub("\ufffd", name))


def _shortened(name: str) -> str:
    """Cut from the middle, since long names often differ only at their ends."""
    if _text_width(name) <= _WIDEST_LABEL:
        return name

    def fitting(letters: str) -> int:
        return sum(total < _WIDEST_LABEL / 2 - 7 for total in accumulate(map(_width, letters)))

    return f"{name[: fitting(name)]}…{name[len(name) - fitting(name[::-1]) :]}"


def _text_width(text: str) -> float:
    return sum(map(_width, text))


def _width(letter: str) -> float:
    """In pixels of DejaVu Sans, the widest font that is likely to stand in for Helvetica."""
    if combining(letter):
        return 0
    if east_asian_width(letter) in "WF" or letter in "MWm@%…":
        return 14.5
    if letter in "ijltfrI.,:;'|!()[]/- ":
        return 5
    if letter in "w#&+<=>^~" or (letter.isupper() and not letter.isascii()):
        return 11.7
    if letter.isupper():
        return 10.2
    return 8.6 if letter.isascii() else 9.4
