"""A linear model fitted to a DAG, and what its noises say about each arrow."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causal_tasks.discovery.linear.direct_order import lead
from causal_tasks.discovery.linear.regression import regress
from causal_tasks.discovery.noise.dependence import dependence_p_values
from causal_tasks.discovery.noise.negentropy import (
    looks_non_gaussian,
    negentropies,
    own_negentropy,
    rescale,
    subtract,
)
from causal_tasks.discovery.orders.linear_score import LinearScore
from causal_tasks.discovery.orders.pruning import OrderedDag
from causal_tasks.graph.pattern import pattern_of
from causal_tasks.kernels import Bools, Floats, Ints, kernel, vector_kernel

# Rows at a time, so that every variable's share stays in the cache.
_TILE = 256


@dataclass(frozen=True)
class LinearFit:
    """In standardised units, with tests at the level `alpha`.

    Attributes
    ----------
    arrows, slopes
        A row (cause, effect) and a coefficient per edge.
    noises, deviations
        Per variable, its standardised residual and the deviation that it had.
    """

    dag: OrderedDag
    arrows: Ints
    slopes: Floats
    noises: Floats
    deviations: Floats
    alpha: float

    def cost(self, penalty: float) -> float:
        """Minus twice the log-likelihood, plus the penalty for each edge."""
        per_row = np.log(np.maximum(self.deviations, 1e-16)) - self.negentropy
        return float(2 * self.noises.shape[1] * per_row.sum() + penalty * len(self.arrows))

    @cached_property
    def negentropy(self) -> Floats:
        return negentropies(self.noises)

    @cached_property
    def gaussian(self) -> Bools:
        """Per arrow, whether both of its noises could be Gaussian."""
        # Stricter than alpha, since the order was chosen to make these noises look otherwise.
        telling = looks_non_gaussian(self.negentropy, self.noises.shape[1], self.alpha / 10)
        return np.asarray(~telling[self.arrows].any(axis=1))

    @cached_property
    def reversible(self) -> Bools:
        """Per arrow, whether some DAG with the same independences has it the other way."""
        fixed = pattern_of([set(causes.tolist()) for causes in self.dag.parents]).arrows
        return np.array([(a, b) not in fixed for a, b in self.arrows.tolist()], dtype=bool)

    @cached_property
    def settled(self) -> Bools:
        """Per arrow, whether it is reversible, but non-Gaussianity rules out its reverse.

        It must be 1 / alpha times as likely as its reverse, in a model of its two noises alone.
        """
        settled = self.reversible & ~self.gaussian
        causes, effects = self.arrows[settled].T
        mixing = self.slopes[settled] * self.deviations[causes] / self.deviations[effects]
        leads = _leads(self.noises, self.negentropy, self.arrows[settled], mixing)
        settled[settled] = self.noises.shape[1] * leads > -math.log(self.alpha)
        return settled

    @cached_property
    def dependent(self) -> Bools:
        """Per arrow, whether its two noises depend on each other, which the model rules out.

        About `alpha` of all sound graphs get any flag.
        """
        return dependence_p_values(self.noises, self.arrows) * len(self.arrows) < self.alpha


def fit_linear(score: LinearScore, dag: OrderedDag, alpha: float) -> LinearFit:
    parents = dag.parents
    slopes = np.concatenate(
        [regress(score.correlation, *family)[0] for family in enumerate(parents)]
    )
    effects = np.repeat(np.arange(len(parents)), list(map(len, parents)))
    arrows = np.column_stack([np.concatenate(parents), effects])
    return LinearFit(dag, arrows, slopes, *_noises(score.standardised, arrows, slopes), alpha)


@vector_kernel
def _noises(standardised: Floats, arrows: Ints, slopes: Floats) -> tuple[Floats, Floats]:
    noises = standardised.copy()
    for start in range(0, noises.shape[1], _TILE):
        for number in range(len(arrows)):
            noise, cause = noises[arrows[number, 1]], standardised[arrows[number, 0]]
            subtract(noise[start : start + _TILE], slopes[number], cause[start : start + _TILE])
    return noises, np.array([rescale(noises[variable]) for variable in range(len(noises))])


@kernel
def _leads(noises: Floats, negentropy: Floats, arrows: Ints, mixing: Floats) -> Floats:
    leads = np.empty(len(arrows))
    for number, (cause, effect) in enumerate(arrows):
        mixed = noises[effect].copy()
        subtract(mixed, -mixing[number], noises[cause])
        rescale(mixed)
        leads[number] = lead(noises[cause], mixed, negentropy[cause], own_negentropy(mixed), False)
    return leads
