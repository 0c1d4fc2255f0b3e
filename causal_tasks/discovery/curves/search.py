"""The search over causal orders for a DAG of smooth functions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.compute.runner import cut
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.curves.fit import Curves, Regression
from causal_tasks.discovery.linear.direct_order import direct_order
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.orders.linear_score import linear_score
from causal_tasks.discovery.orders.pruning import OrderedDag, neighbourhoods, prune
from causal_tasks.discovery.orders.search import climb
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Floats, Ints

_SHORTLIST = 20
_ALL_LINKED_UP_TO = 5
_RANDOM_STARTS_UP_TO = 50
_LEAST_GAIN = 0.01
# Enough to prefer an equivalent DAG that the knowledge allows, too little to hide a real edge.
FORBIDDEN_PRICE = 10.0


class Families:
    """Each variable's best parents among the neighbours that precede it, remembered."""

    def __init__(
        self, model: Curves, neighbours: Sequence[Sequence[int]], constraints: Constraints
    ) -> None:
        self.neighbours, self.constraints = neighbours, constraints
        self.before = constraints.precedence()
        self.regressions = [Regression(model, v, near) for v, near in enumerate(neighbours)]
        self._known: dict[tuple[int, frozenset[int]], tuple[float, tuple[int, ...]]] = {}

    def best(self, variable: int, earlier: frozenset[int]) -> tuple[float, tuple[int, ...]]:
        if (variable, earlier) not in self._known:
            fit = self.regressions[variable].fit(earlier)
            forbidden = sum(not self.constraints.allows(p, variable) for p in fit.parents)
            self._known[variable, earlier] = fit.cost + forbidden * FORBIDDEN_PRICE, fit.parents
        return self._known[variable, earlier]

    def earlier(self, order: Sequence[int]) -> dict[int, frozenset[int]]:
        place = {variable: at for at, variable in enumerate(order)}
        return {v: frozenset(n for n in self.neighbours[v] if place[n] < place[v]) for v in order}


def search(
    problem: Problem, model: Curves, runner: Runner
) -> tuple[list[int], list[tuple[int, ...]], Floats]:
    """The best order reached from several starts, with each variable's parents and noise."""
    rng = np.random.default_rng(problem.seed)
    guesses = _linear_dags(problem, rng, runner)
    families = Families(model, _neighbours(model, guesses, runner), problem.constraints)
    starts = [dag.order for dag in guesses]
    if model.size <= _RANDOM_STARTS_UP_TO:
        starts += [rng.permutation(model.size), rng.permutation(model.size)]
    results = runner.map(
        _restart,
        families,
        starts,
        label="Searching orders",
        seconds=5e-6 * model.size * model.rows * len(starts),
    )
    order = min(results, key=lambda result: round(result[1], 1))[0]
    earlier = families.earlier(order)
    fits = [each.fit(earlier[v]) for v, each in enumerate(families.regressions)]
    return order, [fit.parents for fit in fits], np.array([fit.noise for fit in fits])


def _linear_dags(problem: Problem, rng: np.random.Generator, runner: Runner) -> list[OrderedDag]:
    """LiNGAM's DAG and the sparsest near it. Among straight edges, they are hard to better."""
    table, constraints, size = problem.table, problem.constraints, len(problem.table.names)
    correlation = table.moments.correlation
    score = linear_score(correlation, table.rows, edge_penalty(table.rows, size, problem.alpha))
    dag = prune(score, direct_order(table.standardised(), correlation, constraints, runner), runner)
    linked = neighbourhoods(score, size, runner)
    return [dag, climb(score, dag, constraints, linked, rng, runner)[0]]


def _neighbours(model: Curves, guesses: Sequence[OrderedDag], runner: Runner) -> list[list[int]]:
    """For each variable, those that help to predict it or that it helps, the strongest first."""
    size = model.size
    seconds = np.full(size, 2e-3 + 1e-8 * size * model.rows)
    batches = runner.map(
        _screen, model, cut(seconds), label="Finding neighbours", seconds=seconds.sum()
    )
    strength = np.concatenate(batches)
    # A parent can be useless for prediction when its effect cancels with a shared child's.
    for dag in guesses:
        for effect, causes in enumerate(dag.parents):
            strength[effect, causes] += 1 / model.rows
    strength = (strength + strength.T + (size <= _ALL_LINKED_UP_TO)).round(9)
    np.fill_diagonal(strength, 0)
    return [np.argsort(-row, kind="stable")[: np.count_nonzero(row)].tolist() for row in strength]


def _screen(model: Curves, batch: slice) -> Floats:
    additive, targets = replace(model, interactions=False), range(model.size)[batch]
    strength = np.zeros((len(targets), model.size))
    for row, target in zip(strength, targets, strict=True):
        noise, found = model.features[target * model.width], list[int]()
        shares = _shares(model, noise, target)
        # The second round finds those that matter only once the first are accounted for.
        for _ in range(2):
            likely = np.argsort(-_shares(model, noise, target), kind="stable")[:_SHORTLIST]
            candidates = sorted({*found, *likely.tolist()} - {target})
            fit = Regression(additive, target, candidates).fit(candidates, model.parent_price / 3)
            noise, found = fit.noise, list(fit.parents)
        row[found] = shares[found] + 1 / model.rows
        if model.interactions:
            # A factor of a product can leave the mean alone, but it changes the spread.
            spread = np.abs(noise) - np.abs(noise).mean()
            shares = _shares(model, spread / max(spread.std(), 1e-9), target)
            row += shares * (model.rows * shares > model.parent_price + 2 * model.width)
    return strength


def _shares(model: Curves, sample: Floats, target: int) -> Floats:
    """How much of a standardised sample each variable but the target explains alone."""
    slopes = model.features[:-1] @ sample / model.rows
    shares: Floats = (slopes**2).reshape(model.size, -1).sum(axis=1)
    shares[target] = 0
    return shares


def _restart(families: Families, start: Ints) -> tuple[list[int], float]:
    ascent, runner = _Climb(families, families.constraints.arrange(start).tolist()), Runner()
    moved = True
    while moved:
        moved = False
        for variable in start.tolist():
            runner.check()
            for other in families.neighbours[variable]:
                moved |= ascent.swap(variable, other)
    return ascent.order, sum(families.best(*family)[0] for family in ascent.earlier.items())


class _Climb:
    """An order that changes only for the better."""

    def __init__(self, families: Families, order: list[int]) -> None:
        self.families, self.order, self.earlier = families, order, families.earlier(order)

    def swap(self, first: int, last: int) -> bool:
        """Put `last` before `first`, by the best of four ways, if that gains.

        Either may move, alone or with its relatives between the two, whose arrows then stay.
        """
        if first not in self.earlier[last]:
            return False
        start, stop = self.order.index(first), self.order.index(last) + 1
        span = self.order[start:stop]
        ancestors, descendants = {last}, {first}
        for variable in reversed(span):
            if variable in ancestors:
                ancestors.update(self._parents(variable))
        for variable in span[1:-1]:
            if not descendants.isdisjoint(self._parents(variable)):
                descendants.add(variable)
        whole = set(span)
        fronts = [{last}, whole - {first}, (ancestors & whole) - {first}, whole - descendants]
        gain, changes, front = max(
            ((*self._gain(front, whole - front), front) for front in fronts),
            key=lambda move: round(move[0], 2),
        )
        if gain < _LEAST_GAIN:
            return False
        self.order[start:stop] = sorted(span, key=lambda variable: variable not in front)
        self.earlier.update(changes)
        return True

    def _parents(self, variable: int) -> tuple[int, ...]:
        return self.families.best(variable, self.earlier[variable])[1]

    def _gain(self, front: set[int], back: set[int]) -> tuple[float, dict[int, frozenset[int]]]:
        families, changes = self.families, dict[int, frozenset[int]]()
        if families.constraints and families.before[np.ix_(list(back), list(front))].any():
            return 0.0, changes
        for variable in front:
            for other in self.earlier[variable] & back:
                changes[variable] = changes.get(variable, self.earlier[variable]) - {other}
                changes[other] = changes.get(other, self.earlier[other]) | {variable}
        gain = sum(
            families.best(v, self.earlier[v])[0] - families.best(v, earlier)[0]
            for v, earlier in changes.items()
        )
        return gain, changes
