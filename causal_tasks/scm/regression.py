"""Fitting one mechanism to its complete rows, with its form chosen by BIC."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import prod

import numpy as np

from causal_tasks.kernels import Floats
from causal_tasks.scm.mechanisms import Additive, Logistic, Tabular
from causal_tasks.scm.noise import Empirical, Normal
from causal_tasks.scm.terms import Basis, Term, Values, design, softmax
from causal_tasks.scm.variable import Variable

_KNOTS = (3, 5, 8, 13, 20)
_CHOOSING_ROWS = 20_000
_MOST_PAIRS = 45
_MOST_WEIGHTS = 400
_NOISE_POINTS = 1000
_JARQUE_BERA_LIMIT = 13.8  # chi-squared with 2 degrees of freedom, at 0.001
_RIDGE = 1e-4  # keeps the weights finite where the parents separate the states

Solver = Callable[[Floats, Floats], tuple[Floats, float]]


def fit_table(variable: Variable, parents: tuple[Variable, ...], values: Values) -> Tabular:
    """Plain frequencies. A context with no rows gets naive Bayes, from each parent alone."""
    family = (*parents, variable)
    shape = tuple(len(member.states or ()) for member in family)
    flat = np.ravel_multi_index([values[member.name].astype(int) for member in family], shape)
    counts = np.bincount(flat, minlength=prod(shape)).reshape(shape)
    totals = counts.sum(axis=-1, keepdims=True)
    axes = range(len(parents))
    scores = np.log(counts.sum(axis=tuple(axes), keepdims=True) + 0.5)
    for axis in axes:
        pair = counts.sum(axis=tuple(other for other in axes if other != axis), keepdims=True) + 0.5
        scores = scores + np.log(pair / pair.sum(axis=axis, keepdims=True))
    cells = np.where(totals > 0, counts / np.maximum(totals, 1), softmax(scores))
    return Tabular(variable, parents, cells, tuple(np.flatnonzero(totals == 0).tolist()))


def fit_additive(
    variable: Variable, parents: tuple[Variable, ...], values: Values, *, form: str
) -> Additive:
    seen = values[variable.name]
    terms = _choose_terms(variable, parents, values, _least_squares, form)
    return Additive(variable, parents, terms, *_weights_and_noise(terms, values, seen))


def fit_logistic(
    variable: Variable, parents: tuple[Variable, ...], values: Values, *, form: str
) -> Logistic:
    def solve(features: Floats, seen: Floats) -> tuple[Floats, float]:
        return _newton(features, np.eye(len(variable.states or ()))[seen.astype(int)])

    seen = values[variable.name]
    terms = _choose_terms(variable, parents, values, solve, form)
    return Logistic(variable, parents, terms, solve(design(terms, values, len(seen)), seen)[0])


def refit(mechanism: Additive | Logistic, values: Values) -> Additive | Logistic:
    """The same terms, with their weights and noise fitted to other rows."""
    seen = values[mechanism.variable.name]
    if isinstance(mechanism, Additive):
        weights, noise = _weights_and_noise(mechanism.terms, values, seen)
        return replace(mechanism, weights=weights, noise=noise)
    flags = np.eye(len(mechanism.variable.states or ()))[seen.astype(int)]
    return replace(mechanism, weights=_newton(design(mechanism.terms, values, len(seen)), flags)[0])


def _weights_and_noise(
    terms: Sequence[Term], values: Values, seen: Floats
) -> tuple[Floats, Normal | Empirical]:
    features = design(terms, values, len(seen))
    weights, _ = _least_squares(features, seen)
    return weights, _noise_of(seen - weights @ features)


def _choose_terms(
    variable: Variable, parents: Sequence[Variable], values: Values, solve: Solver, form: str
) -> tuple[Term, ...]:
    """Every parent enters. A curve or a product of two parents enters if it lowers BIC."""
    lines = [_line(parent, values[parent.name]) for parent in parents]
    terms: dict[tuple[str, ...], Term] = {(line.parent,): (line,) for line in lines}
    if form == "linear" or not parents:
        return tuple(terms.values())
    rows = min(len(values[variable.name]), _CHOOSING_ROWS)
    picks = np.random.default_rng(0).choice(len(values[variable.name]), rows, replace=False)
    sample = {name: cells[picks] for name, cells in values.items()}
    candidates = [*_curves(lines, sample), *list(combinations(lines, 2))[:_MOST_PAIRS]]
    if form == "nonlinear":
        terms |= {(term[0].parent,): term for term in candidates if len(term[0].knots) in (3, 5)}
    outputs = len(variable.states) - 1 if variable.states else 1

    def size(trial: Sequence[Term]) -> int:
        return outputs * sum(prod(basis.width for basis in term) for term in trial)

    def score(trial: Sequence[Term]) -> float:
        deviance = solve(design(trial, sample, rows), sample[variable.name])[1]
        return deviance + size(trial) * float(np.log(rows))

    best = score(list(terms.values()))
    for _ in range(2):  # one parent's curve can hide another's until it has been fitted
        before = best
        for term in candidates:
            trial = terms | {tuple(basis.parent for basis in term): term}
            listed = list(trial.values())
            fits = size(listed) <= min(rows / 5, _MOST_WEIGHTS)
            if fits and (found := score(listed)) < best - 2:
                terms, best = trial, found
        if best == before:
            break
    return tuple(terms.values())


def _line(parent: Variable, cells: Floats) -> Basis:
    if parent.states:
        return Basis(parent.name, states=len(parent.states))
    centre = float(cells.mean())
    return Basis(parent.name, knots=(centre, centre + float(cells.std() or 1 + abs(centre))))


def _curves(lines: Sequence[Basis], values: Values) -> Iterator[Term]:
    for count in _KNOTS:
        for line in lines:
            knots = np.unique(np.quantile(values[line.parent], np.linspace(0.002, 0.998, count)))
            if not line.states and len(knots) > 2:
                yield (Basis(line.parent, knots=tuple(knots.tolist())),)


def _least_squares(features: Floats, seen: Floats) -> tuple[Floats, float]:
    centred = seen - seen.mean()
    weights = np.asarray(np.linalg.lstsq(features.T, centred)[0], float)
    spread = np.mean((centred - weights @ features) ** 2) + 1e-20 * (centred.var() or 1)
    weights[0] += seen.mean()
    return weights, float(len(seen) * np.log(spread))


def _newton(features: Floats, flags: Floats) -> tuple[Floats, float]:
    """Multinomial logistic regression against the first state, halving steps that overshoot."""
    width, free = len(features), flags.shape[1] - 1

    def assess(weights: Floats) -> tuple[Floats, float]:
        chances = softmax(features.T @ weights)
        fit = -2 * np.log(chances[flags > 0] + 1e-300).sum()
        return chances[:, 1:], float(fit + _RIDGE * (weights**2).sum())

    weights = np.zeros((width, free + 1))
    chances, deviance = assess(weights)
    for _ in range(50):
        slope = features @ (flags[:, 1:] - chances) - _RIDGE * weights[:, 1:]
        weighted = (chances.T[:, None] * features).reshape(free * width, -1)
        curvature = _RIDGE * np.eye(free * width) - weighted @ weighted.T
        for start in range(0, free * width, width):
            block = slice(start, start + width)
            curvature[block, block] += weighted[block] @ features.T
        step = np.zeros_like(weights)
        step[:, 1:] = np.linalg.solve(curvature, slope.T.ravel()).reshape(free, width).T
        before = deviance
        while (trial := assess(weights + step))[1] > before + 1e-6:
            step /= 2
        weights, (chances, deviance) = weights + step, trial
        if before - deviance < 1e-3:
            break
    return weights, deviance


def _noise_of(residuals: Floats) -> Normal | Empirical:
    """Normal unless the Jarque-Bera test objects; then the means of equal slices."""
    if deviation := float(residuals.std()):
        scaled = residuals / deviation
        squares = scaled * scaled
        oddness = np.mean(squares * scaled) ** 2 + (np.mean(squares * squares) - 3) ** 2 / 4
        if len(residuals) * oddness / 6 < _JARQUE_BERA_LIMIT:
            return Normal(0.0, deviation)
    count = min(len(residuals), _NOISE_POINTS)
    sums = np.concatenate([[0], np.sort(residuals).cumsum()])
    edges = np.interp(np.linspace(0, len(residuals), count + 1), np.arange(len(sums)), sums)
    return Empirical(tuple((np.diff(edges) * count / len(residuals)).tolist()))
