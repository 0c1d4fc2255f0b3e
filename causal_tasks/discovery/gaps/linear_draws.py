"""A first value for each missing number, from a sparse Gaussian model of all the numbers."""

import math

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data.moments import moments_of
from causal_tasks.discovery.linear.regression import edge_penalty, regress, select
from causal_tasks.discovery.orders.linear_score import linear_score
from causal_tasks.discovery.orders.pruning import NOBODY, OrderedDag, choose_regressors, prune
from causal_tasks.discovery.orders.search import improve
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Bools, Floats, kernel

_STEPS, _STEPS_PER_SEARCH = 24, 6
# The first steps add little noise, which finds nearly exact relations far sooner.
_QUIET_STEPS = 8
# Drawn cells hide an edge that the model lacks, so it takes edges at this share of their price.
_LENIENCE = 0.5
_LEAST_NOISE = 1e-12
# In a column with more gaps than this, the drawn cells would outvote the others for many steps.
_MOSTLY_EMPTY = 0.5
_SHORTLIST = 30


def linear_draws(values: Floats, alpha: float, rng: np.random.Generator, runner: Runner) -> Floats:
    """A copy of `values` with each NaN drawn given the rest of its row, by stochastic EM.

    The model is a sparse DAG. With a full covariance, each chance correlation among the observed
    cells would be copied into the drawn ones, and then look like an edge.
    """
    size, rows = values.shape
    gaps = np.isnan(values)
    filled = np.where(gaps, moments_of(values, impute=True).mean[:, None], values)
    dag = OrderedDag(np.arange(size), [NOBODY] * size)
    penalty = edge_penalty(rows, size, alpha)
    for step in range(_STEPS):
        runner.check()
        if step % _STEPS_PER_SEARCH == 0:
            for variable in np.flatnonzero(gaps.mean(axis=1) > _MOSTLY_EMPTY).tolist():
                _draw_from_observed(filled, variable, gaps[variable], alpha, rng)
        moments = moments_of(filled)
        score = linear_score(moments.correlation, rows, penalty)
        if step % _STEPS_PER_SEARCH == 0:
            everyone, free = np.ones(size, dtype=bool), Constraints.none(size)
            dag = improve(score, prune(score, dag.order, runner), free, everyone, runner, margin=1)
        lenient = score._replace(penalty=_LENIENCE * penalty)
        parents = choose_regressors(lenient, dag.order, dag.parents, runner, earlier_only=True)
        precision = _precision(moments.correlation, OrderedDag(dag.order, parents))
        mean, deviation = moments.mean[:, None], moments.deviation[:, None]
        known = np.where(gaps, 0.0, (filled - mean) / np.where(deviation > 0, deviation, 1.0))
        noise = rng.standard_normal(gaps.sum()) * min(1.0, step / _QUIET_STEPS)
        _draw(precision, known, gaps, noise)
        np.copyto(filled, mean + deviation * known, where=gaps)
    return filled


def _draw_from_observed(
    filled: Floats, variable: int, gaps: Bools, alpha: float, rng: np.random.Generator
) -> None:
    """Draw one column's gaps from its regression on the others, fitted where it has values."""
    if gaps.all():
        return
    seen = filled[:, ~gaps]
    centred = seen - seen.mean(axis=1, keepdims=True)
    strength = np.abs(centred @ centred[variable]) / (np.linalg.norm(centred, axis=1) + 1e-300)
    strength[variable] = np.inf
    near = np.argsort(-strength)[:_SHORTLIST]
    moments = moments_of(seen[near])
    penalty, others = edge_penalty(moments.rows, len(filled), alpha), np.arange(1, len(near))
    chosen, slopes, left = select(moments.correlation, 0, others, NOBODY, moments.rows, penalty)
    known = filled[near[chosen]][:, gaps] - moments.mean[chosen, None]
    drawn = slopes / moments.deviation[chosen] @ known + rng.normal(0, math.sqrt(left), gaps.sum())
    filled[variable, gaps] = moments.mean[0] + moments.deviation[0] * drawn


def _precision(correlation: Floats, dag: OrderedDag) -> Floats:
    precision = np.zeros_like(correlation)
    for variable, parents in enumerate(dag.parents):
        slopes, left = regress(correlation, variable, parents)
        family, weights = np.append(parents, variable), np.append(-slopes, 1.0)
        precision[np.ix_(family, family)] += np.outer(weights, weights) / max(left, _LEAST_NOISE)
    return precision


@kernel
def _draw(precision: Floats, values: Floats, gaps: Bools, noise: Floats) -> None:
    """Replace the zeros in each row's gaps by one joint draw, using up one of `noise` for each."""
    neighbours = [np.flatnonzero(line) for line in precision]
    used = 0
    for row in range(values.shape[1]):
        missing = np.flatnonzero(gaps[:, row])
        count = len(missing)
        factor, drawn = np.empty((count, count)), np.zeros(count)
        for i, variable in enumerate(missing):
            for other in neighbours[variable]:
                drawn[i] -= precision[variable, other] * values[other, row]
            for j in range(i, count):
                factor[i, j] = precision[variable, missing[j]]
        # Cholesky's upper factor, skipping the zeros that most of it is.
        for i in range(count):
            root = math.sqrt(max(factor[i, i], 1e-14 * precision[missing[i], missing[i]]))
            for j in range(i + 1, count):
                factor[i, j] /= root
            factor[i, i] = root
            drawn[i] /= root
            for j in range(i + 1, count):
                if factor[i, j] != 0:
                    drawn[j] -= factor[i, j] * drawn[i]
                    for k in range(j, count):
                        factor[j, k] -= factor[i, j] * factor[i, k]
        for i in range(count - 1, -1, -1):
            total = drawn[i] + noise[used + i]
            for j in range(i + 1, count):
                total -= factor[i, j] * drawn[j]
            values[missing[i], row] = drawn[i] = total / factor[i, i]
        used += count
