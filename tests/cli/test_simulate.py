import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import causal_tasks as ct
from causal_tasks.cli import main
from causal_tasks.results.graph_tables import edges_csv
from causal_tasks.scm.simulate import linear_data, random_dag
from causal_tasks.store import RunFolder, encode_json


@pytest.fixture
def simulate(monkeypatch, capsys, tmp_path):
    """Simulate into the folder `out`. Returns the status and the errors."""
    monkeypatch.chdir(tmp_path)

    def call(options="", *graph):
        arguments = ["causal", "simulate", *graph, "--out", "out", *options.split()]
        monkeypatch.setattr(sys, "argv", arguments)
        try:
            main()
        except SystemExit as end:
            return end.code, capsys.readouterr().err
        return 0, capsys.readouterr().err

    return call


def table(name):
    return pd.read_csv(f"out/{name}.csv")


def test_a_random_graph_and_its_data_are_written_without_loss(simulate):
    assert simulate("--variables 8 --shape scale-free --noise laplace --rows 50 --seed 3") == (
        0,
        "",
    )
    dag = random_dag(8, shape="scale-free", seed=3)
    assert set(ct.read_graph("out/truth.csv")) == set(dag)
    assert table("data").equals(linear_data(dag, 50, noise="laplace", seed=3))
    assert sorted(path.name for path in Path("out").iterdir()) == ["data.csv", "truth.csv"]


def test_given_weights_are_kept_and_the_others_drawn(simulate):
    Path("graph.csv").write_text("source,target,weight\na,b,3\nb,c,\nalone,,\n")
    assert simulate("--rows 5000", "graph.csv") == (0, "")
    data, truth = table("data"), table("truth")
    assert list(data) == ["a", "b", "c", "alone"]
    assert truth.weight[0] == 3
    for source, target, weight in truth.to_numpy():
        assert np.polyfit(data[source], data[target], 1)[0] == pytest.approx(weight, abs=0.05)


def test_discrete_data_and_names_that_look_like_formulas(simulate):
    assert simulate("--discrete --states 2", "=1+1 -> b") == (0, "")
    assert set(table("data")["'=1+1"]) == {"s0", "s1"}
    assert table("truth").source.tolist() == ["'=1+1"]
    assert ct.read_graph("out/truth.csv") == ct.Graph.parse("=1+1 -> b")


@pytest.mark.parametrize("noise", [0, 0.5])
def test_the_files_of_an_abstraction_fit_together(simulate, noise):
    options = f"--abstract --variables 4 --paired-rows 1000 --paired-noise {noise}"
    assert simulate(options) == (0, "")
    concrete, abstract = ct.read_graph("out/truth.csv"), ct.read_graph("out/abstract.csv")
    levels = ct.LinearAbstraction(concrete, table("tau"), abstract)
    blocks = table("blocks").groupby("block").variable.agg(set).to_dict()
    assert blocks == {name: set(sum(block, ())) for name, block in levels.blocks.items()}
    data, paired = table("data"), table("paired")
    assert list(paired) == [*data, "y0", "y1", "y2", "y3"]
    assert not set(data.x0) & set(paired.x0)
    errors = paired[list(blocks)] - levels.abstract_data(paired)
    assert errors.std().tolist() == pytest.approx([noise] * 4, rel=0.1, abs=1e-9)


def test_files_are_replaced_only_when_asked(simulate):
    Path("out").mkdir()
    Path("out/truth.csv").write_text("mine")
    status, errors = simulate()
    assert (status, "--overwrite" in errors) == (2, True)
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]
    assert simulate("--overwrite") == (0, "")
    assert len(table("truth")) == 20


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["", "a -> b -> c -> a"], "cycle"),
        (["", "a -- b"], "Orient or drop a -- b"),
        (["", "missing--graph.csv"], "no such file"),
        (["--variables 5", "a -> b"], "--variables cannot be used"),
        (["--paired-noise 1"], "without --abstract"),
        (["--discrete --abstract"], "with --discrete"),
        (["--variables 1000000"], "limit is 25,000"),
        (["--rows 1000000000"], "limit is 200,000,000"),
        (["--edges-each nan"], "limit"),
        (["--discrete --variables 40 --edges-each 20"], "probabilities"),
        (["--variables 300 --edges-each 150 --rows 10"], "rounding hides the noise"),
        (["--abstract --block-size 5 2"], "smaller first"),
        (["--abstract --irrelevant 1"], "share"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(simulate, arguments, words):
    status, errors = simulate(*arguments)
    assert (status, words in errors) == (2, True), errors
    assert not Path("out").exists()


def test_read_graph_reads_each_form_of_a_run(tmp_path):
    edges = [
        ct.Edge("=a", "007", weight=0.1, confidence=0.5, basis="collider"),
        ct.Edge("007", "NA", "undirected"),
        ct.Edge("NA", 'é, "b"', lag=2),
    ]
    graph = ct.Graph(["=a", "007", "NA", 'é, "b"'], edges)
    files = {"graph.json": encode_json(graph.to_dict()), "edges.csv": edges_csv(graph)}
    RunFolder(tmp_path).write({}, files)
    for source in (tmp_path, tmp_path / "graph.json", f"file://{tmp_path}/edges.csv", graph):
        assert ct.read_graph(source) == graph


@pytest.mark.parametrize(
    "text",
    [
        "My graph\r\n\r\nSource;Target;Kind;Weight\r\na;b;Directed;1,5\r\n;;;\r\n",
        "to\tfrom\tweight\tnote\nb\ta\t1.5\tsure\n\n",
        "\ufeffcause, effect, kind, weight\na, b, ->, 1.5",
    ],
)
def test_read_graph_reads_edge_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "g.csv").write_bytes(text.encode())
    assert list(ct.read_graph(tmp_path / "g.csv")) == [ct.Edge("a", "b", weight=1.5)]


def test_read_graph_reads_text_in_a_file_or_of_any_length(tmp_path):
    text = "\n".join(f"v{number} -> v{number + 1}" for number in range(500))
    (tmp_path / "g.txt").write_text(text)
    assert ct.read_graph(tmp_path / "g.txt") == ct.read_graph(text) == ct.Graph.parse(text)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "needs the columns"),
        (b"a,b\n1,2\n", "needs the columns"),
        (b"\xff\xfe\x00", "not UTF-8"),
        (b'{"edges": 1}', "not JSON in the form"),
        (b"source,target,weight\na,b,big\n", "Line 2 has the weight 'big'"),
        (b"source,target,weight\na,b,1,5\n", "more cells"),
        (b"source,target,kind\na,b,direct\n", "Did you mean 'directed'"),
    ],
)
def test_read_graph_names_what_it_cannot_read(tmp_path, content, words):
    (tmp_path / "g.csv").write_bytes(content)
    with pytest.raises(ct.InputError, match=words):
        ct.read_graph(tmp_path / "g.csv")
