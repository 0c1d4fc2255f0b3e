"""The notes that several methods make about their edges."""

from collections.abc import Collection, Iterator, Sequence

from causal_tasks.graph import Pattern
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.notes import Note, NoteKind

_MOST_SHOWN = 6


def edge_note(
    kind: NoteKind, sentence: str, pairs: Collection[Arrow], mark: str, names: Sequence[str]
) -> Iterator[Note]:
    """A note on some edges, if there are any. `{edges}` in the sentence becomes their list."""
    if not pairs:
        return
    named = [(names[first], names[second]) for first, second in pairs]
    named = sorted(named if mark == "->" else [(min(pair), max(pair)) for pair in named])
    edges = ", ".join(f"{first} {mark} {second}" for first, second in named[:_MOST_SHOWN])
    if len(named) > _MOST_SHOWN:
        edges += f" and {len(named) - _MOST_SHOWN:,} more"
    variables = tuple(dict.fromkeys(name for pair in named for name in pair))
    yield Note(kind, sentence.format(edges=edges), variables, tuple(named))


def independence_note(title: str, alpha: float) -> Note:
    return Note("choice", f"Independence was judged by {title}, at alpha {alpha:g}.")


def unsupported_note(required: Collection[Arrow], names: Sequence[str]) -> Iterator[Note]:
    sentence = "The data do not support {edges}, drawn only because the knowledge requires it."
    return edge_note("knowledge", sentence, required, "->", names)


def forbidden_note(ruled_out: Collection[Arrow], names: Sequence[str]) -> Iterator[Note]:
    sentence = "The data show {edges}, which the knowledge forbids, so it is not drawn."
    return edge_note("knowledge", sentence, ruled_out, "--", names)


def pattern_notes(pattern: Pattern, names: Sequence[str]) -> Iterator[Note]:
    """What was left without a direction, and why."""
    yield from edge_note(
        "conflict",
        "The evidence points both ways for {edges}. A hidden common cause, a feedback loop or "
        "a mistaken test can do that, so no arrow is drawn.",
        pattern.conflicts,
        "o-o",
        names,
    )
    yield from undirected_note([(a, b) for a, b in pattern.open_arrows() if a < b], names)


def undirected_note(pairs: Collection[Arrow], names: Sequence[str]) -> Iterator[Note]:
    sentence = (
        "The data cannot settle the direction of {edges}. Prior knowledge, such as which "
        "variable comes first in time, can."
    )
    return edge_note("undirected", sentence, pairs, "--", names)
