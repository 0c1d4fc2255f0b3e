"""The typed table that every method reads."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causal_tasks.data.moments import Moments, moments_of
from causal_tasks.data.tally import Tally
from causal_tasks.errors import InputError, listed
from causal_tasks.kernels import Bools, Floats, Ints

State = str | int | float | bool


@dataclass(frozen=True, eq=False)
class Whole:
    """All the rows of a table that was too large to load.

    `moments` are those of the complete rows, or None unless nearly every row is complete.
    """

    rows: int
    tallies: tuple[Tally, ...]
    moments: Moments | None

    def take(self, columns: Sequence[int]) -> "Whole":
        tallies = tuple(self.tallies[column] for column in columns)
        return Whole(self.rows, tallies, self.moments and self.moments.take(columns))


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, each continuous or categorical.

    Attributes
    ----------
    values
        Shape (variables, rows), C-contiguous, never written to: it may be the user's own memory.
        A categorical cell holds the number of its state; a missing cell is NaN.
    states
        Per column, its sorted states as the user wrote them, or None if it is continuous.
    whole
        Set if the table is a sample. All else here, `rows` and `moments` too, describes the
        sample, so a method that needs rows treats it as any other table.
    newest_first
        Whether the source's dates fall from row to row. The rows stay as they were stored.
    drawn
        Set if gaps were filled: which cells of `values` come from a model, not from the user.
    """

    names: tuple[str, ...]
    values: Floats
    states: tuple[tuple[State, ...] | None, ...]
    whole: Whole | None = None
    newest_first: bool = False
    drawn: Bools | None = None

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])

    @property
    def categorical(self) -> list[str]:
        return [name for name, states in zip(self.names, self.states, strict=True) if states]

    @property
    def continuous(self) -> list[str]:
        return [name for name, states in zip(self.names, self.states, strict=True) if not states]

    @property
    def many_valued(self) -> list[str]:
        """The categories of three or more states, whose codes mean nothing as numbers."""
        pairs = zip(self.names, self.states, strict=True)
        return [name for name, states in pairs if states and len(states) > 2]

    def require_numbers(self, user: str, *, remedy: str) -> None:
        """Refuse, on behalf of a method or test, categories that cannot be read as 0 and 1."""
        if self.many_valued:
            raise InputError(
                f"{user} needs numbers, but there are categories in {listed(self.many_valued)}. "
                f"{remedy}, leave them out, or name them as continuous if they are amounts."
            )

    def standardised(self) -> Floats:
        """A copy of the values with mean 0 and variance 1, or all 0 in a constant column."""
        values = self.values - self.moments.mean[:, None]
        values /= np.where(self.moments.deviation > 0, self.moments.deviation, np.inf)[:, None]
        return values

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values.sum()))

    @cached_property
    def moments(self) -> Moments:
        """Means, deviations and correlations. Only for a table without missing cells."""
        return moments_of(self.values)

    @property
    def fullest_moments(self) -> Moments:
        """`moments`, but over every row even if the table is a sample."""
        return (self.whole and self.whole.moments) or self.moments

    def take_rows(self, rows: Ints) -> "Table":
        drawn = None if self.drawn is None else self.drawn.take(rows, axis=1)
        return Table(self.names, self.values.take(rows, axis=1), self.states, drawn=drawn)

    def take_columns(self, columns: Sequence[int]) -> "Table":
        """Those columns, with their share of the moments if these are already known."""
        taken = Table(
            tuple(self.names[column] for column in columns),
            self.values[list(columns)],
            tuple(self.states[column] for column in columns),
            self.whole and self.whole.take(columns),
            self.newest_first,
            None if self.drawn is None else self.drawn[list(columns)],
        )
        if "moments" in vars(self):
            vars(taken)["moments"] = self.moments.take(columns)
        return taken

    def observed(self) -> "Table":
        """The table with its drawn cells missing again."""
        if self.drawn is None:
            return self
        return Table(self.names, np.where(self.drawn, np.nan, self.values), self.states)

    def complete_rows(self) -> "Table":
        """The rows that have no missing cell."""
        if not self.has_missing:
            return self
        return self.take_rows(np.flatnonzero(~np.isnan(self.values).any(axis=0)))


def rows_by_test(table: Table) -> str:
    """What tests of a few columns at a time make of a table with missing cells, in words."""
    present = np.count_nonzero(~np.isnan(table.values), axis=1)
    return (
        f"Each test used those of the {table.rows:,} rows that have values in its own columns. "
        f"The emptiest column, {table.names[present.argmin()]!r}, has {present.min():,}."
    )


def fingerprint(table: Table) -> str:
    """A hash of the names, states and cells, whichever file or frame they came from."""
    digest = hashlib.sha256(repr((table.names, table.states)).encode())
    if table.newest_first:
        digest.update(b"newest first")
    if table.whole is None:
        digest.update(np.ascontiguousarray(table.values).data)
    else:
        checksums = [tally.checksum for tally in table.whole.tallies]
        digest.update(repr((table.whole.rows, checksums)).encode())
    return digest.hexdigest()
