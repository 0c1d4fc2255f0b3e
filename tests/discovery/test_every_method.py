"""What holds whichever method runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks.discovery import method_named
from causal_tasks.methods import METHODS
from causal_tasks.scm.simulate import linear_data, random_dag

# These take seconds a run, so their own files try them on fewer tables.
SLOW = {"neural", "rcd", "cam-uv"}
every_method = pytest.mark.parametrize("method", ["auto", *sorted(METHODS.keys() - SLOW)])


@pytest.mark.parametrize("method", METHODS)
def test_each_line_of_the_table_has_its_module(method):
    assert method_named(method).__name__ == method.replace("-", "_")


@every_method
@settings(max_examples=15)
@given(seed=st.integers(0, 10_000), noise=st.sampled_from(["uniform", "gaussian"]))
def test_any_consistent_knowledge_is_honoured(method, seed, noise):
    data = linear_data(random_dag(8, 1.5, seed=seed), 400, noise=noise, seed=seed)
    rng = np.random.default_rng(seed)
    order = list(rng.permutation(data.columns))
    pairs = [tuple(order[i] for i in rng.choice(8, 2, replace=False)) for _ in range(10)]
    required = {tuple(sorted(pair, key=order.index)) for pair in pairs[:2]}
    forbidden = set(pairs) - required
    tiers = [order[:2], order[3:5], order[6:]]
    forbidden_by_tier = {
        (b, a)
        for i, tier in enumerate(tiers)
        for a in tier
        for later in tiers[i + 1 :]
        for b in later
    }
    knowledge = {"tiers": tiers, "required": sorted(required), "forbidden": sorted(forbidden)}
    graph = ct.discover(data, method=method, knowledge=knowledge).graph
    arrows = {edge[:2] for edge in graph if edge.kind == "directed"}
    either_way = {
        edge[:2][::step] for edge in graph if edge.kind == "undirected" for step in (1, -1)
    }
    assert required <= arrows
    assert not (arrows | either_way) & (forbidden | forbidden_by_tier)


@every_method
def test_a_ruled_out_link_directs_no_other(method):
    knowledge = {"forbidden": [("a", "b"), ("b", "a")]}
    for chain in "a -> b -> c", "c -> b -> a":
        data = linear_data(ct.Graph.parse(chain), 500, noise="gaussian")
        data = (data - data.mean()) / data.std()  # or variances would show the direction
        graph = ct.discover(data, method=method, knowledge=knowledge).graph
        assert {"b", "c"} in [{*edge[:2]} for edge in graph]
        assert all(edge.kind in ("undirected", "unknown") for edge in graph)


@pytest.mark.parametrize(("noise", "method"), [("uniform", "lingam"), ("gaussian", "order")])
def test_auto_picks_from_the_data_and_says_why(noise, method):
    found = ct.discover(linear_data(random_dag(10, 1.5), 2000, noise=noise))
    assert found.method == method
    assert "Gaussian" in found.notes[0].message


@every_method
def test_the_bootstrap_tells_strong_edges_from_weak(method):
    data = linear_data(ct.Graph.parse("a -> b; c"), 1000, seed=1)
    # No chance correlation is left, so the weak edge is just strong enough for every method.
    causes = data[["a", "b"]].assign(one=1)
    data["c"] += 0.11 * data["b"] - causes @ np.linalg.lstsq(causes, data["c"])[0]
    data["c"] *= 2  # so that it comes last by variance too
    found = ct.discover(data, method=method, bootstrap=60)
    strong, weak = sorted(found.graph, key=lambda edge: "a" not in edge[:2])
    assert strong.confidence > 0.8
    assert weak.confidence < strong.confidence
    assert found == ct.discover(data, method=method, bootstrap=60, threads=1)
    assert found.resamples != ct.discover(data, method=method, bootstrap=60, seed=1).resamples
