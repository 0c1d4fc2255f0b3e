"""The smooth constraint, the optimiser, and the method built on them."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import rosen, rosen_der

import causal_tasks as ct
from causal_tasks.compute import Runner
from causal_tasks.discovery.gradient.acyclicity import cyclicity
from causal_tasks.discovery.gradient.descent import descend
from causal_tasks.discovery.gradient.relaxation import Relaxation, acyclic_weights
from causal_tasks.graph import equivalence_class
from causal_tasks.scm.simulate import linear_data, random_dag
from tests.truth import shape

both_methods = pytest.mark.parametrize("method", ["continuous", "equal-variance"])


def finite_differences(function, point):
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + step)[0] - function(point - step)[0]) / 2e-6 for step in steps]
    return np.reshape(slopes, point.shape)


def test_cyclicity_is_zero_for_a_dag_and_counts_closed_walks():
    strengths = np.random.default_rng(0).random((5, 5))
    assert cyclicity(np.triu(3 * strengths, 1))[0] == pytest.approx(0, abs=1e-12)
    walks = sum(np.trace(np.linalg.matrix_power(strengths / 6, k)) / k for k in range(1, 80))
    assert cyclicity(strengths / 6)[0] == pytest.approx(walks)


def test_the_barrier_holds_where_the_determinant_is_positive_again():
    assert cyclicity(np.kron(np.eye(2), [[0, 2.0], [2.0, 0]]))[0] == np.inf
    assert cyclicity(np.array([[0, 1.0], [1.0, 0]]))[0] == np.inf


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    strengths = rng.random((5, 5)) / 6
    assert cyclicity(strengths)[1] == pytest.approx(finite_differences(cyclicity, strengths))
    effects, causes = np.nonzero(1 - np.eye(5))
    stage = Relaxation(np.corrcoef(rng.random((5, 12))), causes, effects, 1 + rng.random(20), 3.0)
    point = rng.normal(0, 0.2, 20)
    assert stage(point)[1] == pytest.approx(finite_differences(stage, point), abs=1e-6)


def test_descent_finds_a_minimum_beside_a_barrier():
    def objective(point):
        return rosen(point) if point.max() < 1.2 else np.inf, rosen_der(point)

    start = np.array([-1.0, 1.0])
    found = descend(objective, start, np.copy, Runner(), steps=2000, tolerance=1e-14)
    assert found == pytest.approx([1, 1], abs=1e-4)


def test_the_optimiser_alone_finds_the_arrows():
    dag = ct.Graph.parse("a -> c <- b; c -> d -> e")
    data = linear_data(dag, 2000, noise="gaussian")
    weights = acyclic_weights(data.corr().to_numpy(), ~np.eye(5, dtype=bool), Runner())
    arrows = {tuple(data.columns[pair]) for pair in np.argwhere(abs(weights) > 0.1)}
    assert arrows == {edge[:2] for edge in dag}
    assert cyclicity(weights**2)[0] < 1e-6


def test_a_large_graph_comes_near_its_class_however_it_is_presented():
    dag = random_dag(60, 2, seed=11)
    data = linear_data(dag, 2000, noise="gaussian")
    found = ct.discover(data, method="continuous").graph
    assert ct.compare(found, equivalence_class(dag)).shd < dag.edge_count / 5
    changed = (data * np.geomspace(1e-4, 1e4, 60)).iloc[::-1, ::-1]
    assert shape(ct.discover(changed, method="continuous", threads=1).graph) == shape(found)


def test_a_chain_gets_no_arrow():
    data = linear_data(ct.Graph.parse("a -> b -> c"), 1000)
    assert shape(ct.discover(data, method="continuous").graph) == {"a -- b", "b -- c"}


@both_methods
def test_noise_alone_gets_no_edge(method):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 6)))
    assert not ct.discover(data, method=method).graph.edge_count


@both_methods
def test_categories_and_too_many_columns_are_refused(method, monkeypatch):
    data = linear_data(ct.Graph.parse("a -> b -> c"), 300)
    with pytest.raises(ct.InputError, match="colour"):
        ct.discover(data.assign(colour=["red", "green", "blue"] * 100), method=method)
    monkeypatch.setattr(f"causal_tasks.discovery.{method.replace('-', '_')}.MOST_VARIABLES", 2)
    with pytest.raises(ct.InputError, match="at most 2 columns"):
        ct.discover(data, method=method)
