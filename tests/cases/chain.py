"""The chain a -> b -> c, which most cases disturb, and what each method should make of it."""

import numpy as np
import pytest

import causal_tasks as ct
from causal_tasks.scm.simulate import linear_data

SEEDS = range(2)
DIRECTED, OPEN = {"a -> b", "b -> c"}, {"a -- b", "b -- c"}
RIGHT = {
    **dict.fromkeys(["auto", "lingam", "cam", "anm", "equal-variance"], DIRECTED),
    **dict.fromkeys(["pc", "order", "continuous"], OPEN),
    "fci": {"a o-o b", "b o-o c"},
}
every_method = pytest.mark.parametrize("method", list(RIGHT))


def chain(seed=0, noise="uniform", rows=1000):
    return linear_data(ct.Graph.parse("a -> b -> c"), rows, noise=noise, seed=seed)


def with_gaps(data, share, seed=0):
    return data.mask(np.random.default_rng([seed, 9]).random(data.shape) < share)


def links(found):
    return {"".join(sorted(edge[:2])) for edge in found.graph}


def named_in(found, kind):
    return {name for note in found.notes if note.kind == kind for name in note.variables}
