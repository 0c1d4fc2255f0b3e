"""An edge from the marks at its ends and the fields that a file gives it, and back."""

from collections.abc import Mapping
from math import isfinite
from typing import Any, Literal, get_args

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph.graph import ARROWS, Basis, Edge, EdgeKind

Mark = Literal["tail", "arrow", "circle"]
Ends = tuple[Mark, Mark]
Fields = Mapping[str, Any]

ENDS: dict[EdgeKind, Ends] = {
    "directed": ("tail", "arrow"),
    "undirected": ("tail", "tail"),
    "bidirected": ("arrow", "arrow"),
    "partial": ("circle", "arrow"),
    "selection": ("circle", "tail"),
    "unknown": ("circle", "circle"),
}
_KIND_OF_ENDS = {ends: kind for kind, ends in ENDS.items()}
_MARKS: dict[str, Mark] = {"-": "tail", "<": "arrow", ">": "arrow", "o": "circle", "@": "circle"}
# The kinds by name, and the arrows of `Graph.parse`, dagitty and Tetrad.
_SPELLINGS: dict[str, Ends] = {str(kind): ends for kind, ends in ENDS.items()} | {
    arrow: (_MARKS[arrow[0]], _MARKS[arrow[-1]])
    for arrow in ("->", "<-", "--", *(f"{a}-{b}" for a in "-<o@" for b in "->o@"))
}


def is_kind(word: str) -> bool:
    """Whether it is the name of a kind of edge, or an arrow."""
    return word.strip().lower() in _SPELLINGS


def ends_of(word: str) -> Ends:
    """The marks of a kind of edge, or of an arrow in any tool's spelling.

    >>> ends_of("Directed"), ends_of("<-o")
    (('tail', 'arrow'), ('arrow', 'circle'))
    """
    if not is_kind(word):
        raise unknown("kind of edge", word, ARROWS)
    return _SPELLINGS[word.strip().lower()]


def edge_of(left: str, right: str, ends: Ends, fields: Fields, where: str = "") -> Edge:
    """The edge with these marks, unless `fields` state its kind. Other fields are ignored."""
    where = where or f"The edge between {left!r} and {right!r}"
    given = {
        field: text
        for field in Edge._fields[2:]
        if fields.get(field) is not None and (text := str(fields[field]).strip().lower())
    }
    if "kind" in given:
        ends = ends_of(given.pop("kind"))
    if ends not in _KIND_OF_ENDS:
        left, right, ends = right, left, (ends[1], ends[0])
    details: dict[str, Any] = {}
    if basis := given.pop("basis", None):
        if basis not in get_args(Basis):
            raise unknown("basis", basis, get_args(Basis))
        details["basis"] = basis
    for field, text in given.items():
        try:
            number = float(text.replace(",", "."))
            if not isfinite(number) or (field == "lag" and number % 1):
                raise ValueError
        except ValueError:
            raise InputError(f"{where} has the {field} {text!r}. Correct the number.") from None
        details[field] = int(number) if field == "lag" else number
    return Edge(left, right, _KIND_OF_ENDS[ends], **details)


def fields_of(edge: Edge) -> dict[str, Any]:
    """What is known of an edge besides its ends, as plain Python values."""
    fields = {"kind": edge.kind, "lag": int(edge.lag)} | {
        field: float(number)
        for field, number in (("weight", edge.weight), ("confidence", edge.confidence))
        if number is not None
    }
    return fields | ({"basis": edge.basis} if edge.basis else {})


def arcs_of(edge: Edge) -> list[tuple[str, str, dict[str, Any]]]:
    """An edge for a tool that has only arrows. Any but a directed one runs both ways there."""
    fields = fields_of(edge)
    arcs = [(edge.source, edge.target, fields)]
    if edge.kind != "directed":
        arcs.append((edge.target, edge.source, fields | {"mirror": True}))
    return arcs


def caption(edge: Edge) -> str:
    """An edge's numbers, for a picture.

    >>> caption(Edge("a", "b", lag=2, weight=0.12345, confidence=0.9))
    'lag 2, 0.123, 90%'
    """
    parts = (
        f"lag {edge.lag}" if edge.lag else "",
        "" if edge.weight is None else f"{edge.weight:.3g}",
        "" if edge.confidence is None else f"{edge.confidence:.0%}",
    )
    return ", ".join(filter(None, parts))


def is_set(flag: object) -> bool:
    """Whether a flag is on, however the file spells that."""
    return str(flag).strip().lower() in ("true", "yes", "1", "1.0")
