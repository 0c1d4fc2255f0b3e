"""Optimisation under a smooth acyclicity constraint (after NOTEARS, GOLEM and DAGMA)."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.admission import admit
from causal_tasks.discovery.common.conclusion import conclude, weak_colliders
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.gradient.acyclicity import sources_first
from causal_tasks.discovery.gradient.relaxation import acyclic_weights
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.orders.linear_score import LinearScore, linear_score
from causal_tasks.discovery.orders.pruning import OrderedDag, neighbourhoods, prune
from causal_tasks.discovery.orders.search import improve
from causal_tasks.kernels import Bools, Ints
from causal_tasks.results import Discovery

_NAME = "Continuous optimisation"
# Every step inverts two matrices of this size.
MOST_VARIABLES = 1000
# The descent would magnify the last digits, which depend on units and on the order of rows.
_DECIMALS = 7
_RIDGE = 1e-5
_MARGIN = 1e-4


def continuous(problem: Problem, runner: Runner) -> Discovery:
    """It assumes linear relations, no cycles and no hidden confounders. Units do not matter."""
    problem, notes = admit(problem, _NAME, MOST_VARIABLES, runner)
    dag = fit_dag(problem, runner)
    doubtful = weak_colliders(problem, dag, dag.order.tolist(), runner)
    found = conclude(problem, "continuous", dag.parents, order=dag.order, doubtful=doubtful)
    rows = problem.table.fullest_moments.rows
    return replace(found, rows=rows, notes=(*notes, *found.notes))


def fit_dag(problem: Problem, runner: Runner, *, polish: bool = True) -> OrderedDag:
    """The best DAG in the optimiser's order, which local moves then `polish`."""
    moments, size = problem.table.fullest_moments, len(problem.table.names)
    penalty = edge_penalty(moments.rows, size, problem.alpha)
    score = linear_score(moments.correlation, moments.rows, penalty)
    linked = neighbourhoods(score, size, runner)
    dag = prune(score, _optimised_order(problem, score, linked, runner), runner)
    if not polish:
        return dag
    everyone = np.ones(size, dtype=bool)
    return improve(score, dag, problem.constraints, everyone, runner, margin=_MARGIN, linked=linked)


def _optimised_order(problem: Problem, score: LinearScore, linked: Bools, runner: Runner) -> Ints:
    constraints = problem.constraints
    allowed = linked & ~constraints.precedence().T & ~constraints.forbidden_one_way()
    correlation = score.correlation.round(_DECIMALS)
    # Numbering by figures from the data keeps column order out of the result.
    by_rank = np.lexsort((problem.table.names, -np.abs(correlation).sum(axis=1).round(_DECIMALS)))
    grid = np.ix_(by_rank, by_rank)
    regular = correlation[grid] + _RIDGE * np.eye(len(by_rank))
    with threadpool_limits(1):  # BLAS rounds differently on several threads
        weights = acyclic_weights(regular, allowed[grid], runner)
    return constraints.arrange(by_rank[sources_first(weights**2)])
