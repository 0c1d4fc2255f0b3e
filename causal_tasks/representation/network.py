"""A straight map plus a small residual network. It runs on NumPy's arrays and on JAX's."""

from itertools import pairwise
from typing import Any

import numpy as np

from causal_tasks.kernels import Floats

Array = Any
Network = list[tuple[Array, Array]]
"""Weights and offsets: of the straight map first, and then of each layer, if there are any."""


def apply(network: Network, rows: Array) -> Array:
    (weights, offsets), *layers = network
    result = rows @ weights + offsets
    if not layers:
        return result
    first, *inner, last = layers
    hidden = _bent(rows @ first[0] + first[1])
    for weights, offsets in inner:
        hidden = hidden + _bent(hidden @ weights + offsets)
    return result + hidden @ last[0] + last[1]


def straight(weights: Floats, offsets: Floats | float = 0.0) -> Network:
    return [(weights.astype(np.float32), np.full(weights.shape[1:], offsets, np.float32))]


def least_squares(inputs: Array, outputs: Array) -> Network:
    """The straight map that fits best."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    solution = np.linalg.lstsq(design.T @ design, design.T @ outputs, rcond=1e-10)[0]
    return straight(solution[:-1], solution[-1])


def with_layers(start: Network, widths: list[int], rng: np.random.Generator) -> Network:
    """A straight map with random layers beside it, which at first add little."""
    inputs, outputs = start[0][0].shape
    network = start[:1]
    for before, after in pairwise([inputs, *widths, outputs]):
        size = (0.1 if len(network) > len(widths) else 1.0) / before**0.5
        network += straight(rng.normal(0, size, (before, after)))
    return network


def followed_by(network: Network, weights: Floats, offsets: Floats | float = 0.0) -> Network:
    """The network whose outputs have gone through a further straight map."""
    joined = straight(network[0][0] @ weights, network[0][1] @ weights + offsets)
    if len(network) > 1:
        joined += [*network[1:-1], *straight(network[-1][0] @ weights, network[-1][1] @ weights)]
    return joined


def _bent(values: Array) -> Array:
    """A smooth ramp that needs no exponential, which is slow on a CPU."""
    return 0.5 * values * (1 + values * (1 + values * values) ** -0.5)
