"""What Prefect's UI shows of a run."""

import hashlib
import os
import re
from typing import Any

from prefect.artifacts import create_link_artifact, create_markdown_artifact, create_table_artifact

from causal_tasks.report import (
    cluster_picture_markdown,
    escape_markdown,
    picture_markdown,
    summary_markdown,
)
from causal_tasks.report.changes import changes_markdown
from causal_tasks.report.index import batch_headline, news_of
from causal_tasks.report.markdown import answers_markdown, bullets, doubts_markdown, image
from causal_tasks.representation.result import Representation
from causal_tasks.results import Run
from causal_tasks.results.abstraction import Abstraction
from causal_tasks.results.batch import BatchResult
from causal_tasks.results.stored import ABSTRACTION, EDGES, REPORT

_MOST_ROWS = 2_000
_REUSED = "**Nothing changed.** The data, settings and code are those of the last run."


def link_to(path: str) -> str | None:
    """The web address of a path inside the store, if CAUSAL_REPORTS_URL names a view of it."""
    base = os.environ.get("CAUSAL_REPORTS_URL")
    return f"{base.rstrip('/')}/{path}" if base else None


def publish(run: Run, folder: str, link: str | None = None, *, is_reused: bool = False) -> None:
    """Publish a run that is stored in `folder`. `link` opens its report."""
    key, name = artifact_key(run.name), escape_markdown(run.name)
    create_markdown_artifact(doubts_markdown(run), f"{key}-doubts", f"The doubts about {name}")
    if run.answers:
        create_markdown_artifact(answers_markdown(run), f"{key}-answers", f"Answers about {name}")
    if is_reused or run.changes:
        changes = changes_markdown(run.changes) if run.changes and not is_reused else _REUSED
        create_markdown_artifact(changes, f"{key}-changes", f"What changed in {name}")
    _publish_summary(summary_markdown(run), run.name, folder, link)
    create_markdown_artifact(picture_markdown(run), f"{key}-graph", f"The graph of {name}")
    edges = sorted(run.found.graph, key=lambda edge: -(edge.confidence or 0))
    _publish_table(
        [edge._asdict() for edge in edges], f"{key}-edges", f"The edges of {name}", EDGES
    )
    if run.found.abstraction is not None:
        description = f"The graph between the clusters of {name}"
        create_markdown_artifact(cluster_picture_markdown(run), f"{key}-clusters", description)
        _publish_cluster_tables(run.found.abstraction, key, name)


def publish_factors(hidden: Representation, folder: str, link: str | None) -> None:
    key, name = artifact_key(hidden.name), escape_markdown(hidden.name)
    notes = sorted(hidden.notes, key=lambda note: not note.is_doubt)
    blocks = [f"# {name}", f"**{hidden.headline}**", bullets(list(map(str, notes)))]
    _publish_summary("\n\n".join(blocks), hidden.name, folder, link)
    picture = image("Graph of the factors", hidden.graph)
    create_markdown_artifact(picture, f"{key}-graph", f"The graph of {name}")
    edges = [edge._asdict() for edge in hidden.graph]
    _publish_table(edges, f"{key}-edges", f"The edges of {name}", EDGES)
    answers = [
        {"target": target, "factor": factor, "ratio": round(ratio, 2)}
        for target, ratios in hidden.evidence.iterrows()
        for factor, ratio in ratios.dropna().items()
    ]
    _publish_table(answers, f"{key}-evidence", f"The evidence for {name}", REPORT)


def publish_batch(result: BatchResult) -> None:
    """Publish a line for each data set, failures first, and the way to the index."""
    if link := link_to(result.index):
        create_link_artifact(link, "Open the index", "batch-index", "The index of the reports")
    outcomes = sorted(result.outcomes, key=lambda outcome: outcome.status != "failed")
    lines = [f"# {batch_headline(outcomes)}", "", "| Data set | Outcome |", "|---|---|"]
    for outcome in outcomes[:_MOST_ROWS]:
        name = escape_markdown(outcome.name)
        if outcome.path and (report := link_to(f"{outcome.path}/{REPORT}")):
            name = f"[{name}]({report})"
        lines.append(f"| {name} | {escape_markdown(news_of(outcome))} |")
    lines += ["", f"The index of them all is {escape_markdown(f'{result.store}/{result.index}')}"]
    create_markdown_artifact("\n".join(lines), "batch-summary", "How each data set ended")


def _publish_summary(summary: str, of: str, folder: str, link: str | None) -> None:
    key, name = artifact_key(of), escape_markdown(of)
    summary += f"\n\nThe run and its report are in {escape_markdown(folder)}."
    if link:
        summary = f"[Open the report]({link})\n\n{summary}"
        create_link_artifact(link, "Open the report", f"{key}-report", f"The report on {name}")
    create_markdown_artifact(summary, f"{key}-summary", f"Findings and doubts for {name}")


def _publish_cluster_tables(abstraction: Abstraction, key: str, name: str) -> None:
    edges = [edge._asdict() for edge in abstraction.graph]
    members = [
        {"cluster": cluster, "variable": variable}
        for cluster, variables in abstraction.clusters.items()
        for variable in variables
    ]
    for rows, suffix, title in (
        (edges, "cluster-edges", "The edges between the clusters"),
        (members, "cluster-members", "The members of the clusters"),
    ):
        _publish_table(rows, f"{key}-{suffix}", f"{title} of {name}", ABSTRACTION)
    if abstraction.tau is not None:
        weights: list[dict[str, Any]] = [
            {"abstract": abstract, "concrete": concrete, "weight": weight}
            for abstract, parts in abstraction.tau.items()
            for concrete, weight in parts.items()
        ]
        weights.sort(key=lambda row: -abs(row["weight"]))
        _publish_table(weights, f"{key}-tau", f"The map T of {name}", ABSTRACTION)


def _publish_table(rows: list[dict[str, Any]], key: str, description: str, file: str) -> None:
    if len(rows) > _MOST_ROWS:
        description += f": {_MOST_ROWS:,} of {len(rows):,}. All are in {file}."
    create_table_artifact(rows[:_MOST_ROWS], key, description)


def artifact_key(name: str) -> str:
    """A name in the letters that Prefect allows. Runs of one name become versions of one key."""
    words = "-".join(re.findall("[a-z0-9]+", name.lower()))[:60]
    if not name.isascii():  # or all the names in another script would share a key
        words += "-" + hashlib.sha256(name.encode()).hexdigest()[:8]
    return words.strip("-") or "data"
