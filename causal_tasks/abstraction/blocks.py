"""Solving a problem block by block, and merging the blocks that the data contradict."""

from collections.abc import Sequence

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data.moments import moments_of
from causal_tasks.discovery.linear.direct_order import direct_order
from causal_tasks.discovery.linear.fit import LinearFit, fit_linear
from causal_tasks.discovery.orders.linear_score import LinearScore
from causal_tasks.discovery.orders.pruning import prune, whitener
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Floats, Ints

_MOST_REPAIRS = 3


def solve_blocks(
    score: LinearScore,
    blocks: Sequence[Ints],
    constraints: Constraints,
    alpha: float,
    runner: Runner,
) -> LinearFit:
    """Order each block on its residuals given the earlier ones; those runs are batches.

    A variable in the wrong block leaves dependent noises across an edge between two blocks.
    Those two and all between them are then solved as one, in the end as the whole table.
    """
    if constraints:
        blocks = _merged(blocks, np.argwhere(constraints.precedence())[:, ::-1])
    solved: dict[frozenset[int], Ints] = {}
    for repair in range(_MOST_REPAIRS + 1):
        fresh = [number for number, block in enumerate(blocks) if frozenset(block) not in solved]
        orders = _order_within(score, blocks, fresh, constraints, runner)
        solved.update((frozenset(order), order) for order in orders)
        order = np.concatenate([solved[frozenset(block)] for block in blocks])
        fit = fit_linear(score, prune(score, order, runner), alpha)
        larger = _merged(blocks, fit.arrows[fit.dependent])
        if len(larger) == len(blocks):
            break
        blocks = larger if repair + 1 < _MOST_REPAIRS else [order]
    return fit


def _merged(blocks: Sequence[Ints], pairs: Ints) -> list[Ints]:
    """Join the run of blocks from each pair's first variable on to its second, if that is later."""
    sizes = list(map(len, blocks))
    members = np.concatenate(blocks)
    block_of = np.repeat(np.arange(len(blocks)), sizes)[np.argsort(members)]
    reach = np.arange(len(blocks))
    np.maximum.at(reach, block_of[pairs[:, 0]], block_of[pairs[:, 1]])
    is_last = np.maximum.accumulate(reach) == np.arange(len(blocks))
    return np.split(members, np.cumsum(sizes)[is_last][:-1])


def _order_within(
    score: LinearScore,
    blocks: Sequence[Ints],
    numbers: list[int],
    constraints: Constraints,
    runner: Runner,
) -> list[Ints]:
    members = np.concatenate(blocks)
    inverse = whitener(score.correlation, members)
    stops = np.cumsum(list(map(len, blocks)))
    chosen = [blocks[number] for number in numbers]
    ends = np.cumsum(list(map(len, chosen)))
    mixing = np.zeros((ends[-1], len(members)))
    for block, stop, end in zip(chosen, stops[numbers], ends, strict=True):
        rows = inverse[stop - len(block) : stop, :stop]
        # Undoing the whitening inside the block leaves the regression on the earlier ones.
        mixing[end - len(block) : end, members[:stop]] = np.linalg.solve(
            rows[:, -len(block) :], rows
        )
    residuals = np.split(mixing @ score.standardised, ends[:-1])
    batches = [
        (values, constraints.among(block.tolist()))
        for values, block in zip(residuals, chosen, strict=True)
    ]
    seconds = 5e-10 * score.standardised.shape[1] * sum(len(block) ** 2.5 for block in chosen)
    orders = runner.map(_order_block, None, batches, label="Solving clusters", seconds=seconds)
    return [block[order] for block, order in zip(chosen, orders, strict=True)]


def _order_block(_: None, batch: tuple[Floats, Constraints]) -> Ints:
    residuals, constraints = batch
    moments = moments_of(residuals)
    standardised = residuals / np.where(moments.deviation > 0, moments.deviation, 1.0)[:, None]
    return direct_order(standardised, moments.correlation, constraints, Runner())
