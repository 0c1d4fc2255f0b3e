"""One variable as a smooth function of others plus noise, and what that explanation costs."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from causal_tasks.discovery.curves.splines import curve_count, curves
from causal_tasks.discovery.curves.term_selection import LEAST_VARIANCE, select_terms
from causal_tasks.discovery.linear.regression import edge_penalty
from causal_tasks.discovery.noise.shape_credit import shape_credit
from causal_tasks.kernels import Bools, Floats, Ints

_GENTLE = 4
# A variable with so few values, or with so many rows on one, cannot be a curve plus noise.
_MOST_COARSE, _MOST_TIED = 7, 0.3
# By the number of variables in a product: among how many of the leading candidates it is
# formed, and how many curves of each enter its successively richer terms.
_PRODUCTS = {2: (7, (1, 2, 3, 5)), 3: (4, (1, 2, 3))}
# Splines only approximate. In a long table, a column must still explain this share of the noise.
_LEAST_SHARE = 3e-4
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Curves:
    """The splines of all variables: `width` rows of `features` each, then a row of ones."""

    features: Floats
    gram: Floats
    width: int
    coarse: Bools
    resolution: Floats  # the usual step between standardised values
    interactions: bool
    column_price: float
    parent_price: float

    @classmethod
    def of(cls, values: Floats, alpha: float, *, interactions: bool) -> "Curves":
        size, rows = values.shape
        width = curve_count(rows)
        features = np.ones((size * width + 1, rows))
        for variable, sample in enumerate(values):
            features[variable * width : (variable + 1) * width] = curves(sample, width)
        gram = features @ features.T / rows
        steps = [np.diff(np.unique(sample)) for sample in features[:-1:width]]
        counts = [np.unique_counts(sample).counts for sample in values]
        coarse = np.array([len(n) <= _MOST_COARSE or n.max() > _MOST_TIED * rows for n in counts])
        resolution = np.array([np.median(each) if len(each) else 1.0 for each in steps])
        column_price = max(math.log(rows) / 2, 3.0, rows * _LEAST_SHARE)
        parent_price = max(edge_penalty(rows, size, alpha) - column_price, column_price)
        return cls(
            features, gram, width, coarse, resolution, interactions, column_price, parent_price
        )

    @property
    def size(self) -> int:
        return len(self.coarse)

    @property
    def rows(self) -> int:
        return int(self.features.shape[1])

    def columns(self, recipes: Ints, rows: slice = slice(None)) -> Floats:
        """For each recipe, the product of the three features that it numbers. -1 is the ones."""
        columns = self.features[recipes[:, 0], rows]
        for factors in recipes.T[1:]:
            real = np.flatnonzero(factors >= 0)
            if len(real):
                columns[real] *= self.features[factors[real], rows]
        return columns


class Fit(NamedTuple):
    """`cost` is minus twice the log-likelihood plus prices. `credit` is the part of it that was
    taken off because the standardised `noise` is not Gaussian."""

    parents: tuple[int, ...]
    cost: float
    credit: float
    noise: Floats


class Regression:
    """The terms that may explain `target`: those of `candidates`, the likeliest first, on top
    of all the curves of `given`."""

    def __init__(
        self,
        model: Curves,
        target: int,
        candidates: Sequence[int],
        given: Sequence[int] = (),
    ) -> None:
        self.model, self.target, self.variables = model, target, [*candidates, *given]
        # A wavy curve can all but reproduce a few values, whichever is the cause. Allow one bend.
        coarse = bool(model.coarse[target])
        width = 2 if coarse else model.width
        recipes: list[tuple[int, ...]] = [(-1, -1, -1)]
        recipes += [(v * model.width + k, -1, -1) for v in given for k in range(width)]
        self.forced = len(recipes)
        groups: list[tuple[tuple[int, ...], tuple[int, ...]]]
        groups = [((place,), (1, _GENTLE, width)) for place in range(len(candidates))]
        if model.interactions and not coarse:
            for degree, (leading, depths) in _PRODUCTS.items():
                places = range(min(leading, len(self.variables)))
                groups += [(members, depths) for members in combinations(places, degree)]
        terms, uses = [], []
        for members, depths in groups:
            start, firsts = len(recipes), [self.variables[m] * model.width for m in members]
            ranks = sorted(product(range(min(depths[-1], width)), repeat=len(members)), key=max)
            recipes += [(*map(int.__add__, firsts, rank), -1, -1)[:3] for rank in ranks]
            for depth in sorted({min(depth, width) for depth in depths}):
                terms.append((start, start + depth ** len(members)))
                uses.append([place in members for place in range(len(self.variables))])
        self.recipes = np.array([*recipes, (target * model.width, -1, -1)])
        self.terms = np.array(terms, dtype=np.int64).reshape(-1, 2)
        self.uses = np.array(uses, dtype=bool).reshape(len(terms), len(self.variables))
        self.gram = self._gram()

    def fit(self, allowed: Collection[int], parent_price: float | None = None) -> Fit:
        """The cheapest explanation found among the allowed variables."""
        model = self.model
        chosen, slopes, used, price = select_terms(
            self.gram,
            self.terms,
            self.uses,
            np.array([variable in allowed for variable in self.variables], dtype=bool),
            self.forced,
            model.rows,
            model.column_price,
            model.parent_price if parent_price is None else parent_price,
        )
        noise = model.features[self.recipes[-1, 0]] - slopes @ model.columns(self.recipes[chosen])
        variance = max(float(noise @ noise) / model.rows, LEAST_VARIANCE)
        noise /= math.sqrt(variance)
        credit = shape_credit(noise, model.resolution[self.target] / math.sqrt(variance))
        parents = tuple(v for v, is_used in zip(self.variables, used, strict=True) if is_used)
        return Fit(parents, model.rows * math.log(variance) + price - credit, credit, noise)

    def _gram(self) -> Floats:
        if (self.recipes[:, 1] < 0).all():
            return np.asarray(self.model.gram[np.ix_(self.recipes[:, 0], self.recipes[:, 0])])
        gram = np.zeros((len(self.recipes),) * 2)
        for start in range(0, self.model.rows, _ROWS_AT_ONCE):
            columns = self.model.columns(self.recipes, slice(start, start + _ROWS_AT_ONCE))
            gram += columns @ columns.T / self.model.rows
        return gram
