"""Local moves that mend the order which training ends in, each judged by held-out fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.curves.search import FORBIDDEN_PRICE
from causal_tasks.discovery.networks.fit import Fits
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Floats

Parents = list[frozenset[int]]

_NEIGHBOURS = 7
_LEAST_STRENGTH = 0.1
_MOST_PARENTS = 10
_LEAST_GAIN = 1.0


def neighbours(strengths: Floats) -> list[list[int]]:
    """For each variable, those that its network leans on or that lean on it, the most first."""
    both = strengths + strengths.T
    ranked = np.argsort(-both, axis=1, kind="stable")
    near = (np.argsort(ranked, axis=1) < _NEIGHBOURS) & (both > _LEAST_STRENGTH)
    near |= near.T
    return [row[near[variable, row]].tolist() for variable, row in enumerate(ranked)]


@dataclass(frozen=True)
class Search:
    """Among DAGs that link `neighbours`, where each edge must gain `price` in held-out fit."""

    fits: Fits
    neighbours: Sequence[Sequence[int]]
    constraints: Constraints
    price: float

    def climb(self, order: Sequence[int]) -> Parents:
        """From the best DAG in this order, move until no move gains."""
        parents, before = [self.best(v, order[: order.index(v)]) for v in sorted(order)], None
        while parents != before:
            before = parents
            for effect in order:
                parents = self._refitted(parents, [effect])
                for cause in sorted(parents[effect]):
                    parents = self._refitted(parents, [cause, effect])
                children = [v for v in order if effect in parents[v]]
                parents = self._refitted(parents, [effect, *children])
                causes = [v for v in order if v in parents[effect]]
                parents = self._refitted(parents, [*causes, effect])
        return parents

    def best(self, effect: int, allowed: Iterable[int]) -> frozenset[int]:
        """Start from all allowed neighbours, and drop the least relied on while that pays."""
        likely = sorted({*allowed} & {*self.neighbours[effect]}, key=self.neighbours[effect].index)
        causes = frozenset(likely[:_MOST_PARENTS])
        while True:
            Runner().check()
            reliance = self.fits(effect, causes).reliance
            idle = {cause for cause in causes if reliance[cause] < self.price}
            weakest = sorted(reliance, key=reliance.__getitem__)[:2]
            for dropped in [idle, *({cause} for cause in weakest)]:
                if self._cost(effect, causes - dropped) < self._cost(effect, causes):
                    causes -= dropped
                    break
            else:
                return causes

    def cost(self, parents: Parents) -> float:
        return sum(self._cost(*family) for family in enumerate(parents))

    def non_descendants(self, variable: int, parents: Parents) -> set[int]:
        """Those that can be its causes with no cycle, even through what the knowledge orders."""
        before = self.constraints.precedence()
        others, waiting = set(range(len(parents))) - {variable}, [variable]
        while waiting:
            cause = waiting.pop()
            later = {v for v in others if cause in parents[v] or before[cause, v]}
            waiting += later
            others -= later
        return others

    def _refitted(self, parents: Parents, variables: Sequence[int]) -> Parents:
        """If it gains, take their parents away and let each in turn choose afresh.

        The first has the most choice, so a cause that precedes its effect turns their edge.
        """
        trial = [frozenset() if v in variables else each for v, each in enumerate(parents)]
        for variable in variables:
            trial[variable] = self.best(variable, self.non_descendants(variable, trial))
        return trial if self.cost(trial) < self.cost(parents) - _LEAST_GAIN else parents

    def _cost(self, effect: int, causes: frozenset[int]) -> float:
        forbidden = sum(not self.constraints.allows(cause, effect) for cause in causes)
        price = self.price * len(causes) + FORBIDDEN_PRICE * forbidden
        return self.fits(effect, causes).cost + price
