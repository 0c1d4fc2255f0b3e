"""What every method is given."""

from collections.abc import Callable
from dataclasses import dataclass

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.graph import Constraints
from causal_tasks.kernels import Ints
from causal_tasks.results import Discovery


@dataclass(frozen=True)
class Problem:
    """A checked table, the knowledge about its columns, and the settings that methods read."""

    table: Table
    constraints: Constraints
    alpha: float = 0.01
    test: str = "auto"
    seed: int = 0
    one_hot: tuple[tuple[int, ...], ...] = ()  # groups of columns, each marking one category
    lags: int | None = None  # the longest lag of a time series; None leaves it to the data
    steps: Ints | None = None  # a resample of a time series: the rows to explain from their past


Method = Callable[[Problem, Runner], Discovery]
