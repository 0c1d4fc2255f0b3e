"""How a variable follows from its parents and its noise."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from causal_tasks.kernels import Floats
from causal_tasks.scm.noise import Empirical, Normal
from causal_tasks.scm.terms import Term, Values, design, softmax
from causal_tasks.scm.variable import Variable

MOST_CELLS = 2_000_000


@dataclass(frozen=True)
class Gaussian:
    """A variable is normal around `intercept` plus the weighted sum of its parents."""

    intercept: float
    weights: dict[str, float]
    deviation: float


@dataclass(frozen=True, eq=False)
class Mechanism(ABC):
    """Arrays hold one entry per row, in the coding of `Variable`."""

    variable: Variable
    parents: tuple[Variable, ...]

    @abstractmethod
    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        """Noise from its prior."""

    @abstractmethod
    def apply(self, values: Values, noise: Floats) -> Floats:
        """The variable, from its parents and its noise."""

    @abstractmethod
    def abduce(self, values: Values, seen: Floats, rng: np.random.Generator) -> Floats:
        """Noise from its posterior, or NaN where none explains what was seen."""

    @abstractmethod
    def log_likelihood(self, values: Values, seen: Floats) -> Floats:
        """Up to a constant."""

    @property
    def has_exact_likelihood(self) -> bool:
        """If not, it is a random estimate, and a zero does not show that a row is impossible."""
        return True

    @property
    def table(self) -> Floats | None:
        """Probabilities with an axis per parent and a last one for the variable, if discrete."""
        return None

    @property
    def gaussian(self) -> Gaussian | None:
        return None

    @property
    def assumption(self) -> str:
        """What a counterfactual takes on trust, with {} for the variables."""
        return "The model's equations are the true ones for {}."

    def contexts(self) -> tuple[tuple[int, ...], Values] | None:
        """The shape of the parents' states and every combination, if they can be listed."""
        shape = tuple(len(parent.states or ()) for parent in self.parents)
        if not 0 < prod(shape) * len(self.variable.states or "1") <= MOST_CELLS:
            return None
        grid = np.indices(shape, dtype=float).reshape(len(shape), prod(shape))
        return shape, {parent.name: row for parent, row in zip(self.parents, grid, strict=True)}


@dataclass(frozen=True, eq=False)
class Additive(Mechanism):
    """A function of the parents, plus noise."""

    terms: tuple[Term, ...]
    weights: Floats
    noise: Normal | Empirical

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return self.noise.draw(rows, rng)

    def apply(self, values: Values, noise: Floats) -> Floats:
        return self._add_mean(noise, values, 1)

    def abduce(self, values: Values, seen: Floats, rng: np.random.Generator) -> Floats:
        return self._add_mean(seen, values, -1)

    def log_likelihood(self, values: Values, seen: Floats) -> Floats:
        return self.noise.log_density(self._add_mean(seen, values, -1))

    @property
    def gaussian(self) -> Gaussian | None:
        if self.line is None or not isinstance(self.noise, Normal):
            return None
        return Gaussian(self.line[0] + self.noise.mean, self.line[1], self.noise.deviation)

    @cached_property
    def line(self) -> tuple[float, dict[str, float]] | None:
        """The intercept and slopes, if the function is linear."""
        lines = [term[0] for term in self.terms if len(term) == 1 and len(term[0].knots) == 2]
        if len(lines) < len(self.terms):
            return None
        slopes = {
            line.parent: float(weight / (line.knots[1] - line.knots[0]))
            for line, weight in zip(lines, self.weights[1:], strict=True)
        }
        offset = sum(slopes[line.parent] * line.knots[0] for line in lines)
        return float(self.weights[0] - offset), slopes

    @property
    def assumption(self) -> str:
        return "For {}, each row's noise adds the same amount whatever the causes are."

    def _add_mean(self, start: Floats, values: Values, sign: int) -> Floats:
        if self.line is None:
            return start + sign * self.weights @ design(self.terms, values, len(start))
        from scipy.linalg.blas import daxpy  # adds in place, which halves the memory traffic

        total = start + sign * self.line[0]
        for parent, slope in self.line[1].items() if len(start) else ():
            total = daxpy(values[parent], total, a=sign * slope)
        return total


@dataclass(frozen=True, eq=False)
class Categorical(Mechanism):
    """The states race: each has an exponential noise, and the least noise / probability wins.

    This is the Gumbel-max model (Oberst and Sontag, 2019). The order of the states plays no part.
    """

    @abstractmethod
    def probabilities(self, values: Values, rows: int) -> Floats:
        """Shape (rows, states)."""

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return rng.standard_exponential((rows, len(self.variable.states or ())))

    def apply(self, values: Values, noise: Floats) -> Floats:
        speeds = self.probabilities(values, len(noise)) / noise
        return np.asarray(speeds.argmax(axis=1), float)

    def abduce(self, values: Values, seen: Floats, rng: np.random.Generator) -> Floats:
        chances = self.probabilities(values, len(seen))
        winners = np.arange(len(seen)), seen.astype(int)
        # The winning time is exponential, and the losers, having no memory, start afresh from it.
        noise = self.draw(len(seen), rng)
        noise[winners] = 0
        noise += chances * rng.standard_exponential((len(seen), 1))
        noise[chances[winners] == 0] = np.nan
        return noise

    def log_likelihood(self, values: Values, seen: Floats) -> Floats:
        chances = self.probabilities(values, len(seen))
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(chances[np.arange(len(seen)), seen.astype(int)]))

    @cached_property
    def table(self) -> Floats | None:
        if (contexts := self.contexts()) is None:
            return None
        shape, values = contexts
        return self.probabilities(values, prod(shape)).reshape(*shape, -1)

    @property
    def assumption(self) -> str:
        return (
            "For {}, a row changes state only to one whose odds against its own have risen "
            "(Gumbel-max noise; with two states, monotonicity). Data cannot check this."
        )


@dataclass(frozen=True, eq=False)
class Tabular(Categorical):
    """`cells` is the table. `guessed` lists the flat positions of contexts that no row had."""

    cells: Floats
    guessed: tuple[int, ...] = ()

    @cached_property
    def with_and_without_guesses(self) -> Floats:
        both = np.array([self.cells, self.cells])
        both.reshape(2, -1, self.cells.shape[-1])[1, list(self.guessed)] = 0
        return both

    def probabilities(self, values: Values, rows: int) -> Floats:
        context = tuple(values[parent.name].astype(int) for parent in self.parents)
        return np.broadcast_to(self.cells[context], (rows, self.cells.shape[-1]))


@dataclass(frozen=True, eq=False)
class Logistic(Categorical):
    """`weights` has shape (features, states)."""

    terms: tuple[Term, ...]
    weights: Floats

    def probabilities(self, values: Values, rows: int) -> Floats:
        return softmax(design(self.terms, values, rows).T @ self.weights)


@dataclass(frozen=True, eq=False)
class Constant(Mechanism):
    """A hard intervention."""

    value: float

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return np.zeros(rows)

    def apply(self, values: Values, noise: Floats) -> Floats:
        return np.full(len(noise), self.value)

    def abduce(self, values: Values, seen: Floats, rng: np.random.Generator) -> Floats:
        return np.where(seen == self.value, 0.0, np.nan)

    def log_likelihood(self, values: Values, seen: Floats) -> Floats:
        return np.where(seen == self.value, 0.0, -np.inf)

    @property
    def table(self) -> Floats | None:
        states = self.variable.states
        return np.asarray(np.arange(len(states)) == self.value, float) if states else None

    @property
    def gaussian(self) -> Gaussian | None:
        return None if self.variable.states else Gaussian(self.value, {}, 0.0)


@dataclass(frozen=True, eq=False)
class Shifted(Mechanism):
    """A soft intervention that adds to what `base` gives."""

    base: Mechanism
    by: float

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        return self.base.draw(rows, rng)

    def apply(self, values: Values, noise: Floats) -> Floats:
        return self.base.apply(values, noise) + self.by

    def abduce(self, values: Values, seen: Floats, rng: np.random.Generator) -> Floats:
        return self.base.abduce(values, seen - self.by, rng)

    def log_likelihood(self, values: Values, seen: Floats) -> Floats:
        return self.base.log_likelihood(values, seen - self.by)

    @property
    def gaussian(self) -> Gaussian | None:
        base = self.base.gaussian
        return base and Gaussian(base.intercept + self.by, base.weights, base.deviation)
