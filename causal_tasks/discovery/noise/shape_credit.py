"""What a noise gains in twice the log-likelihood by not having to be Gaussian."""

import math
from functools import lru_cache

import numpy as np

from causal_tasks.discovery.noise.negentropy import own_negentropy
from causal_tasks.kernels import Floats

# Ties would otherwise have infinite density. The exponential distribution peaks at 1.
_HIGHEST_DENSITY = 2.0
# In units of the root of the rows: more than spacings gain on Gaussian noise by chance.
_CHANCE = 2.5


def shape_credit(noise: Floats, resolution: float) -> float:
    """For a standardised noise that was recorded in steps of `resolution`.

    Hyvärinen's approximation is the steadier near the Gaussian, but it underrates a sharp edge,
    and a reversed curve can then beat a true line. Spacings between sorted values do not.
    """
    rows = len(noise)
    near = rows * math.log1p(2 * own_negentropy(noise))
    far = 2 * rows * (_gaussian_entropy(rows) - _entropy(np.sort(noise), resolution))
    return max(near, far - _CHANCE * math.sqrt(rows))


def _entropy(ascending: Floats, resolution: float) -> float:
    rows = len(ascending)
    reach, places = max(1, round(math.sqrt(rows) / 2)), np.arange(rows)
    low, high = np.maximum(places - reach, 0), np.minimum(places + reach, rows - 1)
    room = np.maximum(ascending[high] - ascending[low], resolution) * rows / (high - low)
    return float(np.log(np.maximum(room, 1 / _HIGHEST_DENSITY)).mean())


@lru_cache(maxsize=16)
def _gaussian_entropy(rows: int) -> float:
    """By the same estimate, so that its bias cancels."""
    from scipy.special import ndtri

    return _entropy(ndtri((np.arange(rows) + 0.5) / rows), 0.0)
