import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag

import causal_tasks as ct
from tests.representation.sequences import (
    EDGES,
    NAMES,
    WEIGHTS,
    doubts_of,
    draw,
    edges_of,
    worst_match,
)


@pytest.mark.parametrize("kind", ["reset", "shift", "constant"])
def test_factors_and_graph_are_found_under_any_kind_of_intervention(kind):
    sensors, targets, truth = draw(kind=kind)
    hidden = ct.represent(sensors, targets)
    assert hidden.mixing == "linear"
    assert worst_match(hidden, truth) > 0.995
    assert edges_of(hidden) == EDGES
    assert {edge.lag for edge in hidden.graph} == {1}
    assert hidden.untouched.empty
    assert not doubts_of(hidden)


def test_weights_and_evidence_are_those_of_the_model():
    sensors, targets, truth = draw(20_000)
    hidden = ct.represent(sensors, targets)
    units = (truth.std() * np.sign(hidden.factors.corrwith(truth))).to_numpy()
    for edge in hidden.graph:
        cause, effect = map(NAMES.index, edge[:2])
        expected = WEIGHTS[cause, effect] * units[cause] / units[effect]
        assert edge.weight == pytest.approx(expected, abs=0.02)
    own = np.sqrt(1 + (truth @ WEIGHTS).var().to_numpy()) / 0.3
    assert hidden.evidence.to_numpy() == pytest.approx(1 + np.diag(own - 1), rel=0.12)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.permutations(NAMES))
def test_units_and_the_order_of_columns_do_not_matter(seed, order):
    sensors, targets, _ = draw(1000, seed=seed)
    scales = 10 ** np.random.default_rng(seed).uniform(-6, 6, 12)
    first = ct.represent(sensors, targets)
    second = ct.represent((sensors * scales + 100 * scales).iloc[:, ::-1], targets[order])
    assert first.factors.corrwith(second.factors).abs().min() > 0.995


def test_one_target_at_a_time_with_no_idle_step_is_enough():
    flags = np.eye(3, dtype=bool)[np.random.default_rng(0).integers(0, 3, 3000)]
    sensors, targets, truth = draw(flags=flags)
    hidden = ct.represent(sensors, targets)
    assert worst_match(hidden, truth) > 0.995
    assert edges_of(hidden) == EDGES


def test_independent_factors_get_no_edges_between_them():
    for seed in range(5):
        sensors, targets, _ = draw(weights=0.8 * np.eye(3), seed=seed)
        assert edges_of(ct.represent(sensors, targets)) == set(zip(NAMES, NAMES, strict=True))


def test_an_untouched_common_cause_is_kept_apart_and_fakes_no_edge():
    weights = block_diag(0.6 * np.eye(3), 0.95)
    weights[3, :2] = 0.4
    flags = np.random.default_rng(0).random((5000, 4)) < [0.2, 0.2, 0.2, 0]
    sensors, targets, truth = draw(5000, weights=weights, flags=flags)
    hidden = ct.represent(sensors, targets)
    assert worst_match(hidden, truth) > 0.995
    assert hidden.untouched.corrwith(truth["extra0"]).abs().tolist() == [pytest.approx(1, abs=0.01)]
    assert edges_of(hidden) == set(zip(NAMES, NAMES, strict=True))


def test_a_factor_may_have_several_dimensions():
    weights = block_diag(WEIGHTS, 0.8)
    flags = (np.random.default_rng(0).random((4000, 3)) < 0.2)[:, [0, 1, 2, 2]]
    sensors, targets, truth = draw(4000, weights=weights, flags=flags)
    hidden = ct.represent(sensors, targets, dimensions={"load": 2})
    assert list(hidden.factors) == ["heat", "flow", "load_1", "load_2"]
    pair, both = hidden.factors[["load_1", "load_2"]], truth[["load", "extra0"]]
    assert (np.linalg.lstsq(pair, both - both.mean())[1] / len(both) < 0.01 * both.var()).all()
    assert edges_of(hidden) == EDGES


def test_a_target_that_does_nothing_is_named_and_gets_no_edges():
    sensors, targets, truth = draw()
    sensors += np.random.default_rng(1).normal(0, 0.02, sensors.shape)
    targets["prayer"] = np.random.default_rng(2).integers(0, 2, len(targets))
    hidden = ct.represent(sensors, targets, mixing="linear")
    assert [note.variables for note in doubts_of(hidden)] == [("prayer",)]
    assert worst_match(hidden, truth) > 0.99
    assert edges_of(hidden) == EDGES


def test_an_effect_within_one_step_raises_a_doubt():
    sensors, targets, _ = draw(10_000, at_once=0.8)
    (doubt,) = doubts_of(ct.represent(sensors, targets, mixing="linear"))
    assert "flow" in doubt.variables


def test_missing_cells_are_filled_from_the_other_sensors():
    sensors, targets, truth = draw()
    holed = sensors.mask(np.random.default_rng(0).random(sensors.shape) < 0.15)
    holed.iloc[50] = np.nan
    holed.iloc[[70, 90], 3] = -9999
    hidden = ct.represent(holed, targets)
    assert worst_match(hidden, truth) > 0.99
    assert edges_of(hidden) == EDGES
    assert np.flatnonzero(hidden.factors.isna().any(axis=1)).tolist() == [50]


def test_glitches_of_single_sensors_do_not_become_factors():
    sensors, targets, truth = draw()
    hidden = ct.represent(
        sensors.mask(np.random.default_rng(0).random((3000, 12)) < 0.002, 500), targets
    )
    assert worst_match(hidden, truth) > 0.99
    assert any("spikes" in str(note) for note in hidden.notes)


def test_new_rows_are_encoded_decoded_and_changed():
    sensors, targets, truth = draw()
    hidden = ct.represent(sensors[:2500], targets[:2500])
    new = sensors[2500:]
    factors = hidden.encode(new.iloc[:, ::-1])
    assert factors.corrwith(truth[2500:]).abs().min() > 0.995
    pd.testing.assert_frame_equal(hidden.decode(factors), new, atol=1e-3)
    changed = hidden.encode(hidden.change(new, {"flow": 2}))
    pd.testing.assert_frame_equal(changed, factors.assign(flow=2.0), atol=1e-3)
    with pytest.raises(ct.InputError, match="Did you mean 'flow'"):
        hidden.change(new, {"flwo": 2})
    with pytest.raises(ct.InputError, match="lack 's0'"):
        hidden.encode(new.drop(columns="s0"))


def test_discover_and_effect_take_the_factors():
    sensors, targets, _ = draw()
    factors = ct.represent(sensors, targets).factors
    assert {edge[:2] for edge in ct.discover(factors).graph if edge.lag} == EDGES
    steps = factors.join(factors.shift(-1).add_suffix(" next"))
    graph = "heat -> flow; heat -> flow next; flow -> flow next"
    effect = ct.effect(steps, graph, treatment="heat", outcome="flow next")
    assert abs(effect.value) > 0.3
