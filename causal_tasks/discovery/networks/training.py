"""A network for each variable, all trained together while cycles are made ever more costly."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from causal_tasks.compute import Runner
from causal_tasks.discovery.gradient.acyclicity import cyclicity
from causal_tasks.kernels import Bools, Floats

_UNITS = 16
_BATCH_ROWS = 128
_STEPS = 25  # in one compiled run, between two looks at the cycles
_FREE_RUNS = 60
_CYCLE_PRICES = np.geomspace(0.003, 0.3, 100)
# An input's price, in units of the sampling error of a correlation.
_SPARSITY = 1.0
_LEAST_VARIANCE = 1e-3
_OPTIMISER = optax.adam(0.02)


class _Networks(NamedTuple):
    inputs: jax.Array  # cause, effect, unit
    biases: jax.Array  # effect, unit
    outputs: jax.Array  # effect, unit
    means: jax.Array  # effect


def train(
    values: Floats, allowed: Bools, rng: np.random.Generator, runner: Runner
) -> tuple[Floats, Floats]:
    """How much i acts on j, at `[i, j]`: first with cycles free, then with next to none.

    `values` are standardised, with a row for each variable.
    """
    size, rows = values.shape
    samples, mask = values.T.astype(np.float32, order="C"), allowed.astype(np.float32)
    shapes = (size, size, _UNITS), (size, _UNITS), (size, _UNITS), (size,)
    networks = _Networks(
        *(
            jnp.asarray(rng.normal(0, spread, shape).astype(np.float32))
            for spread, shape in zip((0.1, 1.0, 0.1, 0.0), shapes, strict=True)
        )
    )
    state, sparsity = _OPTIMISER.init(networks), _SPARSITY / np.sqrt(rows)

    def advance(prices: Floats) -> Floats:
        nonlocal networks, state
        batches = samples[rng.integers(rows, size=(_STEPS, _BATCH_ROWS))]
        networks, state, strengths = _run(networks, state, batches, mask, prices.astype(np.float32))
        return np.asarray(strengths, dtype=float)

    for run in runner.steps(_FREE_RUNS, "Training networks"):
        # A product shows only once both its factors have weight, so inputs start free of charge.
        strengths = free = advance(np.full(mask.shape, sparsity * min(1, 2 * run / _FREE_RUNS)))
    for run in runner.steps(len(_CYCLE_PRICES), "Removing cycles"):
        # Columns that sum to under 1 keep the graph inside the barrier.
        slopes = cyclicity(strengths / (1 + strengths.sum(axis=0)))[1]
        strengths = advance(sparsity + _CYCLE_PRICES[run] * slopes)
    return free, strengths


@jax.jit
def _run(
    networks: _Networks,
    state: optax.OptState,
    batches: jax.Array,
    mask: jax.Array,
    prices: jax.Array,
) -> tuple[_Networks, optax.OptState, jax.Array]:
    def step(
        carried: tuple[_Networks, optax.OptState], batch: jax.Array
    ) -> tuple[tuple[_Networks, optax.OptState], jax.Array]:
        networks, state = carried
        updates, state = _OPTIMISER.update(jax.grad(_loss)(networks, batch, mask, prices), state)
        return (optax.apply_updates(networks, updates), state), _strengths(networks) * mask

    (networks, state), strengths = jax.lax.scan(step, (networks, state), batches)
    return networks, state, strengths.mean(axis=0)


def _loss(networks: _Networks, batch: jax.Array, mask: jax.Array, prices: jax.Array) -> jax.Array:
    """Minus the log-likelihood per row, at each variable's own best variance, plus the prices."""
    sums = jnp.tensordot(batch, networks.inputs * mask[..., None], 1) + networks.biases
    predicted = (jax.nn.squareplus(sums, 1) * networks.outputs).sum(axis=2) + networks.means
    variances = ((batch - predicted) ** 2).mean(axis=0) + _LEAST_VARIANCE
    # Without this, large outputs would make up for inputs too small to be charged for.
    decay = 0.01 * (networks.outputs**2).sum()
    return jnp.log(variances).sum() / 2 + (prices * _strengths(networks)).sum() + decay


def _strengths(networks: _Networks) -> jax.Array:
    return jnp.sqrt((networks.inputs**2).sum(axis=2) + 1e-8)
