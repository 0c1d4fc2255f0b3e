"""The distributions of a model's noises."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real

import numpy as np

from causal_tasks.errors import InputError
from causal_tasks.kernels import Floats, Ints


@dataclass(frozen=True)
class Normal:
    mean: float = 0.0
    deviation: float = 1.0

    def __post_init__(self) -> None:
        if not (isfinite(self.mean + self.deviation) and self.deviation > 0):
            raise InputError(f"{self} needs a finite mean and a positive deviation.")

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return rng.normal(self.mean, self.deviation, rows)

    def log_density(self, values: Floats) -> Floats:
        scaled = (values - self.mean) / self.deviation
        return np.asarray(-0.5 * scaled**2 - np.log(self.deviation * (2 * np.pi) ** 0.5))

    def bounds(self) -> tuple[float, float]:
        return self.mean - 100 * self.deviation, self.mean + 100 * self.deviation


@dataclass(frozen=True)
class Uniform:
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        if not (isfinite(self.high - self.low) and self.low < self.high):
            raise InputError(f"{self} needs finite ends, the lower one first.")

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return rng.uniform(self.low, self.high, rows)

    def log_density(self, values: Floats) -> Floats:
        inside = (self.low <= values) & (values <= self.high)
        return np.where(inside, -np.log(self.high - self.low), -np.inf)

    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class Empirical:
    """Equally likely values that stand for a continuous distribution, such as residuals."""

    values: tuple[float, ...]

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return rng.choice(np.array(self.values), rows)

    def log_density(self, values: Floats) -> Floats:
        """A kernel estimate, tabulated around the values and falling off steadily beyond."""
        points = np.array(self.values)
        spread = float(np.ptp(np.quantile(points, [0.25, 0.75])) / 1.35 or points.std() or 1e-12)
        width = 0.5 * spread * len(points) ** -0.2
        even = np.linspace(points.min() - 3 * width, points.max() + 3 * width, 512)
        grid = np.union1d(even, points)
        exponents = -0.5 * ((grid[:, None] - points) / width) ** 2
        logs = np.logaddexp.reduce(exponents, axis=1) - np.log(len(points) * width)
        beyond = abs(values - values.clip(grid[0], grid[-1]))
        return np.asarray(np.interp(values, grid, logs) - 3 * beyond / width)

    def bounds(self) -> tuple[float, float]:
        return min(self.values), max(self.values)


@dataclass(frozen=True)
class Discrete:
    values: tuple[float, ...]
    probabilities: tuple[float, ...]

    def __post_init__(self) -> None:
        numbers = (*self.values, *self.probabilities)
        if not all(isinstance(each, Real | np.bool_) and isfinite(each) for each in numbers):
            raise InputError(
                f"{self} needs finite numbers. For states with names, write {{state: probability}}."
            )
        if len(self.values) != len(self.probabilities):
            raise InputError(f"{self} needs one probability for each value.")
        require_probabilities(np.array(self.probabilities, float), str(self))

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return rng.choice(np.array(self.values, float), rows, p=self.probabilities)


class Bernoulli(Discrete):
    """1 with the given probability, else 0."""

    def __init__(self, probability: float) -> None:
        super().__init__((0, 1), (1 - probability, probability))


Noise = Normal | Uniform | Empirical | Discrete


def require_probabilities(table: Floats, owner: str) -> None:
    if not ((table >= 0).all() and (abs(table.sum(axis=-1) - 1) < 1e-8).all()):
        raise InputError(f"The probabilities of {owner} must be 0 or more and add up to 1.")


def choose(weights: Floats, rng: np.random.Generator) -> Ints:
    """A column for each row, drawn in proportion to its weight."""
    totals = weights.cumsum(axis=1)
    return np.asarray((totals[:, :-1] <= rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1))
