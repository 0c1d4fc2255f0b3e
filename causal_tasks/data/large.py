"""Loading a table of any size. One too large for memory becomes a sample and exact totals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isqrt

import numpy as np
import pandas as pd
import pyarrow as pa

from causal_tasks.compute import Progress, Runner, connect
from causal_tasks.data import limits
from causal_tasks.data.dataset import Dataset
from causal_tasks.data.loading import Choice, load_chosen, type_source
from causal_tasks.data.partitions import Partitions, find_partitions
from causal_tasks.data.raw import Source
from causal_tasks.data.sampling import Draw, Sample
from causal_tasks.data.sources import Data, describe_source
from causal_tasks.data.table import Table, Whole
from causal_tasks.data.totals import Reducer, Totals
from causal_tasks.errors import InputError, ServiceError, listed
from causal_tasks.notes import Note


def load_any_size(
    data: Data,
    choice: Choice,
    *,
    seed: int = 0,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """As `load`, but partitions are read by the workers, or here if the workers cannot.

    Above `limits.LOADED_CELLS`, the table holds a sample, and its `whole` describes every row.
    """
    partitions = find_partitions(data)
    if partitions is None:
        return load_chosen(data, choice)
    shown, scheduler = describe_source(data), scheduler or partitions.scheduler
    notes = []
    if scheduler is not None:
        try:
            with connect(scheduler, progress=progress) as runner:
                return _load(partitions, choice, seed, runner)
        except (OSError, ImportError, pa.ArrowException):
            remark = f"The workers could not read {shown!r}, so this machine read it alone."
            notes.append(Note("reading", remark))
    try:
        with connect(threads=threads, progress=progress) as runner:
            dataset = _load(partitions, choice, seed, runner)
    except (ConnectionError, TimeoutError) as error:
        raise ServiceError(f"Could not fetch {shown!r} ({type(error).__name__}).") from None
    except (OSError, pa.ArrowException) as error:
        reason = type(error).__name__ if "://" in shown else error
        raise InputError(
            f"Cannot read {shown!r}. A part is missing or damaged ({reason})."
        ) from None
    return replace(dataset, notes=(*notes, *dataset.notes))


def _load(partitions: Partitions, choice: Choice, seed: int, runner: Runner) -> Dataset:
    names, _ = choice.among(partitions.names)
    counts = partitions.count_rows(runner)
    if not (rows := sum(counts)):
        raise InputError("The table has no rows of data.")
    draw = Draw(rows, limits.rows_to_hold(rows, len(names)), seed)
    frame = partitions.reduce(
        partial(Sample.of, draw), Sample.merge, names, counts, runner, "Reading rows"
    ).frame()
    source = Source.of(frame)
    dataset = type_source(source, partitions.names, choice, rows=rows)
    typed = dataset.table
    if draw.size == rows or not typed.names:
        return dataset
    drawn = draw.between(0, rows)
    even = typed.take_rows(np.searchsorted(frame.index, drawn))
    reducer = Reducer(source, typed, even, draw)
    totals = partitions.reduce(
        reducer, Totals.merge, list(typed.names), counts, runner, "Summing over all rows"
    )
    table, enriched = _with_rare_rows(even, pd.Index(drawn), totals)
    # Leaving out so few rows moves no correlation by more than a part of its standard error.
    is_complete = rows - totals.moments.rows <= isqrt(rows) // 10
    if is_complete:
        table = table.complete_rows()
    whole = Whole(rows, totals.tallies, reducer.moments(totals) if is_complete else None)
    notes = _describe(whole, table.rows, enriched)
    return replace(dataset, table=replace(table, whole=whole), notes=(*dataset.notes, *notes))


def _with_rare_rows(even: Table, drawn: pd.Index, totals: Totals) -> tuple[Table, list[str]]:
    """The sample with rows for the values that it all but missed, and the columns of those."""
    extra, columns = {}, set()
    for (column, _), rows in totals.rare.items():
        for _, number, cells in rows:
            if number not in drawn:
                extra[number] = cells
                columns.add(column)
    if not extra:
        return even, []
    table = replace(even, values=np.column_stack([even.values, *extra.values()]))
    in_order = table.take_rows(np.argsort([*drawn, *extra]))
    return in_order, [even.names[column] for column in sorted(columns)]


def _describe(whole: Whole, sampled: int, enriched: Sequence[str]) -> Iterator[Note]:
    sample = f"a seeded sample of {sampled:,} rows, drawn evenly from all partitions"
    opening = f"The table has {whole.rows:,} rows, too many to load."
    if whole.moments is None:
        yield Note("reading", f"{opening} As cells are missing, the analysis uses {sample}.")
    else:
        yield Note(
            "reading",
            f"{opening} Fisher's z test and PC's weights use them all. Other tests, LiNGAM, the "
            f"checks and the bootstrap use {sample}, in which a very weak edge may not show.",
        )
        if lacking := whole.rows - whole.moments.rows:
            yield Note("missing", f"Left out {lacking:,} row(s) with a missing cell.")
    if enriched:
        remark = f"The sample was given extra rows with the rare values of {listed(enriched)}."
        yield Note("reading", remark, tuple(enriched))
