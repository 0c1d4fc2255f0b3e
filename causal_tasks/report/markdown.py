"""A run as Markdown, for Prefect's artifacts."""

import re
from base64 import b64encode
from heapq import heapify, heappop, heappush

from causal_tasks.graph import Graph
from causal_tasks.graph.drawing import PLAIN, Emphasis, to_svg
from causal_tasks.graph.layers import neighbours
from causal_tasks.report.clusters import MOST_LEGIBLE, opening_overview, overview_of
from causal_tasks.report.summary import Entry, Summary, summarise
from causal_tasks.report.wording import counted, title_of
from causal_tasks.results import Run

# A picture in Markdown cannot be zoomed, so it holds only as much as stays legible.
_MOST_EDGES = 120
_MOST_NOTES = 20
_MARKUP = re.compile(
    r"(?P<address>(?<![\w.+:/@-])[\w.+:/@-]*?(?:://|www\.|\w@|@\w)[\w.+:/@-]*)"
    r"|[\\`*_\[\]<>|~&#!$]|^[-+=:]|(?<=\d)[.)](?= |$)",
    re.IGNORECASE,
)


def escape_markdown(text: str) -> str:
    r"""Make text safe for one line or table cell of Markdown.

    An address becomes code, since some renderers link it however it is escaped.

    >>> print(escape_markdown("<b> | *x*\nwww.example.org"))
    \<b\> \| \*x\* `www.example.org`
    """
    return _MARKUP.sub(
        lambda found: f"`{found[0]}`" if found["address"] else f"\\{found[0]}",
        " ".join(text.split()),
    )


def summary_markdown(run: Run) -> str:
    """The findings and doubts of a run."""
    summary = summarise(run)
    blocks = [
        f"# {escape_markdown(title_of(run))}",
        f"**{escape_markdown(summary.headline)}**",
        escape_markdown(" ".join(summary.method)),
        escape_markdown(summary.clusters),
        *_doubts(summary),
    ]
    for title, measure, entries in summary.rankings:
        blocks += [f"## {title}", escape_markdown(measure), bullets(list(map(_words, entries)))]
    for title, notes in (("Set aside", summary.set_aside), ("About the data", summary.remarks)):
        if notes:
            blocks += [f"## {title}", bullets(notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def answers_markdown(run: Run) -> str:
    """Each question of the config, with its answer."""
    blocks = []
    for answer in run.answers:
        blocks += [
            f"## {escape_markdown(answer.question)}",
            f"**{escape_markdown(answer.headline)}**",
            bullets([f"{label}: {text}" for label, text in answer.facts.items()]),
        ]
    return "\n\n".join(blocks) + "\n"


def doubts_markdown(run: Run) -> str:
    """The doubts alone."""
    return "\n\n".join(filter(None, _doubts(summarise(run)))) + "\n"


def _doubts(summary: Summary) -> list[str]:
    listing = bullets(summary.doubts) or "The checks raised no doubt."
    return ["## Doubts", listing, escape_markdown(summary.caveat)]


def picture_markdown(run: Run) -> str:
    """The graph as an embedded image; of a large graph, its clusters or else its core."""
    graph = run.found.graph
    if len(graph.variables) > MOST_LEGIBLE and opening_overview(run):
        return cluster_picture_markdown(run)
    shown = _core(graph)
    picture = image("Causal graph", shown)
    if len(shown.variables) == len(graph.variables):
        return f"{picture}\n"
    return (
        f"{picture}\n\nThis shows {len(shown.variables):,} of the {len(graph.variables):,} "
        f"variables, gathered around the most linked, and the {shown.edge_count:,} of "
        f"{graph.edge_count:,} links that run between them. The report has the whole graph.\n"
    )


def cluster_picture_markdown(run: Run) -> str:
    """The graph between the clusters as an embedded image, or a line saying there are none."""
    overview = overview_of(run)
    if overview is None:
        return "This run has no clusters.\n"
    picture = image("Graph between clusters", overview.drawn, overview.emphasis())
    variables = counted(len(overview.home), "variable")
    clusters = counted(len(overview.abstraction.clusters), "cluster")
    words = [
        f"This shows {variables} in {clusters}.",
        overview.caption(),
        "In the report, a click opens a cluster.",
    ]
    return f"{picture}\n\n{' '.join(filter(None, words))}\n"


def image(title: str, graph: Graph, emphasis: Emphasis = PLAIN) -> str:
    encoded = b64encode(to_svg(graph, emphasis).encode()).decode()
    return f"![{title}](data:image/svg+xml;base64,{encoded})"


def _core(graph: Graph) -> Graph:
    """Grow from the most linked variable, always to the most linked neighbour, until full."""
    if len(graph.variables) <= MOST_LEGIBLE and graph.edge_count <= _MOST_EDGES:
        return graph
    linked = neighbours(graph)
    waiting = [(True, -len(others), variable) for variable, others in enumerate(linked)]
    heapify(waiting)
    kept: set[int] = set()
    pairs = 0
    while waiting and len(kept) < MOST_LEGIBLE:
        variable = heappop(waiting)[-1]
        if variable in kept:
            continue
        pairs += len(kept.intersection(linked[variable]))
        if pairs > _MOST_EDGES:
            break
        kept.add(variable)
        for other in linked[variable]:
            heappush(waiting, (False, -len(linked[other]), other))
    names = dict.fromkeys(graph.variables[variable] for variable in sorted(kept))
    edges = (edge for edge in graph if edge.source in names and edge.target in names)
    return Graph(names, edges, graph.graph_class)


def _words(entry: Entry) -> str:
    return f"{f' {entry.sign} '.join(entry.names)}: {entry.remark}"


def bullets(lines: list[str]) -> str:
    if len(lines) > _MOST_NOTES:
        lines = [*lines[:_MOST_NOTES], f"The report has {len(lines) - _MOST_NOTES:,} more."]
    return "\n".join(f"- {escape_markdown(line)}" for line in lines)
