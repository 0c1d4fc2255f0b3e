"""What every method is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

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

    def among(self, columns: Sequence[int]) -> "Problem":
        """The problem on these columns, which hold each one-hot group whole or not at all."""
        place = {column: at for at, column in enumerate(columns)}
        return replace(
            self,
            table=self.table.take_columns(columns),
            constraints=self.constraints.among(columns),
            one_hot=tuple(
                tuple(place[v] for v in group) for group in self.one_hot if group[0] in place
            ),
        )


Method = Callable[[Problem, Runner], Discovery]
