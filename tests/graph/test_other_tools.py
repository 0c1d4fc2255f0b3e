"""The real tools take what we write, and we take what they write."""

import json
import os
import shutil
import subprocess
from importlib.util import find_spec

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks import Edge, Graph
from causal_tasks.scm.simulate import linear_data

pytestmark = pytest.mark.filterwarnings("ignore")

CONFOUNDED = Graph.parse("z -> t -> y <- z; t -> c <- y; alone")
EVERY_KIND = Graph.parse("a -> b -- c <-> d o-> e o-- f o-o g; h")


def require(is_there, remedy):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)


def graphviz(text, output):
    require(shutil.which("dot"), "install Graphviz")
    done = subprocess.run(["dot", f"-T{output}"], input=text.encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def test_graphviz_shows_names_as_they_are():
    names = ['say "hi"', "ends\\", "\\N", "a\nb", "<b>", "007", "node", "a:b", "ж", "&amp;", "%p"]
    drawn = json.loads(graphviz(Graph(names, map(Edge, names, names[1:])).to_dot(), "json"))
    shown = [
        "\n".join(step["text"] for step in node["_ldraw_"] if step["op"] == "T")
        for node in drawn["objects"]
    ]
    assert shown == names


@pytest.mark.parametrize("output", ["canon", "xdot"])
def test_what_graphviz_writes_is_read_back(output):
    lagged = Edge("a", "a", lag=2, weight=-1e-9, confidence=0.5, basis="time")
    graph = Graph([*EVERY_KIND.variables, 'q"\\'], [*EVERY_KIND, lagged])
    read = ct.read_graph(graphviz(graph.to_dot(), output))
    assert (set(read), set(read.variables)) == (set(graph), set(graph.variables))


@pytest.mark.parametrize("write", [nx.write_graphml, nx.nx_pydot.write_dot])
def test_what_networkx_writes_is_read(tmp_path, write):
    graph = Graph("abc", [*Graph.parse("a -> b -- c <-> a"), Edge("c", "c", lag=1, weight=0.5)])
    write(graph.to_networkx(), tmp_path / "mixed")
    assert ct.read_graph(tmp_path / "mixed") == graph
    write(nx.path_graph(3), tmp_path / "undirected")
    assert ct.read_graph(tmp_path / "undirected") == Graph.parse("0 -- 1 -- 2")


def test_causal_learn_reads_our_text_and_we_read_its_text_and_dot(tmp_path):
    from causallearn.utils.GraphUtils import GraphUtils
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    graph = Graph.parse("a -> b -- c <-> d o-> e o-o g; h")
    ct.write_graph(graph, tmp_path / "g.tetrad")
    theirs = txt2generalgraph(str(tmp_path / "g.tetrad"))
    assert ct.read_graph(str(theirs)) == graph
    assert ct.read_graph(GraphUtils.to_pydot(theirs).to_string()) == graph


@pytest.fixture(scope="module")
def dowhy_model():
    require(find_spec("dowhy"), "run `pip install --no-deps dowhy`")
    from dowhy import CausalModel

    return lambda data, graph: CausalModel(data, "t", "y", graph=graph)


def gml(graph):
    return "\n".join(nx.generate_gml(graph.to_networkx()))


@pytest.fixture(scope="module")
def confounded():
    z, t, y, c, alone = np.random.default_rng(0).uniform(-1, 1, (5, 3000))
    t += z
    y += 2 * t + 3 * z
    return pd.DataFrame({"z": z, "t": t, "y": y, "c": c + t + y, "alone": alone})


@pytest.mark.parametrize("form", [Graph.to_networkx, Graph.to_dot, Graph.to_dagitty, gml])
def test_dowhy_gets_the_true_effect_from_a_discovered_graph(dowhy_model, confounded, form):
    graph = ct.discover(confounded, method="lingam", bootstrap=2).graph
    assert {edge[:3] for edge in graph} == {edge[:3] for edge in CONFOUNDED}
    model = dowhy_model(confounded, form(graph))
    estimand = model.identify_effect()
    assert estimand.get_backdoor_variables() == ["z"]
    estimate = model.estimate_effect(estimand, method_name="backdoor.linear_regression")
    assert estimate.value == pytest.approx(2, abs=0.06)


@pytest.mark.parametrize("form", [Graph.to_networkx, gml])
def test_dowhy_takes_a_bidirected_edge_for_a_hidden_confounder(dowhy_model, form):
    z, hidden, noise = np.random.default_rng(0).normal(size=(3, 5000))
    data = pd.DataFrame({"z": z, "t": z + hidden, "y": 2 * (z + hidden) + 3 * hidden + noise})
    model = dowhy_model(data, form(Graph.parse("z -> t -> y; t <-> y")))
    estimand = model.identify_effect()
    assert (estimand.estimands["backdoor"], estimand.instrumental_variables) == (None, ["z"])
    estimate = model.estimate_effect(estimand, method_name="iv.instrumental_variable")
    assert estimate.value == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("form", [Graph.to_networkx, Graph.to_dot])
def test_dowhy_takes_no_arrow_from_an_undirected_edge(dowhy_model, confounded, form):
    with pytest.raises(nx.NetworkXError, match="acyclic"):
        dowhy_model(confounded, form(Graph.parse("t -- z -> y <- t; c"))).identify_effect()
    # Where it never comes to check for cycles, it finds no way to estimate.
    for text in ("t -- z -> y <- t", "t -- y", "t <-> y"):
        estimand = dowhy_model(confounded, form(Graph.parse(text))).identify_effect()
        assert estimand.no_directed_path or not any(estimand.estimands.values())


def test_pgmpy_gets_the_true_effect():
    from pgmpy.inference import CausalInference
    from pgmpy.models import DiscreteBayesianNetwork

    z, t, y = np.random.default_rng(0).random((3, 20_000))
    z = z < 0.5
    t = t < 0.2 + 0.6 * z
    data = pd.DataFrame({"z": z, "t": t, "y": y < 0.1 + 0.2 * t + 0.6 * z}).astype(int)
    network = DiscreteBayesianNetwork(Graph.parse("z -> t -> y <- z").to_networkx())
    network.fit(data)
    answer = CausalInference(network).query(["y"], do={"t": 1}, show_progress=False)
    assert answer.values[1] == pytest.approx(0.6, abs=0.015)


def test_pgmpy_reads_our_dagitty_and_we_read_its_graphs():
    from pgmpy.base import DAG

    graph = Graph.parse("body mass -> t -> y; t <-> y; 007")
    theirs = DAG.from_dagitty(graph.to_dagitty())
    assert len(theirs.latents) == 1
    read = Graph.from_networkx(theirs)
    assert (set(read), set(read.variables)) == (set(graph), set(graph.variables))
    assert set(ct.read_graph(DAG(CONFOUNDED.to_networkx()).to_dagitty())) == set(CONFOUNDED)
    found = ct.discover(linear_data(Graph.parse("a b -> c -> d"), 1000)).graph
    weighted = DAG.from_dagitty(found.to_dagitty())
    assert [weighted.get_cpds(edge.target).beta[1] for edge in found] == [e.weight for e in found]
    with pytest.raises(ValueError, match=r"(?i)cycle|loop"):
        DAG(Graph.parse("a -- b").to_networkx())
