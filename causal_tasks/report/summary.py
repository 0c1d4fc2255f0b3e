"""What a run found and what to doubt, in plain words, for the page and for Markdown alike."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple

from causal_tasks.graph import Edge, EdgeKind, Graph
from causal_tasks.methods import METHODS, About
from causal_tasks.notes import is_cut_short
from causal_tasks.report.clusters import Overview, opening_overview
from causal_tasks.report.wording import counted
from causal_tasks.results import Run

_MOST_RANKED = 5
SHAKY = 0.5  # confidence below which an edge is called into doubt

SIGNS: dict[EdgeKind, str] = {
    "directed": "→",
    "undirected": "—",
    "bidirected": "↔",
    "partial": "o→",
    "selection": "o—",
    "unknown": "o—o",
}


class Entry(NamedTuple):
    """A variable, or two with a sign between them. `share` is its size against the largest."""

    names: tuple[str, ...]
    remark: str
    share: float
    sign: str = ""


class Ranking(NamedTuple):
    """A short list, with what it is ranked by."""

    title: str
    measure: str
    entries: list[Entry]


@dataclass(frozen=True)
class Summary:
    """Every field is plain text, which each format must escape."""

    headline: str
    method: list[str]
    clusters: str
    doubts: list[str]
    caveat: str
    rankings: list[Ranking]
    set_aside: list[str]
    remarks: list[str]


def summarise(run: Run) -> Summary:
    """Put a run into words."""
    found, graph = run.found, run.found.graph
    method = METHODS.get(found.method) or About(found.method, [])
    rows = counted(found.rows, "row")
    if found.rows != run.data.rows:
        rows = f"{found.rows:,} of the {run.data.rows:,} rows"
    ran = f"{method.title} ran on {rows}"
    if found.resamples:
        ran += f", and again on {counted(found.resamples.count, 'resample')} of them"
    plain = [note for note in found.notes if not note.is_doubt]
    rankings = [_links(run), *_causes_and_outcomes(graph)]
    overview = opening_overview(run)
    return Summary(
        headline="Cut short. " * is_cut_short(found.notes) + _headline(graph),
        method=[f"{ran}.", *(note.message for note in plain if note.kind == "choice")],
        clusters=_clusters(overview) if overview else "",
        doubts=[*(note.message for note in found.notes if note.is_doubt), *shaky_doubt(graph)],
        caveat=_caveat(method),
        rankings=[ranking for ranking in rankings if ranking.entries],
        set_aside=[note.message for note in plain if note.kind == "set-aside"],
        remarks=[note.message for note in plain if note.kind not in ("choice", "set-aside")],
    )


def strengths(run: Run) -> dict[Edge, float]:
    """Weights in standard deviations, which unlike the data's units compare between edges."""
    deviation = {column.name: column.deviation for column in run.data.columns}
    found = {}
    for edge in run.found.graph:
        cause, effect = deviation.get(edge.source), deviation.get(edge.target)
        if edge.weight is not None and cause and effect:
            found[edge] = edge.weight * (cause / effect)
    return {edge: strength for edge, strength in found.items() if isfinite(strength)}


def degrees(graph: Graph) -> Counter[str]:
    """How many edges each linked variable has."""
    return Counter(name for edge in graph for name in dict.fromkeys(edge[:2]))


def _caveat(method: About) -> str:
    clauses = [f"that {assumption}" for assumption in method.assumptions]
    if not clauses:
        return ""
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return f"{method.title} assumes {', '.join(clauses)}. Data alone cannot confirm this."


def _clusters(overview: Overview) -> str:
    clusters = overview.abstraction.clusters
    count = counted(len(clusters), "cluster")
    opening = {
        "found": f"For reading, the variables are gathered into {count}, by how strongly they are "
        "linked.",
        "groups": f"The variables are in the {counted(len(clusters), 'group')} that you named.",
        "paired": f"The paired rows place the variables in {count}.",
    }[overview.abstraction.origin]
    largest = max(clusters, key=lambda name: len(clusters[name]))
    size = counted(len(clusters[largest]), "variable")
    return f"{opening} The largest, “{largest}”, has {size}."


def _headline(graph: Graph) -> str:
    variables, links = counted(len(graph.variables), "variable"), graph.edge_count
    if not links:
        return f"No links were found among {variables}."
    directed = sum(edge.kind == "directed" for edge in graph)
    if links == 1:
        amount = "with" if directed else "without"
    else:
        amount = {0: "none with", links: "all with"}.get(directed, f"{directed:,} of them with")
    headline = f"{counted(links, 'link')} among {variables}, {amount} a direction."
    if alone := len(graph.variables) - len(degrees(graph)):
        headline += f" {counted(alone, 'variable')} {'has' if alone == 1 else 'have'} no link."
    return headline


def shaky_doubt(graph: Graph) -> list[str]:
    """A sentence that names the links of low confidence, if there are any."""
    shaky = [edge for edge in graph if edge.confidence is not None and edge.confidence < SHAKY]
    if not shaky:
        return []
    named = ", ".join(map(str, sorted(shaky, key=lambda edge: edge.confidence or 0)[:_MOST_RANKED]))
    if len(shaky) > _MOST_RANKED:
        named += f" and {len(shaky) - _MOST_RANKED:,} more"
    links = counted(len(shaky), "link")
    return [f"{links} came up as drawn in fewer than half of the resamples: {named}."]


def _links(run: Run) -> Ranking:
    """The strongest links; without weights the steadiest; without resamples the busiest ends."""
    graph = run.found.graph
    # The top of a small minority would pass for the graph's strongest links.
    sizes = strengths(run)
    if sizes and 2 * len(sizes) >= sum(edge.kind == "directed" for edge in graph):
        measure = "How far the effect moves with its cause, both in standard deviations."
        if len(sizes) < graph.edge_count:
            measure += f" Among the {counted(len(sizes), 'link')} with a weight."
        return Ranking("Strongest links", measure, _top_links(sizes, "+.2f"))
    if sizes := {edge: edge.confidence for edge in graph if edge.confidence is not None}:
        measure = "Share of the resamples in which the link came up as drawn."
        return Ranking("Steadiest links", measure, _top_links(sizes, ".0%"))
    measure = (
        f"This run gives {'too few' if strengths(run) else 'no'} weights to rank the links by."
    )
    return Ranking("Most linked", measure, _top_variables(degrees(graph), "link"))


def _top_links(sizes: dict[Edge, float], style: str) -> list[Entry]:
    top = sorted(sizes, key=lambda edge: -abs(sizes[edge]))[:_MOST_RANKED]
    return [
        Entry(
            edge[:2],
            format(sizes[edge], style).replace("-", "\N{MINUS SIGN}")
            + (f" at lag {edge.lag}" if edge.lag else ""),
            abs(sizes[edge] / (sizes[top[0]] or 1)),
            SIGNS[edge.kind],
        )
        for edge in top
    ]


def _top_variables(counts: Counter[str], noun: str) -> list[Entry]:
    top = counts.most_common(_MOST_RANKED)
    return [Entry((name,), counted(count, noun), count / top[0][1]) for name, count in top]


def _causes_and_outcomes(graph: Graph) -> list[Ranking]:
    rank = {name: position for position, name in enumerate(graph.causal_order())}
    arrows = sorted(
        ((edge.source, edge.target) for edge in graph if edge.kind == "directed"),
        key=lambda arrow: rank[arrow[0]],
    )
    causes = _reached_from(graph.variables, arrows)
    effects = _reached_from(graph.variables, [(b, a) for a, b in reversed(arrows)])
    drivers = Counter({name: effects[name] for name in causes if effects[name] > causes[name]})
    outcomes = Counter({name: causes[name] for name in causes if causes[name] > effects[name]})
    return [
        Ranking(
            "Main causes",
            "Their arrows lead, directly or not, to the most variables.",
            _top_variables(drivers, "effect"),
        ),
        Ranking(
            "Main outcomes",
            "Arrows lead to them, directly or not, from the most variables.",
            _top_variables(outcomes, "cause"),
        ),
    ]


def _reached_from(names: Iterable[str], arrows: list[tuple[str, str]]) -> dict[str, int]:
    """How many other variables lead to each. Only lagged arrows make it take several passes."""
    bits = {name: 1 << position for position, name in enumerate(names)}
    previous = None
    while bits != previous:
        previous = dict(bits)
        for source, target in arrows:
            bits[target] |= bits[source]
    return {name: members.bit_count() - 1 for name, members in bits.items()}
