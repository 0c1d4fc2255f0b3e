"""`neural`, against the models that made the data. Most tables share a shape, to compile once."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import causal_tasks as ct
from causal_tasks import extras
from causal_tasks.cli import simulate
from causal_tasks.discovery import neural
from causal_tasks.discovery.networks.fit import Fits
from causal_tasks.errors import InputError
from causal_tasks.scm.simulate import interacting_data, linear_data, random_dag
from tests.truth import shape

A, B, C = np.random.default_rng(0).standard_normal((3, 500))
PRODUCT = pd.DataFrame({"a": A, "b": B, "y": A * B + C / 2})
CHAIN = ct.Graph.parse("a -> b -> c")


def edges(data, **options):
    return shape(ct.discover(pd.DataFrame(data), method="neural", **options).graph)


def test_a_pure_product_is_found():
    found = ct.discover(PRODUCT, method="neural")
    assert (found.method, shape(found.graph)) == ("neural", {"a -> y", "b -> y"})


def test_a_square_is_directed_by_its_curve():
    found = ct.discover(pd.DataFrame({"y": A**2 + B, "x": A, "z": C}), method="neural")
    assert [(*edge[:3], edge.basis) for edge in found.graph] == [
        ("x", "y", "directed", "nonlinear")
    ]


@pytest.mark.parametrize(
    ("noise", "expected"), [("gaussian", {"a -- b", "b -- c"}), ("uniform", {"a -> b", "b -> c"})]
)
def test_a_straight_chain_is_directed_only_by_the_shape_of_its_noise(noise, expected):
    assert edges(linear_data(CHAIN, 500, noise=noise)) == expected


def test_noise_has_no_edges_even_where_a_resample_repeats_rows():
    data = pd.DataFrame({"a": A, "b": B, "c": np.exp(C)})
    assert not edges(data)
    assert not edges(data.sample(500, replace=True, random_state=0))


def test_dependent_noise_gets_a_note_and_no_arrow():
    found = ct.discover(pd.DataFrame({"x": A + B / 2, "y": A**2 + C / 2}), method="neural")
    assert shape(found.graph) == {"x -- y"}
    assert "assumption" in {note.kind for note in found.notes}


@pytest.mark.parametrize("mechanism", ["network", "product"])
def test_a_random_graph_is_found_whatever_the_units_and_the_order(mechanism):
    dag = random_dag(6, 1.2, seed=1)
    data = interacting_data(dag, 500, mechanism, seed=1)
    found = ct.discover(data, method="neural").graph
    assert ct.compare(found, dag).directed.f1 > 0.85
    changed = data.assign(x1=data.x1 * 1000 + 5, x2=data.x2 * 1e-9).sort_values("x3").iloc[:, ::-1]
    assert edges(changed, threads=1) == shape(found)


def test_knowledge_is_honoured():
    chain = linear_data(CHAIN, 500, noise="gaussian")
    assert edges(chain, knowledge={"required": [("c", "b")]}) == {"c -> b", "b -> a"}
    unlinked = edges(chain, knowledge={"forbidden": [("a", "b"), ("b", "a")]})
    assert [set(edge.split()[::2]) for edge in unlinked] == [{"b", "c"}]
    against = edges(PRODUCT, knowledge={"tiers": [["y"], ["a", "b"]]})
    assert not against & {"a -> y", "b -> y", "a -- y", "b -- y"}


def test_missing_cells_leave_the_product():
    gaps = np.random.default_rng(1).random(PRODUCT.shape) < 0.05
    assert edges(PRODUCT.mask(gaps)) == {"a -> y", "b -> y"}


def test_a_long_table_is_sampled_with_a_note():
    data = interacting_data(ct.Graph.parse("a -> y <- b"), 2 * neural.MOST_ROWS, "product")
    found = ct.discover(data, method="neural")
    assert shape(found.graph) == {"a -> y", "b -> y"}
    assert any("drawn at random" in note.message for note in found.notes)


def test_held_out_noise_equals_refitting_without_each_row():
    x, y = A[:40], A[:40] + B[:40]
    design, expected = np.column_stack([x, np.ones(40)]), []
    for row in range(40):
        others, answers = np.delete(design, row, axis=0), np.delete(y, row)
        error = y[row] - design[row] @ np.linalg.lstsq(others, answers)[0]
        expected.append(
            error / np.sqrt(1 + design[row] @ np.linalg.inv(others.T @ others) @ design[row])
        )
    noise = Fits(np.array([x, y]), np.zeros(2), 0)(1, [0]).noise
    assert noise == pytest.approx((expected - np.mean(expected)) / np.std(expected), abs=1e-3)


def test_too_many_columns_are_refused():
    data = np.random.default_rng(0).standard_normal((200, neural.MOST_VARIABLES + 1))
    with pytest.raises(InputError, match=f"at most {neural.MOST_VARIABLES} "):
        ct.discover(data, method="neural")


def test_without_jax_the_message_gives_the_command(monkeypatch):
    monkeypatch.setattr(extras, "has_neural", lambda: False)
    with pytest.raises(InputError, match=r"pip install .*\[neural\]"):
        edges(PRODUCT)


def test_jax_is_not_imported_before_that_check():
    script = "import sys, causal_tasks.discovery.neural; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_command_simulates_a_product(tmp_path):
    words = ["a -> y <- b", "--out", str(tmp_path), "--interactions", "product"]
    assert CliRunner().invoke(simulate.command, words).exit_code == 0
    data = pd.read_csv(tmp_path / "data.csv")
    assert abs(data.y.corr(data.a)) < 0.15 < 0.7 < abs(data.y.corr(data.a * data.b))
    assert "--interactions" in str(
        CliRunner().invoke(simulate.command, [*words, "--discrete"]).exception
    )
