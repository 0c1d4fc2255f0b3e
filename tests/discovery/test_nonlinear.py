"""`cam`, `anm` and the score for one pair, against the models that made the data."""

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.discovery.curves.fit import Curves, Regression
from causal_tasks.discovery.curves.splines import curves
from causal_tasks.discovery.curves.term_selection import select_terms
from causal_tasks.discovery.pair_direction import direction_score
from causal_tasks.errors import InputError
from causal_tasks.graph import equivalence_class
from causal_tasks.scm.simulate import linear_data, nonlinear_data, random_dag
from tests.truth import shape

both = pytest.mark.parametrize("method", ["cam", "anm"])
A, B, C, D = np.random.default_rng(0).standard_normal((4, 1000))


def discover(method, **columns):
    return ct.discover(pd.DataFrame(columns), method=method)


def doubted(found):
    return [pair for note in found.notes if note.kind == "assumption" for pair in note.pairs]


@both
def test_a_square_of_a_symmetric_cause_is_directed(method):
    found = discover(method, y=A**2 + B / 2, x=A)
    assert [(str(edge), edge.basis) for edge in found.graph] == [("x -> y", "nonlinear")]
    assert list(found.order) == ["x", "y"]


@both
@pytest.mark.parametrize(("noise", "straight"), [("gaussian", 0), ("uniform", 0.5)])
def test_a_random_graph_is_recovered(method, noise, straight):
    dag = random_dag(12, 1.5, seed=1)
    found = ct.discover(nonlinear_data(dag, 1000, noise=noise, straight=straight), method=method)
    assert ct.compare(found.graph, dag).directed.f1 > 0.9


@pytest.mark.parametrize("noise", ["uniform", "exponential", "laplace"])
def test_straight_edges_with_non_gaussian_noise_are_not_turned_round(noise):
    dag = random_dag(15, 1.5, seed=6)
    found = ct.discover(linear_data(dag, 1000, noise=noise), method="cam")
    score = ct.compare(found.graph, dag).directed
    assert score.precision == 1
    assert score.recall > 0.9


@both
def test_straight_gaussian_edges_are_directed_by_colliders_alone(method):
    dag = ct.Graph.parse("a -> b -> c <- d; c -> e")
    found = ct.discover(linear_data(dag, 1000, noise="gaussian"), method=method)
    assert shape(found.graph) == shape(equivalence_class(dag))


def test_a_straight_gaussian_edge_stays_open_beside_a_curve():
    found = discover("cam", a=A, b=A + B, c=np.cos(A + B) + C / 3)
    assert shape(found.graph) == {"a -- b", "b -> c"}


def test_gaussian_pairs_seldom_get_an_arrow():
    pair = ct.Graph.parse("a -> b")
    tables = (linear_data(pair, 300, noise="gaussian", seed=seed) for seed in range(60))
    kinds = [edge.kind for data in tables for edge in ct.discover(data, method="anm").graph]
    assert kinds.count("undirected") >= 58


def test_anm_finds_causes_that_act_only_together():
    others = {f"u{k}": row for k, row in enumerate(np.random.default_rng(1).random((5, 1000)))}
    assert shape(discover("anm", a=A, b=B, c=A * B + C / 2, **others).graph) == {"a -> c", "b -> c"}


@both
def test_a_hidden_cause_gets_a_note_and_no_arrow(method):
    found = discover(method, x=A + B / 2, y=A**2 + C / 2)
    assert doubted(found) == [("x", "y")]
    assert shape(found.graph) == {"x -- y"}


def test_sound_models_seldom_get_a_note():
    tables = (nonlinear_data(random_dag(6, 1, seed=seed), 600, seed=seed) for seed in range(20))
    assert sum(bool(doubted(ct.discover(data, method="cam"))) for data in tables) <= 1


def test_a_few_wild_rows_neither_make_nor_turn_an_edge():
    data = pd.DataFrame({"x": A, "y": np.sin(2 * A) + B / 3, "z": C})
    data.iloc[:3] = [[40, 90, 60], [-70, 50, -80], [55, -60, 45]]
    found = ct.discover(data, method="cam")
    assert shape(found.graph) == {"x -> y"}
    assert any("3 of 1,000 rows" in note.message for note in found.notes)


@both
def test_a_square_without_noise_is_directed(method):
    assert shape(discover(method, x=A, y=A**2, z=C).graph) == {"x -> y"}


def test_a_censored_effect_is_not_made_the_cause():
    assert shape(discover("cam", x=A, y=np.maximum(A + B, 0)).graph) == {"x -- y"}


def test_a_two_valued_effect_of_a_square_is_linked():
    assert shape(discover("cam", x=A, y=A**2 + B > 1).graph) == {"x -- y"}


def test_a_two_valued_cause_is_not_made_the_effect():
    assert shape(discover("cam", x=A > 0, y=3 * (A > 0) + B).graph) == {"x -- y"}


@both
def test_units_orders_and_threads_do_not_change_a_curved_result(method):
    data = nonlinear_data(random_dag(8, 1.5, seed=2), 500, straight=0.3)
    changed = data.assign(x1=data.x1 * 1e6 + 5, x2=data.x2 * 1e-9).sort_values("x3").iloc[:, ::-1]
    first, second = ct.discover(data, method=method), ct.discover(changed, method=method, threads=1)
    assert (shape(first.graph), first.order) == (shape(second.graph), second.order)


@both
def test_categories_are_refused_by_name(method):
    with pytest.raises(InputError, match="colour"):
        discover(method, x=A, colour=np.resize(["red", "green", "blue"], 1000))


@pytest.mark.parametrize(
    "sample", [A, np.exp(2 * A), A.round(), np.sign(A), np.clip(A.round(), -1, 1)]
)
def test_curves_are_orthonormal_and_fill_the_distinct_values(sample):
    basis = curves(sample, 10)
    filled = np.arange(10) < len(set(sample)) - 1
    assert basis @ basis.T / 1000 == pytest.approx(np.diag(filled * 1.0), abs=1e-7)


def test_selection_agrees_with_least_squares_on_the_rows():
    values = np.array([A, A + B, C, np.sin(2 * A) + A * (A + B) + D])
    model = Curves.of(values, 0.01, interactions=True)
    each = Regression(model, 3, [0, 1, 2])
    allowed = np.ones(3, dtype=bool)
    chosen, slopes, used, _ = select_terms(
        each.gram, each.terms, each.uses, allowed, 1, 1000, 3.5, 10.0
    )
    design = model.columns(each.recipes)
    assert used.tolist() == [True, True, False]
    assert slopes == pytest.approx(np.linalg.lstsq(design[chosen].T, design[-1])[0], abs=1e-6)


@pytest.mark.parametrize("effect", [A**2 + B, np.sin(2 * A) + B * np.exp(A / 2) / 3])
def test_the_pair_score_points_from_cause_to_effect_in_any_units(effect):
    score = direction_score(A, effect)
    assert score > 0
    assert direction_score(effect[::-1] * 1e4 + 7, A[::-1]) == pytest.approx(-score)


@pytest.mark.parametrize("other", [A[:5], np.ones(1000), np.full(1000, np.nan)])
def test_the_pair_score_refuses_what_it_cannot_judge(other):
    with pytest.raises(InputError, match="two columns"):
        direction_score(A, other)
