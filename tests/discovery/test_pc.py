import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks.compute import Runner
from causal_tasks.discovery.pc import orient
from causal_tasks.discovery.separation import skeleton
from causal_tasks.graph import Constraints, Graph, equivalence_class
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag
from tests.truth import Oracle, shape


def test_an_oracle_gives_the_exact_class_of_300_graphs():
    for seed in range(300):
        dag = random_dag(4 + seed % 6, 0.8 + seed % 4 * 0.3, seed=seed)
        test, none = Oracle(dag), Constraints.none(len(dag.variables))
        pattern = orient(
            skeleton.find_skeleton(test, none, 0.5, Runner()), test, none, 0.5, Runner()
        )[0]
        found = Graph(dag.variables, pattern.edges(dag.variables, {}))
        assert shape(found) == shape(equivalence_class(dag)), seed


@pytest.mark.parametrize("seed", range(4))
def test_the_skeleton_equals_causal_learns(seed):
    from causallearn.search.ConstraintBased.PC import pc

    data = linear_data(random_dag(15, 2, seed=seed), 1000, noise="gaussian", seed=seed)
    theirs = np.argwhere(pc(data.to_numpy(), 0.01, show_progress=False).G.graph)
    ours = {frozenset(edge[:2]) for edge in ct.discover(data, method="pc").graph}
    assert ours == {frozenset(data.columns[pair]) for pair in theirs}


@given(st.integers(0, 10_000), st.booleans())
def test_dense_graphs_ignore_column_order_and_stay_acyclic(seed, discrete):
    dag = random_dag(8, 2.5, seed=seed)
    data = (discrete_data if discrete else linear_data)(dag, 500, seed=seed)
    # Building a Graph refuses a cycle.
    graphs = [ct.discover(frame, method="pc").graph for frame in (data, data.iloc[:, ::-1])]
    assert shape(graphs[0]) == shape(graphs[1])


def test_batch_size_does_not_change_the_result(monkeypatch):
    data = linear_data(random_dag(40, 3, weights=(0.2, 0.6)), 2000)
    whole = ct.discover(data, method="pc")
    for module in ("discovery.separation.skeleton", "compute.runner"):
        monkeypatch.setattr(f"causal_tasks.{module}.BATCH_SECONDS", 1e-6)
    split = ct.discover(data, method="pc", threads=1)
    assert split == whole
    assert np.array_equal(split.separating_sets.given, whole.separating_sets.given)


def test_separating_sets_are_kept():
    sets = ct.discover(
        linear_data(Graph.parse("a -> b -> c; d"), 1000), method="pc"
    ).separating_sets
    assert [sets.between(*pair) for pair in ("ca", "ad", "ab")] == [("b",), (), None]


def test_weights_are_in_the_datas_units():
    data = linear_data(Graph.parse("a -> c <- b"), 20_000)[["a", "b", "c"]] * [1, 10, 100]
    weights = ct.discover(data, method="pc").graph.edges()["weight"]
    assert list(weights) == pytest.approx([100, 10], rel=0.05)


def test_fifty_columns_with_a_tenth_missing_give_the_skeleton():
    dag = random_dag(50, 0.8, weights=(0.5, 0.9))
    data = linear_data(dag, 1000)
    found = ct.discover(data.mask(np.random.default_rng(0).random(data.shape) < 0.1), method="pc")
    assert ct.compare(found.graph, dag).skeleton.f1 > 0.93
