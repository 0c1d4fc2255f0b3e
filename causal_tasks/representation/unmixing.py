"""Factors that are straight mixtures of the components, by maximum likelihood.

Given the past, a factor is Gaussian, with a mean and a variance that switch on its own target
alone. The likelihood then needs only two covariance matrices for each target.
"""

from itertools import accumulate, pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from causal_tasks.kernels import Floats, Singles
from causal_tasks.representation.steps import Steps

Regime = tuple[float, Floats]

# Of the unit variance of a surprise. It keeps an intervention that sets a constant finite.
_FLOOR = 1e-4


def unmix(components: Singles, past: Floats | Singles, steps: Steps) -> Floats:
    """A square matrix whose columns give the factors, then the rest, most predictable first.

    `past` has a row for each row of `components`: all that may predict the next row.
    """
    from scipy.linalg import eigh, null_space
    from scipy.optimize import minimize

    at, size = steps.training, components.shape[1]
    joint: Floats = np.column_stack([np.ones(len(at)), past[at - 1], components[at]])
    gram = joint.T @ joint
    variances, axes = eigh(_surprise(gram, size))
    white = axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1]))

    regimes = [
        _regimes(gram, joint[is_set].T @ joint[is_set], white, count)
        for is_set, count in zip(steps.flags[at].T, steps.sizes, strict=True)
    ]
    blocks = [slice(*ends) for ends in pairwise([0, *accumulate(steps.sizes)])]

    def loss(flat: Floats) -> tuple[float, Floats]:
        directions = flat.reshape(size, -1)
        value, gradient = _log_volume(directions, directions)
        value, gradient = -value, -gradient
        for block, pair in zip(blocks, regimes, strict=True):
            for share, covariance in pair:
                part, slope = _log_volume(directions[:, block], covariance @ directions[:, block])
                value += share * part
                gradient[:, block] += share * slope
        return value, gradient.ravel()

    start = np.hstack([_best_axes(*each)[1] for each in zip(regimes, steps.sizes, strict=True)])
    # Two targets that do nothing may pick one axis, where the volume would be 0.
    start += np.random.default_rng(0).normal(0, 1e-3, start.shape)
    with threadpool_limits(1):  # on such small matrices, threads only wait for each other
        factors = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B").x.reshape(size, -1)
    for block, (set_regime, free_regime) in zip(blocks, regimes, strict=True):
        own = factors[:, block]
        factors[:, block] = own @ eigh(own.T @ free_regime[1] @ own, own.T @ set_regime[1] @ own)[1]
    rest = white @ null_space(factors.T)
    total = np.atleast_2d(np.cov(components[at], rowvar=False))
    return np.hstack([white @ factors, rest @ np.linalg.eigh(rest.T @ total @ rest)[1][:, ::-1]])


def _surprise(gram: Floats, size: int) -> Floats:
    """The covariance of the last `size` columns, given the others. The first is all ones."""
    before, cross = gram[:-size, :-size], gram[:-size, -size:]
    slopes, _, rank, _ = np.linalg.lstsq(before, cross, rcond=1e-12)
    covariance: Floats = (gram[-size:, -size:] - cross.T @ slopes) / max(gram[0, 0] - rank, 1)
    return covariance


def _regimes(gram: Floats, set_gram: Floats, white: Floats, count: int) -> list[Regime]:
    """With and without one target. An intervention is taken to wipe out the past, unless that
    fits clearly worse: it tells the factor from slow signals, which surprises alone barely do."""
    steps, present = gram[0, 0], [0, *range(len(gram) - len(white), len(gram))]
    free = _regime(gram - set_gram, white, steps)
    soft = [_regime(set_gram, white, steps), free]
    hard = [_regime(set_gram[np.ix_(present, present)], white, steps), free]
    price = count * (len(gram) - len(white)) * np.log(steps) / steps
    return hard if _best_axes(hard, count)[0] < _best_axes(soft, count)[0] + price else soft


def _regime(gram: Floats, white: Floats, steps: float) -> Regime:
    """Its share of the steps, and its surprises. Those of few steps shrink towards the usual."""
    spare = max(gram[0, 0] - len(gram) + len(white), 0)
    trust = spare / (spare + len(white))
    covariance = white.T @ _surprise(gram, len(white)) @ white
    return gram[0, 0] / steps, trust * covariance + (1 - trust + _FLOOR) * np.eye(len(white))


def _best_axes(regimes: list[Regime], count: int) -> tuple[float, Floats]:
    """Of either regime's principal axes, those that the target explains best, after their loss."""
    options = []
    for _, covariance in regimes:
        axes = np.linalg.eigh(covariance)[1]
        losses = sum(share * np.log((axes * (each @ axes)).sum(axis=0)) for share, each in regimes)
        best = np.argsort(losses)[:count]
        options.append((np.take(losses, best).sum(), axes[:, best]))
    return min(options, key=lambda option: option[0])


def _log_volume(directions: Floats, stretched: Floats) -> tuple[float, Floats]:
    """Half the log determinant of `directions.T @ stretched`, and its gradient."""
    inner = directions.T @ stretched
    return np.linalg.slogdet(inner)[1] / 2, np.linalg.solve(inner, stretched.T).T.astype(float)
