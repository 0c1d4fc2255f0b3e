"""A run as one HTML file that needs nothing else."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from math import isfinite
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from causal_tasks.graph import Edge, Graph, drawing
from causal_tasks.report.changes import COLUMNS, MOST_ROWS, change_cells, changes_headline
from causal_tasks.report.clusters import Overview, opening_overview
from causal_tasks.report.summary import SHAKY, SIGNS, strengths, summarise
from causal_tasks.report.wording import title_of
from causal_tasks.results import ColumnProfile, Run
from causal_tasks.results.changes import Changes

# Each is joined into one element, in this order.
_STYLES = ("page.css", "graph.css", "table.css")
_PLAIN_STYLES = (*_STYLES, "factors.css")
_SCRIPTS = (
    "elements.js",
    "table.js",
    "viewport.js",
    "graph.js",
    "finder.js",
    "explorer.js",
    "atlas.js",
    "clusters.js",
    "page.js",
)
# A clustered graph up to this size can also be seen whole.
_MOST_WHOLE_VARIABLES, _MOST_WHOLE_EDGES = 500, 3000

_BASES = {
    "collider": "Two otherwise independent causes meet here",
    "propagation": "Follows from other arrows",
    "non-gaussian": "The noise is independent only this way round",
    "nonlinear": "A curve with independent noise fits only this way round",
    "variance": "The noises have equal variances only this way round",
    "time": "The cause comes earlier in time",
    "knowledge": "Your prior knowledge",
}


def render_html(run: Run) -> str:
    """The whole report. Its policy lets only its own script and style run, and fetches nothing."""
    graph = run.found.graph
    style, script = _joined(_STYLES), _joined(_SCRIPTS)
    template = _templates().get_template("page.html")
    overview = opening_overview(run)
    opening, emphasis = (
        (overview.drawn, overview.emphasis()) if overview else (graph, drawing.PLAIN)
    )
    return template.render(
        run=run,
        title=title_of(run),
        overview=overview,
        summary=summarise(run),
        picture=drawing.draw(opening, emphasis),
        inner_pictures=_inner_pictures(graph, overview) if overview else {},
        marks=drawing.marks(),
        legend=_legend(graph, drawing.PLAIN),
        cluster_legend=_legend(opening, emphasis),
        changes=run.changes and _change_records(run.changes),
        has_lags=any(edge.lag for edge in graph),
        settings=_settings(run),
        stages={name: f"{seconds:,.3f} s" for name, seconds in run.stage_seconds.items()},
        records=_records(run) | {"clusters": overview and _cluster_records(graph, overview)},
        style=style,
        script=script,
        policy=f"{_policy(style)}; script-src {_digest(script)}",
    )


def render_plain_page(template: str, **values: Any) -> str:
    """A page in the report's style, with no script."""
    style = _joined(_PLAIN_STYLES)
    return _templates().get_template(template).render(style=style, policy=_policy(style), **values)


def _policy(style: str) -> str:
    return (
        f"default-src 'none'; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def _change_records(changes: Changes) -> dict[str, Any]:
    rows = list(map(change_cells, changes.edges[:MOST_ROWS]))
    return {"headline": changes_headline(changes), "columns": COLUMNS, "rows": rows}


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates


def _joined(names: tuple[str, ...]) -> str:
    assets = files(__package__) / "assets"
    return "\n".join((assets / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _legend(graph: Graph, emphasis: drawing.Emphasis) -> list[tuple[str, str, str]]:
    return [
        (kind, drawing.sample(kind), emphasis.meaning(kind)) for kind in drawing.kinds_in(graph)
    ]


def _inner_pictures(graph: Graph, overview: Overview) -> dict[int | str, drawing.Drawing]:
    inside = drawing.Emphasis(unlinked="No links within the cluster")
    pictures: dict[int | str, drawing.Drawing] = {
        position: drawing.draw(part, inside)
        for position, part in enumerate(overview.insides(graph))
    }
    if len(graph.variables) <= _MOST_WHOLE_VARIABLES and graph.edge_count <= _MOST_WHOLE_EDGES:
        pictures["all"] = drawing.draw(graph)
    return pictures


def _settings(run: Run) -> dict[str, str]:
    return {
        name: value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, default=str)
        for name, value in run.settings.items()
        if value not in (None, [])
    }


def _records(run: Run) -> dict[str, Any]:
    """What the script needs. Variables and edges are in the order in which they are drawn."""
    graph, strength = run.found.graph, strengths(run)
    return {
        "graph": {
            "variables": graph.variables,
            "edges": [_edge_record(edge, strength.get(edge)) for edge in graph],
        },
        "columns": list(map(_column_record, run.data.columns)),
        "rows": run.data.rows,
        # The picture already shows which links lack a direction.
        "notes": [vars(note) for note in run.found.notes if note.kind != "undirected"],
        "signs": SIGNS,
        "shaky": SHAKY,
    }


def _cluster_records(graph: Graph, overview: Overview) -> dict[str, Any]:
    abstraction = overview.abstraction
    return {
        "list": [
            {"name": name, "variables": list(map(graph.index, members))}
            for name, members in abstraction.clusters.items()
        ],
        "bundles": [
            _known(edge._asdict() | {"links": links, "course": course})
            for edge, links, course in overview.bundles
        ],
        "drawn": {
            "variables": overview.drawn.variables,
            "edges": [_known(edge._asdict()) for edge in overview.drawn],
        },
        "tau": [
            {"cluster": name, "variable": variable, "weight": weight}
            for name, weights in (abstraction.tau or {}).items()
            for variable, weight in sorted(weights.items(), key=lambda term: -abs(term[1]))
            if weight
        ],
    }


def _edge_record(edge: Edge, strength: float | None) -> dict[str, Any]:
    basis = edge.basis and _BASES.get(edge.basis, edge.basis)
    if edge.kind != "directed":
        basis = drawing.LOOKS[edge.kind].meaning.capitalize()
    return _known(edge._asdict() | {"strength": strength, "basis": basis})


def _column_record(column: ColumnProfile) -> dict[str, Any]:
    return _known(vars(column))


def _known(record: dict[str, Any]) -> dict[str, Any]:
    """Leave out what is unknown, which keeps the page small and NaN out of its JSON."""
    return {
        key: value
        for key, value in record.items()
        if value is not None and (not isinstance(value, float) or isfinite(value))
    }
