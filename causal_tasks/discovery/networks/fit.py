"""One variable as a small network of a few others, judged on rows that it has not seen."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from causal_tasks.discovery.noise.shape_credit import shape_credit
from causal_tasks.kernels import Floats

_UNITS = 12
_STEPS = 30
_STEPS_PER_PRIOR = 5
_LEAST_VARIANCE = 1e-4
_FLAT_PRIOR = 1e-3
# More copies of a row than a resample makes mean that the columns have few values.
_MOST_COPIES = 5
# What a network must gain over a straight line, so that chance does not bend one.
_BEND_PRICE = 8.0


class Fit(NamedTuple):
    """`cost` is minus twice the held-out log-likelihood, and `noise` is standardised."""

    cost: float
    is_curved: bool
    noise: Floats
    reliance: dict[int, float]  # each parent's squared slopes, summed, in units of the noise


class Fits:
    """Fits of standardised `values`, which have a row for each variable, remembered."""

    def __init__(self, values: Floats, resolution: Floats, seed: int) -> None:
        self.values, self.resolution, self.seed = values, resolution, seed
        _, kinds, counts = np.unique(values, axis=1, return_inverse=True, return_counts=True)
        self.copies = np.minimum(counts[kinds], _MOST_COPIES)
        self._known: dict[tuple[int, ...], Fit] = {}

    def __call__(self, target: int, parents: Iterable[int]) -> Fit:
        """The better of a straight line and a network."""
        key = (target, *sorted(parents))
        if key not in self._known:
            causes, effect = self.values[list(key[1:])], self.values[target]
            inputs = np.vstack([causes, np.ones(len(effect))])
            fits = [self._held_out(key, _line(inputs, effect), 0.0)]
            if len(causes):
                network = _network(inputs, effect, np.random.default_rng(self.seed))
                fits.append(self._held_out(key, network, _BEND_PRICE))
            self._known[key] = min(fits, key=lambda fit: fit.cost)
        return self._known[key]

    def _held_out(self, key: tuple[int, ...], trained: "_Trained", price: float) -> Fit:
        """Leave out each row in turn, with its copies, from the model's linearisation."""
        leverage = ((_inverse_root(trained.curvature) @ trained.jacobian) ** 2).sum(axis=0)
        kept = np.maximum(1 - self.copies * leverage, 1e-6)
        widening = 1 + leverage / kept
        noise = trained.errors / kept / np.sqrt(widening)
        deviation = math.sqrt(noise.var() + _LEAST_VARIANCE)
        cost = 2 * len(noise) * math.log(deviation) + np.log(widening).sum() + price
        noise = (noise - noise.mean()) / (noise.std() or 1.0)
        credit = shape_credit(noise, self.resolution[key[0]] / deviation)
        reliance = dict(zip(key[1:], trained.steepness[:-1] / deviation**2, strict=True))
        return Fit(cost - credit, price > 0, noise, reliance)


class _Trained(NamedTuple):
    errors: Floats
    jacobian: Floats  # weight, row
    curvature: Floats
    steepness: Floats  # the squared slopes along each input, summed over the rows


def _line(inputs: Floats, effect: Floats) -> _Trained:
    curvature = inputs @ inputs.T + _FLAT_PRIOR * np.eye(len(inputs))
    slopes = np.linalg.solve(curvature, inputs @ effect)
    return _Trained(effect - slopes @ inputs, inputs, curvature, len(effect) * slopes**2)


def _network(inputs: Floats, effect: Floats, rng: np.random.Generator) -> _Trained:
    """One hidden layer beside a straight line, by Levenberg-Marquardt steps.

    Each input's weights have a Gaussian prior whose width follows the evidence (MacKay 1992), so
    that an input which bends nothing costs next to nothing.
    """
    count, rows = inputs.shape
    hidden = count * _UNITS
    weights = np.concatenate(
        [rng.normal(0, 0.7, hidden), rng.normal(0, 0.1, _UNITS), np.zeros(count)]
    )
    priors = np.concatenate([np.ones(hidden + _UNITS), np.full(count, _FLAT_PRIOR)])
    errors, units, slopes = _forward(weights, inputs, effect)
    jacobian, damping = np.empty((len(weights), rows)), 0.01 * rows
    jacobian[-count:] = inputs
    for step in range(_STEPS + 1):
        np.multiply(inputs[:, None], slopes, out=jacobian[:hidden].reshape(count, _UNITS, rows))
        jacobian[hidden:-count] = units
        gram, variance = jacobian @ jacobian.T, errors @ errors / rows + _LEAST_VARIANCE
        if step == _STEPS:
            break
        if step > _STEPS_PER_PRIOR and step % _STEPS_PER_PRIOR == 0:
            spreads = (_inverse_root(gram / variance + np.diag(priors)) ** 2).sum(axis=0)
            used, squares = (
                each[: hidden - _UNITS].reshape(-1, _UNITS).sum(axis=1)
                for each in (1 - priors * spreads, weights**2)
            )
            priors[: hidden - _UNITS] = np.clip(used / (squares + 1e-12), 0.1, 1e4).repeat(_UNITS)
        ridge = variance * priors
        downhill, loss = jacobian @ errors - ridge * weights, errors @ errors + ridge @ weights**2
        for _ in range(8):
            moved = weights + dposv(gram + np.diag(ridge + damping), downhill, lower=True)[1]
            trial = _forward(moved, inputs, effect)
            if trial[0] @ trial[0] + ridge @ moved**2 < loss:
                weights, (errors, units, slopes), damping = moved, trial, damping / 3
                break
            damping *= 4
    gradients = weights[:hidden].reshape(count, _UNITS) @ slopes + weights[-count:, None]
    curvature = gram + np.diag(variance * priors)
    return _Trained(errors, jacobian, curvature, (gradients**2).sum(axis=1))


def _forward(weights: Floats, inputs: Floats, effect: Floats) -> tuple[Floats, Floats, Floats]:
    """The errors, the hidden units, and the prediction's slope along each unit's sum."""
    count = len(inputs)
    sums = weights[: count * _UNITS].reshape(count, _UNITS).T @ inputs
    outputs = weights[count * _UNITS : -count]
    units = np.tanh(sums)
    errors = effect - outputs @ units - weights[-count:] @ inputs
    return errors, units, outputs[:, None] * (1 - units * units)


def _inverse_root(matrix: Floats) -> Floats:
    """R such that `R.T @ R` is the inverse of a positive definite matrix."""
    return np.asarray(dtrtri(dpotrf(matrix, lower=True)[0], lower=True)[0])
