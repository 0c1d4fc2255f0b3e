"""How a column was typed on a sample, in a form that workers apply to all its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causal_tasks.data.loading import copy_numbers
from causal_tasks.data.text import read_column
from causal_tasks.errors import InputError
from causal_tasks.kernels import Floats


@dataclass(frozen=True, eq=False)
class Coding:
    """A category has `codes` for its labels. A continuous column has `blanks`, such as -9999."""

    name: str
    codes: dict[Any, float] | None = None
    blanks: tuple[float, ...] = ()
    unit: str = ""
    decimal: str | None = None

    @classmethod
    def learn(
        cls, cells: "pd.Series[Any]", typed: Floats, decimal: str | None, *, is_category: bool
    ) -> "Coding":
        """From the same cells before and after typing."""
        name = str(cells.name)
        if is_category:
            firsts = np.flatnonzero(~cells.duplicated() & cells.notna())
            return cls(name, dict(zip(cells.iloc[firsts], typed[firsts].tolist(), strict=True)))
        numbers = np.empty(len(cells))
        unit = read_amounts(cells, numbers, decimal)
        blanks = np.unique(numbers[np.isnan(typed) & ~np.isnan(numbers)])
        return cls(name, None, tuple(blanks.tolist()), unit, decimal)

    def apply(self, cells: "pd.Series[Any]", out: Floats) -> None:
        if self.codes is not None:
            places, labels = cells.factorize()
            if not self.codes.keys() >= set(labels):
                raise OSError(f"column {self.name!r} changed while it was being read")
            out[:] = np.array([*(self.codes[label] for label in labels), np.nan])[places]
            return
        try:
            unit = read_amounts(cells, out, self.decimal)
        except InputError as error:
            raise InputError(f"Counting from row {cells.index[0] + 1:,}: {error}") from None
        if unit and unit != self.unit:
            raise InputError(f"Column {self.name!r} changes its unit to {unit!r}. Use one unit.")
        out[np.isinf(out)] = np.nan
        for blank in self.blanks:
            out[out == blank] = np.nan


def read_amounts(cells: "pd.Series[Any]", out: Floats, decimal: str | None) -> str:
    """Fill `out`, and return the unit in which the numbers were written."""
    if copy_numbers(cells, out):
        return ""
    column = read_column(str(cells.name), cells, decimal, "continuous")
    if column.numbers is None:
        raise InputError(f"Column {cells.name!r} should hold numbers. Correct or exclude it.")
    column.spread(column.numbers, out)
    return column.unit
