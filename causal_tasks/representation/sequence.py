"""Observations, targets and episodes in any of their forms, as one checked sequence."""

import os
from collections.abc import Sequence as ListOf
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causal_tasks.data import ColumnNames, Data
from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.kernels import Bools, Ints
from causal_tasks.notes import Note
from causal_tasks.representation.observations import Layout, Observed, open_observed, sensors_of
from causal_tasks.representation.targets import flags_of

Episodes = Data | ListOf[Data]

_EPISODE = "episode"


@dataclass(frozen=True, eq=False)
class Sequence:
    """`rows` and `index` are as the user gave them; the rest is in the order of time.

    Attributes
    ----------
    order
        The rows, episode by episode, oldest first.
    follows
        Whether a row is reached from the one before it, under targets that are all known.
    """

    rows: NDArray[Any]
    index: "pd.Index[Any]"
    layout: Layout
    names: list[str]
    order: Ints
    flags: Bools
    follows: Bools
    notes: tuple[Note, ...]


def read_sequence(observations: Episodes, targets: Episodes, episode: str | None) -> Sequence:
    """`targets` may also name columns of the observations."""
    if isinstance(targets, np.ndarray) and targets.ndim == 3:
        targets = list(targets)
        observations = list(observations) if isinstance(observations, np.ndarray) else observations
    observed, lengths, notes = _joined(observations, "observations")
    if named := _columns_named(targets, observed):
        marks = pd.DataFrame(observed)[named]
    else:
        marks, more = _target_table(targets, lengths)
        notes += more
    labels, label_column = _episode_labels(episode, observed, marks)
    names, flags, more = flags_of(marks.drop(columns=label_column, errors="ignore"))
    if isinstance(observed, pd.DataFrame):
        copies = [name for name in names if name in observed and _same(observed[name], marks[name])]
        observed = observed.drop(columns=[*copies, *label_column], errors="ignore")
    rows, layout, set_aside, is_newest_first = sensors_of(observed)

    episodes = np.repeat(np.arange(len(lengths)), lengths) * (labels.max() + 1) + labels
    time = np.arange(len(rows)) * (-1 if is_newest_first else 1)
    order = np.lexsort((time, episodes))
    follows = np.r_[False, np.diff(episodes[order]) == 0] & ~np.isnan(flags[order]).any(axis=1)
    notes += (*set_aside, *more)
    if label_column:
        message = f"{label_column[0]!r} parts the rows into {labels.max() + 1:,} episodes."
        notes += (Note("reading", message),)
    if is_newest_first:
        notes += (Note("reading", "The dates fall from row to row, so the last row came first."),)
    index = observed.index if isinstance(observed, pd.DataFrame) else pd.RangeIndex(len(rows))
    return Sequence(rows, index, layout, names, order, flags[order] == 1, follows, notes)


def _joined(episodes: Episodes, what: str) -> tuple[Observed, list[int], tuple[Note, ...]]:
    """The episodes end to end, their lengths, and notes on how they were read."""
    sources = list(episodes) if isinstance(episodes, list | tuple) else [episodes]
    if not sources:
        raise InputError(f"The list of {what} is empty.")
    opened = [open_observed(source) for source in sources]  # type: ignore[arg-type]
    parts: list[Any] = [part for part, _ in opened]
    kinds = [set(part) if isinstance(part, pd.DataFrame) else part.shape[1:] for part in parts]
    if odd := [number for number, kind in enumerate(kinds, 1) if kind != kinds[0]]:
        raise InputError(
            f"The {what} of episode {odd[0]} differ in columns or shape from the first."
        )
    notes = tuple(dict.fromkeys(note for _, each in opened for note in each))
    if len(parts) > 1:
        is_table = isinstance(parts[0], pd.DataFrame)
        whole = pd.concat(parts, ignore_index=True) if is_table else np.concatenate(parts)
        return whole, list(map(len, parts)), notes
    return parts[0], [len(parts[0])], notes


def _target_table(targets: Episodes, lengths: list[int]) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    def named(part: Any) -> Any:
        if isinstance(part, np.ndarray) and part.ndim in (1, 2) and not part.dtype.names:
            return pd.DataFrame(part).add_prefix("factor")
        return part.to_frame() if isinstance(part, pd.Series) else part

    parts = list(map(named, targets)) if isinstance(targets, list | tuple) else named(targets)
    marks, counts, notes = _joined(parts, "targets")
    if not isinstance(marks, pd.DataFrame):
        raise InputError("The targets must be a table with a column of 0 and 1 for each factor.")
    if len(counts) not in (1, len(lengths)):
        raise InputError(f"There are targets for {len(counts)} episodes, not {len(lengths)}.")
    wanted = lengths if len(counts) > 1 else [sum(lengths)]
    for count, length in zip(counts, wanted, strict=True):
        if count != length:
            raise InputError(
                f"There are {count:,} rows of targets for {length:,} observations. Row t of the "
                "targets marks what was intervened on in reaching row t; the first is not used."
            )
    return marks, notes


def _columns_named(targets: Episodes, observed: Observed) -> list[str]:
    """Empty if `targets` are tables or files. One name that matches shows that all are names."""
    texts = list(targets) if isinstance(targets, list | tuple) else [targets]
    words = [text for text in texts if isinstance(text, str) and not os.path.lexists(text)]
    if not isinstance(observed, pd.DataFrame) or len(words) < len(texts):
        return []
    columns = ColumnNames(observed.columns.tolist())
    parts = [part for word in words for part in (word, *word.split(","))]
    return list(dict.fromkeys(columns.find(words))) if any(map(columns.match, parts)) else []


def _episode_labels(
    episode: str | None, observed: Observed, marks: pd.DataFrame
) -> tuple[Ints, list[str]]:
    """Each row's episode as a number, and the column that said so, if there is one."""
    tables = [table for table in (observed, marks) if isinstance(table, pd.DataFrame)]
    for table in tables:
        columns = ColumnNames(table.columns.tolist())
        if (name := columns.match(episode or _EPISODE, any_case=True)) is not None:
            labels = pd.factorize(table[name])[0]
            if labels.min() < 0:
                raise InputError(f"Some rows have no {listed([name])}. Give each its episode.")
            return labels.astype(np.int64), [name]
    if episode is not None:
        raise unknown("column", episode, [name for table in tables for name in table.columns])
    return np.zeros(len(marks), np.int64), []


def _same(first: "pd.Series[Any]", second: "pd.Series[Any]") -> bool:
    return np.array_equal(pd.factorize(first)[0], pd.factorize(second)[0])
