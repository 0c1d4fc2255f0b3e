"""Which factors were intervened on at each step, and whether that can tell them apart."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from causal_tasks.data import load
from causal_tasks.errors import InputError, listed
from causal_tasks.kernels import Bools, Floats
from causal_tasks.notes import Note

MOST_TARGETS = 64
FEWEST_STEPS = 30
_FLAGS = {
    **dict.fromkeys(["0", "0.0", "false", "no", "f", "n", "off"], 0.0),
    **dict.fromkeys(["1", "1.0", "true", "yes", "t", "y", "on"], 1.0),
}


def flags_of(table: pd.DataFrame) -> tuple[list[str], Floats, tuple[Note, ...]]:
    """The targets' names, and 0, 1 or NaN for each cell. Ids and dates are set aside."""
    flags = {str(name): _flags(cells) for name, cells in table.items()}
    notes: tuple[Note, ...] = ()
    if others := [name for name, cells in flags.items() if cells is None]:
        # A column that varies keeps the rest from being refused as a table with no variables.
        filler = pd.Series(np.arange(len(table)) % 2, table.index, name="".join(others) + " ")
        if wrong := sorted({*others} - {*load(pd.concat([table[others], filler], axis=1)).absent}):
            raise InputError(
                f"A target holds 1 where its factor was intervened on, and 0 elsewhere, but "
                f"{listed(wrong)} holds other values. If it labels episodes, name it as 'episode'."
            )
        message = f"Not a target, since it only labels the rows: {listed(others)}."
        notes = (Note("set-aside", message, tuple(others)),)
    kept = {name: cells for name, cells in flags.items() if cells is not None}
    if not 0 < len(kept) <= MOST_TARGETS:
        raise InputError(f"There are {len(kept):,} targets. Give from 1 to {MOST_TARGETS}.")
    return list(kept), np.column_stack(list(kept.values())), notes


def refuse_inseparable(names: list[str], flags: Bools) -> None:
    """`flags` has a row for each step. A factor shows only by contrast with the others."""
    rarer = dict(zip(names, np.minimum(flags.sum(axis=0), (~flags).sum(axis=0)), strict=True))
    if constant := [name for name, count in rarer.items() if not count]:
        raise InputError(
            f"A factor cannot be found from a target that never varies, as {listed(constant)}. "
            "It needs steps marked 1 and steps marked 0. Leave it out, or record both."
        )
    alike = defaultdict(list)
    for name, column in zip(names, flags.T, strict=True):
        alike[(column ^ column[0]).tobytes()].append(name)
    if groups := [listed(group) for group in alike.values() if len(group) > 1]:
        raise InputError(
            f"The targets {'; and '.join(groups)} always vary together, so their factors cannot "
            "be told apart. Keep one target for each group and give it several 'dimensions', or "
            "record steps that tell them apart."
        )
    if rare := [name for name, count in rarer.items() if count < FEWEST_STEPS]:
        raise InputError(
            f"Each target needs {FEWEST_STEPS} steps with it and {FEWEST_STEPS} without. "
            f"There are too few for {listed(rare)}: {min(rarer.values())} at worst."
        )


def _flags(cells: "pd.Series[Any]") -> Floats | None:
    codes, labels = pd.factorize(cells)
    meanings = [_FLAGS.get(str(label).strip().lower()) for label in labels[:100]]
    return None if None in meanings or len(labels) > 100 else np.array([*meanings, np.nan])[codes]
