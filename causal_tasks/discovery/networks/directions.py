"""Which arrows of a DAG of networks the data speak for."""

from collections.abc import Iterator

import numpy as np

from causal_tasks.discovery.curves.direction import is_clear
from causal_tasks.discovery.networks.fit import Fits
from causal_tasks.discovery.networks.search import Parents
from causal_tasks.graph import Basis
from causal_tasks.graph.knowledge import Arrow
from causal_tasks.graph.pattern import unshielded_colliders

# In held-out fit, about what a test at the level 0.1 asks for.
_INFORMATIVE = 1.0


def basis_of(arrow: Arrow, fits: Fits, parents: Parents, alpha: float) -> Basis | None:
    """Why the arrow fits clearly better than its reverse, if it does."""
    cause, effect = arrow
    # With the parents of both ends as inputs, a linear Gaussian edge is a tie.
    given = (parents[cause] | parents[effect]) - {cause}
    forward = fits(cause, given), fits(effect, given | {cause})
    backward = fits(effect, given), fits(cause, given | {effect})
    gain = sum(fit.cost for fit in backward) - sum(fit.cost for fit in forward)
    by_row = np.sum([fit.noise**2 for fit in backward], axis=0)
    by_row -= sum(fit.noise**2 for fit in forward)
    if not is_clear(gain, by_row, alpha):
        return None
    return "nonlinear" if any(fit.is_curved for fit in forward) else "non-gaussian"


def weak_colliders(fits: Fits, parents: Parents) -> Iterator[tuple[int, int, int]]:
    """Those where neither cause helps to predict the other, given their effect."""

    def helps(other: int, cause: int, effect: int) -> bool:
        given = parents[cause] | {effect}
        return fits(cause, given | {other}).cost < fits(cause, given).cost - _INFORMATIVE

    for a, effect, b in unshielded_colliders(parents):
        if not (helps(a, b, effect) or helps(b, a, effect)):
            yield a, effect, b
