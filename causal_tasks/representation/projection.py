"""Many sensors or pixels as a few principal components."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from causal_tasks.kernels import Bools, Singles

MOST_COMPONENTS = 192
_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 40_000_000
_CELLS_AT_ONCE = 4_000_000
# A component with less of the first one's variance is the rounding of single precision.
_ROUNDING = 1e-10
# Weak components are mostly noise, so they are not blown up to the size of the strong ones.
_DAMPING = 0.05
_FILLING_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Projection:
    """Rows are centred by `mean`, divided by `scale`, and projected on the columns of `basis`.

    `spread` is each component's deviation, and `units` what it is then divided by.
    """

    mean: NDArray[np.float64]
    scale: NDArray[np.float64]
    basis: Singles
    spread: Singles
    units: Singles

    def components(self, rows: NDArray[Any]) -> Singles:
        """Shape (rows, components). A row with no cell at all gives NaN."""
        parts = [self._project(self._standardised(part)) for part in _parts(rows)]
        return np.concatenate(parts) / self.units

    def rows(self, components: Singles) -> NDArray[np.float64]:
        return self.mean + self.scale * ((components * self.units) @ self.basis.T)

    def share_explained(self, rows: NDArray[Any], guesses: NDArray[np.float64]) -> float:
        errors, whole = (np.nansum(((rows - at) / self.scale) ** 2) for at in (guesses, self.mean))
        return float(1 - errors / whole)

    def _standardised(self, rows: NDArray[Any]) -> Singles:
        return np.asarray((rows - self.mean) / self.scale, np.float32)

    def _project(self, rows: Singles) -> Singles:
        """Missing cells take the values that are likeliest, given the rest of their row."""
        is_missing = np.isnan(rows)
        scores: Singles = np.where(is_missing, 0, rows) @ self.basis
        if is_missing.any():
            with threadpool_limits(1):  # on such small systems, threads only wait for each other
                self._allow_for_gaps(scores, is_missing)
        return scores

    def _allow_for_gaps(self, scores: Singles, is_missing: Bools) -> None:
        gappy = np.flatnonzero(is_missing.any(axis=1))
        basis, variances = self.basis.astype(float), self.spread.astype(float) ** 2
        # The weakest component stands for the noise of each cell.
        doubt = 1 + max(variances[-1], 1e-5 * variances[0]) / variances
        for row in gappy:
            unseen = basis[is_missing[row]]
            guess = unseen / doubt
            if len(unseen) < len(doubt):  # one solution, by the smaller of two systems
                cells = np.linalg.solve(np.eye(len(unseen)) - guess @ unseen.T, guess @ scores[row])
                scores[row] += cells @ unseen
            else:
                scores[row] = np.linalg.solve(np.eye(len(doubt)) - unseen.T @ guess, scores[row])
        scores[is_missing.all(axis=1)] = np.nan


def fit_projection(rows: NDArray[Any], most: int, *, same_units: bool, seed: int) -> Projection:
    """Pixels have the same units, so they share one scale; sensors each get their own."""
    from sklearn.utils.extmath import randomized_svd

    count = min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // rows.shape[1], 2 * MOST_COMPONENTS))
    sample = np.array(rows[:: -(-len(rows) // count)], dtype=float)
    mean, scale = np.nanmean(sample, axis=0), np.nanstd(sample, axis=0)
    scale = np.full_like(scale, scale.mean()) if same_units else scale
    scale[~(scale > 0)] = 1
    sample = ((sample - np.nan_to_num(mean)) / scale).astype(np.float32)
    is_missing = np.isnan(sample)
    filled = np.where(is_missing, np.float32(0), sample)
    for remaining in reversed(range(_FILLING_ROUNDS if is_missing.any() else 1)):
        size = min(most, MOST_COMPONENTS, *filled.shape)
        _, lengths, axes = randomized_svd(filled, size, n_iter=2, random_state=seed % 2**32)
        kept = lengths**2 > _ROUNDING * lengths[0] ** 2
        spread = (lengths[kept] / len(filled) ** 0.5).astype(np.float32)
        projection = Projection(np.nan_to_num(mean), scale, axes[kept].T, spread, _units(spread))
        if remaining:
            guesses = np.nan_to_num(projection._project(sample)) @ axes[kept]
            filled = np.where(is_missing, guesses, sample)
    return projection


def _units(spread: Singles) -> Singles:
    damped = spread**2 + _DAMPING * spread[0] ** 2
    units: Singles = np.sqrt(damped * np.mean(spread**2 / damped))
    return units


def _parts(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    step = max(1, _CELLS_AT_ONCE // rows.shape[1])
    return (rows[start : start + step] for start in range(0, max(len(rows), 1), step))
