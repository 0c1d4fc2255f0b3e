import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

import causal_tasks as ct
from benchmarks.effects import TRUTH, confounded, public_effect
from causal_tasks.cli.program import causal
from tests.inference.asking import ask, holds

KIDNEY = "Z -> T -> R; Z -> R"


@pytest.fixture
def stones():
    groups = [("small", "a", 81, 87), ("large", "a", 192, 263)]
    groups += [("small", "b", 234, 270), ("large", "b", 55, 80)]
    rows = [(z, t, int(i < cured)) for z, t, cured, count in groups for i in range(count)]
    return pd.DataFrame(rows, columns=["Z", "T", "R"])


def test_kidney_stones_are_exact(stones):
    found = ask(stones, KIDNEY, treatment="T", outcome="R", treated="A")
    assert found.value == pytest.approx(0.8325 - 0.7789, abs=1e-4)
    assert (found.treated, found.control, found.rows) == ("a", "b", 700)
    treated = ask(stones, KIDNEY, treatment="T", outcome="R", treated="a", estimand="ATT")
    assert treated.value == pytest.approx((273 - 87 * 234 / 270 - 263 * 55 / 80) / 350)


@pytest.mark.parametrize("design", ["linear", "curved", "three arms", "dose"])
def test_confounding_is_removed(design):
    found = ask(confounded(design, 4000, 1), treated="1", control=False)
    assert holds(found, TRUTH)
    assert found.placebo.verdict.startswith("Passed")
    assert found.sensitivity.verdict.startswith("Withstands")
    assert found.overlap.passed


def test_a_skewed_confounder_may_act_through_its_logarithm():
    size, dose, noise = np.random.default_rng(0).normal(size=(3, 2000)) * [[2.5], [1], [1]]
    rows = pd.DataFrame({"z": np.exp(size), "t": size + dose, "y": 3 * size + dose + noise})
    assert holds(ask(rows, "z -> t -> y; z -> y"), 1.0)


def test_intervals_cover():
    intervals = [ask(confounded("linear", 300, seed)).interval for seed in range(60)]
    assert sum(low < TRUTH < high for low, high in intervals) >= 53


def test_a_curved_dose_response():
    z, u, v = np.random.default_rng(0).normal(size=(3, 5000))
    data = pd.DataFrame({"z": z, "t": z + u + 1, "y": (z + u + 1) ** 2 + 3 * z + v})
    assert holds(ask(data, "z -> t -> y; z -> y", treated=3, control=1), 8)
    assert holds(ask(data, "z -> t -> y; z -> y"), 2)
    assert "outside" in ask(data, "z -> t -> y; z -> y", treated=30, control=1).overlap.verdict


def test_a_wild_cell_does_not_undo_the_adjustment():
    data = confounded("linear", 3000, 0)
    data.loc[0, "a"] = 1e4
    assert holds(ask(data), TRUTH)


def test_overlap_is_judged():
    data = confounded("linear", 2000, 0)
    weak = data.assign(t=np.random.default_rng(1).random(2000) < expit(4 * data.a))
    assert ask(weak).overlap.verdict.startswith("Poor")
    assert "no overlap" in ask(data.assign(t=data.a > 0)).reason


def test_units_do_not_matter_and_a_seed_repeats():
    data = confounded("curved", 500, 0)
    assert ask(data) == ask(data)
    rescaled = data.assign(a=data.a * 1e6 + 1e9, y=data.y * 1e-3 + 50)
    assert ask(rescaled).value == pytest.approx(ask(data).value * 1e-3, rel=1e-4)


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ("linear", {"outcome": "yy"}, "no variable 'yy'"),
        ("linear", {"treated": 7}, "value of 't' called 7"),
        ("linear", {"treated": 1, "control": True}, "both"),
        ("linear", {"estimand": "late"}, "no estimand"),
        ("three arms", {}, "Give both"),
        ("dose", {"estimand": "att"}, "continuous"),
    ],
)
def test_mistakes_are_named(design, options, message):
    with pytest.raises(ct.InputError, match=message):
        ask(confounded(design, 300, 0), **options)


@pytest.mark.parametrize(
    ("name", "tolerance"), [("lalonde_nsw", 700), ("lalonde_cps", 700), ("ihdp_1", 0.2)]
)
def test_public_benchmarks(shared_data, name, tolerance):
    found, truth = public_effect(shared_data / name, 0)
    assert found.interval[0] < truth < found.interval[1]
    assert found.value == pytest.approx(truth, abs=tolerance)


def test_the_command(stones, tmp_path):
    stones.to_csv(tmp_path / "stones.csv", index=False)
    words = ["effect", str(tmp_path / "stones.csv"), KIDNEY, "--treatment=T", "--outcome=R"]
    assert "(b against a) on P(R = 1): -0.05367" in CliRunner().invoke(causal, words).output
    stored = json.loads(CliRunner().invoke(causal, [*words, "--treated=a", "--json"]).output)
    assert stored["values"] == [pytest.approx(0.05367, abs=1e-5)]
