"""Score search over causal orders: the equivalence class that explains the data most cheaply."""

import math
from dataclasses import replace

import numpy as np

from causal_tasks.compute import OutOfTime, Runner
from causal_tasks.discovery.common.admission import without_gaps
from causal_tasks.discovery.common.conclusion import conclude, weak_colliders
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.unfinished import restarts_note, without_directions
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.orders.exact import best_dag, is_solvable
from causal_tasks.discovery.orders.family_score import family_score
from causal_tasks.discovery.orders.linear_score import LinearScore, linear_score
from causal_tasks.discovery.orders.pruning import NOBODY, OrderedDag, neighbourhoods
from causal_tasks.discovery.orders.scores import Score, best_parents
from causal_tasks.discovery.orders.search import Unsettled, climb
from causal_tasks.graph import Constraints
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.independence import independence_test
from causal_tasks.independence.base import padded
from causal_tasks.independence.choose import rows_tested
from causal_tasks.kernels import Bools
from causal_tasks.results import Discovery

# Restarts are worth their cost on small graphs; on large ones, kicks do more in the same time.
_MOST_RESTARTS = 4
_VARIABLES_IN_ALL_RESTARTS = 400


def order(problem: Problem, runner: Runner) -> Discovery:
    """It assumes no cycles and no hidden confounders, and that continuous relations are linear."""
    problem, notes = without_gaps(problem, "The order search", runner)
    dag, finished, planned = search(problem, runner)
    runner.allow_overtime()
    rows = rows_tested("auto", problem.table)
    if not finished:
        names = problem.table.names
        required = {(names[a], names[b]) for a, b in problem.constraints.required}
        found = conclude(problem, "order", dag.parents, order=dag.order, weights={})
        found = without_directions(found, required)
        return replace(found, rows=rows, notes=(*found.notes, *notes))
    doubtful = weak_colliders(problem, dag, dag.order.tolist(), runner)
    found = conclude(
        problem,
        "order",
        dag.parents,
        order=dag.order,
        doubtful=doubtful,
        spurious=_spurious(problem, dag, runner),
    )
    notes = [*restarts_note(finished, planned), *notes, *found.notes]
    return replace(found, rows=rows, notes=tuple(notes))


def search(problem: Problem, runner: Runner) -> tuple[OrderedDag, int, int]:
    """The best DAG of several restarts, which are batches; how many finished, and of how many.

    If none finished in time, it is the best that any had reached. A few numeric variables are
    solved exactly instead. The table has no missing cell.
    """
    score, size = _score(problem), len(problem.table.names)
    if isinstance(score, LinearScore) and is_solvable(score):
        return best_dag(score, problem.constraints), 1, 1
    linked = neighbourhoods(score, size, runner)
    restarts = max(1, min(_MOST_RESTARTS, _VARIABLES_IN_ALL_RESTARTS // size))
    shared = (score, linked, problem.constraints, problem.seed, restarts)
    if restarts == 1:
        results = [_restart(shared, 0, runner)]
    else:
        seconds = 1e-3 * size * restarts
        results = runner.map_in_time(
            _restart, shared, range(restarts), label="Searching orders", seconds=seconds
        )
    if not results:
        raise OutOfTime
    finished = [result for result in results if result[2]]
    best = min(finished or results, key=lambda result: round(result[1], 3))
    return best[0], len(finished), restarts


def _spurious(problem: Problem, dag: OrderedDag, runner: Runner) -> list[Arrow]:
    """Links between categories that the numbers linked to both explain.

    The score fits a category's chances with a line. Two that follow one number along curves
    then have alike residuals.
    """
    table = problem.table
    if not table.continuous or len(table.categorical) < 2:
        return []
    parents = [set(causes.tolist()) for causes in dag.parents]
    numbers = [v for v, states in enumerate(table.states) if states is None]
    beside = [
        {v for v in numbers if v in causes or at in parents[v]} for at, causes in enumerate(parents)
    ]
    questions = [
        [cause, effect, *sorted((causes - {cause}) | (beside[cause] & beside[effect]))]
        for effect, causes in enumerate(parents)
        for cause in sorted(causes)
        if table.states[cause] and table.states[effect] and beside[cause] & beside[effect]
    ]
    if not questions:
        return []
    test = independence_test("mixed", table, problem.one_hot, problem.seed)
    p_values = test.ask(padded(questions), runner, "Testing links between categories")
    return [(a, b) for (a, b, *_), p in zip(questions, p_values, strict=True) if p > problem.alpha]


def _score(problem: Problem) -> Score:
    table = problem.table
    if table.many_valued or not table.continuous:
        # Naming one parent among so many columns takes this many nats.
        return family_score(table, math.log(len(table.names)))
    moments = table.fullest_moments
    rows = moments.rows
    penalty = edge_penalty(rows, len(table.names), problem.alpha)
    return linear_score(moments.correlation, rows, penalty)


def _restart(
    shared: tuple[Score, Bools, Constraints, int, int], number: int, runner: Runner | None = None
) -> tuple[OrderedDag, float, bool]:
    """A DAG, its cost, and whether the climb finished."""
    score, linked, constraints, seed, restarts = shared
    score, rng = score.fresh(), np.random.default_rng([seed, number])
    alone = [best_parents(score, v, NOBODY, NOBODY)[1] for v in range(len(linked))]
    helped = [
        best_parents(score, v, np.flatnonzero(row), NOBODY)[1] for v, row in enumerate(linked)
    ]
    # Hubs first. Sorting by figures from the data keeps column order out of the result.
    first = np.lexsort((np.subtract(alone, helped).round(3), -linked.sum(axis=1)))
    start = constraints.arrange(rng.permutation(first) if number else first)
    dag = OrderedDag(start, [NOBODY] * len(start))
    try:
        return *climb(score, dag, constraints, linked, rng, runner or Runner(), restarts), True
    except Unsettled as reached:
        return reached.dag, reached.cost, False
