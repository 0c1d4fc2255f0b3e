import sys

import pytest

import causal_tasks as ct
from causal_tasks.cli import main
from causal_tasks.results.graph_export import FORMATS
from causal_tasks.scm.simulate import linear_data

TEXT = "é -> b -- c"


@pytest.fixture
def causal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["causal", *arguments])
        try:
            main()
        except SystemExit as stop:
            return stop.code, capsys.readouterr().err
        return 0, capsys.readouterr().out

    return run


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("suffix", ["dot", "GraphML", "dagitty", "tetrad", "csv", "json"])
def test_the_suffix_gives_the_format(causal, suffix):
    assert causal("export", TEXT, "--out", f"new/g.{suffix}") == (0, "")
    assert ct.read_graph(f"new/g.{suffix}") == ct.Graph.parse(TEXT)


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"png"}))
def test_text_is_printed_as_it_is_saved(causal, tmp_path, format):
    causal("export", TEXT, "--format", format, "--out", "g.txt")
    saved = (tmp_path / "g.txt").read_bytes().decode("utf-8-sig")
    assert causal("export", TEXT, "--format", format) == (0, saved)


def test_other_commands_take_the_formats(causal, tmp_path):
    (tmp_path / "m.txt").write_text("dag { u [latent] u -> {t y} t -> m -> y }")
    asked = ("--treatment", "t", "--outcome", "y")
    assert causal("identify", "m.txt", *asked) == causal("identify", "t -> m -> y <-> t", *asked)


def test_nothing_is_lost(causal, tmp_path):
    found = ct.discover(linear_data(ct.Graph.parse("a -> b"), 300), out="run")
    assert causal("export", "run", "--out", "run/graph.png") == (0, "")
    assert (tmp_path / "run/graph.png").read_bytes() == found.graph.to_png()
    (tmp_path / "mine.dot").write_text("digraph { x -> y }")
    (tmp_path / "link.csv").symlink_to("run/edges.csv")
    before = files(tmp_path)
    for arguments, words in [
        (["run", "--out", "run/edges.csv", "--overwrite"], "part of the run"),
        ([TEXT, "--out", "run/run.json", "--overwrite"], "part of the run"),
        ([TEXT, "--out", "link.csv", "--overwrite"], "part of the run"),
        (["mine.dot", "--out", "run/../mine.dot", "--overwrite"], "the source"),
        (["run", "--out", "mine.dot"], "already holds"),
        (["run", "--out", "run", "--format", "dot"], "a folder"),
        (["run", "--out", "mine.dot/g.dot"], "Cannot write"),
        (["run", "--out", "g.txt"], "names no format"),
        (["run", "--format", "grapml"], "Did you mean 'graphml'"),
        (["run", "--format", "png"], "not text"),
        (["run"], "Name a --format"),
        (["node -> b", "--out", "mine.dot", "--format", "dagitty", "--overwrite"], "cannot spell"),
    ]:
        status, message = causal("export", *arguments)
        assert (status, words in message, files(tmp_path)) == (2, True, before), message
    assert causal("export", "run", "--out", "mine.dot", "--overwrite") == (0, "")
    assert ct.read_graph("mine.dot") == found.graph


def test_a_result_can_be_written_to_a_url():
    ct.write_graph(ct.Graph.parse(TEXT), "memory://exports/g.dot")
    assert ct.read_graph("memory://exports/g.dot") == ct.Graph.parse(TEXT)
