import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

import causal_tasks as ct
from causal_tasks.scm import Bernoulli, Discrete, Equation, Normal, ProbabilityTable, Shift, Uniform

EYE = {"T": Bernoulli(0.5), "B": Equation("T*noise + (1 - T)*(1 - noise)", Bernoulli(0.01))}
HIDDEN = {"T": Bernoulli(0.5), "N": Bernoulli(0.01), "B": "T*N + (1 - T)*(1 - N)"}
BRANCH = {**EYE, "B": Equation(lambda T, noise: noise if T else 1 - noise, Bernoulli(0.01))}
LINE = {"x": Normal(), "y": Equation("1 + 2*x + noise", Normal())}


@pytest.mark.parametrize("definition", [EYE, HIDDEN, BRANCH])
def test_eye_disease(definition):
    model, patient = ct.SCM(definition), {"T": 1, "B": 1}
    assert model.counterfactual_query(patient, {"T": 0})["B"].probabilities == {0: 1, 1: 0}
    assert model.counterfactual(patient, {"T": 0})["B"].tolist() == [0]
    chance = model.probability({"B": 0}, do={"T": 0})
    assert (chance, chance.method) == (pytest.approx(0.01), "variable elimination")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 10**6))
def test_elimination_equals_enumeration(seed):
    rng, tables = np.random.default_rng(seed), {}
    for name in "abcde":
        parents = [other for other in tables if rng.random() < 0.6]
        keys = itertools.product(range(3), repeat=len(parents))
        rows = {key: dict(enumerate(rng.dirichlet([1] * 3))) for key in keys}
        tables[name] = ProbabilityTable(parents, rows)
    outcome, seen, done = map(str, rng.choice(list(tables), 3, replace=False))
    totals = np.zeros(3)
    for states in itertools.product(range(3), repeat=5):
        row = dict(zip(tables, states, strict=True))
        if row[seen] == 1 and row[done] == 2:
            kept = [(name, table) for name, table in tables.items() if name != done]
            totals[row[outcome]] += np.prod(
                [table.rows[tuple(map(row.get, table.parents))][row[name]] for name, table in kept]
            )
    model, truth = ct.SCM(tables), totals / totals.sum()
    assert model.probability({outcome: 0}, {seen: 1}, {done: 2}) == pytest.approx(truth[0])
    found = model.query(outcome, {seen: 1}, {done: 2}).probabilities
    assert list(found.values()) == pytest.approx(truth)


def test_much_evidence_does_not_underflow():
    rows = {0: {0: 0.99, 1: 0.01}, 1: {0: 0.99, 1: 0.01}}
    signs = {f"s{at}": ProbabilityTable(["c"], rows) for at in range(300)}
    model = ct.SCM({"c": Bernoulli(0.3), **signs})
    assert model.probability({"c": 1}, dict.fromkeys(signs, 1)) == pytest.approx(0.3)


def test_closed_form_and_simulation_agree():
    truth = norm.cdf(0.5, 0.8, 0.2**0.5)
    exact = ct.SCM(LINE).probability({"x": (None, 0.5)}, {"y": 3})
    assert (exact, exact.method) == (pytest.approx(truth), "closed form")
    opaque = ct.SCM({**LINE, "y": Equation(lambda x, noise: 1 + 2 * x + noise, Normal())})
    drawn = opaque.probability({"x": (None, 0.5)}, {"y": 3})
    assert abs(drawn - truth) < 4 * drawn.error
    assert "simulated" in repr(drawn)


def test_the_scale_of_a_noise_leaves_the_network_alone():
    scaled = {**LINE, "y": Equation("1 + 2*x - noise/4", Normal(0, 4))}
    assert ct.SCM(scaled).network() == ct.SCM(LINE).network()


def test_stochastic_and_soft_interventions():
    model = ct.SCM(LINE)
    assert model.query("y", do={"x": Normal(1, 2)}).deviation == pytest.approx(17**0.5)
    assert model.query("y", do={"x": Shift(2)}).mean == pytest.approx(5)
    assert model.query("y", {"x": 1}, {"y": Equation("-x + noise", Normal())}).mean == -1
    assert model.counterfactual({"x": 1, "y": 4}, {"x": Shift(1)}).y[0] == pytest.approx(6)
    assert ct.SCM(EYE).probability({"B": 1}, do={"T": {0: 0.2, 1: 0.8}}) == pytest.approx(0.206)


def test_counterfactuals_recover_the_noise_of_any_monotone_equation():
    model = ct.SCM({"x": Uniform(1, 2), "y": Equation("x * exp(-x*noise)", Normal())})
    found = model.counterfactual(model.sample(50), {"x": 3})
    pd.testing.assert_frame_equal(found, model.sample(50, do={"x": 3}))


def test_a_threshold_on_continuous_noise():
    model = ct.SCM({"t": Bernoulli(0.5), "y": Equation("noise < 0.2 + 0.4*t", Uniform(), [0, 1])})
    answer = model.counterfactual_query({"t": 0, "y": 0}, {"t": 1})["y"]
    assert answer.probabilities[1] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    "text",
    ["x.real", "open(x)", "x[0]", "[x]", "lambda: 1", "x +", "-" * 400 + "x", "x+" * 9000],
    ids=range(8),
)
def test_only_arithmetic_is_read(text):
    with pytest.raises(ct.InputError):
        ct.SCM({"x": Normal(), "y": text})


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda m: m.probability({"Q": 1}), "variable 'Q'"),
        (lambda m: m.sample(1, do={"T": 7}), "'T' called 7"),
        (lambda m: m.query("T", {"T": 1, "N": 1, "B": 0}), "T = 1, N = 1, B = 0 is impossible"),
        (lambda m: m.counterfactual({"T": 1, "N": 1, "B": 0}, {"T": 0}), "Row 1 .* B = 0"),
        (lambda m: ct.SCM({"a": "b", "b": "c", "c": "a"}), "cycle"),
        (lambda m: ct.SCM({"a": {"x": 0.5, "y": 0.6}}), "add up to 1"),
        (lambda m: Discrete(("p", "q"), (0.5, 0.5)), "needs finite numbers"),
        (lambda m: ct.SCM(LINE).probability({"y": 1}), "Give a range"),
    ],
)
def test_mistakes_are_named(ask, words):
    with pytest.raises(ct.InputError, match=words):
        ask(ct.SCM(HIDDEN))


def test_saving(tmp_path):
    path, model = tmp_path / "model.json", ct.SCM(EYE | LINE).intervene({"y": Shift(1), "x": 2})
    model.save(path)
    with pytest.raises(ct.InputError, match="Python function"):
        ct.SCM(BRANCH).save(path)
    pd.testing.assert_frame_equal(ct.SCM.load(path).sample(50), model.sample(50))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(ct.InputError, match="version 2"):
        ct.SCM.load(path)
