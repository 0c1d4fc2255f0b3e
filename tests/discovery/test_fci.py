from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest

import causal_tasks as ct
from causal_tasks.compute import Runner
from causal_tasks.discovery.fci import search
from causal_tasks.discovery.separation import distant_sets
from causal_tasks.discovery.separation.ancestral_rules import complete
from causal_tasks.discovery.separation.marks import Marks
from causal_tasks.discovery.separation.skeleton import find_skeleton
from causal_tasks.graph import Constraints, Graph
from causal_tasks.scm.simulate import discrete_data, linear_data, random_dag
from tests.truth import Oracle, shape

# Only {b, c, d} separates a from e, and c adjoins neither.
DISTANT = "a <- h -> b -> e; e <- k -> d -> a; b <- c -> d"


class SelectedOracle(Oracle):
    def __init__(self, dag, observed, selected):
        super().__init__(dag, observed)
        self.selected = selected

    def p_values(self, questions):
        always = np.tile(np.array(self.selected, dtype=int), (len(questions), 1))
        return super().p_values(np.hstack([questions, always]))


def random_world(seed):
    """Hidden causes and selected effects of random pairs; every fourth holds `DISTANT`."""
    rng = np.random.default_rng(seed)
    size = 5 + seed % 3 // 2 if seed % 4 == 0 else 4 + seed % 3
    arrows, hidden, selected = [], [], []
    if seed % 4 == 0:  # in the order c, b, d, a, e
        arrows, hidden = [(0, 1), (0, 2), (1, 4), (2, 3)], [(1, 3), (2, 4)]
    share = rng.choice([0, 0.1, 0.7])
    pairs = list(combinations(range(size), 2))
    for pair in rng.permutation(pairs)[: 1 if arrows else 4 + seed % 5 // 2].tolist():
        kind = selected if rng.random() < share else hidden if rng.random() < 0.3 else arrows
        kind.append(tuple(pair))
    first = size + len(hidden)
    arrows += [(size + n, end) for n, pair in enumerate(hidden) for end in pair]
    arrows += [(end, first + n) for n, pair in enumerate(selected) for end in pair]
    names = list(map(str, range(first + len(selected))))
    dag = Graph(names, {ct.Edge(names[a], names[b]) for a, b in arrows})
    return SelectedOracle(dag, size, list(range(first, len(names))))


def true_mag(oracle):
    """`{(a, b): whether a has a head on its edge with b}`, by the definition."""
    observed, heads = set(range(oracle.variables)), {}

    def above(*nodes):
        nodes = {*nodes, *oracle.selected}
        return nodes.union(*(nx.ancestors(oracle.graph, node) for node in nodes))

    for a, b in combinations(observed, 2):
        if not oracle.p_values(np.array([[a, b, *(above(a, b) & observed - {a, b})]]))[0]:
            heads[a, b], heads[b, a] = a not in above(b), b not in above(a)
    return heads


def is_ancestral(heads):
    above = {(a, b) for a, b in heads if heads[b, a] and not heads[a, b]}
    while longer := {(a, d) for a, b in above for c, d in above if b == c} - above:
        above |= longer
    with_head = {a for (a, _), head in heads.items() if head}
    return not any(
        (a, b) in above if heads[a, b] else not heads[b, a] and a in with_head for a, b in heads
    )


def equivalent_mags(truth):
    """Ancestral graphs with the same colliders on unshielded triples and discriminating paths
    (Spirtes and Richardson 1996), tried edge by edge."""
    links = nx.Graph(list(truth))
    paths = [
        path
        for a, b in product(links, links)
        if a != b and (a, b) not in truth
        for path in nx.all_simple_paths(links, a, b)
        if all((c, b) in truth for c in path[1:-1])
    ]

    def collides(heads, path, place):
        return heads[path[place], path[place - 1]] and heads[path[place], path[place + 1]]

    def discriminates(heads, path):
        return all(
            collides(heads, path, n) and heads[path[-1], path[n]] and not heads[path[n], path[-1]]
            for n in range(1, len(path) - 2)
        )

    mags, placed = [{}], set()
    for a, b in links.edges:
        placed |= {(a, b), (b, a)}
        needs = [{*pairwise(p), *((c, p[-1]) for c in p[1:-1])} for p in paths]
        ready = [
            path
            for path, need in zip(paths, needs, strict=True)
            if need <= placed and need & {(a, b), (b, a)} and discriminates(truth, path)
        ]
        mags = [
            mag
            for old, (here, there) in product(mags, product((False, True), repeat=2))
            for mag in [old | {(a, b): here, (b, a): there}]
            if all(
                not discriminates(mag, p) or collides(mag, p, -2) == collides(truth, p, -2)
                for p in ready
            )
            and is_ancestral(mag)
        ]
    return mags


def test_an_oracle_gives_the_marks_that_all_equivalent_mags_share():
    kinds, distant = set(), 0
    for seed in range(300):
        oracle = random_world(seed)
        truth, none = true_mag(oracle), Constraints.none(oracle.variables)
        skeleton, marks, unfinished = search(oracle, none, 0.5, Runner())
        expected = {end: "head" if head else "tail" for end, head in truth.items()}
        for mag in equivalent_mags(truth):
            expected |= {end: "circle" for end in mag if mag[end] != truth[end]}
        found = {(a, b): mark for a, ends in enumerate(marks.at) for b, mark in ends.items()}
        assert (found, unfinished) == (expected, set()), seed
        kinds |= {edge.kind for edge in marks.edges("abcdef")}
        if seed % 4 == 0:
            distant += len(find_skeleton(oracle, none, 0.5, Runner()).links) > len(skeleton.links)
    assert len(kinds) == 6
    assert distant > 10


def test_an_oracle_gives_true_links_and_marks_on_larger_graphs():
    for seed in range(40):
        dag = random_dag(13, 1.3 + seed % 3 * 0.3, seed=seed)
        oracle = SelectedOracle(dag, 9, [12] if seed % 2 else [])
        marks, truth = search(oracle, Constraints.none(9), 0.5, Runner())[1], true_mag(oracle)
        assert sum(map(len, marks.at)) == len(truth), seed
        for (a, b), head in truth.items():
            assert marks.at[a][b] in ("circle", "head" if head else "tail"), seed


def test_an_ancestor_through_a_chain_gets_a_tail():  # R8, which random graphs seldom need
    marks = Marks(3, combinations(range(3), 2))
    marks.settle([(end, "tail") for end in ((0, 1), (1, 2))], "knowledge")
    marks.settle([(end, "head") for end in ((1, 0), (2, 1))], "knowledge")
    complete(marks, lambda *triple: None)
    assert shape(marks.edges("abc")) == {"a -> b", "b -> c", "a -> c"}


def found_in(text, **settings):
    dag = Graph.parse(text)
    # With these weights, no two paths of `DISTANT` come near to cancelling.
    sizes = np.random.default_rng(238).uniform(0.5, 1.5, dag.edge_count)
    edges = [edge._replace(weight=size) for edge, size in zip(dag, sizes, strict=True)]
    data = linear_data(Graph(dag.variables, edges), 20_000, noise="gaussian")
    return ct.discover(data.drop(columns=["h", "k"], errors="ignore"), method="fci", **settings)


@pytest.mark.parametrize("test", ["auto", "rank", "kernel"])
def test_a_hidden_cause_is_a_bidirected_edge(test):
    graph = found_in("a -> b <- h -> c <- d", test=test).graph
    assert (graph.graph_class, shape(graph)) == ("pag", {"a o-> b", "b <-> c", "d o-> c"})


def test_a_distant_separating_set_is_found_and_kept():
    assert set(found_in(DISTANT).separating_sets.between("a", "e")) == {"b", "c", "d"}


def test_a_search_that_was_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(distant_sets, "_MOST_SETS", 1)
    notes = [note for note in found_in(DISTANT).notes if note.kind == "assumption"]
    assert ("a", "e") in notes[0].pairs


def test_tiers_give_heads_but_do_not_rule_out_a_hidden_cause():
    assert shape(found_in("a -> b", knowledge={"tiers": [["a"], ["b"]]}).graph) == {"a o-> b"}


def test_an_effect_is_identified_only_through_a_visible_edge():
    graph = found_in("a -> t <- z -> w -> y; t -> y").graph
    assert "P(y | t, w) P(w)" in str(ct.identify(graph, treatment="t", outcome="y").formula)
    assert not ct.identify(graph, treatment="a", outcome="t").identifiable
    assert not ct.identify(found_in("t <- h -> y").graph, treatment="t", outcome="y").identifiable


@pytest.mark.parametrize("draw", [linear_data, discrete_data])
def test_dense_graphs_ignore_column_order_and_batches_and_stay_acyclic(draw, monkeypatch):
    for seed in range(20):
        data = draw(random_dag(14, 2.2, seed=seed), 500, seed=seed).iloc[:, 3:]
        graph = ct.discover(data, method="fci").graph  # building a Graph refuses a cycle
        with monkeypatch.context() as patch:
            patch.setattr("causal_tasks.compute.runner.BATCH_SECONDS", 1e-6)
            assert shape(ct.discover(data.iloc[:, ::-1], method="fci", threads=1).graph) == shape(
                graph
            )
