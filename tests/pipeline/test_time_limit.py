"""A clock that ticks once each time it is read cuts a search at the same place on any machine."""

from itertools import count

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import causal_tasks as ct
from causal_tasks.cli.discover import command
from causal_tasks.compute import Deadline, OutOfTime, Runner, until
from causal_tasks.discovery import fci, pc
from causal_tasks.discovery.separation import foresight, skeleton
from causal_tasks.graph import Constraints, equivalence_class
from causal_tasks.notes import is_cut_short
from causal_tasks.pipeline.checkpoint import Checkpoint
from causal_tasks.pipeline.history import History
from causal_tasks.pipeline.run import Pipeline
from causal_tasks.pipeline.settings import Settings
from causal_tasks.scm.simulate import linear_data, random_dag
from causal_tasks.store import RunFolder, Store
from tests.truth import Oracle, shape

DATA = linear_data(random_dag(12, 2), 1000)


@pytest.fixture
def ticks(monkeypatch):
    monkeypatch.setattr("causal_tasks.compute.deadline.monotonic", count().__next__)
    monkeypatch.setattr("causal_tasks.compute.deadline._LEAST_OVERTIME_SECONDS", 40)


def arrows(graph):
    return {edge[:2] for edge in graph if edge.kind == "directed"}


def test_wherever_pc_is_cut_its_arrows_and_finished_links_are_true(ticks):
    none, partial_arrows = Constraints.none(12), 0
    for seed in range(8):
        dag = random_dag(12, 1, seed=seed)
        test, truth = Oracle(dag), equivalence_class(dag)
        true_links = {frozenset(map(dag.index, edge[:2])) for edge in dag}
        for limit in range(6, 40, 3):
            try:
                with until(Deadline(limit)):
                    found = skeleton.find_skeleton(test, none, 0.5, Runner())
                    Runner().allow_overtime()
                    pattern, _ = pc.orient(found, test, none, 0.5, Runner())
            except OutOfTime:
                continue
            links = set(map(frozenset, found.links.tolist()))
            assert links <= true_links <= links | set(map(frozenset, found.unfinished.tolist()))
            assert arrows(pattern.edges(dag.variables, {})) <= arrows(truth)
            partial_arrows += len(pattern.arrows) * bool(len(found.unfinished))
    assert partial_arrows


def test_wherever_fci_is_cut_its_marks_are_true(ticks):
    partial_heads = 0
    for seed in range(8):
        test = Oracle(random_dag(13, 1, seed=seed), observed=12)
        for limit in range(9, 50, 5):
            with until(Deadline(limit)):
                found, marks, _ = fci.search(test, Constraints.none(12), 0.5, Runner())
            for a, others in enumerate(marks.at):
                for b, mark in others.items():
                    assert mark != ("head" if nx.has_path(test.graph, a, b) else "tail")
                    partial_heads += mark == "head" and bool(len(found.unfinished))
    assert partial_heads


@pytest.mark.parametrize(("method", "limit"), [("pc", 6), ("fci", 6), ("order", 8)])
def test_a_result_cut_short_leads_with_that_and_keeps_the_knowledge(
    ticks, method, limit, monkeypatch
):
    monkeypatch.setattr("causal_tasks.discovery.orders.exact._MOST_VARIABLES", 0)
    required = tuple(DATA.columns[:2])
    options = {"knowledge": {"required": [required]}, "bootstrap": 20, "threads": 1}
    found = ct.discover(DATA, method=method, time_limit=limit, **options)
    assert (found.notes[0].kind, found.notes[0].is_doubt) == ("unfinished", True)
    assert "time limit cut the search short" in str(found.notes[0])
    assert arrows(found.graph) == {required}
    assert (found.order, found.resamples) == (None, None)


@pytest.mark.parametrize("method", ["pc", "fci", "order", "lingam"])
def test_a_limit_that_is_not_reached_changes_nothing(method):
    options = {"method": method, "bootstrap": 3}
    assert ct.discover(DATA, time_limit=1e6, **options) == ct.discover(DATA, **options)


def test_a_method_without_a_partial_answer_says_so(ticks):
    with pytest.raises(ct.InputError, match="time limit of 4 seconds ran out"):
        ct.discover(DATA, method="lingam", time_limit=4, threads=1)


def test_a_bootstrap_cut_short_is_a_smaller_one(ticks):
    found = ct.discover(DATA, method="pc", bootstrap=500, time_limit=600, threads=1)
    assert f"{found.resamples.count} of 500 resamples" in str(found.notes[0])
    assert found.graph == ct.discover(DATA, method="pc", bootstrap=found.resamples.count).graph


def test_the_command_and_the_report_lead_with_it_and_no_history_reuses_it(ticks, tmp_path):
    DATA.to_csv(path := tmp_path / "data.csv", index=False)
    options = ["--method", "pc", "--time-limit", "6", "--threads", "1"]
    result = CliRunner().invoke(command, [str(path), "--out", str(tmp_path / "out"), *options])
    assert result.output.startswith("The time limit cut the search short.")
    assert "Cut short. " in (tmp_path / "out/report.html").read_text()
    assert is_cut_short(ct.load(tmp_path / "out").found.notes)
    history = History(Store(tmp_path / "runs"), "data")
    settings = Settings(method="pc", time_limit=6, threads=1)
    assert not any(history.update(Pipeline(settings), path).is_reused for _ in range(2))


def test_a_history_reuses_a_run_whose_limit_was_not_reached(tmp_path):
    history, settings = History(Store(tmp_path), "data"), Settings(method="pc", time_limit=1e6)
    assert [history.update(Pipeline(settings), DATA).is_reused for _ in range(2)] == [False, True]


def test_a_search_that_was_cut_short_is_not_resumed(ticks, tmp_path):
    checkpoint = Checkpoint(RunFolder(tmp_path / "stages"))
    checkpoint.keep(ct.discover(DATA, method="pc", time_limit=6, threads=1))
    assert checkpoint.recall() is None


def test_by_default_a_hopeless_hub_is_given_up_and_the_rest_is_finished(monkeypatch):
    monkeypatch.setattr(foresight, "_SHORT_LEVEL", 0.01)
    rng = np.random.default_rng(0)
    star = pd.DataFrame(rng.normal(size=(4000, 1)) + rng.normal(size=(4000, 60))).add_prefix("s")
    star["hub"] = np.random.default_rng(0).normal(size=4000)
    rest = linear_data(ct.Graph.parse("a -> c <- b; c -> d"), 4000, seed=1)
    data = star.join(rest)
    found = ct.discover(data, method="pc", alpha=1e-6)
    assert "so dense that finishing would take" in str(found.notes[0])
    assert {frozenset(pair) for pair in found.notes[0].pairs} == {
        frozenset(("hub", leaf)) for leaf in star.columns[:-1]
    }
    assert arrows(found.graph) == {("a", "c"), ("b", "c"), ("c", "d")}
    assert shape(ct.discover(data, method="pc", alpha=1e-6, threads=1).graph) == shape(found.graph)


def test_long_batches_give_the_same_skeleton(monkeypatch):
    whole = ct.discover(DATA, method="pc")
    monkeypatch.setattr(skeleton, "BATCH_SECONDS", 1e-7)
    monkeypatch.setattr(skeleton, "MOST_BATCHES", 2)
    assert ct.discover(DATA, method="pc") == whole
