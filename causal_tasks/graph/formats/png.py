"""The SVG drawing as pixels."""

import re
from math import sqrt
from pathlib import Path

import matplotlib
import resvg_py

from causal_tasks.errors import InputError
from causal_tasks.graph.drawing import to_svg
from causal_tasks.graph.graph import Graph

_SHARPEST, _LEAST_LEGIBLE = 2.0, 0.6
_MOST_PIXELS, _LONGEST_SIDE = 64_000_000, 30_000
# matplotlib ships this font, so a machine needs none. It is wider than the one the boxes expect.
_STYLE = 'text { font-family: "DejaVu Sans" } .node text { font-size: 12.3px }'


def write_png(graph: Graph) -> bytes:
    """See `Graph.to_png`."""
    svg = to_svg(graph)
    width, height = map(int, re.findall(r'(?:width|height)="(\d+)"', svg[: svg.index(">")]))
    zoom = min(_SHARPEST, sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    if zoom < _LEAST_LEGIBLE:
        raise InputError(
            f"The drawing is {width:,} by {height:,} pixels, too large for a legible PNG. "
            "Export it as SVG, or open the run's report."
        )
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return resvg_py.svg_to_bytes(
        svg,
        zoom=zoom,
        background="#fff",
        style_sheet=_STYLE,
        font_files=[str(font)],
        skip_system_fonts=svg.isascii(),  # they only serve the scripts that DejaVu lacks
    )
