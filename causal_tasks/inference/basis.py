"""Covariates as features, in which curves and interactions become linear."""

from dataclasses import dataclass
from itertools import combinations, islice
from math import comb

import numpy as np
from scipy.special import ndtri

from causal_tasks.data import Table
from causal_tasks.errors import InputError
from causal_tasks.kernels import Floats, Ints

CONSTANT, LINEAR, CURVE, PAIR, TRIPLE = range(5)

_MOST_LINEAR = 1000
_MOST_CURVES = 120
_MOST_PRODUCTS = {PAIR: 120, TRIPLE: 20}
_JUDGING_ROWS = 5000
_LOPSIDED = 2.0  # one tail's length over the other's


@dataclass(frozen=True, eq=False)
class Basis:
    """`features` has the shape (rows, features). Those of one tier share a penalty."""

    features: Floats
    tiers: Ints

    @property
    def linear(self) -> Floats:
        """The covariates themselves, standardised."""
        return self.features[:, self.tiers == LINEAR]

    def take(self, rows: Ints) -> "Basis":
        return Basis(self.features[rows], self.tiers)

    def extended(self, terms: Floats) -> "Basis":
        """With more features, a row of `terms` each, which count as linear."""
        tiers = np.append(self.tiers, np.full(len(terms), LINEAR))
        return Basis(np.hstack([self.features, terms.T]), tiers)


def expand(covariates: Table, targets: Floats) -> Basis:
    """A constant, the covariates, a spline of each continuous one, and their products.

    Where there is no room for all, those most related to one of `targets` get the products.
    """
    linear, owners = _linear_terms(covariates)
    step = -(-covariates.rows // _JUDGING_ROWS)
    ranked = _by_relevance(linear[:, ::step], targets[:, ::step])
    continuous = [at for at in ranked if covariates.states[owners[at]] is None][:_MOST_CURVES]
    knots = min(round(covariates.rows**0.2) + 1, _MOST_CURVES // max(len(continuous), 1))
    terms = [(CONSTANT, np.ones(covariates.rows)), *((LINEAR, term) for term in linear)]
    for at in continuous:
        terms += [(CURVE, term) for term in spline(linear[at], linear[at, ::step], knots)]
        values = covariates.values[owners[at]]
        if owners.index(owners[at]) == at and (excess := values - _fenced(values)).any():
            terms.append((CURVE, _scaled(excess, 1)))
    for size, tier in ((2, PAIR), (3, TRIPLE)):
        count = max(n for n in range(len(ranked) + 1) if comb(n, size) <= _MOST_PRODUCTS[tier])
        groups = combinations(ranked[:count], size)
        apart = (group for group in groups if len({owners[at] for at in group}) == size)
        terms += [
            (tier, _scaled(linear[list(group)].prod(axis=0), step))
            for group in islice(apart, covariates.rows // 4)
        ]
    tiers, features = zip(*terms, strict=True)
    return Basis(np.ascontiguousarray(np.array(features).T), np.array(tiers))


def spline(values: Floats, sample: Floats, knots: int) -> list[Floats]:
    """The square of standardised values, and a hinge at each of some quantiles of `sample`."""
    places = np.unique(np.quantile(sample, np.arange(1, knots) / knots))
    hinges = [np.abs(values - place) for place in places if sample.min() < place < sample.max()]
    return [_scaled(term, len(values) // len(sample)) for term in (values * values, *hinges)]


def _linear_terms(covariates: Table) -> tuple[Floats, list[int]]:
    """Standardised numbers and indicators of states, and the column that each came from."""
    if sum(len(states or "-") for states in covariates.states) > _MOST_LINEAR:
        raise InputError(
            f"The variables to adjust for have over {_MOST_LINEAR:,} states and columns in all. "
            "Merge rare states, or use a smaller graph."
        )
    terms, owners = [], []
    for at, (values, states) in enumerate(zip(covariates.values, covariates.states, strict=True)):
        codes = range(len(states) == 2, len(states)) if states else ()
        for term in [(values == code).astype(float) for code in codes] or _scales(values):
            terms.append(_scaled(term, 1))
            owners.append(at)
    return np.array(terms).reshape(len(terms), covariates.rows), owners


def _scales(values: Floats) -> list[Floats]:
    """The numbers and, if they are skewed, their normal scores too.

    An income or a count often acts through its logarithm, which curves in the raw numbers miss.
    """
    sample = np.sort(values[:: -(-len(values) // _JUDGING_ROWS)])
    tails = np.diff(np.quantile(sample, [0.02, 0.5, 0.98]))
    if tails.max() <= _LOPSIDED * tails.min():
        return [_fenced(values)]
    levels, counts = np.unique(sample, return_counts=True)
    scores = ndtri((counts.cumsum() - counts / 2) / len(sample))
    return [_fenced(values), np.interp(values, levels, scores)]


def _fenced(values: Floats) -> Floats:
    """With far outliers drawn in, since one wild cell would flatten the slope of all the rest."""
    low, high = np.quantile(values[:: -(-len(values) // _JUDGING_ROWS)], [0.02, 0.98])
    return values.clip(2 * low - high, 2 * high - low) if low < high else values


def _by_relevance(linear: Floats, targets: Floats) -> list[int]:
    scaled = np.array([_scaled(target, 1) for target in targets])
    strength = np.abs(linear @ scaled.T).max(axis=1)
    return list(np.argsort(-strength, kind="stable").tolist())


def _scaled(term: Floats, step: int) -> Floats:
    sample = term[::step]
    scaled: Floats = (term - sample.mean()) / (sample.std() or 1.0)
    return scaled
