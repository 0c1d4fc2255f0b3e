"""What a discovery found, and the evidence for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from causal_tasks.errors import unknown
from causal_tasks.graph import EdgeKind, Graph
from causal_tasks.notes import Note
from causal_tasks.results.abstraction import Abstraction


@dataclass(frozen=True, eq=False)
class SeparatingSets:
    """For each pair that PC left unlinked, the variables that made the two independent.

    Most pairs are independent outright, so only the others are listed.

    Attributes
    ----------
    variables
        The names that the numbers below stand for.
    pairs
        Shape (pairs, 2), the lower number first, sorted.
    given
        Shape (pairs, size of the largest set), padded with -1.
    unseparated
        Pairs like `pairs` that no set separated: the edges, and pairs that knowledge forbade.
    """

    variables: tuple[str, ...]
    pairs: NDArray[np.int64]
    given: NDArray[np.int64]
    unseparated: NDArray[np.int64]

    def between(self, first: str, second: str) -> tuple[str, ...] | None:
        """The set that separates two variables, or None if none was found."""
        for name in (first, second):
            if name not in self._positions:
                raise unknown("variable", name, self.variables)
        pair = sorted((self._positions[first], self._positions[second]))
        if (self.unseparated == pair).all(axis=1).any():
            return None
        members = self.given[(self.pairs == pair).all(axis=1)].ravel()
        return tuple(self.variables[member] for member in members if member >= 0)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.variables)}

    def __repr__(self) -> str:
        return f"<SeparatingSets of {len(self.variables):,} variables>"


@dataclass(frozen=True)
class Resamples:
    """How often each edge came up in `count` resamples, whether or not the final graph has it."""

    count: int
    tally: Mapping[tuple[str, str, EdgeKind, int], int]  # source, target, kind, lag


@dataclass(frozen=True, repr=False)
class Discovery:
    """A causal graph with its evidence.

    Attributes
    ----------
    method
        The method that ran; never `auto`.
    rows
        How many rows it used.
    order
        Names, causes first; None where the method gives no order.
    notes
        What was chosen, what was set aside, and which assumptions look doubtful.
    abstraction
        Clusters and the graph between them; None where there are none.
    """

    graph: Graph
    method: str
    rows: int
    order: list[str] | None = None
    notes: tuple[Note, ...] = ()
    separating_sets: SeparatingSets | None = field(default=None, compare=False)
    resamples: Resamples | None = None
    abstraction: Abstraction | None = None

    def _repr_html_(self) -> str:
        from causal_tasks.graph.formats.notebook import bullets, graph_html, is_drawn, paragraph

        heading = (
            f"{self.method} on {self.rows:,} rows found {self.graph.edge_count:,} edges among "
            f"{len(self.graph.variables):,} variables."
        )
        shown = self.graph
        if not is_drawn(shown) and self.abstraction and is_drawn(self.abstraction.graph):
            shown = self.abstraction.graph
            heading += " This is the graph between their clusters."
        notes = [str(note) for note in sorted(self.notes, key=lambda note: not note.is_doubt)]
        return paragraph(heading) + graph_html(shown) + bullets(notes, len(notes))

    def __repr__(self) -> str:
        heading = f"{self.method} on {self.rows:,} rows found {self.graph!r}"
        return "\n".join([heading, *(f"- {note}" for note in self.notes)])
