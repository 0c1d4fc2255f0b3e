"""The runs of a store as a list, for the command and for the HTTP view."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from causal_tasks.errors import InputError
from causal_tasks.report.changes import changes_headline
from causal_tasks.report.page import render_plain_page
from causal_tasks.results.changes import Changes
from causal_tasks.results.stored import CHANGES
from causal_tasks.store import RunFolder, StoredRun


class News(NamedTuple):
    """What a run changed. The count is None if it had nothing to be compared with."""

    summary: str
    real_changes: int | None = None


def read_news(run: StoredRun) -> News:
    """It reads one small file, so that a long history lists quickly."""
    if run.record.get("kind") == "representation":
        return News("Hidden factors.")
    try:
        content = RunFolder(run.location).read([CHANGES])[1].get(CHANGES)
    except InputError as error:
        return News(str(error))
    if content is None:
        return News("First run.")
    changes = Changes.from_dict(json.loads(content))
    return News(changes_headline(changes), len(changes.real))


def render_listing(runs: Sequence[StoredRun], dataset: str | None) -> str:
    """The history of `dataset`; without one, the last run of each."""
    rows = [(run, _stored_at(run.id), read_news(run)) for run in runs]
    return render_plain_page("store.html", dataset=dataset, runs=rows)


def _stored_at(run_id: str) -> str:
    """
    >>> _stored_at("20260102T030405.678901Z-abcdef")
    '2026-01-02 03:04:05'
    """
    return f"{datetime.fromisoformat(run_id.partition('-')[0]):%Y-%m-%d %H:%M:%S}"
