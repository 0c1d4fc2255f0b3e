"""A finished run: its result, a profile of its data, and all that is needed to repeat it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from causal_tasks.results.answer import Answer
from causal_tasks.results.changes import Changes
from causal_tasks.results.discovery import Discovery, Resamples


@dataclass(frozen=True)
class ColumnProfile:
    """One analysed column.

    For a continuous column, `counts` is a histogram of equal bins from `minimum` to `maximum`.
    For a categorical one, it counts the commonest of its `distinct` states, named in `states`.
    """

    name: str
    type: Literal["continuous", "categorical"]
    missing: int
    counts: tuple[int, ...]
    states: tuple[str, ...] = ()
    distinct: int | None = None
    mean: float | None = None
    deviation: float | None = None
    minimum: float | None = None
    maximum: float | None = None


@dataclass(frozen=True)
class Profile:
    """The data of a run. `source` never holds a URL's password or query."""

    source: str
    fingerprint: str
    rows: int
    columns: tuple[ColumnProfile, ...]


@dataclass(frozen=True)
class Run:
    """What the store keeps and the report shows. `settings` includes the seed.

    A run in a history also has the `key` of its inputs, the `changes` since the run before, and
    `tallies` of resamples to judge changes by, unless its own bootstrap serves for that.
    """

    name: str
    created: datetime
    found: Discovery
    data: Profile
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    stage_seconds: Mapping[str, float]
    key: str | None = None
    changes: Changes | None = None
    tallies: Resamples | None = None
    answers: tuple[Answer, ...] = ()

    def _repr_html_(self) -> str:
        from causal_tasks.graph.formats.notebook import paragraph

        heading = f"The run {self.name!r} of {self.created:%Y-%m-%d %H:%M %Z}"
        return paragraph(heading) + self.found._repr_html_()
