"""From a causal order to each variable's parents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causal_tasks.compute import Runner, cut
from causal_tasks.discovery.orders.linear_score import LinearScore, linear_score
from causal_tasks.discovery.orders.scores import Score, best_parents
from causal_tasks.kernels import Bools, Floats, Ints
from causal_tasks.results import Discovery

NOBODY = np.empty(0, np.int64)


@dataclass(frozen=True)
class OrderedDag:
    """A causal order of numbered variables, and the parents of each."""

    order: Ints
    parents: list[Ints]

    def differs(self, other: "OrderedDag") -> Bools:
        """Per variable, whether its parents are other ones there."""
        pairs = zip(self.parents, other.parents, strict=True)
        return np.array([set(ours.tolist()) != set(theirs.tolist()) for ours, theirs in pairs])


def member_dag(found: Discovery) -> OrderedDag:
    """The DAG that directs every edge of a result along its order."""
    graph = found.graph
    order = np.array([graph.index(name) for name in found.order or ()])
    position: list[int] = np.argsort(order).tolist()
    parents: list[list[int]] = [[] for _ in order]
    for edge in graph:
        cause, effect = sorted(map(graph.index, edge[:2]), key=position.__getitem__)
        parents[effect].append(cause)
    return OrderedDag(order, [np.array(causes, dtype=np.int64) for causes in parents])


def prune(score: LinearScore, order: Ints, runner: Runner) -> OrderedDag:
    """The best parents of each variable among all that come before it.

    The search starts from those that matter in the regression on all of them, and so finds
    parents whose effects cancel, which adding one at a time would miss.
    """
    start = _notable_in_full_regression(score, order)
    return OrderedDag(order, choose_regressors(score, order, start, runner, earlier_only=True))


def neighbourhoods(score: Score, size: int, runner: Runner) -> Bools:
    """A symmetric matrix that links each variable to those that help to predict it.

    These are its causes, its effects and their other causes, so it holds nearly every edge.
    """
    # A lenient price: an extra neighbour costs only time, but a lost one can cost an edge.
    lenient = score._replace(penalty=score.penalty * 0.8)
    chosen = choose_regressors(lenient, np.arange(size), None, runner, earlier_only=False)
    linked = np.zeros((size, size), dtype=bool)
    for variable, others in enumerate(chosen):
        linked[variable, others] = linked[others, variable] = True
    return linked


def choose_regressors(
    score: Score,
    order: Ints,
    start: Sequence[Ints] | None,
    runner: Runner,
    *,
    earlier_only: bool,
) -> list[Ints]:
    """For each variable, those that predict it: among the earlier ones, or among all others."""
    jobs = [(place, start[variable] if start else NOBODY) for place, variable in enumerate(order)]
    seconds = np.full(len(order), 1e-5 + len(order) * (2e-8 if earlier_only else 2e-7))
    batches = [(jobs[part], order, earlier_only) for part in cut(seconds)]
    parts = runner.map(
        _choose, _without_rows(score), batches, label="Choosing predictors", seconds=seconds.sum()
    )
    by_place = [chosen for part in parts for chosen in part]
    return [by_place[place] for place in np.argsort(order)]


def whitener(correlation: Floats, order: Ints) -> Floats:
    """The lower triangle whose row k gives the k-th variable's residual on all before it,
    scaled to variance 1."""
    from scipy.linalg.lapack import dpotrf, dtrtri

    # The least ridge that outweighs rounding errors, where columns are nearly collinear.
    for ridge in np.logspace(-15, 0, 16):
        ordered = correlation[order[:, None], order]
        ordered[np.diag_indices(len(order))] += ridge
        factor, failed = dpotrf(ordered.T, overwrite_a=True)
        if not failed:
            break
    return np.asarray(dtrtri(factor, overwrite_c=True)[0].T)


def _without_rows(score: Score) -> Score:
    """Non-Gaussianity plays no part in the choice of regressors, so the rows need not travel."""
    if isinstance(score, LinearScore) and len(score.standardised):
        return linear_score(score.correlation, score.rows, score.penalty)
    return score


def _choose(score: Score, batch: tuple[list[tuple[int, Ints]], Ints, bool]) -> list[Ints]:
    jobs, order, earlier_only = batch
    score, chosen = score.fresh(), []
    for place, start in jobs:
        candidates = order[:place] if earlier_only else np.delete(order, place)
        chosen.append(best_parents(score, order[place], candidates, start)[0])
    return chosen


def _notable_in_full_regression(score: LinearScore, order: Ints) -> list[Ints]:
    notable = [NOBODY] * len(order)
    order = order[: score.rows // 2]
    inverse, precision = whitener(score.correlation, order), np.zeros(len(order))
    for place, variable in enumerate(order):
        squares = inverse[place, : place + 1] ** 2
        stands_out = squares[:-1] * (score.rows - place) > precision[:place] * score.penalty / 2
        notable[variable] = order[:place][stands_out]
        precision[: place + 1] += squares
    return notable
