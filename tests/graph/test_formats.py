"""What is written reads back as the same graph, and shows no arrow that the graph lacks."""

import io
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import causal_tasks as ct
from causal_tasks import Edge, Graph
from causal_tasks.graph.graph import ARROWS
from causal_tasks.results.graph_export import encode_graph
from causal_tasks.results.graph_source import _from_file
from causal_tasks.scm.simulate import linear_data

AWKWARD = [
    *("a b", 'say "hi"', "back\\slash", "ends\\", '\\"', "\\n", "\\N", "two\nlines", "<b>x</b>"),
    *("=1+1", "007", "1.5", "node", "end", "graph", "subgraph", "a:b", "温度", "a&amp;b", "%p"),
    *("a -> b", "x;y", "x,y", "{", "#", "//", "/*", "source", "Graph Nodes:", "a[t-1]", "U(a, b)"),
]
KINDS = {
    "dag": ["directed"],
    "pdag": ["directed", "undirected", "unknown"],
    "admg": ["directed", "bidirected"],
    "pag": list(ARROWS),
}
NUMBERS = st.none() | st.floats(allow_nan=False, allow_infinity=False)
NAMES = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=4)


@st.composite
def graphs(draw, names=NAMES, lags=(0, 0, 1, 2)):
    variables = draw(st.lists(names, min_size=1, max_size=5, unique=True))
    graph_class = draw(st.sampled_from(list(KINDS)))
    edges = []
    for source, target in [*combinations(variables, 2), (variables[0], variables[0])]:
        lag = draw(st.sampled_from(lags))
        if draw(st.booleans()) and (lag or source != target):
            kind = draw(st.sampled_from(KINDS[graph_class]))
            confidence = draw(st.none() | st.floats(0, 1))
            basis = draw(st.sampled_from([None, "collider", "non-gaussian"]))
            edges.append(Edge(source, target, kind, lag, draw(NUMBERS), confidence, basis))
            if (graph_class, kind) == ("admg", "directed") and not lag and draw(st.booleans()):
                edges.append(Edge(source, target, "bidirected"))
    return Graph(variables, edges, graph_class)


def through(format, graph):
    return _from_file(encode_graph(graph, format).decode())


def cut(graph, fields):
    return {edge[:fields] for edge in graph}


@pytest.mark.parametrize("format", ["dot", "graphml", "json"])
@given(graphs(st.sampled_from(AWKWARD) | st.text(st.characters(categories="LNPSZ"), min_size=1)))
def test_full_formats_keep_everything(format, graph):
    assert through(format, graph) == graph


@given(graphs())
def test_networkx_keeps_everything(graph):
    assert Graph.from_networkx(graph.to_networkx()) == graph


@pytest.mark.parametrize(("format", "fields"), [("dagitty", 5), ("tetrad", 4), ("edges", 7)])
@given(graph=graphs(lags=[0]))
def test_other_formats_keep_what_they_can_or_refuse_the_name(format, fields, graph):
    try:
        content = encode_graph(graph, format)
    except ct.InputError as error:
        assert "cannot spell the name" in str(error)  # noqa: PT017
        return
    read = _from_file(content.decode())
    assert (set(read.variables), cut(read, fields)) == (set(graph.variables), cut(graph, fields))
    is_plain_admg = (format, graph.graph_class, read.graph_class) == ("dagitty", "admg", "dag")
    assert read.graph_class == graph.graph_class or is_plain_admg


@pytest.mark.parametrize(
    ("format", "refused"),
    [("dagitty", ["ends\\", "two\nlines", "node", "graph"]), ("edges", [])],
)
def test_few_names_are_refused(format, refused):
    names = [name for name in AWKWARD if name not in refused]
    graph = Graph(names, map(Edge, names, names[1:]))
    assert through(format, graph) == graph
    for name in refused:
        with pytest.raises(ct.InputError, match="cannot spell"):
            encode_graph(Graph([name]), format)


@pytest.mark.parametrize("write", [Graph.to_dagitty, Graph.to_tetrad])
def test_a_format_without_lags_refuses_them(write):
    with pytest.raises(ct.InputError, match=r"no lags.*a -> b \(lag 1\)"):
        write(Graph("ab", [Edge("a", "b", lag=1)]))


@given(graphs(st.sampled_from("abcde"), lags=[0]))
def test_a_reader_that_knows_only_arrows_finds_no_false_one(graph):
    arrows = {edge[:2] for edge in graph if edge.kind == "directed"}
    for network in (graph.to_networkx(), nx.parse_graphml(graph.to_graphml())):
        one_way = {(a, b) for a, b in network.edges() if not network.has_edge(b, a)}
        assert {(a, b) for a, b in one_way if a in graph.variables} <= arrows
    table = graph.to_adjacency().stack()
    assert set(table.index[table == 1]) == set(table.index[table > 0]) == arrows
    linked = {frozenset(pair) for pair in table.index[table != 0]}
    assert linked == {frozenset(edge[:2]) for edge in graph}


def test_adjacency_names_its_axes_and_keeps_lags_apart():
    edges = [Edge("a", "b", weight=2), Edge("b", "c", "undirected"), Edge("c", "a", lag=2)]
    graph, nan = Graph("abc", edges), np.nan
    table = graph.to_adjacency()
    assert (table.index.name, table.columns.name) == ("cause", "effect")
    assert table.index.tolist() == ["a", "b", "c", "a[t-2]", "b[t-2]", "c[t-2]"]
    assert (table.loc["c[t-2]", "a"], table.loc["c", "a"]) == (1, 0)
    np.testing.assert_equal(
        graph.to_adjacency("weight", lag=0).to_numpy(), [[0, 2, 0], [0, 0, nan], [0, nan, 0]]
    )
    saved = pd.read_csv(io.BytesIO(encode_graph(graph, "adjacency")), index_col="cause \\ effect")
    np.testing.assert_equal(saved.to_numpy(), table.to_numpy())
    with pytest.raises(ct.InputError, match="Did you mean 'weight'"):
        graph.to_adjacency("weights")


@pytest.mark.parametrize("format", ["adjacency", "edges"])
def test_a_spreadsheet_runs_no_name(format):
    assert b"=" not in encode_graph(Graph.parse("=1+1 -> b"), format).replace(b"'=", b"")


def test_mermaid_has_a_link_for_each_kind_and_no_markup_in_names():
    graph = Graph.parse('end -> "<b>""" -- a_b <-> d o-> e o-- f o-o end')
    assert graph.to_mermaid().splitlines()[1:] == [
        '  v0("end")',
        '  v1("#60;b#62;#34;")',
        '  v2("a_b")',
        *(f'  v{number}("{name}")' for number, name in enumerate("def", start=3)),
        "  v0 --> v1",
        "  v0 o-.-o v5",
        "  v1 --- v2",
        "  v2 <-.-> v3",
        '  v3 -.->|"causes, or shares a hidden cause"| v4',
        "  v5 --o v4",
    ]


def test_png_shows_the_names_with_no_font_of_the_machine():
    def ink(name):
        picture = Image.open(io.BytesIO(Graph([name, "b"], [Edge(name, "b")]).to_png()))
        return int((np.asarray(picture.convert("L")) < 60).sum())

    assert ink("ж") > ink(".") + 30
    assert ink("HHHH") > ink("H") + 200


def test_png_says_what_it_cannot_show(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    with pytest.warns(UserWarning, match="No installed font"):
        Graph(["温度"]).to_png()
    names = [f"v{number}" for number in range(700)]
    with pytest.raises(ct.InputError, match="too large for a legible PNG"):
        Graph(names, map(Edge, names, names[1:])).to_png()


def test_a_result_draws_itself_in_a_notebook(tmp_path):
    found = ct.discover(linear_data(Graph.parse("<b> -> y"), 500, noise="gaussian"), out=tmp_path)
    for result in (found.graph, found, ct.load(tmp_path)):
        html = result._repr_html_()
        assert (html.count('class="node"'), "<b>" in html) == (2, False)
    assert "cannot settle" in found._repr_html_()


def test_a_notebook_lists_a_large_graph_without_laying_it_out():
    names = [f"v{number}" for number in range(5000)]
    html = Graph(names, map(Edge, names, names[1:]))._repr_html_()
    assert ("<svg" in html, len(html) < 2000, "and 4,979 more" in html) == (False, True, True)
