"""A category beside the numbers does not cost them their directions, nor give them false ones."""

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.scm.simulate import draw_noise
from tests.cases.chain import DIRECTED, OPEN, SEEDS
from tests.truth import shape

ROLES = {
    "unrelated": set(),
    "effect": {"c -> k"},
    "common cause": {"a -- k", "b -- k"},
    "common effect": {"a -- k", "b -- k"},
}


def chain_with_category(role, noise, seed):
    rng = np.random.default_rng(seed)
    values, k = draw_noise(noise, (3, 1000), rng), rng.integers(3, size=1000)
    if role == "common cause":
        values[:2] += np.array([[0, 1.5, -1], [1, 0, -1]])[:, k]
    a, b, c = values.cumsum(axis=0)
    if role.endswith("effect"):
        k = np.digitize((c if role == "effect" else a - 2 * b) + rng.normal(size=1000), [-1, 1])
    return pd.DataFrame({"a": a, "b": b, "c": c, "k": np.array(list("xyz"))[k]})


@pytest.mark.parametrize("role", list(ROLES))
def test_noise_directs_the_chain_whatever_the_category_does(role):
    for seed in SEEDS:
        found = ct.discover(chain_with_category(role, "uniform", seed))
        assert shape(found.graph) == DIRECTED | ROLES[role]
        assert sorted("abc", key=found.order.index) == list("abc")
        gaussian = ct.discover(chain_with_category(role, "gaussian", seed))
        assert shape(gaussian.graph) == OPEN | {edge.replace("->", "--") for edge in ROLES[role]}


def test_a_curve_is_found_beside_an_unrelated_category():
    data = chain_with_category("unrelated", "gaussian", 0).eval("b = a * a + b - a")
    assert shape(ct.discover(data, exclude="c").graph) == {"a -> b"}


@pytest.mark.parametrize("role", ["unrelated", "effect"])
def test_the_bootstrap_repeats_the_whole_analysis(role):
    found = ct.discover(chain_with_category(role, "uniform", 0), bootstrap=10)
    assert found.graph.edges().confidence.min() >= 0.8


def test_knowledge_still_holds():
    data = chain_with_category("effect", "uniform", 0)
    found = ct.discover(data, knowledge={"required": [("c", "b")]})
    assert "c -> b" in shape(found.graph)
