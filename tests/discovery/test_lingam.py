import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks.compute import Runner
from causal_tasks.data import load
from causal_tasks.discovery.linear.direct_order import direct_order
from causal_tasks.discovery.linear.regression import cost, select
from causal_tasks.discovery.noise.negentropy import exact_negentropy, own_negentropy
from causal_tasks.graph import Constraints, Graph, equivalence_class
from causal_tasks.scm.simulate import linear_data, random_dag

NOISES = ["uniform", "exponential", "laplace"]


@given(st.integers(0, 1000), st.integers(20, 3000), st.floats(1.2, 30))
def test_negentropy_equals_its_formula(seed, rows, tail):
    u = np.random.default_rng(seed).standard_t(tail, rows)
    u = (u - u.mean()) / u.std()
    expected = 79.047 * (np.log(np.cosh(u)).mean() - 0.37457) ** 2
    expected += 7.4129 * (u * np.exp(-(u**2) / 2)).mean() ** 2
    assert exact_negentropy(u, 1.0, u, 0.0) == pytest.approx(expected, abs=1e-12)
    assert own_negentropy(u) == pytest.approx(expected, rel=3e-5, abs=2e-6)


@given(st.integers(0, 1000), st.integers(0, 7))
def test_no_single_change_improves_the_selected_regressors(seed, starting):
    data = linear_data(random_dag(8, 2, seed=seed), 300, seed=seed).to_numpy()
    data = (data - data.mean(axis=0)) / data.std(axis=0)

    def slow_cost(columns):
        design = data[:, sorted(columns)]
        left = (data[:, 7] - design @ np.linalg.lstsq(design, data[:, 7])[0]).var()
        return cost(left, len(columns), 300, 10.0)

    chosen, slopes, _ = select(np.corrcoef(data.T), 7, np.arange(7), np.arange(starting), 300, 10.0)
    assert slopes == pytest.approx(np.linalg.lstsq(data[:, chosen], data[:, 7])[0])
    assert all(slow_cost(set(chosen)) <= slow_cost(set(chosen) ^ {other}) for other in range(7))


@pytest.mark.parametrize("noise", [*NOISES, "gaussian"])
@pytest.mark.parametrize("seed", range(2))
def test_the_kernel_gives_the_lingam_packages_order(noise, seed):
    import lingam

    data = linear_data(random_dag(10, 1.5, seed=seed), 1500, noise=noise, seed=seed)
    table = load(data).table
    ours = direct_order(
        table.standardised(), table.moments.correlation, Constraints.none(10), Runner()
    )
    theirs = lingam.DirectLiNGAM().fit(data).causal_order_
    assert list(ours) == list(theirs)
    if noise != "gaussian":
        assert ct.discover(data, method="lingam").order == list(data.columns[theirs])


@pytest.mark.parametrize("noise", NOISES)
def test_it_recovers_the_dag_and_its_weights(noise):
    dag = random_dag(30, 2, seed=3)
    found = ct.discover(linear_data(dag, 5000, noise=noise), method="lingam")
    assert ct.compare(found.graph, dag).directed.f1 > 0.99
    both = found.graph.edges().merge(dag.edges(), on=["source", "target"])
    assert list(both["weight_x"]) == pytest.approx(list(both["weight_y"]), abs=0.08)
    assert all(found.order.index(edge.source) < found.order.index(edge.target) for edge in dag)


def test_gaussian_noise_gives_the_equivalence_class():
    dag = random_dag(25, 1.5, seed=2)
    found = ct.discover(linear_data(dag, 5000, noise="gaussian"), method="lingam")
    score = ct.compare(found.graph, equivalence_class(dag))
    assert score.skeleton.f1 == score.directed.precision == 1
    assert score.directed.recall > 0.95


def test_categories_are_refused_by_name():
    data = linear_data(Graph.parse("a -> b"), 99).assign(colour=["red", "green", "blue"] * 33)
    with pytest.raises(ct.InputError, match="categories in 'colour'"):
        ct.discover(data, method="lingam")
