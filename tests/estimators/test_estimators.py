import subprocess
import sys

import lingam
import numpy as np
import pandas as pd
import pytest
from lingam.utils import make_dot, make_prior_knowledge
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import causal_tasks as ct
from causal_tasks import FCI, PC, CausalDiscovery, DirectLiNGAM, VARLiNGAM

# Effects by causes: 2 -> 0 -> 3 -> 1, and 2 -> 3.
WEIGHTS = np.array([[0, 0, 1.5, 0], [0, 0, 0, -0.8], [0, 0, 0, 0], [0.7, 0, -2, 0]])
CHAIN = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])


def rows(weights, count=1500, noise="uniform"):
    noises = getattr(np.random.default_rng(0), noise)(size=(len(weights), count))
    return np.linalg.solve(np.eye(len(weights)) - weights, noises).T


@pytest.fixture(scope="module")
def both():
    X = rows(WEIGHTS)
    return X, DirectLiNGAM().fit(X), lingam.DirectLiNGAM().fit(X)


@pytest.mark.parametrize(
    ("kind", "method"),
    [(PC, "pc"), (FCI, "fci"), (DirectLiNGAM, "lingam"), (CausalDiscovery, "auto")],
)
def test_an_estimator_is_discover_in_the_manner_of_scikit_learn(kind, method):
    data = pd.DataFrame(rows(WEIGHTS), columns=list("abcd"))
    model = clone(kind(random_state=3).set_params(alpha=0.02))
    assert (model.get_params()["alpha"], model.fit(data)) == (0.02, model)
    assert model.graph_ == ct.discover(data, method=method, alpha=0.02, seed=3).graph
    assert (model.feature_names_in_.tolist(), model.n_features_in_) == (list("abcd"), 4)
    assert not hasattr(clone(model), "graph_")
    piped = make_pipeline(StandardScaler().set_output(transform="pandas"), clone(model)).fit(data)
    assert [edge[:3] for edge in piped[-1].graph_] == [edge[:3] for edge in model.graph_]


def test_options_reach_discover():
    model = CausalDiscovery("pc", options={"exclude": "x1"}).fit(rows(WEIGHTS).tolist())
    assert model.graph_.variables == ("x0", "x2", "x3")


def test_the_order_and_matrix_are_those_of_lingam(both):
    _, ours, theirs = both
    assert ours.causal_order_ == theirs.causal_order_ == [2, 0, 3, 1]
    assert {type(column) for column in ours.causal_order_} == {int}
    np.testing.assert_allclose(ours.adjacency_matrix_, theirs.adjacency_matrix_, atol=1e-6)
    np.testing.assert_allclose(ours.adjacency_matrix_, WEIGHTS, atol=0.1)


def test_effects_and_p_values_are_those_of_lingam(both):
    X, ours, theirs = both
    for ends in [(2, 1), (0, 1), (0, 3)]:
        expected = theirs.estimate_total_effect(X, *ends)
        assert ours.estimate_total_effect(X, *ends) == pytest.approx(expected)
    assert ours.estimate_total_effect(X, 1, 2) == 0
    expected = theirs.get_error_independence_p_values(X[:200])
    np.testing.assert_allclose(ours.get_error_independence_p_values(X[:200]), expected, atol=1e-4)


def test_the_bootstrap_answers_as_that_of_lingam(both):
    result = DirectLiNGAM(random_state=1).bootstrap(both[0], n_sampling=10)
    np.testing.assert_allclose(result.get_probabilities(), WEIGHTS != 0, atol=0.1)
    counts = result.get_causal_direction_counts(n_directions=4)
    assert set(zip(counts["to"], counts["from"], strict=True)) == set(zip(*WEIGHTS.nonzero()))  # noqa: B905
    assert sorted(result.get_paths(2, 1)["path"]) == [[2, 0, 3, 1], [2, 3, 1]]
    first = result.adjacency_matrices_[0]
    again = DirectLiNGAM(random_state=1).fit(both[0][result.resampled_indices_[0]])
    np.testing.assert_allclose(first, again.adjacency_matrix_)
    expected = lingam.utils.calculate_total_effect(first, 2, 1)
    assert result.total_effects_[0, 1, 2] == pytest.approx(expected)
    assert len(result.get_total_causal_effects()["effect"]) == 6


def test_a_link_without_direction_is_never_an_arrow():
    X = rows(CHAIN, noise="normal")
    with pytest.warns(UserWarning, match="do not settle the direction of 'x0 -- x1'"):
        result = (model := DirectLiNGAM()).bootstrap(X, 5)
    np.testing.assert_equal(model.adjacency_matrix_, np.where(CHAIN + CHAIN.T, np.nan, 0))
    assert make_dot(model.adjacency_matrix_).source.count("dir=both") == 2
    assert result.get_causal_direction_counts()["count"] == []
    assert result.get_total_causal_effects()["effect"] == []
    with pytest.warns(UserWarning, match="depends on the direction"):
        assert np.isnan(model.estimate_total_effect(X, 0, 2))


@pytest.mark.parametrize(
    ("known", "order"),
    [
        ({"exogenous_variables": [2]}, [2, 1, 0]),
        ({"paths": [[0, 1]]}, [0, 1, 2]),
        ({"no_paths": [[1, 2]]}, [2, 1, 0]),
    ],
)
def test_prior_knowledge_means_what_it_does_to_lingam(known, order):
    prior = make_prior_knowledge(3, **known)
    model = DirectLiNGAM(prior_knowledge=prior).fit(rows(CHAIN, noise="normal"))
    assert model.causal_order_ == order
    np.testing.assert_equal(model.adjacency_matrix_ != 0, (CHAIN.T if order[0] else CHAIN) != 0)


def test_a_path_against_the_prior_is_named():
    with pytest.warns(UserWarning, match="path from 'x0 to x2'"):
        DirectLiNGAM(prior_knowledge=make_prior_knowledge(3, no_paths=[[0, 2]])).fit(rows(CHAIN))


def test_every_column_keeps_its_place():
    a, b, c = rows(CHAIN).T
    grade = np.random.default_rng(1).choice([1, 2, 4], len(a))
    data = pd.DataFrame({"id": range(len(a)), "c": c + grade, "one": 1, "b": b, "copy": b})
    data = data.assign(a=a, grade=grade)
    data.loc[5, "a"] = -9999
    with pytest.warns(UserWarning, match="'copy' and 'id': set aside"):
        result = (model := DirectLiNGAM()).bootstrap(data, 2)
    expected = np.zeros((7, 7))
    expected[[1, 1, 3], [3, 6, 5]] = 1
    for matrix in (model.adjacency_matrix_, *result.adjacency_matrices_):
        np.testing.assert_allclose(matrix, expected, atol=0.1)
    assert sorted(model.causal_order_) == list(range(7))
    assert model.estimate_total_effect(data.to_numpy(), 5, 1) == pytest.approx(1, abs=0.2)
    assert np.isnan(model.get_error_independence_p_values(data[:100])[0, 1:]).all()


def test_var_lingam_gives_a_matrix_for_each_lag():
    now, past = np.array([[0, 0.8], [0, 0]]), np.array([[0.3, 0], [-0.4, 0.5]])
    X = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    for step in range(1, len(X)):
        X[step] = np.linalg.solve(np.eye(2) - now, past @ X[step - 1] + X[step])
    ours, theirs = clone(VARLiNGAM(lags=1)).fit(X), lingam.VARLiNGAM(lags=1).fit(X)
    assert ours.causal_order_ == theirs.causal_order_ == [1, 0]
    np.testing.assert_allclose(ours.adjacency_matrices_, [now, past], atol=0.06)
    np.testing.assert_allclose(ours.adjacency_matrices_, theirs.adjacency_matrices_, atol=0.02)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (DirectLiNGAM(prior_knowledge=np.zeros((2, 2))), "3 by 3 matrix"),
        (DirectLiNGAM(prior_knowledge=np.ones((3, 3))), "both implies and rules out"),
        (DirectLiNGAM(measure="kernel"), "not offered"),
        (DirectLiNGAM(apply_prior_knowledge_softly=True), "strict"),
        (CausalDiscovery(options={"alpha": 0.1}), "through the parameters"),
        (PC(test="fisher"), "fisher-z"),
    ],
)
def test_a_bad_parameter_is_named(model, words):
    with pytest.raises(ct.InputError, match=words):
        model.fit(rows(CHAIN))


def test_an_effect_needs_a_fit():
    with pytest.raises(NotFittedError):
        DirectLiNGAM().estimate_total_effect(rows(CHAIN), 0, 1)


def test_a_graph_loads_no_library_of_a_format_or_estimator():
    heavy = "{'sklearn', 'networkx', 'matplotlib', 'lingam', 'resvg_py'}"
    code = "import sys, causal_tasks as ct; ct.read_graph('a -> b')"
    code += f"; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
