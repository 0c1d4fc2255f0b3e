"""From whatever the user has to a typed table."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causal_tasks.data import numeric
from causal_tasks.data.chronology import is_newest_first
from causal_tasks.data.dataset import Dataset
from causal_tasks.data.limits import MAX_VARIABLES
from causal_tasks.data.names import ColumnNames
from causal_tasks.data.raw import Source
from causal_tasks.data.sources import Data, open_source
from causal_tasks.data.table import State, Table
from causal_tasks.data.text import DATES, Column, read_column, states_of
from causal_tasks.errors import InputError, listed
from causal_tasks.kernels import Floats, Ints
from causal_tasks.notes import Note, NoteKind

_COPY_ROWS = 512
_CONSTANT = "Without edges, since it never varies"
_NO_VARIABLE = "Not a variable, since it {}"
_EMPTY = "holds no values"


@dataclass(frozen=True)
class Choice:
    """The options that choose columns and override their types."""

    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    continuous: Sequence[str] = ()

    def among(self, every: list[str]) -> tuple[list[str], dict[str, str]]:
        """The chosen columns, and the type of each that was given one."""
        known = ColumnNames(every)
        wanted, unwanted, as_categories, as_numbers = (
            set(known.find(names))
            for names in (self.columns, self.exclude, self.categorical, self.continuous)
        )
        if both := sorted(as_categories & as_numbers):
            raise InputError(
                f"{listed(both)} cannot be both categorical and continuous. Choose one."
            )
        names = [name for name in every if name not in unwanted and (not wanted or name in wanted)]
        if not names:
            raise InputError("Every column is excluded, so there is nothing to analyse.")
        if len(names) > MAX_VARIABLES:
            raise InputError(
                f"The table has {len(names):,} columns, and at most {MAX_VARIABLES:,} can be "
                "analysed. Choose some with the option 'columns'."
            )
        return names, dict.fromkeys(as_categories, "categorical") | dict.fromkeys(
            as_numbers, "continuous"
        )


def load(
    data: Data,
    *,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    continuous: Sequence[str] = (),
) -> Dataset:
    """Read a DataFrame, a 2-D array, a path or a URL, and type its columns.

    The input is never modified, but the table may share its memory.

    >>> frame = pd.DataFrame({"dose": [0.5, 1.5, 2.0], "cured": ["no", "yes", "no"], "site": 1})
    >>> dataset = load(frame)
    >>> dataset.table.states, dataset.isolated
    ((None, ('no', 'yes')), ('site',))
    """
    return load_chosen(data, Choice(columns, exclude, categorical, continuous))


def load_chosen(data: Data, choice: Choice) -> Dataset:
    source = open_source(data)
    borrowed = not isinstance(data, str | os.PathLike)
    every = source.frame.columns.tolist()
    return type_source(source, every, choice, rows=len(source.frame), borrowed=borrowed)


def type_source(
    source: Source, every: list[str], choice: Choice, *, rows: int, borrowed: bool = True
) -> Dataset:
    """Type the chosen columns. `source` may be a sample of a table of `rows` and `every` column."""
    names, forced = choice.among(every)
    draft = _Draft(source, names, forced, borrowed=borrowed)
    draft.type_numbers(rows)
    dated = draft.remarks.get(("set-aside", _NO_VARIABLE.format(DATES)), [])
    table = replace(draft.table(), newest_first=is_newest_first(source.frame, dated))
    isolated = tuple(name for name in names if name in draft.constant)
    placed = {*table.names, *isolated}
    absent = tuple(name for name in every if name not in placed)
    return Dataset(table, (*source.notes, *draft.notes()), isolated, absent, tuple(every))


def read_frame(source: Data) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    """Every column of a source, with its numbers and states spelled out as `load` reads them.

    Nothing is set aside: ids, dates and values such as -9999 stay as they are.
    """
    opened = open_source(source)
    frame = opened.frame.copy(deep=False)
    texts = {
        str(name): read_column(str(name), cells, opened.decimal, "")
        for name, cells in frame.items()
        if cells.dtype.kind == "O"
    }
    marks = opened.marks.union(*(column.marks for column in texts.values()))
    for name, column in texts.items():
        values = np.empty(len(frame))
        if column.numbers is not None:
            column.spread(column.numbers, values)
            frame[name] = values
        elif not column.flaw:
            states, codes = states_of(column, marks)
            column.spread(codes, values)
            places = np.nan_to_num(values, nan=-1).astype(int)
            labels: pd.Index[Any] = pd.Index(states)
            frame[name] = pd.Categorical.from_codes(places, labels)
    return frame, opened.notes


class _Draft:
    """The chosen columns as one array, while their types are being settled."""

    def __init__(
        self, source: Source, names: list[str], forced: dict[str, str], *, borrowed: bool
    ) -> None:
        self.forced = forced
        self.constant: set[str] = set()
        self.aside: set[str] = set()
        self.states: dict[str, tuple[State, ...]] = {}
        self.remarks: defaultdict[tuple[NoteKind, str], list[str]] = defaultdict(list)
        frame = source.frame if len(names) == source.frame.shape[1] else source.frame[names]
        types = frame.dtypes.tolist()
        kinds = {dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in set(types)}
        self.truths = (
            {name for name, dtype in zip(names, types, strict=True) if dtype.kind == "b"}
            if kinds & set("bO")
            else set()
        )
        if kinds <= set("iufb"):
            self.names = names
            block = frame.to_numpy(dtype=None if len(kinds) == 1 else float).T
            self.values = _contiguous(block)
            self.borrowed = self.values is block
            if self.borrowed and not block.flags.writeable:
                self.values = _unlocked(block)
            self.borrowed &= borrowed
        else:
            self.borrowed = False
            self._gather(frame, source)

    def _gather(self, frame: pd.DataFrame, source: Source) -> None:
        """Fill the array a column at a time."""
        values = np.empty(frame.shape[::-1])
        self.names = []
        categories: dict[int, Column] = {}
        marks = source.marks
        for label, cells in frame.items():
            name, out = str(label), values[len(self.names)]
            if not copy_numbers(cells, out):
                column = read_column(name, cells, source.decimal, self.forced.get(name, ""))
                if column.flaw:
                    self._set_aside(name, column.flaw)
                    continue
                if column.numbers is None:
                    categories[len(self.names)] = column
                else:
                    column.spread(column.numbers, out)
                    marks |= column.marks
                    if column.unit:
                        self.remarks["reading", f"Read as numbers in {column.unit!r}"].append(name)
            self.names.append(name)
        # Only now is it known which marks this table uses for a missing value.
        for at, column in categories.items():
            name = self.names[at]
            self.states[name], codes = states_of(column, marks)
            column.spread(codes, values[at])
            self._require_variety(name, len(self.states[name]))
            if len(self.states[name]) < np.isfinite(codes).sum():
                self.remarks["reading", "Merged states that differ in case or spacing"].append(name)
        self.values = values[: len(self.names)]

    def type_numbers(self, rows: int) -> None:
        """Blank the marks for missing, set ids aside, and turn codes into categories."""
        columns = np.flatnonzero([name not in self.states for name in self.names])
        survey = numeric.Survey.of(self.values, columns)
        if self._blank_sentinels(columns[survey.may_hold_sentinels]):
            survey = numeric.Survey.of(self.values, columns)
        labels = numeric.find_labels(self.names, self.values, columns, survey, rows)
        # Beside a single other column, a count such as the day of the year is the point.
        if len(self.names) > 2:
            for at, what in labels.items():
                if self.names[columns[at]] not in self.forced:
                    self._set_aside(self.names[columns[at]], what)
        codes = survey.are_codes(ignoring=list(labels))
        special = np.arange(len(columns)) if self.forced else np.flatnonzero(codes)
        for at in special.tolist():
            name = self.names[columns[at]]
            kind = self.forced.get(name, "categorical" if codes[at] else "continuous")
            if self._require_variety(name, survey.distinct[at]) and kind == "categorical":
                levels = numeric.levels_of(name, self.values[columns[at]], survey, at)
                truth = name in self.truths
                self.states[name] = (False, True) if truth else numeric.as_states(levels)
                if levels != list(range(len(levels))):
                    numeric.encode(self._editable()[columns[at]], levels)
                if len(levels) > 2 and name not in self.forced:
                    self.remarks["reading", "Read as categories coded by numbers"].append(name)

    def table(self) -> Table:
        gone = self.aside | self.constant
        kept = [at for at, name in enumerate(self.names) if name not in gone]
        if len(kept) < len(self.names) and self.borrowed:
            self.values = self.values[kept]
        elif len(kept) < len(self.names):
            for place, at in enumerate(kept):
                self.values[place] = self.values[at]
        names = tuple(self.names[at] for at in kept)
        return Table(names, self.values[: len(kept)], tuple(map(self.states.get, names)))

    def notes(self) -> Iterator[Note]:
        for (kind, remark), names in self.remarks.items():
            yield Note(kind, f"{remark}: {listed(names)}.", tuple(names))

    def _blank_sentinels(self, columns: Ints) -> bool:
        blanked = False
        for at in columns.tolist():
            name = self.names[at]
            for value in numeric.sentinels_in(self.values[at]):
                if np.isinf(value) or self.forced.get(name) != "categorical":
                    column = self._editable()[at]
                    column[column == value] = np.nan
                    self.remarks["missing", f"Cells of {value:.10g} count as missing"].append(name)
                    blanked = True
        return blanked

    def _require_variety(self, name: str, distinct: int) -> bool:
        if distinct == 0:
            self._set_aside(name, _EMPTY)
        elif distinct == 1:
            self.constant.add(name)
            self.remarks["set-aside", _CONSTANT].append(name)
        return distinct > 1

    def _set_aside(self, name: str, flaw: str) -> None:
        self.aside.add(name)
        self.remarks["set-aside", _NO_VARIABLE.format(flaw)].append(name)

    def _editable(self) -> Floats:
        if self.borrowed:
            self.values, self.borrowed = self.values.copy(), False
        return self.values


def copy_numbers(cells: "pd.Series[Any]", out: Floats) -> bool:
    """Copy a column if it is stored as numbers, and say whether it was."""
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "floating":
        cells = cells.astype("Float64")
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    if cells.dtype.kind == "c":
        raise InputError(f"Column {cells.name!r} holds complex numbers. Split or exclude it.")
    if cells.dtype.kind not in "iufb":
        return False
    plain = isinstance(cells.dtype, np.dtype)
    out[:] = cells.to_numpy() if plain else cells.to_numpy(float, na_value=np.nan)
    return True


def _contiguous(block: np.ndarray) -> Floats:
    if block.flags.c_contiguous:
        return block.astype(float, copy=False)
    # Transposing in strips keeps both sides in the cache.
    values = np.empty(block.shape)
    for start in range(0, block.shape[1], _COPY_ROWS):
        values[:, start : start + _COPY_ROWS] = block[:, start : start + _COPY_ROWS]
    return values


def _unlocked(block: Floats) -> Floats:
    """Pandas lends read-only views, for which numba would compile every kernel a second time."""
    view = block.view()
    try:
        view.flags.writeable = True
    except ValueError:
        return block.copy()
    return view
