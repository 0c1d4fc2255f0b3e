"""The event that tells automations of a real change."""

from prefect.events import emit_event

from causal_tasks.report.changes import changes_headline
from causal_tasks.results.changes import Changes
from causal_tasks.results.stored import REPORT
from causal_tasks.store import folder_name

from .artifacts import link_to

GRAPH_CHANGED = "causal.graph.changed"

_MOST_EDGES = 100


def announce(dataset: str, path: str, changes: Changes | None) -> None:
    """Emit the event if any change of the run at `path` in the store is real."""
    if changes is None or not changes.real:
        return
    emit_event(
        GRAPH_CHANGED,
        resource={
            "prefect.resource.id": f"causal.dataset.{folder_name(dataset)}",
            "prefect.resource.name": dataset,
        },
        payload={
            "summary": changes_headline(changes),
            "changes": [
                {"kind": change.kind, "edge": str(change)} for change in changes.real[:_MOST_EDGES]
            ],
            "remarks": list(changes.remarks),
            "run": path,
            "since": changes.since,
            "report": link_to(f"{path}/{REPORT}"),
        },
    )
