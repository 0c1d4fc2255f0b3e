import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.graph import equivalence_class
from causal_tasks.scm.simulate import linear_data, random_dag
from tests.truth import shape


def test_a_confounded_pair_gets_no_arrow():
    data = linear_data(ct.Graph.parse("b <- hidden -> c"), 5000, noise="uniform")
    assert shape(ct.discover(data, exclude="hidden").graph) <= {"b o-o c", "b -- c"}


def confounded(noise, seed):
    truth = ct.Graph.parse("a -> b <- hidden -> c <- d")
    return linear_data(truth, 2000, noise=noise, seed=seed).drop(columns="hidden")


@pytest.mark.parametrize(("noise", "seed"), [("laplace", 3), ("laplace", 17), ("uniform", 29)])
def test_a_chance_correlation_does_not_hide_a_hidden_cause(noise, seed):
    assert shape(ct.discover(confounded(noise, seed)).graph) == {"a -> b", "b o-o c", "d -> c"}


def test_resamples_get_the_checks_that_changed_the_graph():
    found = ct.discover(confounded("gaussian", 1), bootstrap=20)
    assert shape(found.graph) == {"a -> b", "b o-o c", "d -> c"}
    assert min(edge.confidence for edge in found.graph) > 0.8


def test_every_arrow_records_its_evidence():
    found = ct.discover(linear_data(random_dag(30, 1.2), 3000))
    assert {edge.basis for edge in found.graph} == {"collider", "non-gaussian", "propagation"}


def test_the_published_networks(shared_data):
    from benchmarks.harness import public_set

    total = 0
    for name in ("ecoli70", "arth150", "asia", "alarm", "hepar2"):
        data, dag = public_set(name)
        total += ct.compare(ct.discover(data).graph, equivalence_class(dag)).shd
    assert total <= 150


def test_a_series_beside_a_category_raises_a_doubt():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1000, 2)).cumsum(axis=0))
    found = ct.discover(data.assign(site=rng.choice(list("xyz"), 1000)))
    assert any(note.is_doubt and "time series" in note.message for note in found.notes)


@pytest.mark.parametrize("method", ["auto", "pc"])
def test_two_flags_that_share_a_continuous_cause_are_not_linked(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    flags = {name: 3 * x + rng.logistic(size=3000) > 0 for name in "ab"}
    found = ct.discover(pd.DataFrame({"x": x, **flags}), method=method)
    assert shape(found.graph) == {"a -- x", "b -- x"}
