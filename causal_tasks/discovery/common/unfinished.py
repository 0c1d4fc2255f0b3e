"""What a search that was cut short may still draw, and the notes that say so."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from causal_tasks.compute import OutOfTime, Runner, duration
from causal_tasks.discovery.common.remarks import edge_note
from causal_tasks.discovery.separation.colliders import Triples, judge_triples
from causal_tasks.discovery.separation.skeleton import Skeleton
from causal_tasks.graph import Constraints, Edge, Graph, Pattern
from causal_tasks.independence import IndependenceTest
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

TIME_WAS_UP = "The time limit cut the search short"
MORE_TIME = "Raise 'time_limit' to finish."


def unknown_edges(pairs: Iterable[Sequence[int]], names: Sequence[str]) -> list[Edge]:
    """Links that claim no direction, nor even that there is one."""
    return [Edge(names[first], names[second], "unknown") for first, second in pairs]


def judge_in_time(
    pattern: Pattern,
    skeleton: Skeleton,
    test: IndependenceTest,
    constraints: Constraints,
    alpha: float,
    runner: Runner,
) -> tuple[Triples, bool]:
    """`judge_triples`, and whether there was time for it. If not, every triple is doubtful.

    So is a triple whose ends have an unfinished link, since no set is known to separate them.
    """
    try:
        triples = judge_triples(pattern, skeleton, test, constraints, alpha, runner)
    except OutOfTime:
        return Triples([], list(map(list, pattern.unshielded_triples()))), False
    if not len(skeleton.unfinished):
        return triples, True
    linked = set(map(tuple, skeleton.unfinished.tolist()))
    shielded = [triple for triple in triples.colliders if tuple(triple[::2]) in linked]
    colliders = [triple for triple in triples.colliders if tuple(triple[::2]) not in linked]
    return Triples(colliders, triples.doubtful + shielded), True


def without_directions(found: Discovery, required: set[tuple[str, str]]) -> Discovery:
    """The links of a score search that stopped on its way, whose arrows could still turn."""
    edges = [
        Edge(*edge[:2], basis="knowledge") if edge[:2] in required else Edge(*edge[:2], "unknown")
        for edge in found.graph
    ]
    note = Note(
        "unfinished",
        f"{TIME_WAS_UP} before it had settled. The links are those of the best graph so far: some "
        f"may be indirect, others may be missing, and none has a direction from the data. "
        f"{MORE_TIME}",
    )
    return replace(found, graph=Graph(found.graph.variables, edges, "pdag"), notes=(note,))


def restarts_note(finished: int, planned: int) -> Iterator[Note]:
    if finished < planned:
        yield Note(
            "unfinished",
            f"{TIME_WAS_UP}: {finished} of its {planned} restarts finished. The graph is the best "
            f"of those, and another might have found a better one. {MORE_TIME}",
        )


def skeleton_notes(
    skeleton: Skeleton, names: Sequence[str], *, is_oriented: bool = True
) -> Iterator[Note]:
    """What PC or FCI left undone, if anything."""
    opening, remedy = TIME_WAS_UP, MORE_TIME
    if skeleton.forgone_seconds:
        opening = (
            "The search was cut short, since the graph is so dense that finishing would take "
            f"about {duration(skeleton.forgone_seconds)} on one core"
        )
        remedy = (
            "Try the method 'order', a lower alpha or fewer columns, or set 'time_limit' to "
            "search for as long as you choose."
        )
    left, links = len(skeleton.unfinished), len(skeleton.links) + len(skeleton.unfinished)
    sentence = (
        f"{opening}. Of {links:,} links, {left:,} were not fully tested: {{edges}}. These may be "
        f"indirect, so they have no direction, and other links may lack one too. {remedy}"
    )
    yield from edge_note("unfinished", sentence, skeleton.unfinished.tolist(), "o-o", names)
    if not is_oriented:
        yield Note(
            "unfinished",
            f"{TIME_WAS_UP} before the colliders were tested, so only the knowledge gives "
            f"directions. {MORE_TIME}",
        )
