import jax
import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import causal_tasks as ct
from causal_tasks.compute import Runner, connect
from causal_tasks.representation import contrast
from causal_tasks.representation.network import apply, followed_by, straight, with_layers
from causal_tasks.representation.training import Course, Restart, train
from causal_tasks.scm.sequences import scene_frames, sensor_readings
from tests.representation.sequences import EDGES, doubts_of, draw, edges_of, worst_match


def test_curved_mixing_is_noticed_and_undone_and_the_model_is_stored(tmp_path):
    _, targets, truth = draw(4000)
    sensors = sensor_readings(truth, 20, layers=3, seed=1)
    hidden = ct.represent(sensors, targets, restarts=1, out=tmp_path)
    assert hidden.mixing == "nonlinear"
    assert worst_match(hidden, truth, "spearman") > 0.98
    assert worst_match(ct.represent(sensors, targets, mixing="linear"), truth, "spearman") < 0.97
    assert edges_of(hidden) == EDGES
    assert hidden.explained > 0.95
    assert not doubts_of(hidden)
    np.testing.assert_allclose(
        ct.load_representation(tmp_path).encode(sensors), hidden.factors, atol=1e-4
    )


def test_a_scene_is_drawn_again_with_one_factor_changed():
    _, targets, truth = draw(4000)
    frames = scene_frames(truth.set_axis(["size", "hue", "background"], axis=1))[:, 8:24:2, 8:24:2]
    hidden = ct.represent(frames, targets, restarts=1)
    assert worst_match(hidden, truth, "spearman") > 0.97
    changed = hidden.change(frames[7], {"load": 1.5})
    assert (changed.shape, changed.dtype) == ((1, 8, 8, 3), np.uint8)
    expected = hidden.factors.iloc[[7]].assign(load=1.5)
    np.testing.assert_allclose(hidden.encode(changed), expected, atol=0.35)


def test_the_loss_is_the_contrast_of_each_row_with_the_other_pasts():
    rng = np.random.default_rng(0)
    rows, flags = rng.normal(size=(9, 3)), rng.random((9, 2)) < 0.5
    forecast, variances = rng.normal(size=(3, 6)), rng.uniform(0.5, 2, 6)
    parameters = {
        "encoder": straight(np.eye(3)),
        "forecaster": straight(forecast),
        "log variances": np.log(variances - contrast._LEAST_VARIANCE),
    }
    data = {"components": rows, "flags": 1.0 * flags, "owned": np.eye(2, 3), "log odds": np.ones(2)}

    def density(row, step, dimension, is_set):
        place = dimension + 3 * is_set
        mean = rows[step - 1] @ forecast[:, place]
        return norm.logpdf(rows[row, dimension], mean, variances[place] ** 0.5)

    def joint(row, step):
        return sum(density(row, step, at, is_set) for at, is_set in enumerate([*flags[step], 0]))

    def naming(row, at):
        odds = density(row, row, at, 1) - density(row, row, at, 0) + 1
        return np.logaddexp(0, -odds if flags[row, at] else odds)

    steps = range(1, 9)
    expected = np.mean([logsumexp([joint(a, b) for b in steps]) - joint(a, a) for a in steps])
    expected += contrast._NAMING * np.mean([naming(row, 0) + naming(row, 1) for row in steps])
    expected += contrast._CENTRING * (rows[1:].mean(0) ** 2 + np.log(rows[1:].var(0)) ** 2).sum()
    loss = jax.jit(contrast._contrast)(parameters, data, np.array(steps))
    assert loss == pytest.approx(expected, rel=1e-4)


def test_a_map_after_a_network_is_folded_into_it():
    rng = np.random.default_rng(0)
    network = with_layers(straight(rng.normal(size=(4, 3)), 1.0), [5, 5], rng)
    rows, weights = rng.normal(size=(6, 4)), rng.normal(size=(3, 2))
    folded = apply(followed_by(network, weights, 2.0), rows)
    np.testing.assert_allclose(folded, apply(network, rows) @ weights + 2, atol=1e-5)


def test_restarts_are_seeded_stop_by_themselves_and_agree_on_a_cluster():
    from distributed import LocalCluster

    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(600, 1)).astype(np.float32)
    data = inputs, np.abs(inputs) + rng.normal(0, 0.1, (600, 1)).astype(np.float32)
    course = Course(contrast._misfit, data, np.arange(500), np.arange(500, 600), 0.05, 100)
    restarts = [Restart(with_layers(straight(np.eye(1)), [8], rng), 0, (n,)) for n in range(2)]
    labels = set()
    local = train(course, restarts, Runner(lambda label, *_: labels.add(label)), "Fitting")
    assert 3 < len(labels) < 50
    assert np.abs(apply(local, inputs) - np.abs(inputs)).mean() < 0.1
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=1, **quiet) as cluster,
        connect(cluster.scheduler_address) as runner,
    ):
        remote = train(course, restarts, runner, "Fitting")
    np.testing.assert_allclose(apply(remote, inputs), apply(local, inputs), atol=1e-5)
