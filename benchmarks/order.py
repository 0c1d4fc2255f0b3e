"""The order search and `auto` beside their peers: `python -m benchmarks.order`."""

import contextlib
from statistics import mean

import causal_tasks as ct
from benchmarks import peers
from benchmarks.discovery import Rows, linear
from benchmarks.harness import main, public_set, timed
from causal_tasks.graph import equivalence_class


def order(seed: int) -> Rows:
    """Means over five seeds."""
    for variables, edges_each, peer in [
        (10, 2, peers.flop),
        (30, 2, peers.flop),
        (100, 2, peers.flop),
        (500, 1.5, peers.andrey_xges),
        (1000, 1.5, peers.andrey_xges),
    ]:
        contenders, trials = [peers.ours(method="order"), peer], []
        for contender in contenders:
            contender(linear(min(variables, 20), 2, "gaussian")(0)[0])
        for number in range(5):
            data, dag = linear(variables, edges_each, "gaussian")(seed + number)
            answers, seconds = zip(*(timed(run, data) for run in contenders), strict=True)
            truth = equivalence_class(dag)
            trials.append((*seconds, *(float(ct.compare(get(), truth).shd) for get in answers)))
        ours, theirs, our_shd, their_shd = map(mean, zip(*trials, strict=True))
        yield {
            "variables": variables,
            "peer": peer.__name__,
            "ours, s": ours,
            "peer, s": theirs,
            "ratio": theirs / ours,
            "our SHD": our_shd,
            "peer's SHD": their_shd,
        }


def networks(seed: int) -> Rows:
    for name in ("ecoli70", "arth150", "asia", "alarm", "hepar2"):
        data, dag = public_set(name)
        yield {"set": name} | _auto(data, equivalence_class(dag), "SHD")


def families(seed: int) -> Rows:
    for noise in ("uniform", "exponential", "laplace"):
        yield {"100 variables": noise} | _auto(*linear(100, 2, noise)(seed), "F1")
    open_edges = guessed = 0
    for number in range(30):
        data, dag = linear(50, 1.2, "gaussian")(seed + number)
        arrows = {frozenset(e[:2]) for e in ct.discover(data).graph if e.kind == "directed"}
        pairs = {frozenset(e[:2]) for e in equivalence_class(dag) if e.kind == "undirected"}
        open_edges, guessed = open_edges + len(pairs), guessed + len(pairs & arrows)
    yield {"Gaussian edges that cannot be oriented": open_edges, "given an arrow": guessed}


def real(seed: int) -> Rows:
    """Skeleton F1 / directed F1. Lags are ignored, since the true graphs have none."""
    contenders = {
        "`auto`": peers.ours(),
        "causal-learn PC": peers.causal_learn_pc,
        "`lingam` package": peers.lingam_direct,
    }
    for name in ("sachs_obs", "auto_mpg_engine", "it_storm", "netsim_sim6", "dream4_net1"):
        data, truth = public_set(name)
        row = {"set": name}
        for label, run in contenders.items():
            row[label] = "fails"
            with contextlib.suppress(ValueError):
                found = [edge for edge in run(data.astype(float))() if edge.source != edge.target]
                links = [{frozenset(edge[:2]) for edge in edges} for edges in (found, truth)]
                arrows = [
                    {e[:2] for e in edges if e.kind == "directed"} for edges in (found, truth)
                ]
                row[label] = f"{_f1(*links):.2f} / {_f1(*arrows):.2f}"
        yield row


def _f1(found: set, truth: set) -> float:
    return 2 * len(found & truth) / (len(found) + len(truth))


def _auto(data, truth: ct.Graph, measure: str) -> dict:
    ct.discover(data)
    found, seconds = timed(ct.discover, data)
    score = ct.compare(found.graph, truth)
    return {
        "picked": found.method,
        measure: score.shd if measure == "SHD" else score.directed.f1,
        "seconds": seconds,
        "times the method alone": seconds / timed(ct.discover, data, method=found.method)[1],
    }


if __name__ == "__main__":
    main({part.__name__: part for part in (order, networks, families, real)})
