"""Hidden factors, with their graph, their evidence, and the way to and from observations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from causal_tasks.data import ColumnNames, Data
from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.graph import Graph
from causal_tasks.graph.formats.notebook import bullets, graph_html, paragraph
from causal_tasks.kernels import Singles
from causal_tasks.notes import Note
from causal_tasks.report.wording import counted
from causal_tasks.representation.network import Network, apply
from causal_tasks.representation.observations import Layout, Observed, open_observed
from causal_tasks.representation.projection import Projection


@dataclass(frozen=True, eq=False)
class Coder:
    """From rows to a code (the factors, then the untouched signals), and back."""

    layout: Layout
    projection: Projection
    encoder: Network
    decoder: Network


@dataclass(frozen=True, eq=False, repr=False)
class Representation:
    """What `represent` found.

    Attributes
    ----------
    factors
        A row for each observation and a column named after each target, with mean 0 and variance
        1. Each is its true factor up to an increasing or decreasing curve. A factor of several
        dimensions has the columns `name_1`, `name_2` and so on.
    untouched
        Signals that carry over from step to step, but that no target touches. They are not told
        apart from each other.
    targets
        The targets as they were read, row for row.
    graph
        Which factor drives which from one step to the next: edges of lag 1.
    evidence
        On held-out steps, how much further each factor (a column) strays from its forecast when
        a target (a row) is intervened on. It should be far from 1 on the diagonal alone.
    explained
        The share of the held-out observations' variance that the decoder gives back.
    mixing
        `linear` or `nonlinear`: the kind of encoder.
    """

    factors: pd.DataFrame
    untouched: pd.DataFrame
    targets: pd.DataFrame
    graph: Graph
    evidence: pd.DataFrame
    explained: float
    mixing: str
    notes: tuple[Note, ...]
    coder: Coder
    name: str = "sequence"
    settings: Mapping[str, Any] = field(default_factory=dict)

    def encode(self, observations: Data) -> pd.DataFrame:
        """The factors of new rows or frames, which need not form a sequence."""
        return self._code_of(observations)[1][self.factors.columns]

    def decode(self, factors: pd.DataFrame) -> Observed:
        """The observations that these factors would give. Untouched signals default to 0."""
        names = ColumnNames(list(map(str, factors.columns)))
        found = {column: names.match(column) for column in self._code_names}
        if absent := [column for column in self.factors if found[str(column)] is None]:
            raise InputError(f"The factors lack {listed(map(str, absent))}.")
        code = np.zeros((len(factors), len(found)), np.float32)
        for name, cells in zip(found.values(), code.T, strict=True):
            cells[:] = 0 if name is None else factors[name]
        return self.coder.layout.observed(self._rows_of(code), factors.index)

    def change(self, observations: Data, do: Mapping[str, float]) -> Observed:
        """The observations as they would look with some factors set, and all else as it was.

        This is the same moment: a change reaches other factors only at the next step.
        """
        rows, before = self._code_of(observations)
        after = before.copy()
        for name, value in do.items():
            if (column := ColumnNames(list(self.factors)).match(name)) is None:  # type: ignore[arg-type]
                raise unknown("factor", name, map(str, self.factors))
            if not isinstance(value, int | float | np.number) or not np.isfinite(value):
                raise InputError(f"Set {name!r} to a number of standard deviations, not {value!r}.")
            after[column] = value
        old, new = (self._rows_of(code.to_numpy(np.float32)) for code in (before, after))
        return self.coder.layout.observed(rows + (new - old), before.index)

    @property
    def headline(self) -> str:
        between = sum(edge.source != edge.target for edge in self.graph)
        return (
            f"{counted(len(self.graph.variables), 'factor')} behind "
            f"{counted(len(self.factors), 'observation')}, with {counted(between, 'edge')} "
            "between them"
        )

    def __repr__(self) -> str:
        return "\n".join([f"{self.headline}: {self.graph!r}", *(f"- {n}" for n in self.notes)])

    def _repr_html_(self) -> str:
        notes = bullets(list(map(str, self.notes)), len(self.notes))
        return paragraph(f"{self.headline}.") + graph_html(self.graph) + notes

    @property
    def _code_names(self) -> list[str]:
        return [*self.factors.columns, *self.untouched.columns]

    def _code_of(self, observations: Data) -> tuple[np.ndarray, pd.DataFrame]:
        layout = self.coder.layout
        if isinstance(observations, np.ndarray) and observations.shape == layout.shape:
            observations = observations[None]
        observed = open_observed(observations)[0]
        rows = layout.rows_of(observed)
        code = apply(self.coder.encoder, self.coder.projection.components(rows))
        index = observed.index if isinstance(observed, pd.DataFrame) else None
        return rows, pd.DataFrame(code, index, self._code_names, dtype=float)

    def _rows_of(self, code: Singles) -> np.ndarray:
        return self.coder.projection.rows(apply(self.coder.decoder, code))
