"""A quick test of whether two uncorrelated noises depend on each other."""

import numpy as np

from causal_tasks.discovery.noise.negentropy import dot, rescale, subtract
from causal_tasks.independence.base import chi_squared_tail
from causal_tasks.kernels import Floats, Ints, Singles, vector_kernel


def dependence_p_values(noises: Floats, arrows: Ints) -> Floats:
    """Per row (cause, effect) of `arrows`, from correlating the squares and cubes of their
    standardised least-squares residuals."""
    statistic = _dependence(*shape_features(noises), arrows)
    return np.minimum(8 * chi_squared_tail(statistic, np.ones(len(statistic))), 1.0)


@vector_kernel
def shape_features(noises: Floats) -> tuple[Singles, Floats]:
    """Per noise: itself, and its square and cube with the tails clipped, made orthonormal.

    Also the mean derivative of each.
    """
    rows = noises.shape[1]
    features, gains = np.empty((len(noises), 3, rows), np.float32), np.zeros((len(noises), 3))
    work = np.empty((3, rows))
    for variable in range(len(noises)):
        noise, gain = noises[variable], gains[variable]
        first = second = 0.0
        for row in range(rows):
            clipped = min(max(noise[row], -2.5), 2.5)
            work[0, row], work[1, row], work[2, row] = noise[row], clipped**2, clipped**3
            inside = clipped if clipped == noise[row] else 0.0
            first += inside
            second += inside * inside
        gain[0], gain[1], gain[2] = 1.0, 2 * first / rows, 3 * second / rows
        for k in range(3):
            feature, total = work[k], 0.0
            for row in range(rows):
                total += feature[row]
            for row in range(rows):
                feature[row] -= total / rows
            for earlier in range(k):
                slope = dot(feature, work[earlier]) / rows
                subtract(feature, slope, work[earlier])
                gain[k] -= slope * gain[earlier]
            deviation = rescale(feature)
            # Rounding error is all that is left for a noise with two or three values.
            is_real = deviation > 1e-9
            gain[k] /= max(deviation, 1e-9)
            for row in range(rows):
                features[variable, k, row] = feature[row] * is_real
    return features, gains


@vector_kernel
def _dependence(features: Singles, gains: Floats, arrows: Ints) -> Floats:
    """Per arrow, the largest squared z score among the eight products of features."""
    statistic = np.zeros(len(arrows))
    for number, (cause, effect) in enumerate(arrows):
        overlap = 0.0
        for pair in range(9):
            first, second = features[cause, pair // 3], features[effect, pair % 3]
            total = squares = np.float32(0)
            for row in range(len(first)):
                product = first[row] * second[row]
                total += product
                squares += product * product
            # The larger of two estimates guards against a few shared outliers.
            variance = max(float(squares), len(first))
            excess = float(total)
            if pair == 0:
                overlap = excess
            if pair < 3:  # errors in the fitted slopes leak some of the cause into the effect
                excess -= overlap * gains[effect, pair]
                variance += len(first) * gains[effect, pair] ** 2
            statistic[number] = max(statistic[number], excess**2 / variance)
    return statistic
