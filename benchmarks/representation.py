"""Hidden factors from 50,000 steps, on two cores, beside PCA and FastICA."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.stats import ortho_group, spearmanr
from sklearn.decomposition import PCA, FastICA

import causal_tasks as ct
from benchmarks.harness import main, use_cores
from causal_tasks.scm import sequences

STEPS = 50_000
Rows = Iterator[dict[str, Any]]


def sensors(seed: int) -> Rows:
    """Two layers of tanh and 1% of noise. Each seed has one factor more."""
    for count in range(6, 11):
        names = [f"z{number}" for number in range(count)]
        yield _measured(names, seed + count, sequences.sensor_readings)


def kinks(seed: int) -> Rows:
    """Three layers of leaky ReLU, which the simulator does not make."""
    for count in (6, 8, 10):
        yield _measured([f"z{number}" for number in range(count)], seed + count, _kinked)


def scenes(seed: int) -> Rows:
    for each in range(seed, seed + 5):
        names = list(sequences.SCENE_FACTORS)
        yield _measured(names, each, lambda factors, seed: sequences.scene_frames(factors))


def _kinked(factors: pd.DataFrame, seed: int) -> pd.DataFrame:
    rng, signals = np.random.default_rng(seed), factors.to_numpy()
    for _ in range(3):
        signals = (signals - signals.mean(axis=0)) / signals.std(axis=0)
        signals = signals @ ortho_group.rvs(factors.shape[1], random_state=rng)
        signals = np.maximum(signals, 0.3 * signals)
    return pd.DataFrame(signals @ rng.standard_normal((factors.shape[1], 50)))


def _measured(names: list[str], seed: int, observe: Any) -> dict[str, Any]:
    use_cores(2)
    dynamics = sequences.random_dynamics(names, seed=seed)
    truth, targets = sequences.intervened_factors(dynamics, STEPS, seed=seed)
    observations = observe(truth, seed=seed)
    start = perf_counter()
    hidden = ct.represent(observations, targets)
    seconds = perf_counter() - start
    row = {
        "factors": len(names),
        "seconds": seconds,
        "lowest Spearman": hidden.factors.corrwith(truth, method="spearman").abs().min(),
        "mean R2": (hidden.factors.corrwith(truth) ** 2).mean(),
        "F1": ct.compare(_between(hidden.graph), _between(dynamics)).directed.f1,
        "doubts": sum(note.is_doubt for note in hidden.notes),
        "untouched": hidden.untouched.shape[1],
    }
    flat = np.asarray(observations, np.float32).reshape(STEPS, -1)
    components = PCA(len(names), svd_solver="randomized", random_state=0).fit_transform(flat)
    independent = FastICA(random_state=0, max_iter=1000).fit_transform(components)
    for name, found in (("PCA", components), ("FastICA", independent)):
        ranks = np.abs(spearmanr(found, truth)[0][: len(names), len(names) :])
        pairs = linear_sum_assignment(ranks, maximize=True)
        lines = np.corrcoef(found.T, truth.T)[: len(names), len(names) :]
        row[f"{name}: lowest, mean R2"] = (
            f"{ranks[pairs].min():.2f}, {np.mean(lines[pairs] ** 2):.2f}"
        )
    return row


def _between(graph: ct.Graph) -> ct.Graph:
    """A factor's edge to itself is too easy to count."""
    return ct.Graph(graph.variables, (edge for edge in graph if edge.source != edge.target))


if __name__ == "__main__":
    main({"sensors": sensors, "kinks": kinks, "scenes": scenes})
