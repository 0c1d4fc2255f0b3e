"""Continuous discovery with a small network for each variable (after GraN-DAG and DAGMA)."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from causal_tasks.compute import Runner
from causal_tasks.discovery.common.admission import admit
from causal_tasks.discovery.common.conclusion import conclude_renumbered
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note
from causal_tasks.discovery.curves.check import dependent_arrows
from causal_tasks.discovery.curves.fit import Curves
from causal_tasks.discovery.curves.splines import tame_rows
from causal_tasks.discovery.gradient.acyclicity import sources_first
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.networks.directions import basis_of, weak_colliders
from causal_tasks.discovery.networks.fit import Fits
from causal_tasks.discovery.networks.search import Parents, Search, neighbours
from causal_tasks.discovery.noise.negentropy import negentropies
from causal_tasks.extras import require_neural
from causal_tasks.graph import Basis
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.graph.pattern import arrows_of
from causal_tasks.kernels import Floats
from causal_tasks.notes import Note
from causal_tasks.results import Discovery

_NAME = "The method 'neural'"
MOST_VARIABLES = 100
MOST_ROWS = 10_000
_SEARCH_ROWS = 2000
_STARTS = 3
# Training would magnify the last digits, which depend on units and on the order of rows.
_DECIMALS = 5
# Networks only approximate. In a long table, an edge must still explain this share of the noise.
_LEAST_SHARE = 0.005


def neural(problem: Problem, runner: Runner) -> Discovery:
    """It assumes no cycles, no hidden confounders, and noise that adds to a smooth function.

    Unlike Lachapelle et al. (2020), it mends the trained order by local moves, prunes by held-out
    fit, and directs only the edges that fit clearly worse the other way.
    """
    require_neural(_NAME)
    problem, notes = admit(problem, _NAME, MOST_VARIABLES, runner)
    names, rng = problem.table.names, np.random.default_rng(problem.seed)
    values = problem.table.standardised()
    # Numbering by a figure from the data keeps column order out of the result.
    column = np.lexsort((np.array(names), negentropies(values).round(_DECIMALS))).tolist()
    values, row_notes = _sample(values[column], rng)
    renumbered = replace(problem, constraints=problem.constraints.among(column))
    with threadpool_limits(1):  # BLAS rounds differently on several threads
        curves = Curves.of(values, problem.alpha, interactions=False)
        fits = Fits(values, curves.resolution, problem.seed)
        parents = _fit_dag(renumbered, fits, rng, runner)
        noises = np.array([fits(*family).noise for family in enumerate(parents)])
        dependent = dependent_arrows(curves, list(map(sorted, parents)), noises, problem.alpha)
        arrows, bases = arrows_of(parents), dict[Arrow, Basis]()
        for number in runner.steps(len(arrows), "Testing directions"):
            a, b = arrow = arrows[number]
            is_sound = arrow not in dependent and not curves.coarse[[a, b]].any()
            if is_sound and (basis := basis_of(arrow, fits, parents, problem.alpha)):
                bases[arrow] = basis
        weak = list(weak_colliders(fits, parents))
    found = conclude_renumbered(problem, "neural", column, parents, bases=bases, doubtful=weak)
    sentence = (
        "The noise that the networks leave still depends on the cause across {edges}. A hidden "
        "common cause, or noise whose size varies, can do that, and can turn an arrow round."
    )
    pairs = [(column[a], column[b]) for a, b in dependent]
    doubts = edge_note("assumption", sentence, pairs, "--", names)
    return replace(found, rows=values.shape[1], notes=(*notes, *row_notes, *found.notes, *doubts))


def _sample(values: Floats, rng: np.random.Generator) -> tuple[Floats, list[Note]]:
    """The rows to learn from, standardised, and shuffled alike whatever order they came in."""
    rows, tame = values.shape[1], values[:, tame_rows(values)]
    tame -= tame.mean(axis=1, keepdims=True)
    tame = (tame / np.maximum(tame.std(axis=1, keepdims=True), 1e-12)).round(_DECIMALS)
    by_value = np.argsort(rng.random(len(tame)) @ tame)
    notes = []
    if wild := rows - len(by_value):
        message = f"{_NAME} left out {wild:,} of {rows:,} rows for values far outside the rest."
        notes.append(Note("missing", message))
    if len(by_value) > MOST_ROWS:
        notes.append(Note("missing", f"{_NAME} used {MOST_ROWS:,} rows, drawn at random."))
    return np.ascontiguousarray(tame[:, rng.permutation(by_value)[:MOST_ROWS]]), notes


def _fit_dag(problem: Problem, fits: Fits, rng: np.random.Generator, runner: Runner) -> Parents:
    """The best DAG from several trainings, found on some rows and then pruned on all."""
    from causal_tasks.discovery.networks.training import train

    constraints, (size, rows) = problem.constraints, fits.values.shape
    allowed = ~constraints.precedence().T & ~np.eye(size, dtype=bool)
    trainings = [train(fits.values, allowed, rng, runner) for _ in range(_STARTS)]
    near = neighbours(np.mean([free for free, _ in trainings], axis=0))
    orders = [constraints.arrange(sources_first(last**2)).tolist() for _, last in trainings]

    def search_with(fits: Fits) -> Search:
        rows = fits.values.shape[1]
        price = max(edge_penalty(rows, size, problem.alpha), _LEAST_SHARE * rows)
        return Search(fits, near, constraints, price)

    few = (
        fits
        if rows <= _SEARCH_ROWS
        else Fits(fits.values[:, :_SEARCH_ROWS], fits.resolution, fits.seed)
    )
    search = search_with(few)
    dags = runner.map(
        Search.climb, search, orders, label="Mending orders", seconds=0.2 * size * _STARTS
    )
    parents = min(dags, key=search.cost)
    if few is not fits:
        search = search_with(fits)
        for effect in runner.steps(size, "Pruning edges"):
            parents[effect] = search.best(effect, search.non_descendants(effect, parents))
    return parents
