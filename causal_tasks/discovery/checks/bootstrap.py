"""Confidence in each edge, from running a method again on resampled rows."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from causal_tasks.compute import OutOfTime, Runner, cut
from causal_tasks.compute.deadline import current, until
from causal_tasks.compute.runner import MOST_BATCHES
from causal_tasks.discovery.common.problem import Method, Problem
from causal_tasks.graph import EdgeKind, Graph
from causal_tasks.kernels import Ints
from causal_tasks.notes import is_cut_short
from causal_tasks.results import Resamples

_Tally = Counter[tuple[str, str, EdgeKind, int]]


def bootstrap(
    method: Method, problem: Problem, count: int, runner: Runner, *, in_time: bool = False
) -> Resamples:
    """Run `count` replicates as batches. Each draws its rows from the seed and its own number.

    With `in_time` the table stays whole, and the method is told which blocks of its steps to
    explain, so that each step keeps its true past.

    Only the replicates that finish are counted, which under a time limit may be none.
    """
    seconds = np.full(count, _guess_seconds(problem))
    batches, parts = [range(count)[part] for part in cut(seconds, most=MOST_BATCHES)], []
    with suppress(OutOfTime):
        job = method, problem, in_time
        parts = runner.map_in_time(
            _replicates, job, batches, label="Resampling", seconds=seconds.sum()
        )
    tally: _Tally = Counter()
    for _, part in parts:
        tally.update(part)
    return Resamples(sum(finished for finished, _ in parts), dict(sorted(tally.items())))


def with_confidence(graph: Graph, resamples: Resamples) -> Graph:
    """Give an arrow the share of resamples that drew it, and an edge with no direction the
    share that linked its pair in any way."""
    linked: Counter[tuple[frozenset[str], int]] = Counter()
    for (source, target, _, lag), times in resamples.tally.items():
        linked[frozenset((source, target)), lag] += times
    edges = []
    for edge in graph:
        if edge.kind in ("undirected", "unknown"):
            times = linked[frozenset(edge[:2]), edge.lag]
        else:
            times = resamples.tally.get(edge[:4], 0)
        edges.append(edge._replace(confidence=times / resamples.count))
    return Graph(graph.variables, edges, graph.graph_class)


def _replicates(job: tuple[Method, Problem, bool], numbers: range) -> tuple[int, _Tally]:
    """How many of the replicates finished, and their edges."""
    method, problem, in_time = job
    finished, runner, limit = 0, Runner(), current.get()
    tally: _Tally = Counter()
    with suppress(OutOfTime):
        for number in numbers:
            runner.check()
            with until(limit):  # one replicate's overtime is not the next one's
                found = method(_resampled(problem, number, in_time), runner)
            if not is_cut_short(found.notes):
                finished += 1
                tally.update(edge[:4] for edge in found.graph)
    return finished, tally


def _resampled(problem: Problem, number: int, in_time: bool) -> Problem:
    rng = np.random.default_rng([problem.seed, number])
    if in_time:
        return replace(problem, steps=_blocks(problem.table.rows, rng))
    rows = np.sort(rng.integers(problem.table.rows, size=problem.table.rows))
    return replace(problem, table=problem.table.take_rows(rows))


def _blocks(rows: int, rng: np.random.Generator) -> Ints:
    """Runs of consecutive steps, which keep what dependence the lags leave between them."""
    length = round(rows ** (1 / 3))
    starts = rng.integers(rows, size=(-(-rows // length), 1))
    return np.sort((starts + np.arange(length)).ravel()[:rows] % rows)


def _guess_seconds(problem: Problem) -> float:
    # Too high a guess costs a few more tasks; too low a one leaves workers idle.
    return 1e-3 + len(problem.table.names) ** 2 * (5e-6 + 2e-9 * problem.table.rows)
