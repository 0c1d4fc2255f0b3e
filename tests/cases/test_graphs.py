"""Graphs that claim no more than the data show, however the table is arranged."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.scm.simulate import linear_data, random_dag
from tests.cases.chain import RIGHT, SEEDS, chain, every_method, links, with_gaps
from tests.truth import shape

scale_free = pytest.mark.parametrize("method", [name for name in RIGHT if name != "equal-variance"])


@scale_free
def test_a_gaussian_chain_is_never_directed(method):
    for seed in range(40 if method in ("auto", "lingam") else 5):
        found = ct.discover(chain(seed, "gaussian"), method=method)
        assert links(found) == {"ab", "bc"}
        assert all(edge.kind != "directed" for edge in found.graph)


def rearranged(data):
    return data.assign(x1=data.x1 * 1000, x2=data.x2 * 1e-9).sort_values("x3").iloc[:, ::-1]


@scale_free
@pytest.mark.parametrize("noise", ["uniform", "gaussian"])
def test_units_and_the_order_of_rows_and_columns_do_not_matter(method, noise):
    for seed in SEEDS[:1]:
        data = linear_data(random_dag(12, 1.5, seed=4 + seed), 1000, noise=noise, seed=seed)
        assert shape(ct.discover(rearranged(data), method=method).graph) == shape(
            ct.discover(data, method=method).graph
        )


@pytest.mark.parametrize("noise", ["uniform", "gaussian"])
def test_nor_do_they_where_cells_are_empty(noise):
    for seed in SEEDS[:1]:
        data = with_gaps(linear_data(random_dag(8, seed=seed), 600, noise=noise), 0.2, seed)
        assert shape(ct.discover(rearranged(data)).graph) == shape(ct.discover(data).graph)


@pytest.mark.parametrize("method", ["auto", "pc"])
@pytest.mark.parametrize("noise", ["uniform", "gaussian", "laplace", "exponential"])
@pytest.mark.parametrize("share", [0, 0.1])
def test_a_hidden_cause_shows_as_a_conflict(method, noise, share):
    for seed in SEEDS:
        truth = ct.Graph.parse("a -> b <- hidden -> c <- d")
        data = with_gaps(linear_data(truth, 2000, noise=noise, seed=seed), share, seed)
        found = ct.discover(data, method=method, exclude="hidden")
        assert shape(found.graph) == {"a -> b", "b o-o c", "d -> c"}
        assert any(note.is_doubt and ("b", "c") in note.pairs for note in found.notes)


@every_method
def test_a_dense_graph_gets_no_cycle(method):
    for seed in SEEDS:
        found = ct.discover(linear_data(random_dag(8, 3, seed=seed), 500, seed=seed), method=method)
        arrows = nx.DiGraph(edge[:2] for edge in found.graph if edge.kind == "directed")
        assert found.graph.edge_count
        assert nx.is_directed_acyclic_graph(arrows)


@pytest.mark.parametrize("key", ["a", "b", "c"])
@pytest.mark.parametrize("share", [0, 0.1])
def test_a_sorted_table_is_no_time_series(key, share):
    for seed in SEEDS:
        data = with_gaps(chain(seed), share, seed).sort_values(key, ascending=bool(seed % 2))
        assert shape(ct.discover(data).graph) == RIGHT["auto"]


@pytest.mark.parametrize("share", [0, 0.1])
def test_independent_random_walks_are_not_linked(share):
    for seed in range(5 * len(SEEDS)):
        walks = pd.DataFrame(np.random.default_rng(seed).normal(size=(1000, 2)).cumsum(axis=0))
        found = ct.discover(with_gaps(walks, share, seed))
        assert found.method == "var-lingam"
        assert all(edge.source == edge.target for edge in found.graph)


@pytest.mark.parametrize("method", ["auto", "cam", "anm"])
@pytest.mark.parametrize("cause", ["normal", "uniform"])
@pytest.mark.parametrize("share", [0, 0.1])
def test_a_square_of_a_symmetric_cause_is_directed(method, cause, share):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        x = rng.normal(size=1000) if cause == "normal" else rng.uniform(-2, 2, 1000)
        data = pd.DataFrame({"y": x**2 + rng.normal(size=1000), "x": x, "z": rng.random(1000)})
        found = ct.discover(with_gaps(data.iloc[:, : 2 + seed % 2], share, seed), method=method)
        assert [(str(edge), edge.basis) for edge in found.graph] == [("x -> y", "nonlinear")]


def test_hash_seeds_threads_and_batches_change_no_weight(tmp_path, monkeypatch):
    data = with_gaps(linear_data(random_dag(10), 600), 0.1).assign(site=["x", "y", "z"] * 200)
    data.sample(frac=1, random_state=0).to_parquet(path := tmp_path / "table.parquet")
    script = f"import causal_tasks as ct; print(list(ct.discover({str(path)!r}, threads=1).graph))"
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    monkeypatch.setattr("causal_tasks.compute.runner.BATCH_SECONDS", 1e-5)
    assert elsewhere.strip() == str(list(ct.discover(path, threads=2).graph))
