"""A representation as one HTML file: its evidence, graph, course in time, and looks."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causal_tasks.graph.drawing import to_svg
from causal_tasks.report.page import render_plain_page
from causal_tasks.representation.result import Representation

_ROWS_SHOWN = 150
_WIDTH, _HEIGHT = 1050, 56
_LEVELS = (-2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0)
_SENSORS_NAMED = 4


def render_html(hidden: Representation) -> str:
    doubted = {name for note in hidden.notes if note.is_doubt for name in note.variables}
    return render_plain_page(
        "factors.html",
        hidden=hidden,
        doubts=[note for note in hidden.notes if note.is_doubt],
        remarks=[note for note in hidden.notes if not note.is_doubt],
        doubted=doubted,
        picture=to_svg(hidden.graph),
        courses=_courses(hidden),
        size=(_WIDTH, _HEIGHT),
        rows_shown=min(_ROWS_SHOWN, len(hidden.factors)),
        levels=_LEVELS,
        looks={name: _look(hidden, name) for name in hidden.factors.columns},
    )


def _courses(hidden: Representation) -> list[dict[str, Any]]:
    """Each column's line over the first rows, with a dot where it was intervened on."""
    targets, courses = hidden.targets.head(_ROWS_SHOWN), []
    across = np.linspace(4, _WIDTH - 4, len(targets)).round(1)
    for name, column in [*hidden.factors.items(), *hidden.untouched.items()]:
        values = column.head(_ROWS_SHOWN).to_numpy()
        down = (_HEIGHT / 2 - values.clip(-3, 3) * (_HEIGHT / 6 - 1)).round(1)
        target = name if name in targets else str(name).rpartition("_")[0]
        is_set = targets[target].to_numpy(bool) if target in targets else False
        is_known = ~np.isnan(down)
        points = np.column_stack([across, down])
        line = " ".join(f"{x},{y}" for x, y in points[is_known])
        courses.append({"name": name, "line": line, "dots": points[is_known & is_set].tolist()})
    return courses


def _look(hidden: Representation, name: str) -> list[str]:
    """Frames as the factor goes through the levels, or else the sensors that it moves most."""
    code = pd.DataFrame(0.0, range(len(_LEVELS)), hidden.factors.columns)
    code[name] = _LEVELS
    observed, coder = hidden.decode(code), hidden.coder
    if isinstance(observed, pd.DataFrame):
        moves = (observed.loc[_LEVELS.index(1)] - observed.loc[_LEVELS.index(-1)]) / 2
        largest = np.argsort(-np.abs(moves.to_numpy() / coder.projection.scale))[:_SENSORS_NAMED]
        return [f"{moves.index[at]} {moves.iloc[at]:+.3g}" for at in largest]
    shades = (observed - coder.layout.darkest) / (coder.layout.brightest - coder.layout.darkest)
    return [_png(frame) for frame in shades]


def _png(shades: NDArray[np.float64]) -> str:
    from PIL import Image

    if shades.ndim == 3:
        shades = np.moveaxis(shades, 0, -1) if shades.shape[0] < shades.shape[2] else shades
        shades = shades[..., :3] if shades.shape[2] in (3, 4) else shades.mean(axis=2)
    content = io.BytesIO()
    picture = Image.fromarray((255 * shades).round().astype(np.uint8))
    picture.thumbnail((96, 96))
    picture.save(content, "PNG")
    return f"data:image/png;base64,{b64encode(content.getvalue()).decode()}"
