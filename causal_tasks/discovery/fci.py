"""The FCI algorithm: what independences say about causes when some variables are hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note, independence_note, unsupported_note
from causal_tasks.discovery.common.unfinished import judge_in_time, skeleton_notes, unknown_edges
from causal_tasks.discovery.gaps.second_opinion import independence_in
from causal_tasks.discovery.separation.ancestral_rules import (
    away_from_collider,
    complete,
    propagate,
)
from causal_tasks.discovery.separation.distant_sets import separate_further
from causal_tasks.discovery.separation.marks import End, Mark, Marks
from causal_tasks.discovery.separation.skeleton import Skeleton, find_skeleton
from causal_tasks.graph import Constraints, Graph, Pattern
from causal_tasks.independence import IndependenceTest
from causal_tasks.independence.choose import rows_tested
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

_ANYTIME = Note(
    "unfinished",
    "An arrowhead still says that its variable does not cause the other end. But as the search is "
    "unfinished, a link with an arrowhead may be indirect too.",
)


def fci(problem: Problem, runner: Runner) -> Discovery:
    """Order-independent FCI with Zhang's complete rules. It allows hidden confounders and
    selection bias, and assumes no cycles and no paths that cancel."""
    table, names = problem.table, problem.table.names
    test, _ = independence_in(problem, runner)
    skeleton, marks, unfinished = search(test, problem.constraints, problem.alpha, runner)
    edges = [*marks.edges(names), *unknown_edges(skeleton.unfinished.tolist(), names)]
    return Discovery(
        Graph(names, edges, "pag"),
        method="fci",
        rows=rows_tested(problem.test, table),
        notes=(
            *skeleton_notes(skeleton, names),
            *([_ANYTIME] if len(skeleton.unfinished) and marks.colliders else []),
            independence_note(test.title, problem.alpha),
            *unsupported_note(skeleton.unsupported, names),
            *_notes(marks, unfinished, names),
        ),
        separating_sets=skeleton.separating_sets(names),
    )


def search(
    test: IndependenceTest, constraints: Constraints, alpha: float, runner: Runner
) -> tuple[Skeleton, Marks, set[End]]:
    """The links, their marks, and the links that had too many distant sets to try all.

    Of an unfinished skeleton only the colliders and the knowledge are marked, which are true of
    ancestors whatever links have yet to go. The other rules need every link to be final.
    """
    # A head at b does not say that a causes b, so only a required edge can rule out a collider.
    untested = frozenset(pair[::step] for pair in constraints.unlinked() for step in (1, -1))
    firm = Constraints(
        np.full(test.variables, -1), constraints.required, frozenset((a, b) for a, b in untested)
    )

    def with_colliders(skeleton: Skeleton, knowledge: Constraints) -> tuple[Marks, bool]:
        links = skeleton.links.tolist()
        pattern = Pattern(test.variables, links)
        triples, is_tested = judge_in_time(pattern, skeleton, test, firm, alpha, runner)
        marks = Marks(test.variables, links)
        marks.colliders, marks.doubtful = map(_both_ways, (triples.colliders, triples.doubtful))
        if knowledge:
            marks.settle([(arrow, "tail") for arrow in knowledge.required], "knowledge")
            barred = [end for end in marks.circles if not knowledge.allows(*end)]
            marks.settle([(end, "head") for end in barred], "knowledge")
        marks.settle([((b, a), "head") for a, b, _ in marks.colliders], "collider")
        return marks, is_tested

    def verdict(first: int, middle: int, last: int) -> Mark | None:
        if (first, last) in untested:
            return None
        given = skeleton.given(np.array([sorted((first, last))]))[0]
        if middle in given:
            return "tail"
        return (
            "head" if test.p_values(np.array([[first, last, middle, *given]]))[0] <= alpha else None
        )

    skeleton = find_skeleton(test, constraints, alpha, runner)
    crowded: set[End] = set()
    if not len(skeleton.unfinished):
        # These marks hold even on links that have yet to go, and narrow the search.
        early, is_tested = with_colliders(skeleton, Constraints.none(test.variables))
        if is_tested:
            propagate(early, (away_from_collider,))
            skeleton, crowded = separate_further(skeleton, early, test, constraints, alpha, runner)
        else:
            skeleton = _all_unfinished(skeleton, constraints)
    runner.allow_overtime()
    marks, is_tested = with_colliders(skeleton, constraints)
    if not is_tested:
        skeleton = _all_unfinished(skeleton, constraints)
        marks, _ = with_colliders(skeleton, constraints)
    elif not len(skeleton.unfinished):
        complete(marks, verdict)
    return skeleton, marks, crowded


def _all_unfinished(skeleton: Skeleton, constraints: Constraints) -> Skeleton:
    required = {frozenset(arrow) for arrow in constraints.required}
    stays = np.array([frozenset(link) in required for link in skeleton.links.tolist()], dtype=bool)
    unfinished = np.concatenate([skeleton.unfinished, skeleton.links[~stays]])
    return replace(skeleton, links=skeleton.links[stays], unfinished=unfinished)


def _both_ways(triples: list[list[int]]) -> set[tuple[int, int, int]]:
    return {triple for a, b, c in triples for triple in ((a, b, c), (c, b, a))}


def _notes(marks: Marks, unfinished: set[End], names: Sequence[str]) -> Iterator[Note]:
    yield from edge_note(
        "conflict",
        "The evidence on {edges} contradicts itself. A feedback loop or a mistaken test can do "
        "that, so the ends in dispute keep their circles.",
        marks.clashes(),
        "--",
        names,
    )
    yield from edge_note(
        "assumption",
        "Too many sets of distant variables might explain away {edges}, so only the smaller "
        "sets were tried. A larger one could still remove such a link.",
        unfinished,
        "--",
        names,
    )
    if marks.circles:
        yield Note(
            "undirected",
            "A circle marks an end that the data cannot settle: a o-> b means that a causes b, "
            "that they share a hidden cause, or both. Prior knowledge can settle more.",
        )
