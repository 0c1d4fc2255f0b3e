"""Whether the noise that a fitted curve leaves still depends on its causes."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from causal_tasks.discovery.curves.fit import Curves
from causal_tasks.discovery.curves.splines import curves
from causal_tasks.discovery.curves.term_selection import SPLINE_ERROR
from causal_tasks.discovery.noise.dependence import shape_features
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.kernels import Bools, Floats

_TAIL = 0.025
_FEWEST_ROWS = 20
_PRODUCTS = 12
# In a long table, a weaker correlation may be no more than the error of the splines.
_LEAST_CORRELATION = 0.05


def dependent_arrows(
    model: Curves,
    parents: Sequence[Sequence[int]],
    noises: Floats,
    alpha: float,
    drawn: Bools | None = None,
) -> list[Arrow]:
    """Those where the effect's noise depends on the cause, or on the cause's noise.

    A sound model has one with a chance of about `alpha`. Rows in which the effect or a cause
    was `drawn` do not count.
    """
    values = model.features[: -1 : model.width]
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], axis=1, keepdims=True)
    inner = (values >= low - 1e-9) & (values <= high + 1e-9)
    tests = _PRODUCTS * max(1, sum(map(len, parents)))
    limit, dependent = -NormalDist().inv_cdf(alpha / tests / 2), []
    for effect, causes in enumerate(parents):
        # Curves are rough in the tails. Choosing rows by the causes leaves the noise independent.
        rows = inner[list(causes)].all(axis=0)
        if drawn is not None:
            rows &= ~drawn[[effect, *causes]].any(axis=0)
        is_exact = (noises[effect] @ values[effect] / model.rows) ** 2 < 2 * SPLINE_ERROR
        if not causes or is_exact or rows.sum() < _FEWEST_ROWS:
            continue
        noise = _refitted(noises[effect, rows], values[list(causes)][:, rows], model.width)
        for cause in causes:
            samples = np.array([noise, noises[cause, rows], values[cause, rows]])
            if _largest_z(samples) > max(limit, _LEAST_CORRELATION * rows.sum() ** 0.5):
                dependent.append((cause, effect))
    return dependent


def _refitted(noise: Floats, causes: Floats, width: int) -> Floats:
    """Less what finer curves still explain, which would pass for noise of varying size."""
    design = np.concatenate([curves(cause, width + width // 2) for cause in causes])
    if len(design) > len(noise) / 3:
        return noise
    left: Floats = noise - np.linalg.lstsq(design @ design.T, design @ noise, 1e-9)[0] @ design
    return left


def _largest_z(samples: Floats) -> float:
    """Among the correlations of the first sample's square and cube with the others' powers."""
    samples = samples - samples.mean(axis=1, keepdims=True)
    samples /= np.maximum(samples.std(axis=1, keepdims=True), 1e-9)
    features, gains = shape_features(samples)
    own, others = features[0].astype(float), np.concatenate(features[1:]).astype(float)
    # An error in the fitted curve shifts the noise, and each power with it by its mean slope.
    own = own[1:] - gains[0, 1:, None] * own[0]
    # The larger of two estimates guards against a few shared outliers.
    variance = np.maximum(own**2 @ others.T**2, (own**2).sum(axis=1, keepdims=True))
    return float(np.abs(own @ others.T / np.sqrt(variance + 1e-9)).max())
