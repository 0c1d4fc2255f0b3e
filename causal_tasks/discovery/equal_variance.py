"""The linear model whose noises all have one variance (Chen, Drton and Wang 2019)."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data.moments import Moments
from causal_tasks.discovery.common.admission import admit
from causal_tasks.discovery.common.conclusion import conclude, weak_colliders
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.linear.regression import edge_penalty, regress
from causal_tasks.discovery.order import order
from causal_tasks.discovery.orders.linear_score import fill_noise, linear_score
from causal_tasks.discovery.orders.pruning import OrderedDag, prune
from causal_tasks.graph import Constraints
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.kernels import Floats, Ints
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

_NAME = "The equal-variance method"
# The ordering is one Cholesky factorisation, cubic in this.
MOST_VARIABLES = 5000
# Noise variances are clearly unequal if, beyond chance, one is this many times another.
_CLEARLY_UNEQUAL = 1.2
_NOTHING_LEFT = 1e-15


def equal_variance(problem: Problem, runner: Runner) -> Discovery:
    """Order the variables by conditional variance, in the data's own units.

    It assumes linear relations, no cycles, no hidden confounders and equal noise variances.
    Where the fit refutes the last, the result is the order search's, with a note.
    """
    problem, notes = admit(problem, _NAME, MOST_VARIABLES, runner)
    found = _discover(problem, runner)
    return replace(found, method="equal-variance", notes=(*notes, *found.notes))


def variance_order(moments: Moments, constraints: Constraints, runner: Runner) -> Ints:
    """Each time, the variable with the least variance given those before it."""
    size, before = len(moments.deviation), constraints.precedence()
    waiting_for, left = before.sum(axis=0), np.ones(size)
    factor, chosen = np.zeros((size, size)), np.empty(size, np.int64)
    for place in runner.steps(size, "Ordering by variance"):
        ready = np.flatnonzero(waiting_for == 0)
        chosen[place] = best = ready[np.argmin(left[ready] * moments.deviation[ready] ** 2)]
        if left[best] > _NOTHING_LEFT:
            covariances = moments.correlation[best] - factor[:place, best] @ factor[:place]
            factor[place] = covariances / math.sqrt(left[best])
            left = np.maximum(left - factor[place] ** 2, 0)
        waiting_for -= before[best]
        waiting_for[best] = -1
    return chosen


def _discover(problem: Problem, runner: Runner) -> Discovery:
    moments, size = problem.table.moments, len(problem.table.names)
    # With no search to feed, the price can keep chance edges out of the whole graph.
    penalty = edge_penalty(moments.rows, size * (size - 1), problem.alpha)
    score = linear_score(moments.correlation, moments.rows, penalty)
    dag = prune(score, variance_order(moments, problem.constraints, runner), runner)
    values = problem.table.standardised()
    spread, quietest, loudest = _inequality(problem, values, dag, runner)
    if spread > math.log(_CLEARLY_UNEQUAL):
        found = order(problem, runner)
        note = _unequal_note(problem.table.names[quietest], problem.table.names[loudest])
        return replace(found, notes=(note, *found.notes))
    settled = _settled(problem, values, dag, spread, runner)
    doubtful = weak_colliders(problem, dag, dag.order.tolist(), runner)
    return conclude(
        problem,
        "equal-variance",
        dag.parents,
        settled={"variance": settled},
        order=dag.order,
        doubtful=doubtful,
    )


def _noise(moments: Moments, values: Floats, variable: int, given: Ints) -> tuple[float, Floats]:
    """The logarithm of a residual's variance in the data's units, and its standardised squares."""
    slopes, left = regress(moments.correlation, variable, given)
    noise = np.empty(moments.rows)
    fill_noise(noise, values, variable, given, slopes)
    unbiased = left * moments.rows / max(moments.rows - len(given) - 1, 1)
    return math.log(unbiased) + 2 * math.log(moments.deviation[variable]), noise * noise


def _inequality(
    problem: Problem, values: Floats, dag: OrderedDag, runner: Runner
) -> tuple[float, int, int]:
    """The log ratio of noise variances that chance cannot explain, and the two furthest apart.

    Standard errors come from the residuals, so heavy tails are not taken for inequality.
    """
    moments, size = problem.table.moments, len(dag.order)
    reach = -NormalDist().inv_cdf(problem.alpha / (2 * size)) / math.sqrt(moments.rows)
    lows, highs = np.full(size, -np.inf), np.full(size, np.inf)
    for variable in runner.steps(size, "Comparing noise variances"):
        if moments.deviation[variable]:
            level, squares = _noise(moments, values, variable, dag.parents[variable])
            error = reach * squares.std()
            lows[variable], highs[variable] = level - error, level + error
    return max(0.0, lows.max() - highs.min()), int(highs.argmin()), int(lows.argmax())


def _settled(
    problem: Problem, values: Floats, dag: OrderedDag, spread: float, runner: Runner
) -> list[Arrow]:
    """The arrows whose effect varies more than their cause, given the other parents of both.

    The gap must be beyond chance, and well beyond the `spread` among the noises themselves.
    """
    moments, settled = problem.table.moments, []
    reach = -NormalDist().inv_cdf(problem.alpha) / math.sqrt(moments.rows)
    for effect in runner.steps(len(dag.order), "Testing directions"):
        for cause in dag.parents[effect].tolist():
            others = {*dag.parents[cause].tolist(), *dag.parents[effect].tolist()} - {cause}
            given = np.array(sorted(others), dtype=np.int64)
            low, cause_squares = _noise(moments, values, cause, given)
            high, effect_squares = _noise(moments, values, effect, given)
            if high - low > 2 * spread + reach * (effect_squares - cause_squares).std():
                settled.append((cause, effect))
    return settled


def _unequal_note(quietest: str, loudest: str) -> Note:
    message = (
        f"{_NAME} assumes noises of one variance, but that of {loudest} is clearly larger than "
        f"that of {quietest}. Standardised columns, different units or too few rows do that. "
        "The graph comes from the order search instead, and no arrow rests on variances."
    )
    return Note("assumption", message, (quietest, loudest))
