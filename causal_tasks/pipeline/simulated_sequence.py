"""The files of one simulated sequence: what is seen, the targets, and the truth behind them."""

from dataclasses import dataclass
from typing import Literal

from causal_tasks.pipeline.simulation import MAX_CELLS, check_size
from causal_tasks.representation.observations import Observed
from causal_tasks.representation.targets import MOST_TARGETS
from causal_tasks.scm import sequences
from causal_tasks.scm.simulate import Noise

_MOST_FRAMES, _MOST_SENSORS = 500_000, 5_000


@dataclass(frozen=True)
class SimulatedSequence:
    """The options of `causal simulate --sequence`."""

    kind: Literal["linear", "nonlinear", "scenes"]
    sensors: int
    variables: int
    edges_each: float
    rows: int
    noise: Noise
    seed: int

    @property
    def file_names(self) -> list[str]:
        seen = "frames.npy" if self.kind == "scenes" else "data.csv"
        return [seen, "targets.csv", "factors.csv", "truth.csv"]

    def tables(self) -> dict[str, Observed]:
        """The content of each file."""
        if self.kind == "scenes":
            check_size(self.rows, _MOST_FRAMES, "frames")
            names = list(sequences.SCENE_FACTORS)
        else:
            check_size(self.variables, MOST_TARGETS, "factors")
            check_size(self.sensors, _MOST_SENSORS, "sensors")
            check_size(self.rows * max(self.sensors, 4 * self.variables), MAX_CELLS, "cells")
            names = [f"factor{number}" for number in range(self.variables)]
        edges_each = min(len(names), self.edges_each)
        dynamics = sequences.random_dynamics(names, edges_each, seed=self.seed)
        factors, targets = sequences.intervened_factors(
            dynamics, self.rows, noise=self.noise, seed=self.seed
        )
        seen: Observed
        if self.kind == "scenes":
            seen = sequences.scene_frames(factors)
        else:
            layers = 0 if self.kind == "linear" else 2
            seen = sequences.sensor_readings(factors, self.sensors, layers=layers, seed=self.seed)
        truth = dynamics.edges()[["source", "target", "lag"]]
        return dict(zip(self.file_names, (seen, targets, factors, truth), strict=True))
