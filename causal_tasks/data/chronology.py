"""Whether a table's dates say that its rows are stored newest first."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from causal_tasks.data.spelling import is_date

_ROWS_READ = 32


def is_newest_first(frame: pd.DataFrame, dated: list[str]) -> bool:
    """Whether some column of dates, or the index, only falls, and none only rises.

    `dated` are columns known to hold dates, which may be written as numbers.

    >>> is_newest_first(pd.DataFrame({"day": ["02/03/2024", "01/03/2024", "29/02/2024"]}), [])
    True
    """
    types = zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
    names = [name for name, dtype in types if _may_hold_dates(dtype)]
    columns = [frame[name] for name in {*names, *dated}]
    if frame.index.dtype.kind in "OM":
        columns.append(frame.index.to_series())
    step = max(len(frame) // _ROWS_READ, 1)
    ways = {way for cells in columns for way in _ways(cells.iloc[::step].dropna())}
    return ways == {-1}


def _may_hold_dates(dtype: Any) -> bool:
    if isinstance(dtype, pd.CategoricalDtype):  # its labels tell, with no column to fetch
        labels = dtype.categories.array[:_ROWS_READ].tolist()
        return any(is_date(str(label).strip()) for label in labels)
    return dtype.kind in "OM"


def _ways(cells: "pd.Series[Any]") -> set[int]:
    """1 if the dates only rise, -1 if they only fall, with the day or the month read first."""
    readings = [cells]
    if cells.dtype.kind == "O":
        if cells.empty or not is_date(str(cells.iloc[0]).strip()):
            return set()
        with warnings.catch_warnings(action="ignore"):
            readings = [
                pd.to_datetime(
                    cells.astype(str), errors="coerce", format="mixed", dayfirst=first, utc=True
                ).dropna()
                for first in (False, True)
            ]
    steps = (np.diff(dates.rank().to_numpy(float)) for dates in readings)
    return {way for step in steps for way in (1, -1) if step.any() and (way * step >= 0).all()}
