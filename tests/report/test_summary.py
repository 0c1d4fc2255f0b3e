import networkx as nx
import pytest

from causal_tasks.graph import Edge, Graph
from causal_tasks.notes import Note
from causal_tasks.report.summary import strengths, summarise
from causal_tasks.scm.simulate import random_dag
from tests.report.runs import run_of


def rankings(run):
    return {
        title: [(*entry.names, entry.remark) for entry in entries]
        for title, _, entries in summarise(run).rankings
    }


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        ("a; b", "No links were found among 2 variables."),
        ("a -- b", "1 link among 2 variables, without a direction."),
        ("a -- b -- c", "2 links among 3 variables, none with a direction."),
        ("a -> b -- c", "2 links among 3 variables, 1 of them with a direction."),
        (
            "a -> b -> c; d",
            "2 links among 4 variables, all with a direction. 1 variable has no link.",
        ),
    ],
)
def test_the_headline_counts_links(text, headline):
    assert summarise(run_of(Graph.parse(text))).headline == headline


def test_links_are_ranked_in_deviations_not_in_units():
    graph = Graph(["km", "mm", "y"], [Edge("km", "y", weight=100), Edge("mm", "y", weight=-0.001)])
    run = run_of(graph, deviations={"km": 0.002, "mm": 1800, "y": 2})
    assert rankings(run)["Strongest links"] == [
        ("mm", "y", "\N{MINUS SIGN}0.90"),
        ("km", "y", "+0.10"),
    ]


@pytest.mark.parametrize("deviation", [None, 0.0, float("nan")])
def test_a_weight_without_deviations_has_no_strength(deviation):
    graph = Graph("ab", [Edge("a", "b", weight=2.0)])
    assert strengths(run_of(graph, deviations={"b": deviation})) == {}


def test_a_few_weights_do_not_pass_for_the_strongest_links():
    edges = [Edge("a", "b", weight=2.0), Edge("b", "c"), Edge("c", "d")]
    assert "Strongest links" not in rankings(run_of(Graph("abcd", edges)))


def test_without_weights_confidence_ranks_the_links_and_a_low_one_is_a_doubt():
    run = run_of(Graph("abc", [Edge("a", "b", confidence=0.3), Edge("b", "c", confidence=0.9)]))
    assert rankings(run)["Steadiest links"] == [("b", "c", "90%"), ("a", "b", "30%")]
    doubt = "1 link came up as drawn in fewer than half of the resamples: a -> b."
    assert summarise(run).doubts == [doubt]


@pytest.mark.parametrize("seed", range(5))
def test_causes_and_outcomes_count_what_networkx_counts(seed):
    graph = random_dag(40, seed=seed)
    twin, found = nx.DiGraph([edge[:2] for edge in graph]), rankings(run_of(graph))
    for title, reach in (("Main causes", nx.descendants), ("Main outcomes", nx.ancestors)):
        counts = {name: int(remark.split()[0]) for name, remark in found[title]}
        assert counts == {name: len(reach(twin, name)) for name in counts}
        assert max(counts.values()) == max(len(reach(twin, name)) for name in twin)


def test_lagged_arrows_lead_on_but_undirected_links_name_no_cause():
    lagged = Graph("abc", [Edge("c", "b", lag=1), Edge("b", "a", lag=1), Edge("a", "a", lag=1)])
    assert rankings(run_of(lagged))["Main causes"] == [("c", "2 effects")]
    assert list(rankings(run_of(Graph.parse("a -- b -- c")))) == ["Most linked"]


def test_each_note_appears_once_in_its_place():
    notes = [Note(kind, kind) for kind in ("choice", "reading", "set-aside", "missing", "conflict")]
    summary = summarise(run_of(Graph.parse("a -> b"), notes=notes, rows=900))
    assert summary.method == ["DirectLiNGAM ran on 900 of the 1,000 rows.", "choice"]
    assert (summary.doubts, summary.set_aside) == (["conflict"], ["set-aside"])
    assert summary.remarks == ["reading", "missing"]
