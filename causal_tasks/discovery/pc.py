"""The PC algorithm: the equivalence class, from tests of conditional independence."""

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import independence_note, pattern_notes, unsupported_note
from causal_tasks.discovery.common.unfinished import judge_in_time, skeleton_notes, unknown_edges
from causal_tasks.discovery.common.weights import pattern_weights
from causal_tasks.discovery.gaps.second_opinion import independence_in
from causal_tasks.discovery.separation.skeleton import Skeleton, find_skeleton
from causal_tasks.graph import Constraints, Graph, Pattern
from causal_tasks.independence import IndependenceTest
from causal_tasks.independence.choose import rows_tested
from causal_tasks.results import Discovery


def pc(problem: Problem, runner: Runner) -> Discovery:
    """PC-stable. It assumes no cycles, no hidden confounders, and no paths that cancel."""
    table, names = problem.table, problem.table.names
    test, weighed = independence_in(problem, runner)
    skeleton = find_skeleton(test, problem.constraints, problem.alpha, runner)
    runner.allow_overtime()
    pattern, is_oriented = orient(skeleton, test, problem.constraints, problem.alpha, runner)
    # A variable with an unfinished link may have a further cause, which would change its weights.
    unsure = set(skeleton.unfinished.ravel().tolist())
    weights = {a: w for a, w in pattern_weights(pattern, weighed).items() if a[1] not in unsure}
    edges = [*pattern.edges(names, weights), *unknown_edges(skeleton.unfinished.tolist(), names)]
    return Discovery(
        Graph(names, edges, "pdag"),
        method="pc",
        rows=rows_tested(problem.test, table),
        notes=(
            *skeleton_notes(skeleton, names, is_oriented=is_oriented),
            independence_note(test.title, problem.alpha),
            *unsupported_note(skeleton.unsupported, names),
            *pattern_notes(pattern, names),
        ),
        separating_sets=skeleton.separating_sets(names),
    )


def orient(
    skeleton: Skeleton,
    test: IndependenceTest,
    constraints: Constraints,
    alpha: float,
    runner: Runner,
) -> tuple[Pattern, bool]:
    """Direct what the knowledge, the colliders and Meek's rules settle, among the finished links.

    Also says whether there was time to test the colliders.
    """
    pattern = Pattern(test.variables, skeleton.links.tolist())
    pattern.honour(constraints)
    triples, is_tested = judge_in_time(pattern, skeleton, test, constraints, alpha, runner)
    pattern.doubt(triples.doubtful)
    pattern.orient(((end, b) for a, b, c in triples.colliders for end in (a, c)), "collider")
    pattern.propagate()
    return pattern, is_tested
