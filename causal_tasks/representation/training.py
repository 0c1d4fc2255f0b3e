"""Gradient descent that stops by itself, with each restart as a batch. It needs JAX."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from causal_tasks.compute import Runner
from causal_tasks.kernels import Ints

Tree = Any
Loss = Callable[[Tree, Tree, Any], Any]
"""From the parameters, the data and the steps of one minibatch."""

MINIBATCH = 384
_ROUND_SECONDS = 1.5
_MOST_UPDATES, _FEWEST_UPDATES, _PASSES_EACH_ROUND = 600, 100, 6
_FIRST_RATE, _SLOWING, _SLOWDOWNS = 6e-3, 0.3, 3
_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


@dataclass(frozen=True, eq=False)
class Course:
    """What every restart learns from. A round must lower the held-out loss by `least_gain`."""

    loss: Loss
    data: Tree
    training: Ints
    stopping: Ints
    least_gain: float
    most_rounds: int


@dataclass(frozen=True, eq=False)
class Restart:
    """One model in training. `decay` pulls its layers' weights towards 0."""

    parameters: Tree
    decay: float
    seed: tuple[int, ...]
    moments: Tree = None
    best: Tree = None
    best_loss: float = np.inf
    slowdowns: int = 0
    rounds: int = 0


def train(course: Course, restarts: Sequence[Restart], runner: Runner, label: str) -> Tree:
    """The parameters with the lowest held-out loss. Each stall slows a restart, then ends it."""
    finished: list[Restart] = []
    for number in range(1, course.most_rounds + 1):
        seconds = _ROUND_SECONDS * len(restarts)
        title = f"{label}, round {number}"
        restarts = runner.map(_one_round, course, restarts, label=title, seconds=seconds)
        finished += [restart for restart in restarts if restart.slowdowns == _SLOWDOWNS]
        if not (restarts := [restart for restart in restarts if restart.slowdowns < _SLOWDOWNS]):
            break
    return min([*finished, *restarts], key=lambda restart: restart.best_loss).best


def _one_round(course: Course, restart: Restart) -> Restart:
    if restart.best is None:
        start = restart.parameters
        restart = replace(
            restart, moments=_ADAM.init(start), best=start, best_loss=_held_out(course, start)
        )
    passes = _PASSES_EACH_ROUND * len(course.training) // MINIBATCH
    shape = int(np.clip(passes, _FEWEST_UPDATES, _MOST_UPDATES)), MINIBATCH
    minibatches = np.random.default_rng([*restart.seed, restart.rounds]).choice(
        course.training, shape
    )
    rates = np.full(len(minibatches), _FIRST_RATE * _SLOWING**restart.slowdowns)
    if not restart.rounds:
        rates *= np.minimum(1, np.linspace(0, 4, len(rates)))
    state = restart.parameters, restart.moments
    (parameters, moments), average = jax.device_get(
        _descend(course.loss, state, course.data, minibatches, rates, restart.decay)
    )
    loss = _held_out(course, average)
    stalled = not loss < restart.best_loss - course.least_gain
    if loss < restart.best_loss:
        restart = replace(restart, best=average, best_loss=loss)
    return replace(
        restart,
        parameters=parameters,
        moments=moments,
        slowdowns=restart.slowdowns + stalled,
        rounds=restart.rounds + 1,
    )


@partial(jax.jit, static_argnums=0)
def _descend(
    loss: Loss, state: Tree, data: Tree, minibatches: Any, rates: Any, decay: Any
) -> tuple[Tree, Tree]:
    """The state after these updates, and the recent average of the parameters, which is calmer."""
    pace = 4 / len(minibatches)

    def update(carried: tuple[Tree, Tree], given: tuple[Any, Any]) -> tuple[Tree, None]:
        ((parameters, moments), average), (minibatch, rate) = carried, given
        moves, moments = _ADAM.update(jax.grad(loss)(parameters, data, minibatch), moments)

        def moved(value: Any, move: Any) -> Any:
            return value - rate.astype(value.dtype) * (move + (value.ndim > 1) * decay * value)

        parameters = jax.tree.map(moved, parameters, moves)
        return ((parameters, moments), optax.incremental_update(parameters, average, pace)), None

    return jax.lax.scan(update, (state, state[0]), (minibatches, rates))[0]


def _held_out(course: Course, parameters: Tree) -> float:
    shuffled = np.random.default_rng(0).permutation(course.stopping)[: 16 * MINIBATCH]
    size = min(len(shuffled), 2 * MINIBATCH)
    minibatches = shuffled[: len(shuffled) // size * size].reshape(-1, size)
    return float(_mean_loss(course.loss, parameters, course.data, minibatches))


@partial(jax.jit, static_argnums=0)
def _mean_loss(loss: Loss, parameters: Tree, data: Tree, minibatches: Any) -> Any:
    return jnp.mean(jax.lax.map(partial(loss, parameters, data), minibatches))
