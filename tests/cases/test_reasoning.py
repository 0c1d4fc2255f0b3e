"""Questions whose obvious answer is wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import causal_tasks as ct
from benchmarks.effects import TRUTH, confounded
from tests.cases.chain import with_gaps
from tests.inference.asking import ask, holds


def test_both_mediators_in_the_linear_model():
    hidden, *noise = np.random.default_rng(0).normal(size=(5, 20_000))
    t = hidden + noise[0]
    m, r = 2 * t + noise[1], -t + noise[2]
    data = pd.DataFrame({"t": t, "m": m, "r": r, "y": m + 0.5 * r + 3 * hidden + noise[3]})
    assert holds(ask(data, "t -> m -> y; t -> r -> y; t <-> y"), 1.5)


@pytest.mark.parametrize("discrete", [True, False])
def test_the_napkin(discrete):
    def draw(forced=None):
        rng = np.random.default_rng(0)

        def node(score):
            noise = rng.logistic(size=100_000)
            return (score + noise > 1) * 1 if discrete else score + noise

        first, second = node(1), node(1)
        w = node(2 * first + 2 * second - 1)
        z = node(2 * w)
        t = node(2 * z + 2 * first - 1)
        t = t if forced is None else forced
        return pd.DataFrame({"w": w, "z": z, "t": t, "y": node(1.5 * t + 3 * second - 1)})

    found = ask(draw(), "w -> z -> t -> y; w <-> t; w <-> y")
    assert holds(found, draw(1).y.mean() - draw(0).y.mean())


@pytest.mark.parametrize("graph", ["t -> y; t <-> y", "t o-o y", "t o-> y", "t o-o a -> y"])
def test_no_number_without_identification(graph):
    found = ask(confounded("linear", 100, 0), graph)
    assert (found.value, found.interval, found.values) == (None, None, [])
    assert found.reason in str(found)


def test_an_undirected_edge_gives_each_effect():
    found = ask(confounded("dose", 500, 0), "t -- y")
    assert found.value is None
    assert found.values == [ask(confounded("dose", 500, 0), "t -> y").value, 0]


def test_an_empty_cell_costs_one_row():
    data = confounded("linear", 1000, 0)
    data.loc[3, "y"] = np.nan
    found = ask(data)
    assert (found.rows, round(found.value)) == (999, TRUTH)
    assert "1 of 1,000 rows" in str(found)


def test_gaps_in_many_confounders_do_not_cost_most_rows():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1000, 5)), columns=list("abcde"))
    graph = "t -> y; " + "; ".join(f"t <- {name} -> y" for name in data)
    total = data.sum(axis=1)
    t = rng.random(1000) < expit(total / 2)
    data = with_gaps(data, 0.25).assign(t=t, y=3 * t + total + rng.normal(size=1000))
    found = ask(data, graph)
    assert (found.rows, holds(found, 3)) == (1000, True)


def test_a_counterfactual_of_a_flag_is_a_flag():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    data = pd.DataFrame({"x": x, "y": (2 * x + rng.logistic(size=1000) > 0) * 1})
    model = ct.fit(data, "x -> y")
    assert set(model.counterfactual(data, do={"x": 0.5}).y) == {0, 1}


def test_each_check_has_a_verdict_in_words():
    found = ask(confounded("linear", 500, 0))
    for check in found.placebo, found.sensitivity:
        assert check.figure is not None
        assert len(check.verdict.split()) > 5
        assert check.verdict in str(found)
