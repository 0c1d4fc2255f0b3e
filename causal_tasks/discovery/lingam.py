"""DirectLiNGAM: the whole DAG, where relations are linear and noises are not Gaussian."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery.common.admission import without_gaps
from causal_tasks.discovery.common.conclusion import conclude, weak_colliders
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note
from causal_tasks.discovery.gaps.confirmation import Witness
from causal_tasks.discovery.linear.direct_order import direct_order
from causal_tasks.discovery.linear.fit import LinearFit, fit_linear
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.orders.linear_score import LinearScore, linear_score
from causal_tasks.discovery.orders.pruning import neighbourhoods, prune
from causal_tasks.discovery.orders.search import climb, improve
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.kernels import Bools
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

# A move must gain more than chance alone would give it.
_MARGIN = 2.0


def lingam(problem: Problem, runner: Runner) -> Discovery:
    """Order the variables, keep the parents that pay for themselves, and doubt each arrow.

    It assumes no cycles and no hidden confounders. Where non-Gaussianity does not settle an
    arrow, DirectLiNGAM's order is partly a guess and brings false edges with it. There, and
    only there, the order is improved by likelihood.
    """
    return solve(problem, flat_fit, runner)


def solve(
    problem: Problem, first_fit: Callable[[Problem, LinearScore, Runner], LinearFit], runner: Runner
) -> Discovery:
    """LiNGAM, with `first_fit` as its way to a first DAG."""
    problem.table.require_numbers("LiNGAM", remedy="Use the method 'order'")
    problem, notes = without_gaps(problem, "LiNGAM", runner)
    table, moments = problem.table, problem.table.moments
    penalty = edge_penalty(moments.rows, len(table.names), problem.alpha)
    score = linear_score(moments.correlation, moments.rows, penalty, table.standardised())
    fit = _mended(problem, score, first_fit(problem, score, runner), runner)
    found = conclude(
        problem,
        "lingam",
        fit.dag.parents,
        settled={"non-gaussian": map(tuple, fit.arrows[fit.settled].tolist())},
        weights=_weights(table, fit),
        order=fit.dag.order,
        doubtful=weak_colliders(
            problem, fit.dag, set(fit.arrows[fit.gaussian, 1].tolist()), runner
        ),
    )
    return replace(found, notes=(*notes, *found.notes, *_dependence_note(fit, problem)))


def _mended(problem: Problem, score: LinearScore, fit: LinearFit, runner: Runner) -> LinearFit:
    size = len(problem.table.names)
    if fit.gaussian.any():
        # Among Gaussian noises only sparsity tells orders apart, and that takes a real search.
        plain = linear_score(score.correlation, score.rows, score.penalty)
        linked, rng = neighbourhoods(plain, size, runner), np.random.default_rng(problem.seed)
        sparsest = climb(plain, fit.dag, problem.constraints, linked, rng, runner)[0]
        rival = fit_linear(score, sparsest, problem.alpha)
        rival = repair(problem, score, rival, np.ones(size, dtype=bool), runner)
        if rival.cost(score.penalty) < fit.cost(score.penalty) - _MARGIN:
            fit = rival
    suspects = np.zeros(size, dtype=bool)
    suspects[fit.arrows[fit.dependent | (fit.reversible & ~fit.settled)]] = True
    if suspects.any() or problem.constraints.forbidden:
        fit = repair(problem, score, fit, suspects, runner)
    return fit


def flat_fit(problem: Problem, score: LinearScore, runner: Runner) -> LinearFit:
    order = direct_order(score.standardised, score.correlation, problem.constraints, runner)
    return fit_linear(score, prune(score, order, runner), problem.alpha)


def repair(
    problem: Problem,
    score: LinearScore,
    fit: LinearFit,
    suspects: Bools,
    runner: Runner,
    linked: Bools | None = None,
) -> LinearFit:
    """Move the suspects while the likelihood gains. A sound fit comes back as it is."""
    dag = improve(
        score, fit.dag, problem.constraints, suspects, runner, margin=_MARGIN, linked=linked
    )
    return fit_linear(score, dag, problem.alpha) if dag.differs(fit.dag).any() else fit


def _weights(table: Table, fit: LinearFit) -> dict[Arrow, float]:
    cause_units, effect_units = table.moments.deviation[fit.arrows.T]
    weights = fit.slopes * effect_units / cause_units
    return dict(zip(map(tuple, fit.arrows.tolist()), weights.tolist(), strict=True))


def _dependence_note(fit: LinearFit, problem: Problem) -> Iterator[Note]:
    sentence = (
        "LiNGAM assumes independent noises, but they are dependent across {edges}. A hidden "
        "common cause or a nonlinear relation can do that, and can turn an arrow round."
    )
    pairs = fit.arrows[fit.dependent].tolist()
    if problem.table.drawn is not None:
        witness, parents = Witness(problem), [causes.tolist() for causes in fit.dag.parents]
        pairs = [(a, b) for a, b in pairs if witness.has_dependent_noises((a, b), parents)]
    return edge_note("assumption", sentence, pairs, "--", problem.table.names)
