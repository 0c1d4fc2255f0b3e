"""Files as other tools write them, mistakes in them, and noise."""

import gzip
import json
from contextlib import suppress
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks import Edge, Graph
from causal_tasks.graph import d_separated
from causal_tasks.results.graph_export import encode_graph
from causal_tasks.results.graph_source import _from_file

YED = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
  <key for="node" id="d6" yfiles.type="nodegraphics"/>
  <key for="edge" id="d10" yfiles.type="edgegraphics"/>
  <graph edgedefault="directed" id="G">
    <node id="n0"><data key="d6"><y:ShapeNode><y:NodeLabel>rain<y:LabelModel/></y:NodeLabel>
      </y:ShapeNode></data></node>
    <node id="n1" yfiles.foldertype="group"><graph edgedefault="directed" id="n1:">
      <node id="n1::n0"><data key="d6"><y:ShapeNode><y:NodeLabel>wet grass</y:NodeLabel>
        </y:ShapeNode></data></node>
      <node id="n1::n1"><data key="d6"><y:GenericNode><y:NodeLabel>mud</y:NodeLabel>
        </y:GenericNode></data></node>
    </graph></node>
    <edge source="n1::n0" target="n0"><data key="d10"><y:PolyLineEdge>
      <y:Arrows source="standard" target="none"/></y:PolyLineEdge></data></edge>
    <edge source="n1::n0" target="n1::n1"><data key="d10"><y:PolyLineEdge>
      <y:Arrows source="none" target="none"/></y:PolyLineEdge></data></edge>
  </graph>
</graphml>"""
MIXED = """<graphml><graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
<edge source="a" target="b" directed="true"/><edge source="c" target="b"/></graph></graphml>"""
DAGITTY = """dag {
bb="-3,-0.5,2,1.2"
"Body mass" [adjusted,pos="-1.500,0.100"]
D [outcome,pos="1.400,1.621"]
E [exposure,pos="-2.200,1.597"]
U [latent,pos="0,0"]
"Body mass" -> { D E }
E -> D [pos="0.1,0.2"]
U -> D
U -> E
}
"""
DOT = r"""/* by hand */ strict digraph "My model" {
  rankdir = LR  // a comment -> here
  node [shape=box]
  a:e -> b:port:w -> "c" + "d" [label=<<b>x</b>>, weight=3]
  subgraph cluster_0 { label="inner"; edge [dir=none]; e -> f }
  g, h -> i; j -> k [dir=back]
  a -> k [style=invis]
  {rank=same; l}
}
// the end"""
TETRAD = """Graph Nodes:
X1;X2;X3;X4;X5

Graph Edges:
1. X1 o-> X2
2. X2 --> X3 dd nl
3. X3 <-> X4
4. X4 <-o X5

Graph Attributes:
BIC: -12.5

Graph Node Attributes:
Score: [X1: 1.0;X2: 2.0]

Ambiguous triples (i.e. list of triples for which there is ambiguous data about whether they \
are colliders or not):
<X1, X2, X3>
"""
FILES = [
    (YED, "rain -> wet grass -- mud", "pdag"),
    (MIXED, "a -> b -- c", "pdag"),
    (DAGITTY, "Body mass -> D <- E <- Body mass; D <-> E", "admg"),
    ("pdag { a -> b <- c }", "a -> b <- c", "pdag"),
    ("mag{a->b<->c}", "a -> b <-> c", "pag"),
    ("pag { a @-> b <-@ c @-@ d --@ e }", "a o-> b; c o-> b; c o-o d; e o-- d", "pag"),
    ("dag { {a b} -> {c -> d} e }", "a -> c -> d <- b -> c; a -> d; e", "dag"),
    (DOT, "a -> b -> cd; e -- f; g -> i <- h; k -> j; l", "pdag"),
    ("graph { 1 -- 2.5 -- é }", "1 -- 2.5 -- é", "pdag"),
    ('digraph { U [observed="no"]; U -> t; U -> y; t -> y }', "t -> y; t <-> y", "admg"),
    (TETRAD, "X1 o-> X2 -> X3 <-> X4; X5 o-> X4", "pag"),
    ("Graph Nodes:\na,b,(L)\n\nGraph Edges:\n1. L --> a\n2. L --> b", "a <-> b", "admg"),
    ("Source,Target,Type\na,b,Undirected\nb,c,Directed\n", "a -- b -> c", "pdag"),
    ('"","from","to","kind"\n"1","a","b","<--"\n', "b -> a", "dag"),
]


@pytest.mark.parametrize(("text", "expected", "graph_class"), FILES, ids=range(len(FILES)))
def test_files_are_read_with_their_kinds(tmp_path, text, expected, graph_class):
    expected = Graph.parse(expected)
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
        (tmp_path / "graph.txt").write_text(text, encoding=encoding, newline=newline)
        graph = ct.read_graph(tmp_path / "graph.txt")
        assert (set(graph), set(graph.variables)) == (set(expected), set(expected.variables))
        assert graph.graph_class == graph_class


@pytest.mark.parametrize("text", [YED, DAGITTY, DOT, TETRAD, "dag { a }"], ids=range(5))
def test_text_needs_no_file(text):
    assert ct.read_graph(text) == _from_file(text)


def test_tetrads_bootstrap_gives_the_confidence():
    edge = "1. a --> b [a <-- b]:0.1000;[a --> b]:0.7000;[no edge]:0.2000;"
    graph = ct.read_graph(f"Graph Nodes:\na;b\n\nGraph Edges:\n{edge}")
    assert list(graph) == [Edge("a", "b", confidence=0.7)]


@given(st.data())
def test_dropping_latent_variables_keeps_every_independence(data):
    pairs = data.draw(st.sets(st.sampled_from(list(combinations("abcdefg", 2))), min_size=5))
    latent = data.draw(st.sets(st.sampled_from("abcdefg"), min_size=1, max_size=3))
    whole = nx.DiGraph(sorted(pairs))
    whole.add_nodes_from((name, {"latent": name in latent}) for name in "abcdefg")
    graph = Graph.from_networkx(whole)
    assert set(graph.variables) == set("abcdefg") - latent
    for a, b in combinations(graph.variables, 2):
        assert (a in graph.ancestors(b)) == nx.has_path(whole, a, b)
        rest = set(graph.variables) - {a, b}
        for known in [set(), rest, *({name} for name in rest)]:
            assert d_separated(graph, a, b, given=known) == nx.is_d_separator(whole, a, b, known)


MANY = " ".join(f"v{number}" for number in range(2000))
BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
MISTAKES = [
    ("digrahp { a -> b }", "Did you mean 'digraph'"),
    ("digraph { a -> b [dir=noen] }", "Did you mean 'none'"),
    ("digraph { a -> b [arrowhead=odto] }", "Did you mean 'odot'"),
    ("digraph {\n a -> b\n c -> }", "Line 3 has '}'"),
    ("digraph { x-ray -> b }", "has '-'.*in quotes"),
    ("digraph { a -> b", "Line 1 ends"),
    ("digraph { node -> b }", "keyword"),
    ("digraph { a -> b -> c -> a }", "cycle"),
    ("digraph { a } digraph { b }", "one graph"),
    ('digraph { 0 [label="a"]; 1 [label="a"] }', "more than once"),
    ("dag { u [latnet] u -> a }", "Did you mean 'latent'"),
    ("dag { s [selected] a -> s }", "marked as selected"),
    ("pdag { u [latent] u -- a }", "touches a latent"),
    ("dag { a -> b [beta=big] }", "the weight 'big'"),
    ("dag { a [" + " ".join(f"k{n}" for n in range(300)) + "] }", "200 attributes"),
    ("dag " + "{" * 5000, "nest deeper"),
    (f"dag {{ {{{MANY}}} -> {{{MANY.upper()}}} }}", "limit of 2,000,000"),
    (f'<!DOCTYPE g [<!ENTITY e0 "x">{BOMB}]><graphml>&e12;</graphml>', "XML entities"),
    (MIXED.replace('source="c"', 'source="cc"'), "Did you mean 'c'"),
    (MIXED[:-5], "not well-formed"),
    (TETRAD.replace("<-> X4", "<-> X44"), "Line 7.*Did you mean 'X4'"),
    (TETRAD.replace("-->", "=>"), "Line 6 is not an edge"),
    (Graph.parse("a -> b").to_mermaid(), "a picture's code"),
    ("sorce,target\na,b", "Did you mean 'source'"),
    ("source,target,knid\na,b,undirected", "Did you mean 'kind'"),
    ("cause \\ effect,source,target\nsource,0,1\ntarget,0,0", "adjacency table"),
]


@pytest.mark.parametrize(("text", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_a_mistake_is_named(tmp_path, text, words):
    (tmp_path / "g").write_text(text)
    with pytest.raises(ct.InputError, match=words):
        ct.read_graph(tmp_path / "g")


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("causal_tasks.results.graph_source.MOST_BYTES", 2**20)
    (tmp_path / "g.dot.gz").write_bytes(gzip.compress(b"digraph {" + b" " * 2**21 + b"}"))
    with pytest.raises(ct.InputError, match="over 1 MB"):
        ct.read_graph(tmp_path / "g.dot.gz")


SAMPLE = Graph("abc", [Edge("a", "b", weight=0.5), Edge("b", "c", "partial", confidence=0.5)])
SEEDS = [
    *(text for text, *_ in FILES),
    *(encode_graph(SAMPLE, name).decode() for name in ("dot", "graphml", "edges", "json")),
    'a -> "b;" <- c; d o-o e\nf',
]
PIECES = st.sampled_from([*'{}[]<>()"\\;,:=+-#@&\n\r\x00 ', "->", "o-o", "1e999", "null", "/*"])


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 6))
        text = text[:start] + draw(PIECES | st.text(max_size=3)) + text[end:]
    return text


@settings(max_examples=600)
@given(damaged() | st.lists(PIECES | st.text(max_size=2)).map("".join))
def test_any_text_gives_a_graph_or_an_input_error(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "fuzzed"
    file.write_bytes(text.encode())
    for read, source in [(Graph.parse, text), (ct.read_graph, f" {text};"), (ct.read_graph, file)]:
        with suppress(ct.InputError):
            graph = read(source)
            assert Graph.from_dict(json.loads(encode_graph(graph, "json"))) == graph
