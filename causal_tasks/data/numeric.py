"""What a column of numbers holds: measurements, a few codes, marks for missing, or an id."""

import re
from dataclasses import dataclass

import numpy as np

from causal_tasks.data.limits import MAX_STATES, MIN_ROWS
from causal_tasks.data.table import State
from causal_tasks.data.text import DATES, too_many_states
from causal_tasks.kernels import Bools, Floats, Ints, inner_kernel, kernel

_FEW_CODES = 4
_MOST_CODES = 8
_CODE_SPAN = 10
_NINES = [10.0**digits - 1 for digits in range(2, 11)] + [99.9, 999.9, 9999.9, 999.99, 9999.99]
SENTINELS = np.array([*_NINES, *np.negative(_NINES), -999.25, -32768, np.inf, -np.inf])
_ID = re.compile(r"(?i:(^|[\W_])(id|uuid))$|[a-z]I[dD]$|^(?i:id)[\W_]")
_COUNTER = re.compile(r"^Unnamed: \d+$|^(index|row|key|#)$|(^|[\W_])(no|nr|number)\.?$", re.I)
_DATE = re.compile(r"(^|[\W_])(date|datetime|timestamp|datum)($|[\W_])", re.I)
_SERIAL_1954 = 20_000


@dataclass(frozen=True, eq=False)
class Survey:
    """Per column, what one look at its cells shows.

    `distinct` is exact up to 2, and for whole numbers within `_CODE_SPAN` of each other, which
    `seen` then lists as bits counted from `low`. Otherwise it is the number of rows.
    """

    low: Floats
    high: Floats
    present: Ints
    whole: Bools
    distinct: Ints
    seen: Ints

    @classmethod
    def of(cls, values: Floats, columns: Ints) -> "Survey":
        return cls(*_survey(values, columns))

    @property
    def may_hold_sentinels(self) -> Bools:
        return np.asarray(np.isin([self.low, self.high], SENTINELS).any(axis=0))

    def are_codes(self, *, ignoring: list[int]) -> Bools:
        """Two values, or a few small whole numbers; a few more if the whole table is coded so."""
        small = (self.seen != 0) & (np.abs(self.low) <= _CODE_SPAN)
        few: Bools = (self.distinct <= 2) | (small & (self.distinct <= _FEW_CODES))
        counted = small & (self.low <= 1) & (self.high - self.low + 1 == self.distinct)
        coded: Bools = few | (counted & (self.distinct <= _MOST_CODES))
        return coded if np.delete(coded, ignoring).all() and 2 * few.sum() > len(few) else few


def sentinels_in(column: Floats) -> list[float]:
    """The infinities, and the values such as -9999 that lie far from all real ones."""
    suspect = np.isin(column, SENTINELS)
    rest = column[~suspect & ~np.isnan(column)]
    low, high = (rest.min(), rest.max()) if len(rest) else (np.nan, np.nan)
    found = []
    for value, count in zip(*np.unique(column[suspect], return_counts=True), strict=True):
        gap = max(low - value, value - high)
        if value <= -999:
            stands_out = gap > (high - low) / 10
        else:
            # A price of 999 or an age of 99 may be true, so these need more evidence.
            stands_out = gap > 3 * (high - low) > 0 and count < len(rest)
        if stands_out or np.isinf(value):
            found.append(float(value))
    return found


def find_labels(
    names: list[str], values: Floats, columns: Ints, survey: Survey, rows: int
) -> dict[int, str]:
    """The places in `columns` of row numbers, ids and dates, each with what it holds.

    `rows` counts the whole table, of which `values` may be a sample.
    """
    found, shuffled = {}, []
    candidates = survey.whole & (survey.distinct > _MOST_CODES) & (survey.present >= MIN_ROWS)
    for at in np.flatnonzero(candidates).tolist():
        name, column = names[columns[at]], values[columns[at]]
        gapless = survey.high[at] - survey.low[at] + 1 in (survey.present[at], rows)
        if _ID.search(name):
            found[at] = "holds ids"
        elif _DATE.search(name) and survey.low[at] > _SERIAL_1954:
            found[at] = DATES
        elif gapless or _COUNTER.search(name):
            column = column[~np.isnan(column)]
            if (np.diff(np.sort(column)) > 0).all():
                found[at] = "numbers the rows"
                if not _COUNTER.search(name) and (np.diff(column) < 0).any():
                    shuffled.append(at)
    # One shuffled count is a row number. Several are ranks.
    return {at: what for at, what in found.items() if len(shuffled) < 2 or at not in shuffled}


def is_named_as_label(name: str) -> bool:
    """Whether it is called an id, a row number or a date. In a few rows, nothing else tells."""
    return any(pattern.search(name) for pattern in (_ID, _COUNTER, _DATE))


def levels_of(name: str, column: Floats, survey: Survey, at: int) -> list[float]:
    """The sorted distinct values of a column that is to be a category."""
    low, seen = float(survey.low[at]), int(survey.seen[at])
    if seen:
        return [low + bit for bit in range(seen.bit_length()) if seen >> bit & 1]
    if survey.distinct[at] == 2:
        return [low, float(survey.high[at])]
    levels = np.unique(column[~np.isnan(column)])
    if len(levels) > MAX_STATES:
        raise too_many_states(name, len(levels))
    return list(levels.tolist())


def as_states(levels: list[float]) -> tuple[State, ...]:
    return tuple(map(int, levels)) if all(map(float.is_integer, levels)) else tuple(levels)


def encode(column: Floats, levels: list[float]) -> None:
    """Replace each value by its place among the levels."""
    if levels == [levels[0] + step for step in range(len(levels))] and levels[0].is_integer():
        column -= levels[0]
    else:
        column[:] = np.where(np.isnan(column), np.nan, np.searchsorted(levels, column))


@kernel
def _survey(values: Floats, columns: Ints) -> tuple[Floats, Floats, Ints, Bools, Ints, Ints]:
    count = len(columns)
    lows, highs = np.empty(count), np.empty(count)
    present, distinct = np.zeros(count, np.int64), np.zeros(count, np.int64)
    seen, whole = np.zeros(count, np.int64), np.zeros(count, np.bool_)
    for at in range(count):
        column = values[columns[at]]
        low, high, filled, fractions = np.inf, -np.inf, 0, 0
        for row in range(len(column)):
            cell = column[row]
            low = cell if cell < low else low
            high = cell if cell > high else high
        for row in range(len(column)):
            filled += not np.isnan(column[row])
            fractions += np.floor(column[row]) < column[row]
        lows[at], highs[at], present[at], whole[at] = low, high, filled, fractions == 0
        if not low < high:
            distinct[at] = min(filled, 1)
        elif fractions == 0 and high - low < _CODE_SPAN:
            seen[at] = _bits_seen(column, low)
            for bit in range(_CODE_SPAN):
                distinct[at] += seen[at] >> bit & 1
        else:
            distinct[at] = 2
            for row in range(len(column)):
                if (low < column[row]) & (column[row] < high):
                    distinct[at] = len(column)
                    break
    return lows, highs, present, whole, distinct, seen


@inner_kernel
def _bits_seen(column: Floats, low: float) -> int:
    bits = 0
    for row in range(len(column)):
        offset = column[row] - low
        bits |= 1 << int(offset if offset > 0 else 0.0)
    return bits
