"""Tables as users have them, under default settings."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag
from tests.cases.chain import DIRECTED, RIGHT, SEEDS, chain, every_method, named_in, with_gaps
from tests.truth import shape


def found_or_refusal(data, method):
    try:
        return ct.discover(data, method=method)
    except ct.InputError as error:
        return str(error)


@every_method
@pytest.mark.parametrize("constant", [1, 0.1, "site", True])
def test_a_constant_is_an_isolated_variable(method, constant):
    for seed in SEEDS:
        found = ct.discover(chain(seed).assign(one=constant), method=method)
        assert (shape(found.graph), found.graph.variables) == (RIGHT[method], (*"abc", "one"))
        assert any("one" in note.variables for note in found.notes)


@every_method
@pytest.mark.parametrize("copy", ["b", "(b * 2.54).round(2)", "(32 - b * 1.8).round(1)", "b / 1e6"])
def test_the_later_copy_is_set_aside(method, copy):
    for seed in SEEDS:
        found = ct.discover(chain(seed).eval(f"again = {copy}", engine="python"), method=method)
        assert (shape(found.graph), named_in(found, "set-aside")) == (RIGHT[method], {"again"})


@every_method
@pytest.mark.parametrize("formula", ["a + c", "(a + c).round(2)", "(a + b + c) / 3", "c - 2 * a"])
def test_a_derived_column_adds_no_edge(method, formula):
    for seed in SEEDS:
        found = found_or_refusal(chain(seed).eval(f"d = {formula}", engine="python"), method)
        if isinstance(found, str):
            assert re.search("'a'.*'c'.*'d'", found)
        else:
            assert (shape(found.graph), named_in(found, "set-aside")) == (RIGHT[method], {"d"})


def test_as_many_columns_as_rows_are_kept():
    for seed in SEEDS:
        found = ct.discover(linear_data(random_dag(60, 1, seed=seed), 60, seed=seed))
        assert (len(found.graph.variables), found.graph.edge_count > 20) == (60, True)


@every_method
@pytest.mark.parametrize("mark", [-9999, 9999, -999, np.inf, -np.inf])
def test_a_few_marks_count_as_missing(method, mark):
    for seed in SEEDS:
        data, rng = chain(seed), np.random.default_rng(seed)
        for name, count in ("a", 1), ("b", 5), ("c", 20 * seed):
            data.loc[rng.choice(1000, count, replace=False), name] = mark
        found = ct.discover(data, method=method)
        assert shape(found.graph) == RIGHT[method]
        assert named_in(found, "missing") >= {"a", "b"}


def test_the_abstract_columns_of_paired_rows_are_kept():
    data = linear_data(ct.Graph.parse("a -> b -> c -> d -> e -> f"), 600)
    paired = data.assign(early=data.a + 2 * data.b, late=data.e + data.f)
    for table in data, with_gaps(data, 0.1):
        found = ct.discover(table, paired=paired)
        assert shape(found.graph) == {"a -> b", "b -> c", "c -> d", "d -> e", "e -> f"}
        assert shape(found.abstraction.graph) == {"early -> late"}


def test_heavy_tails_keep_their_values(shared_data):
    assert not named_in(ct.discover(shared_data / "sachs_obs" / "data.csv", method="pc"), "missing")


@every_method
def test_a_tenth_of_the_cells_empty(method):
    for seed in SEEDS:
        found = ct.discover(with_gaps(chain(seed), 0.1, seed), method=method)
        assert (shape(found.graph), found.rows > 990) == (RIGHT[method], True)


LABELS = {
    "row": np.arange(1000),
    "number": np.arange(1000, 0, -1),
    "customer_id": np.random.default_rng(0).permutation(10**6)[:1000],
    "key": [f"K-{number:05x}" for number in np.random.default_rng(0).permutation(1000)],
    "remark": [f"Called back after {number % 700} minutes." for number in range(1000)],
    "day": pd.date_range("2020-01-01", periods=1000),
    "seen": pd.date_range("2020-01-01", periods=1000).strftime("%d.%m.%Y"),
}


@every_method
def test_ids_text_and_dates_are_no_variables(method):
    found = ct.discover(chain().assign(**LABELS), method=method)
    assert (shape(found.graph), named_in(found, "set-aside")) == (RIGHT[method], set(LABELS))


@pytest.mark.parametrize("method", ["auto", "pc", "order"])
@pytest.mark.parametrize("share", [0, 0.1])
def test_text_flags_and_numbers_together(method, share):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        shift, flag = rng.integers(3, size=2000), rng.random(2000) < 0.5
        size = np.array([0, 2, -1])[shift] + flag + rng.normal(size=2000)
        data = pd.DataFrame({"shift": np.array(["early", "late", "night"])[shift], "flag": flag})
        data = data.assign(size=size, fails=size + rng.logistic(size=2000) > 1)
        found = ct.discover(with_gaps(data, share, seed), method=method)
        assert shape(found.graph) == {"shift -> size", "flag -> size", "size -> fails"}


@pytest.mark.parametrize("method", ["auto", "pc", "order"])
@pytest.mark.parametrize("options", [{}, {"drop_first": True}, {"dtype": float}])
@pytest.mark.parametrize("share", [0, 0.1])
def test_one_hot_columns_are_not_linked_to_each_other(method, options, share):
    for seed in SEEDS:
        data = discrete_data(ct.Graph.parse("colour -> price"), 2000, states=4, seed=seed)
        data = with_gaps(pd.get_dummies(data, columns=["colour"], **options), share, seed)
        found = ct.discover(data, method=method)
        assert found.graph.edge_count
        assert all("price" in edge[:2] for edge in found.graph)


def test_none_is_a_state_and_na_is_missing(tmp_path):
    data = chain().round(4)
    data["pain"] = np.where(data.c + np.random.default_rng(0).normal(size=1000) > 0, "Some", "None")
    data.loc[:29, "a"], data.loc[30:49, "pain"] = np.nan, np.nan
    data.to_csv(tmp_path / "ward.csv", index=False, na_rep="NA")
    model = ct.fit(tmp_path / "ward.csv", "a -> b -> c -> pain")
    assert set(model.sample(100).pain) == {"None", "Some"}
    assert shape(ct.discover(tmp_path / "ward.csv").graph) == {*DIRECTED, "c -> pain"}


@pytest.mark.parametrize("names", [("1", "two words", 'say "hi"'), ("<b>", "=1+1", "温度")])
def test_names_are_kept_and_stay_text(tmp_path, names):
    chain().set_axis(names, axis=1).to_csv(tmp_path / "odd.csv", index=False)
    graph = ct.discover(tmp_path / "odd.csv", out=tmp_path / "run").graph
    assert {edge[:2] for edge in graph} == {names[:2], names[1:]}
    assert set(names) <= set(ElementTree.fromstring(graph.to_svg()).itertext())
    assert "<b>" not in graph.to_mermaid() + (tmp_path / "run" / "report.html").read_text()
    cells = pd.read_csv(tmp_path / "run" / "edges.csv", dtype=str)[["source", "target"]].stack()
    assert not cells.str.startswith("=").any()


def test_two_columns_of_one_name_are_refused(tmp_path):
    data = chain().set_axis(["a", "twin", "twin"], axis=1)
    data.to_csv(tmp_path / "twins.csv", index=False)
    for source in data, tmp_path / "twins.csv":
        with pytest.raises(ct.InputError, match="'twin'"):
            ct.discover(source)


@every_method
def test_eight_rows_of_noise_give_no_edge(method):
    for seed in SEEDS:
        found = found_or_refusal(np.random.default_rng(seed).normal(size=(8, 12)), method)
        assert "at least" in found if isinstance(found, str) else not found.graph.edge_count


def test_a_hundred_rows_of_a_hundred_genes_give_a_graph(shared_data):
    assert ct.discover(shared_data / "dream4_net1" / "data.csv").graph.edge_count > 20


@pytest.mark.parametrize("method", ["auto", "pc", "fci"])
def test_a_discrete_test_on_numbers_is_refused(method):
    with pytest.raises(ct.InputError, match="'a', 'b' and 'c'"):
        ct.discover(chain(), method=method, test="g-squared")


@pytest.mark.parametrize("content", [b"", b"\n\n", b"a,b,c\n", bytes(range(256)) * 9, None])
def test_a_file_without_a_table_gets_one_plain_message(tmp_path, content):
    if content is not None:
        (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(ct.InputError) as refusal:
        ct.discover(tmp_path / "table.csv")
    assert "\n" not in str(refusal.value)
