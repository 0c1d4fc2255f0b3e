from functools import cache
from itertools import combinations, permutations
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks.compute import Runner
from causal_tasks.data import load
from causal_tasks.discovery import Problem
from causal_tasks.discovery.linear.regression import cost, regress
from causal_tasks.discovery.order import _score, search
from causal_tasks.discovery.orders.family_score import family_score
from causal_tasks.discovery.orders.pruning import NOBODY
from causal_tasks.discovery.orders.scores import best_parents, helps
from causal_tasks.graph import Constraints, equivalence_class
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag
from tests.truth import shape


def total(score, parents):
    return sum(best_parents(score, v, NOBODY, np.array(p, int))[1] for v, p in enumerate(parents))


@pytest.mark.parametrize("draw", [linear_data, discrete_data])
@pytest.mark.parametrize("seed", range(5))
def test_local_moves_are_as_good_as_trying_every_order(draw, seed, monkeypatch):
    monkeypatch.setattr("causal_tasks.discovery.orders.exact._MOST_VARIABLES", 0)
    table = load(draw(random_dag(6, 1.5, seed=seed), 500, seed=seed)).table
    problem = Problem(table, Constraints.none(6))
    score = _score(problem)
    best = min(
        sum(
            best_parents(score, v, np.array(order[:i], int), NOBODY)[1] for i, v in enumerate(order)
        )
        for order in permutations(range(6))
    )
    assert total(score, search(problem, Runner())[0].parents) <= best + 1e-3


@given(st.integers(0, 1000), st.sets(st.permutations(range(5)).map(lambda v: tuple(v[:2]))))
def test_a_few_variables_get_the_best_of_all_allowed_dags(seed, forbidden):
    rng = np.random.default_rng(seed)
    table = load(linear_data(random_dag(5, 1.6, seed=seed), 100, seed=seed)).table
    constraints = Constraints(rng.integers(-1, 2, 5), forbidden=frozenset(forbidden))
    problem = Problem(table, constraints)
    score, before = _score(problem), constraints.precedence()
    barred = constraints.forbidden_one_way()

    @cache
    def family(v, parents):
        left = regress(score.correlation, v, np.array(parents, int))[1]
        is_barred = barred[list(parents), v].any()
        return np.inf if is_barred else cost(left, len(parents), score.rows, score.penalty)

    def best_of(order):
        return sum(
            min(family(v, some) for k in range(i + 1) for some in combinations(order[:i], k))
            for i, v in enumerate(order)
        )

    orders = [o for o in permutations(range(5)) if not np.tril(before[np.ix_(o, o)]).any()]
    dag = search(problem, Runner())[0]
    assert tuple(dag.order) in orders
    assert all(set(dag.parents[v]) <= set(dag.order[:i]) for i, v in enumerate(dag.order))
    found = sum(family(v, tuple(parents)) for v, parents in enumerate(dag.parents))
    assert found == pytest.approx(min(map(best_of, orders)), abs=1e-3)


@given(st.integers(0, 1000), st.integers(1, 20))
def test_a_parent_helps_when_least_squares_says_so(seed, size):
    data = linear_data(random_dag(21, 1, weights=(0.1, 0.5), seed=seed), 300, seed=seed).to_numpy()
    score = _score(Problem(load(data).table, Constraints.none(21)))
    data = data - data.mean(axis=0)
    left = [
        (data[:, 20] - data[:, :k] @ np.linalg.lstsq(data[:, :k], data[:, 20])[0]).var()
        for k in (size - 1, size)
    ]
    assert helps(score, 20, np.arange(size)) == (300 * log(left[0] / left[1]) > score.penalty)


@pytest.mark.parametrize("states", [3, 40])
@pytest.mark.parametrize("mixed", [False, True])
def test_equivalent_dags_score_the_same(states, mixed):
    data = discrete_data(ct.Graph.parse("a -> b"), 50_000, states=states)
    if mixed:
        data["b"] = data["b"].cat.codes + np.random.default_rng(0).normal(size=len(data))
    score = family_score(load(data).table, 1.0)
    assert total(score, [[], [0]]) == pytest.approx(total(score, [[1], []]), abs=0.5)
    assert total(score, [[], [0]]) < total(score, [[], []])


def test_it_finds_the_class_of_a_gaussian_graph():
    dag = random_dag(60, 2, seed=8)
    found = ct.discover(linear_data(dag, 5000, noise="gaussian"), method="order")
    assert ct.compare(found.graph, equivalence_class(dag)).shd <= 2


def test_mixed_columns_give_their_collider():
    rng = np.random.default_rng(0)
    data = linear_data(ct.Graph.parse("dose -> pain -> sleep"), 2000, noise="gaussian")
    ward = rng.integers(3, size=2000)
    data[["pain", "sleep"]] += np.array([0, 2, 1])[ward, None]
    found = ct.discover(data.assign(ward=np.array(list("xyz"))[ward]), method="order")
    assert shape(found.graph) == {"dose -> pain", "ward -> pain", "pain -> sleep"}


def test_a_weak_link_does_not_make_a_collider():
    dag = ct.Graph("abc", [ct.Edge("a", "b", weight=1.0), ct.Edge("b", "c", weight=0.13)])
    graphs = [
        ct.discover(linear_data(dag, 1000, noise="gaussian", seed=seed), method="order").graph
        for seed in range(60)
    ]
    assert sum("c -> b" in shape(graph) for graph in graphs) <= 6


def test_a_number_keeps_its_weight_beside_a_categorical_cause():
    rng = np.random.default_rng(0)
    site = rng.integers(0, 3, 3000)
    dose = np.array([0, 2, 1])[site] + rng.normal(size=3000)
    level = 0.5 * dose + np.array([1, 4, -2])[site] + rng.normal(size=3000)
    data = pd.DataFrame({"site": np.array(list("abc"))[site], "dose": dose, "level": level})
    found = ct.discover(data, method="order", knowledge={"tiers": [["site"], ["dose"], ["level"]]})
    assert {edge[:2]: edge.weight for edge in found.graph} == {
        ("site", "dose"): None,
        ("site", "level"): None,
        ("dose", "level"): pytest.approx(0.5, abs=0.05),
    }
