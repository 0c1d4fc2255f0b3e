"""Gaps cost no method its rows, and the cells drawn for them are never taken as evidence."""

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.compute import Runner
from causal_tasks.discovery.gaps.linear_draws import linear_draws
from causal_tasks.graph import equivalence_class
from causal_tasks.scm.simulate import (
    discrete_data,
    draw_noise,
    linear_data,
    nonlinear_data,
    random_dag,
)
from tests.cases.chain import DIRECTED, OPEN, SEEDS, chain, links, with_gaps
from tests.truth import shape

FIFTY = random_dag(50, 1.5, seed=7)


def hidden_where_high(data, column, other):
    return data.assign(**{column: data[column].mask(data[other] > data[other].quantile(0.7))})


@pytest.mark.parametrize(
    ("method", "noise", "truth"),
    [
        ("auto", "uniform", FIFTY),
        ("equal-variance", "gaussian", FIFTY),
        ("order", "gaussian", equivalence_class(FIFTY)),
        ("continuous", "gaussian", equivalence_class(FIFTY)),
    ],
)
def test_fifty_columns_with_hardly_a_complete_row(method, noise, truth):
    data = with_gaps(linear_data(FIFTY, 1000, noise=noise), 0.1)
    found = ct.discover(data, method=method)
    assert (len(data.dropna()) < 10, found.rows) == (True, 1000)
    assert ct.compare(found.graph, truth).shd <= 2
    both = found.graph.edges().merge(FIFTY.edges(), on=["source", "target"])
    assert (both.weight_x - both.weight_y).abs().max() < 0.15


def test_curves():
    dag = random_dag(8, 1.2, seed=1)
    found = ct.discover(with_gaps(nonlinear_data(dag, 800), 0.15))
    assert (found.method, shape(found.graph)) == ("cam", shape(dag))


def test_categories_lose_little():
    data = discrete_data(random_dag(20, 1, seed=2), 2000)
    assert ct.compare(ct.discover(with_gaps(data, 0.15)).graph, ct.discover(data).graph).shd <= 2


@pytest.mark.parametrize("method", ["rcd", "cam-uv"])
def test_the_methods_for_hidden_causes_direct_no_gaussian_link(method):
    found = ct.discover(with_gaps(chain(noise="gaussian", rows=200), 0.2), method=method)
    assert links(found) == {"ab", "bc"}
    assert all(edge.kind != "directed" for edge in found.graph)


def test_groups_the_bootstrap_and_the_report(tmp_path):
    data = with_gaps(chain(), 0.3)
    groups = {"early": ["a"], "late": ["b", "c"]}
    found = ct.discover(data, groups=groups, bootstrap=10, out=tmp_path)
    assert (shape(found.graph), shape(found.abstraction.graph)) == (DIRECTED, {"early -> late"})
    assert found.graph.edges().confidence.min() >= 0.8
    assert f"of which {len(data.dropna())} are complete" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("noise", ["gaussian", "exponential"])
def test_unrelated_columns_seldom_get_an_edge(noise):
    tables = draw_noise(noise, (6, 500, 10), np.random.default_rng(0))
    assert sum(ct.discover(with_gaps(pd.DataFrame(t), 0.3)).graph.edge_count for t in tables) <= 1


@pytest.mark.parametrize("method", ["auto", "lingam", "cam"])
def test_gaps_give_gaussian_noise_no_direction(method):
    for seed in SEEDS:
        data = chain(seed, "gaussian")
        selected = [hidden_where_high(data, *pair) for pair in ("bc", "ba", "ab")]
        for table in with_gaps(data, 0.3, seed), *selected:
            assert shape(ct.discover(table, method=method).graph) == OPEN


@pytest.mark.parametrize("method", ["auto", "pc", "fci"])
def test_gaps_that_follow_an_effect_do_not_link_its_causes(method):
    data = linear_data(ct.Graph.parse("a -> c <- b"), 2000, noise="gaussian")
    found = ct.discover(hidden_where_high(data, "a", "c"), method=method)
    assert links(found) == {"ac", "bc"}
    assert all(edge.weight is None or abs(edge.weight - 1) < 0.1 for edge in found.graph)


@pytest.mark.parametrize("column", ["b", "c"])
def test_a_mostly_empty_column_keeps_its_place(column):
    for seed in SEEDS:
        data = chain(seed)
        data.loc[100:, column] = np.nan
        assert shape(ct.discover(data).graph) - OPEN <= DIRECTED


def test_columns_never_seen_together_are_named_and_direct_nothing_wrongly():
    data = chain()
    data.loc[:499, "a"] = data.loc[500:, "b"] = np.nan
    found = ct.discover(data)
    assert any(note.pairs == (("a", "b"),) for note in found.notes)
    assert all(edge.source != "c" for edge in found.graph if edge.kind == "directed")


def test_drawn_numbers_keep_the_covariance_of_a_nearly_exact_relation():
    data = chain(noise="gaussian", rows=4000).eval("d = c + (b - a) / 1000")
    data["d"] += np.random.default_rng(1).normal(size=4000) / 100
    gappy = with_gaps(data, 0.2).to_numpy().T.copy()
    filled = linear_draws(gappy, 0.01, np.random.default_rng(0), Runner())
    np.testing.assert_array_equal(filled[~np.isnan(gappy)], gappy[~np.isnan(gappy)])
    np.testing.assert_allclose(np.cov(filled), data.cov(), atol=0.1)
    assert np.std(filled[3] - filled[2]) == pytest.approx(0.01, rel=0.15)
