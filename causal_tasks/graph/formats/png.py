"""The SVG drawing as pixels."""

import re
from collections.abc import Iterator
from contextlib import suppress
from math import sqrt
from pathlib import Path
from warnings import warn

import matplotlib
import resvg_py
from matplotlib.ft2font import FT2Font

from causal_tasks.errors import InputError, listed
from causal_tasks.graph.drawing import to_svg
from causal_tasks.graph.graph import Graph

_SHARPEST, _LEAST_LEGIBLE = 2.0, 0.6
_MOST_PIXELS, _LONGEST_SIDE = 64_000_000, 30_000
# matplotlib ships this font, so a machine needs none.
_STYLE = 'text { font-family: "DejaVu Sans" }'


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
    return resvg_py.svg_to_bytes(
        svg,
        zoom=zoom,
        background="#fff",
        style_sheet=_STYLE,
        font_files=_fonts_for(graph.variables),
        skip_system_fonts=True,
    )


def _fonts_for(names: tuple[str, ...]) -> list[str]:
    """DejaVu, and such of the machine's fonts as have the letters that it lacks."""
    lacking = {"a", *filter(str.isprintable, "".join(names))}
    chosen = []
    for path in _fonts():
        with suppress(OSError, RuntimeError):  # a font that cannot be read
            font = FT2Font(path)
            if found := {letter for letter in lacking if font.get_char_index(ord(letter))}:
                chosen.append(path)
                lacking -= found
        if not lacking:
            return chosen
    warn(
        f"No installed font has the letters of {listed(n for n in names if lacking & set(n))}, so "
        "the PNG shows boxes for them. Install one, such as Noto, or export as SVG.",
        stacklevel=4,
    )
    return chosen


def _fonts() -> Iterator[str]:
    yield str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    from matplotlib.font_manager import findSystemFonts  # importing it scans the machine

    # This font of macOS has only a placeholder for each letter.
    yield from (path for path in sorted(findSystemFonts()) if "LastResort" not in path)
