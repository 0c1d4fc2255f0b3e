"""Sequences with known factors, drawn by code that the product does not share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

NAMES = ["heat", "flow", "load"]
# [i, j] is the weight of i on j at the next step.
WEIGHTS = np.array([[0.7, 0.5, 0.0], [0.0, 0.6, -0.4], [0.0, 0.0, 0.5]])
EDGES = {(NAMES[i], NAMES[j]) for i, j in np.argwhere(WEIGHTS)}


class Drawn(NamedTuple):
    sensors: pd.DataFrame
    targets: pd.DataFrame
    truth: pd.DataFrame


def draw(rows=3000, *, weights=WEIGHTS, flags=None, kind="reset", at_once=0.0, seed=0):
    """Factors past the third are called extra0 and so on. `flags` has a column for each factor."""
    rng, size = np.random.default_rng(seed), len(weights)
    flags = rng.random((rows, size)) < 0.2 if flags is None else flags
    values = np.zeros((rows, size))
    for row in range(1, rows):
        free = values[row - 1] @ weights + rng.normal(0, 0.3, size)
        forced = {"reset": rng.normal(size=size), "shift": free + 1, "constant": 1.0}[kind]
        values[row] = np.where(flags[row], forced, free)
        values[row, 1] += at_once * values[row, 0] * (not flags[row, 1])
    names = [*NAMES, *(f"extra{at}" for at in range(size - 3))]
    sensors = pd.DataFrame(values @ rng.normal(size=(size, 12))).add_prefix("s")
    targets = pd.DataFrame(flags[:, :3].astype(int), columns=NAMES)
    return Drawn(sensors, targets, pd.DataFrame(values, columns=names))


def worst_match(hidden, truth, method="pearson"):
    return hidden.factors.corrwith(truth[NAMES], method=method).abs().min()


def edges_of(hidden):
    return {edge[:2] for edge in hidden.graph}


def doubts_of(hidden):
    return [note for note in hidden.notes if note.is_doubt]
