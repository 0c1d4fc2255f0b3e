"""Hidden factors that drive each other over time, and the sensors or scenes that show them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causal_tasks.graph import Edge, Graph
from causal_tasks.scm.simulate import Noise, draw_noise, draw_weights

SCENE_FACTORS = ("x", "y", "size", "hue", "background", "stretch")
SCENE_PIXELS = 32

_PERSISTENCE, _PULL = (0.5, 0.7), (0.4, 0.8)
_STEP_NOISE = 0.3
_WARM_UP = 100
_FRAMES_AT_ONCE = 2000
_RED_GREEN_BLUE = np.array([0, 4, 2], np.float32)


def random_dynamics(names: list[str], edges_each: float = 1.5, *, seed: int = 0) -> Graph:
    """Edges of lag 1: from each factor to itself, and between random pairs. They may loop."""
    rng = np.random.default_rng([seed, 6])
    pairs = [(cause, effect) for cause in names for effect in names if cause != effect]
    picks = rng.choice(len(pairs), min(round(len(names) * edges_each), len(pairs)), replace=False)
    arrows = [*(pairs[pick] for pick in picks), *zip(names, names, strict=True)]
    weights = [*draw_weights(len(picks), rng, _PULL), *rng.uniform(*_PERSISTENCE, len(names))]
    return Graph(
        names,
        (
            Edge(cause, effect, lag=1, weight=float(weight))
            for (cause, effect), weight in zip(arrows, weights, strict=True)
        ),
    )


def intervened_factors(
    dynamics: Graph, rows: int, *, rate: float = 0.15, noise: Noise = "gaussian", seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The factors at each step, and the targets: 1 where a factor was drawn afresh.

    A factor follows its own past in a straight line, and the tanh of its other causes. Each is
    intervened on at each step with the probability `rate`.
    """
    rng = np.random.default_rng([seed, 7])
    names, size = list(dynamics.variables), (_WARM_UP + rows, len(dynamics.variables))
    pull = np.zeros((len(names), len(names)))
    for edge in dynamics:
        pull[dynamics.index(edge.source), dynamics.index(edge.target)] = edge.weight
    persistence = pull.diagonal().copy()
    np.fill_diagonal(pull, 0)
    is_set = rng.random(size) < rate
    values = np.where(is_set, rng.standard_normal(size), _STEP_NOISE * draw_noise(noise, size, rng))
    for before, now, is_free in zip(values, values[1:], ~is_set[1:], strict=False):
        now += is_free * (persistence * before + np.tanh(before) @ pull)
    return (
        pd.DataFrame(values[_WARM_UP:], columns=names),
        pd.DataFrame(is_set[_WARM_UP:].astype(int), columns=names),
    )


def sensor_readings(
    factors: pd.DataFrame, sensors: int = 50, *, layers: int = 2, noise: float = 0.01, seed: int = 0
) -> pd.DataFrame:
    """Each sensor is a function of all the factors, through `layers` random layers of tanh.

    With no layers the mixing is linear. `noise` is a share of each sensor's deviation.
    """
    rng = np.random.default_rng([seed, 8])
    signals, width = _standardised(factors), max(sensors, 4 * factors.shape[1])
    for _ in range(layers):
        weights = rng.standard_normal((signals.shape[1], width)) / signals.shape[1] ** 0.5
        signals = np.tanh(signals @ weights + rng.normal(0, 0.3, width))
    readings = signals @ rng.standard_normal((signals.shape[1], sensors))
    readings = readings / readings.std(axis=0) + rng.normal(0, noise, readings.shape)
    return pd.DataFrame(readings, columns=[f"sensor{number}" for number in range(sensors)])


def scene_frames(factors: pd.DataFrame) -> NDArray[np.uint8]:
    """A coloured blob on a grey ground, with the shape (rows, 32, 32, 3).

    The columns are any of `SCENE_FACTORS`; the others stay at their middle.
    """
    shares = pd.DataFrame(0.5 + np.tanh(_standardised(factors) / 2) / 2, columns=factors.columns)
    settings = shares.reindex(columns=SCENE_FACTORS, fill_value=0.5).to_numpy(np.float32)
    parts = np.array_split(settings, -(-len(settings) // _FRAMES_AT_ONCE))
    return np.concatenate([_painted(*part.T[:, :, None, None]) for part in parts])


def _painted(*settings: NDArray[np.float32]) -> NDArray[np.uint8]:
    x, y, size, hue, background, stretch = settings
    centres = np.arange(SCENE_PIXELS, dtype=np.float32) + 0.5
    widening = 2 ** (stretch - 0.5)
    across, down = centres - (5 + 22 * x), centres[:, None] - (5 + 22 * y)
    distance = np.hypot(across / widening, down * widening)
    cover = np.clip(3 + 5 * size - distance, 0, 1)[..., None]
    # Four fifths of the colour wheel, so that its two ends look different.
    colour = np.clip(np.abs((4.8 * hue[..., None] + _RED_GREEN_BLUE) % 6 - 3) - 1, 0, 1)
    picture = cover * colour + (1 - cover) * 0.5 * background[..., None]
    frames: NDArray[np.uint8] = (255 * picture + 0.5).astype(np.uint8)
    return frames


def _standardised(factors: pd.DataFrame) -> NDArray[np.float64]:
    values = factors.to_numpy(float)
    scaled: NDArray[np.float64] = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    return scaled
