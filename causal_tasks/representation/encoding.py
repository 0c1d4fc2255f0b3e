"""From components to a code: the factors, then what else carries over from step to step."""

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.kernels import Singles
from causal_tasks.representation.network import Network, apply, followed_by, least_squares, straight
from causal_tasks.representation.steps import Steps
from causal_tasks.representation.terms import terms_of
from causal_tasks.representation.unmixing import unmix

MOST_UNTOUCHED = 16
_FIRST_SPARE = 4
_BLUR = 0.5
# A signal's own past must explain this share of what the factors' past does not.
_CARRIED_OVER = 0.1
# An echo of the factors jumps when they are intervened on: by more than its variance, in all.
_MOST_JUMPS = 1.0


def straight_encoder(components: Singles, steps: Steps) -> Network:
    """For linear mixing. The second pass allows for factors that follow curves of the past."""
    factors = components @ unmix(components, components, steps)[:, : len(steps.owners)]
    curved = terms_of(factors, len(steps.training) // 4, products=False).values
    weights = unmix(components, np.hstack([components, curved]), steps)
    encoder = straight(weights[:, : len(steps.owners) + MOST_UNTOUCHED])
    return _without_idle(encoder, components, steps)


def network_encoder(
    components: Singles, steps: Steps, restarts: int, seed: int, runner: Runner
) -> Network:
    """For any mixing. Short trials first count the signals that no target touches.

    With no room of their own, those would take the factors' places. With too much room, the
    factors would spill over into it.
    """
    from causal_tasks.representation.contrast import train_encoder

    def trained(spare: int, *, is_trial: bool) -> Network:
        start = rough_encoder(components, steps, spare)
        count = 1 if is_trial else restarts
        encoder = train_encoder(components, steps, start, count, seed, runner, is_trial=is_trial)
        # The last layer has an exact solution.
        code = apply(encoder, components)
        curved = terms_of(code, len(steps.training) // 4, products=False).values
        return _without_idle(followed_by(encoder, unmix(code, curved, steps)), components, steps)

    most = min(MOST_UNTOUCHED, components.shape[1] - len(steps.owners))
    room = needed = 0
    while needed == room < most:
        room = min(most, 2 * room or _FIRST_SPARE)
        needed = len(trained(room, is_trial=True)[0][1]) - len(steps.owners)
    return trained(needed, is_trial=False)


def rough_encoder(components: Singles, steps: Steps, spare: int = 0) -> Network:
    """A straight map that is deaf to weak components, where curved mixing hides rare spikes."""
    blurred = components + np.random.default_rng(0).normal(0, _BLUR, components.shape)
    weights = unmix(blurred.astype(np.float32), components, steps)[:, : len(steps.owners) + spare]
    return _standardised(straight(weights), components)


def _without_idle(encoder: Network, components: Singles, steps: Steps) -> Network:
    """Drop the spare dimensions that are noise, or only echo the factors."""
    encoder, named, at = _standardised(encoder, components), len(steps.owners), steps.every
    factors, spare = np.hsplit(apply(encoder, components), [named])
    terms = terms_of(factors, len(at)).values
    without, surprise = (
        spare[at] - apply(least_squares(past[at - 1], spare[at]), past[at - 1])
        for past in (terms, np.hstack([terms, spare]))
    )
    carried = 1 - surprise.var(axis=0) / without.var(axis=0) - 3 * (spare.shape[1] + 3) / len(at)
    ((extra, _),) = least_squares(steps.flags[at], surprise**2)
    jumps = extra.sum(axis=0) / without.var(axis=0)
    is_kept = np.r_[np.ones(named, bool), (carried > _CARRIED_OVER) & (jumps < _MOST_JUMPS)]
    return followed_by(encoder, np.eye(len(is_kept))[:, is_kept])


def _standardised(encoder: Network, components: Singles) -> Network:
    code = apply(encoder, components)
    scale = 1 / np.nanstd(code, axis=0, dtype=float)
    return followed_by(encoder, np.diag(scale), -np.nanmean(code, axis=0, dtype=float) * scale)
