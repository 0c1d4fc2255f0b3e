"""A linear model that may have cycles, fitted while cycles are made ever more costly."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.gradient.acyclicity import cyclicity, minus_log_determinant
from causal_tasks.discovery.gradient.descent import descend
from causal_tasks.kernels import Bools, Floats, Ints

_CYCLE_PRICES = np.geomspace(1e-2, 1e3, 16)
_STEPS = 100
_TOLERANCE = 1e-6
# An edge's price starts at this slope and flattens beyond the width, so that strong edges are
# hardly shrunk. Its corner at zero is rounded off.
_SPARSITY = 0.05
_WIDTH = 0.1
_CORNER = 0.02


@dataclass(frozen=True)
class Relaxation:
    """One stage's objective, over the weights of the arrows `causes -> effects`.

    `scales` turn weights into units of their effect's noise, where one price suits them all.
    """

    correlation: Floats
    causes: Ints
    effects: Ints
    scales: Floats
    cycle_price: float

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood per row, plus the prices of edges and cycles; its gradient."""
        arrows, weights = (self.causes, self.effects), self.matrix(point)
        cycles, cycle_slopes = cyclicity(weights * weights)
        if cycles == math.inf:
            return math.inf, point
        # The Jacobian of a model with feedback. It vanishes for a DAG.
        volume, volume_slopes = minus_log_determinant(weights)
        covariances, noises = self.residuals(weights)
        sizes = np.hypot(point * self.scales, _CORNER)
        value = np.log(noises).sum() / 2 + volume + self.cycle_price * cycles
        value += _SPARSITY * _WIDTH * np.log1p(sizes / _WIDTH).sum()
        gradient = volume_slopes[arrows] - covariances[arrows] / noises[self.effects]
        gradient += point * (2 * self.cycle_price * cycle_slopes[arrows] + self._shrinkage(point))
        return float(value), gradient

    def matrix(self, point: Floats) -> Floats:
        weights = np.zeros_like(self.correlation)
        weights[self.causes, self.effects] = point
        return weights

    def residuals(self, weights: Floats) -> tuple[Floats, Floats]:
        """The covariance of each variable with each residual, and the residuals' variances."""
        covariances = self.correlation - self.correlation @ weights
        return covariances, covariances.diagonal() - np.einsum("ij,ij->j", weights, covariances)

    def preconditioner(self, point: Floats) -> Callable[[Floats], Floats]:
        """The inverse Hessian of each variable's own regression, which undoes collinearity."""
        from scipy.sparse import block_diag

        weights = self.matrix(point)
        noises = self.residuals(weights)[1]
        stiffness = 2 * self.cycle_price * cyclicity(weights * weights)[1]
        diagonal = np.abs(stiffness[self.causes, self.effects]) + self._shrinkage(point)
        blocks = []
        for effect in np.unique(self.effects):
            own = self.effects == effect
            gram = self.correlation[np.ix_(self.causes[own], self.causes[own])]
            blocks.append(np.linalg.inv(gram / noises[effect] + np.diag(diagonal[own])))
        inverse = block_diag(blocks, format="csr")
        return lambda gradient: np.asarray(inverse @ gradient)

    def _shrinkage(self, point: Floats) -> Floats:
        """The slope of each edge's price, over its weight."""
        sizes = np.hypot(point * self.scales, _CORNER)
        return np.asarray(_SPARSITY * _WIDTH * self.scales**2 / (sizes * (_WIDTH + sizes)))


def acyclic_weights(correlation: Floats, allowed: Bools, runner: Runner) -> Floats:
    """Weights on the allowed arrows, in units of their effect's noise, with next to no cycles."""
    effects, causes = np.nonzero(allowed.T)
    if not len(causes):
        return np.zeros_like(correlation)
    point, scales = np.zeros(len(causes)), np.ones(len(causes))
    for number in runner.steps(len(_CYCLE_PRICES), "Removing cycles"):
        stage = Relaxation(correlation, causes, effects, scales, _CYCLE_PRICES[number])
        point = descend(
            stage, point, stage.preconditioner(point), runner, steps=_STEPS, tolerance=_TOLERANCE
        )
        noises = stage.residuals(stage.matrix(point))[1]
        scales = np.sqrt(noises[causes] / noises[effects])
    return stage.matrix(point * scales)
