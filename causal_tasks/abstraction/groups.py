"""The causal order of groups that the user named."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.discovery.linear.direct_order import lead
from causal_tasks.discovery.noise.negentropy import own_negentropy
from causal_tasks.discovery.orders.linear_score import LinearScore
from causal_tasks.kernels import Floats, Ints


def order_groups(score: LinearScore, groups: Sequence[Ints], runner: Runner) -> list[int]:
    """DirectLiNGAM with groups in place of variables.

    If one group causes another, so does any mix of it cause the mix that it best predicts. So
    two groups are compared through their first pair of canonical variates. A group that the
    chosen root does not touch keeps its comparisons.
    """
    bases = {number: _orthonormal(score.standardised[group]) for number, group in enumerate(groups)}
    harm = np.zeros((len(groups), len(groups)))
    changed, order = set(bases), []
    for _ in runner.steps(len(groups), "Ordering the groups"):
        for first, second in combinations(bases, 2):
            if first in changed or second in changed:
                advantage = _advantage(bases[first], bases[second])
                harm[first, second], harm[second, first] = (
                    min(advantage, 0) ** 2,
                    max(advantage, 0) ** 2,
                )
        root = min(bases, key=lambda group: harm[group].sum())
        order.append(root)
        cause, changed = bases.pop(root), set()
        harm[:, root] = 0
        for number, basis in bases.items():
            overlap = basis @ cause.T
            if _is_real(overlap, score.standardised.shape[1]):
                bases[number] = _orthonormal(basis - overlap @ cause)
                changed.add(number)
    return order


def _orthonormal(values: Floats) -> Floats:
    """Rows of length 1 that span the same space. Two passes, for nearly collinear rows."""
    for _ in range(2):
        lengths, directions = np.linalg.eigh(values @ values.T)
        values = (
            directions / np.sqrt(np.maximum(lengths, 1e-16 * lengths[-1] + 1e-300))
        ).T @ values
    return values


def _is_real(overlap: Floats, rows: int) -> bool:
    """Whether two groups' correlations are three deviations above what chance gives."""
    return bool(rows * (overlap**2).sum() > overlap.size + 3 * np.sqrt(2 * overlap.size))


def _advantage(first: Floats, second: Floats) -> float:
    overlap, rows = first @ second.T, first.shape[1]
    if not _is_real(overlap, rows):
        return 0.0
    left, _, right = np.linalg.svd(overlap)
    one, other = (left[:, 0] * rows**0.5) @ first, (right[0] * rows**0.5) @ second
    return lead(one, other, own_negentropy(one), own_negentropy(other), False)
