"""The first pass over a large table: an even sample, and the rows that decide its types."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from causal_tasks.data.coding import read_amounts
from causal_tasks.data.limits import MAX_STATES
from causal_tasks.data.numeric import SENTINELS
from causal_tasks.data.spelling import looks_numeric
from causal_tasks.errors import InputError
from causal_tasks.kernels import Floats, Ints, kernel

# More than any category has, with room for marks of missing cells.
MOST_LABELS = MAX_STATES + 50


@dataclass(frozen=True)
class Draw:
    """One row at random from each of `size` equal stretches of the table.

    It depends on the seed and the rows' numbers alone, never on how the table is partitioned.
    """

    rows: int
    size: int
    seed: int

    def between(self, start: int, stop: int) -> Ints:
        """The numbers of the drawn rows in a range."""
        last = min(stop * self.size // self.rows + 2, self.size)
        stretches = np.arange(start * self.size // self.rows, last + 1)
        edges = stretches * self.rows // self.size
        drawn: Ints = edges[:-1] + self.lots(stretches[:-1]) % np.diff(edges)
        return drawn[(drawn >= start) & (drawn < stop)]

    def lots(self, numbers: Ints) -> Ints:
        """A random non-negative number for each of these, the same on every machine."""
        salt = np.random.SeedSequence(self.seed).generate_state(1, np.uint64)
        return (pd.util.hash_array(numbers.astype(np.uint64) ^ salt) >> 1).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows under their numbers in the whole table.

    The `witnesses` show each column's extremes, marks for missing and first distinct values,
    so with them the drawn rows are typed as the whole table would be.
    """

    drawn: list[pd.DataFrame]
    witnesses: pd.DataFrame

    @classmethod
    def of(cls, draw: Draw, chunk: pd.DataFrame) -> "Sample":
        start = int(chunk.index[0])
        return cls([chunk.take(draw.between(start, start + len(chunk)) - start)], _witnesses(chunk))

    def merge(self, later: "Sample") -> "Sample":
        witnesses = _witnesses(_stack([self.witnesses, later.witnesses]))
        return Sample(self.drawn + later.drawn, witnesses)

    def frame(self) -> pd.DataFrame:
        """The drawn rows and the witnesses, each once and in the table's order."""
        rows = _stack([*self.drawn, self.witnesses])
        return rows.take(np.unique(rows.index, return_index=True)[1])


def _stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Pandas would forget that a column is a category, where the parts differ in their states."""
    stacked = pd.concat([frame for frame in frames if len(frame)] or frames)
    types = frames[0].dtypes.items()
    declared = {name: "category" for name, kind in types if isinstance(kind, pd.CategoricalDtype)}
    return stacked.astype(declared) if declared else stacked


def _witnesses(frame: pd.DataFrame) -> pd.DataFrame:
    places = [found for _, cells in frame.items() for found in _telling_places(cells)]
    return frame.take(np.unique(np.concatenate([[0], *places])))


def _telling_places(cells: "pd.Series[Any]") -> Iterator[Ints]:
    with suppress(TypeError, pa.ArrowNotImplementedError):  # lists and records are no variables
        firsts = np.flatnonzero(~cells.iloc[: 2 * MOST_LABELS].duplicated())
        if len(firsts) < MOST_LABELS:
            firsts = np.flatnonzero(~cells.duplicated())
        yield firsts[:MOST_LABELS]
    if cells.dtype.kind in "iuf":
        yield _extremes(np.array(cells.to_numpy(float, na_value=np.nan)), SENTINELS)
    elif cells.dtype.kind == "O" and _spells_numbers(cells):
        # A fault in the text is reported by the second pass, which knows the column's type.
        with suppress(InputError):
            numbers = np.empty(len(cells))
            read_amounts(cells, numbers, None)
            yield _extremes(numbers, SENTINELS)


def _spells_numbers(cells: "pd.Series[Any]") -> bool:
    head = cells.iloc[:MOST_LABELS].dropna().iloc[:20]
    return 2 * sum(bool(looks_numeric(str(cell))) for cell in head) > len(head)


@kernel
def _extremes(column: Floats, sentinels: Floats) -> Ints:
    """The places of each possible mark for missing, and of the extremes of the other cells."""
    places = np.zeros(len(sentinels) + 2, np.int64)
    low, high = np.inf, -np.inf
    for row in range(len(column)):
        cell = column[row]
        if cell < low or cell > high:
            for mark in range(len(sentinels)):
                if cell == sentinels[mark]:
                    places[mark] = row
                    break
            else:
                if cell < low:
                    low, places[-2] = cell, row
                if cell > high:
                    high, places[-1] = cell, row
    return places
