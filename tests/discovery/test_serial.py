import numpy as np
import pandas as pd
import pytest

from causal_tasks.data import Table, load
from causal_tasks.data.table import Whole
from causal_tasks.discovery.checks.serial import is_time_series
from causal_tasks.graph import Edge, Graph
from causal_tasks.scm.simulate import linear_data, random_dag, series_data


def table_of(frame):
    values = np.ascontiguousarray(pd.DataFrame(frame).to_numpy(float).T)
    return Table(tuple(map(str, range(len(values)))), values, (None,) * len(values))


def independent(rows, rng):
    return linear_data(random_dag(5, 1.5, seed=rng.integers(99)), rows, seed=rng.integers(9999))


def curved(rows, rng):
    x, noise = rng.uniform(-2, 2, rows), rng.normal(0, 0.02, (2, rows))
    return pd.DataFrame({"x": x, "y": x**2 + noise[0], "z": np.sin(2 * x) + noise[1]})


def heavy(rows, rng):
    return pd.DataFrame(rng.standard_t(1.5, (rows, 3)).cumsum(axis=1))


def stacked(rows, rng):
    return independent(rows, rng) + rng.normal(0, 9, (rows // 50, 5)).repeat(50, axis=0)


NO_SERIES = {
    "independent": independent,
    "wide": lambda rows, rng: rng.normal(size=(rows, 100)),
    "sorted": lambda *how: independent(*how).sort_values("x1"),
    "descending": lambda *how: independent(*how).sort_values("x1", ascending=False),
    "several keys": lambda *how: (
        independent(*how).round({"x0": 0, "x1": 0}).sort_values(["x0", "x1", "x2"])
    ),
    "curved": lambda *how: curved(*how).sort_values("x"),
    "heavy tails": lambda *how: heavy(*how).sort_values(1),
    "stacked": stacked,
    "repeated rows": lambda *how: independent(*how).to_numpy().repeat(2, axis=0),
}


def var(*edges):
    graph = Graph("abc", [Edge(a, b, lag=lag, weight=weight) for a, b, lag, weight in edges])
    return lambda rows, rng: series_data(graph, rows, seed=rng.integers(9999))


def walks(rows, rng):
    return rng.normal(size=(rows, 2)).cumsum(axis=0)


SERIES = {
    "walks": walks,
    "drifting walks": lambda rows, rng: walks(rows, rng) + 3 * np.arange(rows)[:, None],
    "walks beside a clock": lambda rows, rng: np.c_[np.arange(rows), walks(rows, rng)],
    "gaps": lambda rows, rng: np.where(rng.random((rows, 2)) < 0.1, np.nan, walks(rows, rng)),
    "own lags": var(*((name, name, 1, 0.4) for name in "abc")),
    "one own lag": var(("a", "a", 1, 0.6)),
    "alternating": var(*((name, name, 1, -0.5) for name in "abc")),
    "cross lag alone": var(("a", "b", 2, 0.6)),
    "long cross lag": var(("a", "b", 4, 0.8)),
}


def share_taken_for_series(make, rows):
    tables = (table_of(make(rows, np.random.default_rng(seed))) for seed in range(30))
    return np.mean([is_time_series(table) for table in tables])


@pytest.mark.parametrize("rows", [100, 300, 2000])
@pytest.mark.parametrize("kind", NO_SERIES)
def test_rows_that_are_only_arranged_are_no_series(kind, rows):
    assert share_taken_for_series(NO_SERIES[kind], rows) < 0.05


def test_many_skewed_columns_are_no_series():
    tables = np.random.default_rng(0).exponential(size=(300, 500, 20))
    assert not any(is_time_series(table_of(cells)) for cells in tables)


@pytest.mark.parametrize("kind", SERIES)
def test_a_series_is_recognised(kind):
    assert share_taken_for_series(SERIES[kind], 1000) > 0.95


def test_a_sample_and_a_panel_are_no_series():
    table = table_of(walks(1000, np.random.default_rng(0)))
    assert not is_time_series(Table(table.names, table.values, table.states, Whole(9999, (), None)))
    panel = pd.DataFrame(table.values.T).assign(site=np.repeat(list("pqrs"), 250))
    assert not is_time_series(load(panel).table)


def test_public_data(shared_data):
    found = {
        path.parent.name
        for path in shared_data.glob("*/data.csv*")
        if is_time_series(load(path).table)
    }
    assert found == {"it_storm", "netsim_sim6"}
