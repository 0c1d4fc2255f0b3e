"""An encoder and a decoder for nonlinear mixing. It needs JAX.

The model of a step is that of CITRIS (Lippe et al. 2022): given the last code, each dimension is
Gaussian, with a mean and a variance that switch on its own target alone. In place of the paper's
autoencoder and flow, the encoder is fitted by contrast (InfoNCE): under that model, a row must be
likelier after its own past than after the other pasts of its minibatch. That needs no Jacobian
and no decoder, so one small network serves sensors and pixels alike.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.kernels import Bools, Ints, Singles
from causal_tasks.representation.network import Network, apply, least_squares, straight, with_layers
from causal_tasks.representation.steps import Steps
from causal_tasks.representation.training import Course, Restart, Tree, train

# The restarts' widths and weight decay. Smooth mixing suits the first, and kinks the second.
_ENCODERS = (([128, 128], 0.3), ([96, 96, 96], 0.1), ([128, 128], 0.8), ([96, 96, 96], 0.02))
_FORECASTER, _DECODER = [64], [192, 192]
# The weight of telling each target from its own factor, which ties the factor to its place.
_NAMING = 0.3
_CENTRING = 0.1
_LEAST_GAIN = 0.01
_TRIAL_ROUNDS, _DECODER_ROUNDS, _MOST_ROUNDS = 1, 6, 40
_LEAST_VARIANCE = 1e-3
# Rare targets are drawn more often, so that every minibatch has some of each.
_LEAST_RATE = 0.08


def train_encoder(
    components: Singles,
    steps: Steps,
    start: Network,
    restarts: int,
    seed: int,
    runner: Runner,
    *,
    is_trial: bool,
) -> Network:
    """`start` is a straight encoder, whose code has mean 0 and variance 1."""
    code, at = apply(start, components), _balanced(steps.flags, steps.training)
    owned = np.zeros((len(steps.sizes), code.shape[1]), np.float32)
    owned[steps.owners, np.arange(len(steps.owners))] = 1
    rates = steps.flags[at].mean(axis=0)
    data = {
        "components": np.nan_to_num(components),
        "flags": steps.flags.astype(np.float32),
        "owned": owned,
        "log odds": np.log(rates / (1 - rates)).astype(np.float32),
    }
    forecaster, log_variances = _straight_forecast(code, steps.flags @ owned > 0, at)
    models = []
    for number in range(restarts):
        rng = np.random.default_rng([seed, 1, number])
        widths, decay = _ENCODERS[number % len(_ENCODERS)]
        parameters = {
            "encoder": with_layers(start, widths, rng),
            "forecaster": with_layers(forecaster, _FORECASTER, rng),
            "log variances": log_variances,
        }
        models.append(Restart(parameters, decay, (seed, 2, number)))
    course = Course(
        _contrast,
        data,
        at,
        steps.stopping,
        _LEAST_GAIN,
        _TRIAL_ROUNDS if is_trial else _MOST_ROUNDS,
    )
    label = "Looking for untouched signals" if is_trial else "Training the encoder"
    encoder: Network = train(course, models, runner, label)["encoder"]
    return encoder


def train_decoder(
    code: Singles, components: Singles, steps: Steps, start: Network, seed: int, runner: Runner
) -> Network:
    network = with_layers(start, _DECODER, np.random.default_rng([seed, 3]))
    data = np.nan_to_num(code), np.nan_to_num(components)
    course = Course(
        _misfit, data, steps.training, steps.stopping, 10 * _LEAST_GAIN, _DECODER_ROUNDS
    )
    decoder: Network = train(
        course, [Restart(network, 0.0, (seed, 4))], runner, "Training the decoder"
    )
    return decoder


def _contrast(parameters: Tree, data: Tree, at: Any) -> Any:
    both = apply(parameters["encoder"], data["components"][jnp.concatenate([at - 1, at])])
    before, now = jnp.split(both, 2)
    flags = data["flags"][at]
    is_set = flags @ data["owned"] > 0

    # The first axis is the regime: left alone, or intervened on.
    means = jnp.stack(jnp.split(apply(parameters["forecaster"], before), 2, axis=1))
    variances = jnp.exp(parameters["log variances"]).reshape(2, 1, -1) + _LEAST_VARIANCE
    log_densities = -((now - means) ** 2 / variances + jnp.log(variances)) / 2

    def switched(pair: Any) -> Any:
        return jnp.where(is_set, pair[1], pair[0])

    # Every row under every past, as one product of matrices.
    mean, precision = switched(means), switched(1 / variances)
    level = (switched(jnp.log(variances)) + mean**2 * precision).sum(axis=1) / -2
    crossed = jnp.hstack([now**2, now]) @ jnp.hstack([precision / -2, mean * precision]).T + level
    contrast = jax.nn.logsumexp(crossed, axis=1) - switched(log_densities).sum(axis=1)

    log_odds = (log_densities[1] - log_densities[0]) @ data["owned"].T + data["log odds"]
    naming = (jax.nn.softplus(log_odds) - flags * log_odds).sum(axis=1)
    drift = (now.mean(axis=0) ** 2 + jnp.log(now.var(axis=0)) ** 2).sum()
    return (contrast + _NAMING * naming).mean() + _CENTRING * drift


def _misfit(decoder: Tree, data: Tree, at: Any) -> Any:
    code, components = data
    return jnp.log(((apply(decoder, code[at]) - components[at]) ** 2).mean())


def _straight_forecast(code: Singles, is_set: Bools, at: Ints) -> tuple[Network, Singles]:
    """The means of both regimes from the last code, and their log variances."""
    weights, offsets, variances = [], [], []
    for in_regime in (~is_set, is_set):
        for dimension, members in enumerate(in_regime[at].T):
            rows = at[members] if members.any() else at
            line = least_squares(code[rows - 1], code[rows, dimension])
            weights.append(line[0][0])
            offsets.append(line[0][1])
            variances.append(np.var(code[rows, dimension] - apply(line, code[rows - 1])))
    forecaster = straight(np.column_stack(weights), np.array(offsets))
    return forecaster, np.log(np.array(variances) + _LEAST_VARIANCE).astype(np.float32)


def _balanced(flags: Bools, at: Ints) -> Ints:
    repeats = (flags[at] * (_LEAST_RATE / flags[at].mean(axis=0))).max(axis=1)
    return np.repeat(at, np.maximum(1, repeats.round()).astype(int))
