import sys

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.scm.sequences import sensor_readings
from tests.representation.sequences import EDGES, NAMES, draw, edges_of, worst_match

SENSORS, TARGETS, TRUTH = draw(2000)
EPISODE = np.arange(2000) // 20


@pytest.fixture(scope="module")
def plain():
    return ct.represent(SENSORS, TARGETS)


@pytest.fixture(scope="module")
def in_episodes():
    return ct.represent(SENSORS.assign(run=EPISODE), TARGETS, episode="run")


def assert_same(first, second):
    np.testing.assert_allclose(first.factors, second.factors, atol=1e-3)


@pytest.mark.parametrize(
    ("sensors", "targets"),
    [
        (SENSORS.to_numpy(), TARGETS.to_numpy()),
        (SENSORS, TARGETS.astype(bool)),
        (SENSORS, TARGETS.replace({0: "No", 1: "YES"})),
        (SENSORS, TARGETS.drop(index=0).reindex(TARGETS.index)),
        (SENSORS.reset_index(), TARGETS.assign(day=pd.date_range("2020", periods=2000))),
        (SENSORS.assign(site=["a", "b"] * 1000, one=1), TARGETS),
        (SENSORS.join(TARGETS), NAMES),
        (SENSORS.join(TARGETS), "heat,flow, load"),
        (SENSORS.join(TARGETS), TARGETS),
    ],
)
def test_every_form_of_the_input_gives_the_same_factors(plain, sensors, targets):
    assert_same(ct.represent(sensors, targets), plain)


def test_files_as_a_spreadsheet_saves_them(plain, tmp_path):
    SENSORS.to_csv(tmp_path / "x.csv", sep=";", decimal=",", encoding="utf-16")
    TARGETS.to_excel(tmp_path / "t.xlsx", index=False)
    assert_same(ct.represent(tmp_path / "x.csv", tmp_path / "t.xlsx"), plain)


def test_rows_stored_newest_first_keep_their_places(plain):
    dated = SENSORS.assign(day=pd.date_range("2020", periods=2000))
    hidden = ct.represent(dated[::-1], TARGETS[::-1])
    assert hidden.factors.index[0] == 1999
    assert hidden.factors.corrwith(plain.factors).abs().min() > 0.999
    assert edges_of(hidden) == EDGES


def test_no_step_runs_from_one_episode_into_the_next(in_episodes):
    assert "1,900 steps" in str(in_episodes.notes[0])
    parts = [[part for _, part in table.groupby(EPISODE)] for table in (SENSORS, TARGETS)]
    assert_same(ct.represent(*parts), in_episodes)
    stacked = [table.to_numpy().reshape(100, 20, -1) for table in (SENSORS, TARGETS)]
    assert_same(ct.represent(*stacked), in_episodes)
    assert_same(ct.represent(SENSORS, TARGETS.assign(Episode=EPISODE)), in_episodes)


def test_episodes_may_be_interleaved():
    by_time = np.argsort(np.arange(2000) % 20, kind="stable")
    hidden = ct.represent(SENSORS.assign(episode=EPISODE).iloc[by_time], TARGETS.iloc[by_time])
    assert worst_match(hidden, TRUTH) > 0.99
    assert edges_of(hidden) == EDGES


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (TARGETS.assign(flow=0), "never varies, as 'flow'"),
        (TARGETS.assign(flow=[0] + [1] * 1999), "never varies, as 'flow'"),
        (TARGETS.assign(load=TARGETS.heat), "'heat' and 'load' always vary together"),
        (TARGETS.assign(load=1 - TARGETS.heat), "'heat' and 'load' always vary together"),
        (TARGETS.assign(load=np.arange(2000) % 400 == 5), "too few for 'load': 5"),
        (TARGETS.assign(load=TARGETS.load * 2), "'load' holds other values"),
        (TARGETS[1:], "1,999 rows of targets for 2,000"),
        (TARGETS.shift(-1), r"too early.*shift\(1\)"),
        (TARGETS.shift(1), r"too late.*shift\(-1\)"),
        (["s1", "s22"], "no column 's22'"),
        ("absent.csv", "no such file"),
        ([], "empty"),
        (None, "not NoneType"),
    ],
)
def test_targets_that_cannot_serve_are_refused_by_name(targets, message):
    with pytest.raises(ct.InputError, match=message):
        ct.represent(SENSORS, targets)


@pytest.mark.parametrize(
    ("sensors", "options", "message"),
    [
        (SENSORS[["s0", "s1"]], {}, "only 2 directions"),
        (np.zeros((2000, 4, 4)), {}, "must vary"),
        (np.zeros((2000, 2, 2, 2, 2)), {}, "Frames must be"),
        (np.broadcast_to(0, (2000, 1080, 1920)), {}, "Scale the frames"),
        (SENSORS, {"dimensions": {"hat": 2}}, "Did you mean 'heat'"),
        (SENSORS, {"dimensions": {"heat": 0}}, "dimensions"),
        (SENSORS, {"episode": "trial"}, "no column 'trial'"),
        (SENSORS, {"restart": 2}, "Did you mean 'restarts'"),
    ],
)
def test_other_mistakes_are_named(sensors, options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.represent(sensors, TARGETS, **options)


def test_a_pickle_is_never_opened(tmp_path):
    np.save(tmp_path / "frames.npy", np.array([{}] * 2000), allow_pickle=True)
    np.savez(tmp_path / "frames.npz", np.array([{}] * 2000))
    for name in ("frames.npy", "frames.npz"):
        with pytest.raises(ct.InputError, match="not an array of numbers"):
            ct.represent(tmp_path / name, TARGETS)


def test_without_jax_linear_mixing_works_and_curves_get_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    assert worst_match(ct.represent(SENSORS, TARGETS), TRUTH) > 0.99
    for observations in (sensor_readings(TRUTH, 5), SENSORS.to_numpy().reshape(-1, 3, 4)):
        with pytest.raises(ct.InputError, match=r'pip install "causal-tasks\[neural\]"'):
            ct.represent(observations, TARGETS)
