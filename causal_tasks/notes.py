"""Typed notes: what was chosen, what was changed or set aside, and what looks doubtful."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

NoteKind = Literal[
    "choice",  # which method ran, and why
    "reading",  # how a file or a column was understood
    "set-aside",  # a column that was left out of the analysis
    "missing",  # cells that count as missing, and the rows that were used
    "undirected",  # edges whose direction the data cannot settle
    "conflict",  # evidence for both directions of an edge
    "knowledge",  # the data disagree with the prior knowledge
    "assumption",  # an assumption of the method looks wrong
    "unfinished",  # the work was cut short, and what is missing for it
]
_DOUBTS: frozenset[NoteKind] = frozenset(
    {"undirected", "conflict", "knowledge", "assumption", "unfinished"}
)


@dataclass(frozen=True)
class Note:
    """One remark on a result, in plain words, with the variables and edges that it is about."""

    kind: NoteKind
    message: str
    variables: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()

    @property
    def is_doubt(self) -> bool:
        """Whether it limits how far the graph can be trusted."""
        return self.kind in _DOUBTS

    def __str__(self) -> str:
        return self.message


def is_cut_short(notes: Iterable[Note]) -> bool:
    """Whether the result that has these notes lacks some of the work that was asked for."""
    return any(note.kind == "unfinished" for note in notes)
