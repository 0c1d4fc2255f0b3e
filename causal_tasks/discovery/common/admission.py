"""What a method that reads whole rows asks of its table. Missing cells are dealt with here."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.discovery.common.problem import Problem
from causal_tasks.discovery.common.remarks import edge_note
from causal_tasks.discovery.gaps.confirmation import FEWEST_ROWS
from causal_tasks.errors import InputError
from causal_tasks.notes import Note


def admit(
    problem: Problem, user: str, most_variables: int, runner: Runner
) -> tuple[Problem, list[Note]]:
    """Refuse categories and too many columns; then close the gaps."""
    problem.table.require_numbers(user, remedy="Use the method 'order'")
    if (size := len(problem.table.names)) > most_variables:
        raise InputError(
            f"{user} takes at most {most_variables:,} columns, and there are {size:,}. "
            "Use the method 'order' or 'pc', or leave some columns out."
        )
    return without_gaps(problem, user, runner)


def without_gaps(problem: Problem, user: str, runner: Runner) -> tuple[Problem, list[Note]]:
    """The problem on a table with no missing cell, and notes on the rows that were used.

    Drawn cells are no evidence: hand the graph to `conclude`, which checks it without them.
    """
    table = problem.table
    if not table.has_missing:
        return problem, []
    complete = table.complete_rows()
    if are_few(table.rows - complete.rows, table.rows):
        message = f"{user} used the {complete.rows:,} complete rows of {table.rows:,}."
        return replace(problem, table=complete), [Note("missing", message)]
    from causal_tasks.discovery.gaps.filling import (
        fill,  # only tables with gaps pay for importing it
    )

    notes = [filling_note(user, table.rows, complete.rows), *_seldom_together(table)]
    return replace(problem, table=fill(problem, runner)), notes


def are_few(lost: int, rows: int) -> bool:
    """Whether losing these rows, whichever they are, moves a figure by about a standard error."""
    return lost <= math.isqrt(rows) // 2


def filling_note(user: str, rows: int, complete: int) -> Note:
    return Note(
        "missing",
        f"{user} used {rows:,} rows, of which {complete:,} are complete. The missing cells "
        "were drawn from a model of the rest to propose a graph. Each edge and direction was "
        "then kept only if the rows where its variables are present bear it out.",
    )


def _seldom_together(table: Table) -> Iterator[Note]:
    present = (~np.isnan(table.values)).astype(np.float32)
    pairs = [(a, b) for a, b in np.argwhere(np.triu(present @ present.T < FEWEST_ROWS, 1)).tolist()]
    sentence = "Too few rows have both values to tell whether there is a link for {edges}."
    return edge_note("missing", sentence, pairs, "--", table.names)
