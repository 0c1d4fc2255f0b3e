"""The steps from one row to the next, and which of them are held out."""

from dataclasses import dataclass

import numpy as np

from causal_tasks.kernels import Bools, Ints

_HELD_SHARE = 0.1
# Neighbouring rows look alike, so they are held out together.
_BLOCK, _FEWEST_BLOCKS = 50, 100


@dataclass(frozen=True, eq=False)
class Steps:
    """Each step is named by the row that it reaches.

    Attributes
    ----------
    flags
        Shape (rows, targets): what was intervened on in reaching each row.
    sizes
        The dimensions of each target's factor. A code holds them in order, then spare ones.
    training, stopping, testing
        The steps that fit the model, that say when to stop and which restart is best, and that
        give the evidence.
    """

    flags: Bools
    sizes: tuple[int, ...]
    training: Ints
    stopping: Ints
    testing: Ints

    @property
    def every(self) -> Ints:
        return np.sort(np.concatenate([self.training, self.stopping, self.testing]))

    @property
    def owners(self) -> Ints:
        """The target of each dimension of the factors."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


def split(reached: Ints, flags: Bools, sizes: tuple[int, ...], seed: int) -> Steps:
    """Hold out two tenths of the steps, in blocks, so that each part has every kind of step."""
    length = int(np.clip(len(reached) // _FEWEST_BLOCKS, 1, _BLOCK))
    block = np.arange(len(reached)) // length
    # Blocks are dealt out in the order of the rarest kind of step that they hold.
    kinds = np.column_stack([flags[reached], ~flags[reached]])
    rarity = np.where(kinds, kinds.sum(axis=0) + np.linspace(0, 0.5, kinds.shape[1]), np.inf)
    rarest = np.minimum.reduceat(rarity.min(axis=1), np.arange(0, len(reached), length))
    shuffled = np.random.default_rng([seed, 0]).random(len(rarest))
    hands = round(1 / _HELD_SHARE)
    hand = (np.argsort(np.lexsort((shuffled, rarest))) % hands)[block]
    stops, tests = hand == hands - 1, hand == hands // 2 - 1
    return Steps(flags, sizes, reached[~stops & ~tests], reached[stops], reached[tests])
