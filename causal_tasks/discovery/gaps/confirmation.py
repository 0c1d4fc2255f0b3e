"""Checking a graph that was proposed from a table with drawn cells against the observed ones.

Both must agree. Drawn cells can echo the model that drew them, and the observed rows alone can
mislead where the gaps depend on another column, but the two seldom err alike.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from causal_tasks.data import Table
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.curves.direction import direction_basis
from causal_tasks.discovery.curves.fit import Curves, Regression
from causal_tasks.discovery.linear.direct_order import lead
from causal_tasks.discovery.noise.dependence import dependence_p_values
from causal_tasks.discovery.noise.negentropy import negentropies
from causal_tasks.graph import Basis, Pattern
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.graph.pattern import arrows_of, unshielded_colliders
from causal_tasks.independence import independence_test
from causal_tasks.kernels import Bools, Floats

FEWEST_ROWS = 10
# At this p-value a collider is about four times as likely as a chain.
WEAK = 0.1
_ENOUGH_ROWS, _ROWS_PER_COLUMN = 100, 5
_RELATED = 0.2

_Parents = Sequence[Collection[int]]


@dataclass(frozen=True)
class Witness:
    """Answers from the observed cells of `problem`, whose relations may be `curved`."""

    problem: Problem
    curved: bool = False

    def dag(self, proposed: _Parents) -> list[set[int]]:
        """Each variable's parents that hold.

        Where a mostly empty variable is linked to both ends of an edge, it may be the go-between,
        which the proposal could not tell.
        """
        parents = [self.parents(*family) for family in enumerate(proposed)]
        adjacent = Pattern(len(parents), arrows_of(parents)).adjacent
        for a, b in arrows_of(parents):
            between = (v for v in adjacent[a] & adjacent[b] if self._is_mostly_drawn(v, a, b))
            if any(not self.parents(b, [a], {v, *parents[b]}) for v in between):
                parents[b].remove(a)
        return parents

    def parents(
        self, effect: int, proposed: Iterable[int], given: Collection[int] = ()
    ) -> set[int]:
        """Drop the least supported cause until each is needed beside the others and `given`."""
        kept = set(proposed)
        while kept:
            p_value, _, weakest = max(
                (self._p_value(cause, effect, {*kept, *given} - {cause}), self._name(cause), cause)
                for cause in kept
            )
            if p_value <= self._level:
                break
            kept.remove(weakest)
        return kept

    def weak_colliders(self, parents: _Parents, proposed: _Parents) -> list[tuple[int, int, int]]:
        """Those whose causes are not seen to become dependent given their effect.

        If the proposal linked the causes, it never weighed the collider, which must be clear.
        """
        return [
            (a, effect, b)
            for a, effect, b in unshielded_colliders(parents)
            for level in [self._level if a in proposed[b] or b in proposed[a] else WEAK]
            if all(self._p_value(x, y, {effect, *parents[y]}) > level for x, y in ((a, b), (b, a)))
        ]

    def blind_triples(self, parents: _Parents) -> list[tuple[int, int, int]]:
        """Those whose ends may well be linked, being hardly ever seen together."""
        triples = Pattern(len(parents), arrows_of(parents)).unshielded_triples()
        return [(a, b, c) for a, b, c in triples if self._seen(a, c).sum() < FEWEST_ROWS]

    def directs(self, arrow: Arrow, basis: Basis, parents: _Parents) -> bool:
        """Whether the arrow fits clearly better than its reverse, given the parents of both."""
        cause, effect = arrow
        others = {*parents[cause], *parents[effect]} - {cause}
        local = self._rows(cause, effect, others)
        if local is None or any(self._is_mostly_drawn(v, *arrow) for v in others):
            return False
        alpha, given = self.problem.alpha, range(2, len(local.names))
        if self.curved:
            return direction_basis(self._curves(local), (0, 1), given, alpha) is not None
        noises = np.array([_residual(local, 0, given), _residual(local, 1, given)])
        variances = noises.var(axis=1)
        if not variances.all():
            return False
        noises /= np.sqrt(variances)[:, None]
        if basis == "variance":
            error = (noises[1] ** 2 - noises[0] ** 2).std() / math.sqrt(local.rows)
            return bool(np.diff(np.log(variances))[0] > -NormalDist().inv_cdf(alpha) * error)
        own, other = negentropies(noises).tolist()
        advantage = lead(noises[0], noises[1], own, other, False)
        return local.rows * advantage > -math.log(alpha)

    def has_dependent_noises(self, arrow: Arrow, parents: _Parents) -> bool:
        """In the linear model."""
        others = sorted({*parents[arrow[0]], *parents[arrow[1]]} - {arrow[0]}, key=self._name)
        if (local := self._rows(*arrow, others)) is None:
            return False
        place = {variable: at for at, variable in enumerate([*arrow, *others])}
        noises = np.array(
            [_residual(local, place[v], [place[p] for p in parents[v]]) for v in arrow]
        )
        noises /= np.maximum(noises.std(axis=1, keepdims=True), 1e-300)
        return bool(dependence_p_values(noises, np.array([[0, 1]]))[0] < self.problem.alpha)

    @property
    def _level(self) -> float:
        """For a cause that was picked from all the columns."""
        return self.problem.alpha / len(self.problem.table.names)

    def _p_value(self, cause: int, effect: int, given: Collection[int]) -> float:
        if any(cause in group and effect in group for group in self.problem.one_hot):
            return 0.0
        for group in self.problem.one_hot:
            if cause in group or effect in group:
                given = set(given) - set(group)
        if (local := self._rows(cause, effect, given)) is None:
            return 1.0
        if self.curved:
            model, others = self._curves(local), range(2, len(local.names))
            regression = Regression(model, 1, [0], others)
            without, within = regression.fit(others, 0.0), regression.fit([0, *others], 0.0)
            # Each column has paid its price, so the gain counts as one degree of freedom.
            gain = without.cost + without.credit - within.cost - within.credit + model.column_price
            return math.erfc(math.sqrt(max(gain, 0) / 2)) if 0 in within.parents else 1.0
        question = np.arange(len(local.names))[None]
        return float(independence_test("auto", local).p_values(question)[0])

    def _rows(self, first: int, second: int, given: Iterable[int]) -> Table | None:
        """These columns, on the rows where they were observed. None if those are too few.

        The pair always is. A given column keeps its drawn cells if it would leave too few rows,
        unless those are most of its cells and it might explain the link away.
        """
        table, others = self.problem.table, sorted(given, key=self._name)
        seen = self._seen(first, second)
        enough = max(min(_ENOUGH_ROWS, seen.sum() / 4), _ROWS_PER_COLUMN * len(others))
        for other in others:
            fewer = seen & self._seen(other)
            is_related = abs(table.moments.correlation[first, other]) > _RELATED
            if fewer.sum() >= enough or (
                is_related and self._is_mostly_drawn(other, first, second)
            ):
                seen = fewer
        if seen.sum() < max(FEWEST_ROWS, len(others) + 5):
            return None
        columns = [first, second, *others]
        return Table(
            tuple(map(self._name, columns)),
            table.values[np.ix_(np.array(columns), np.flatnonzero(seen))],
            tuple(table.states[column] for column in columns),
        )

    def _seen(self, *variables: int) -> Bools:
        drawn = self.problem.table.drawn
        assert drawn is not None
        return np.asarray(~drawn[list(variables)].any(axis=0))

    def _is_mostly_drawn(self, variable: int, *pair: int) -> bool:
        return bool(2 * self._seen(variable, *pair).sum() < self._seen(*pair).sum())

    def _curves(self, local: Table) -> Curves:
        return Curves.of(local.values, self.problem.alpha, interactions=True)

    def _name(self, variable: int) -> str:
        return self.problem.table.names[variable]


def _residual(table: Table, target: int, given: Iterable[int]) -> Floats:
    design = table.standardised()[list(given)].T
    centred: Floats = table.values[target] - table.moments.mean[target]
    return np.asarray(centred - design @ np.linalg.lstsq(design, centred)[0])
