"""What a column that is not stored as numbers holds: numbers, states, or no variable at all."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from causal_tasks.data.limits import MAX_STATES
from causal_tasks.data.spelling import BLANKS, MARKS, is_date, looks_numeric, read_numbers
from causal_tasks.data.table import State
from causal_tasks.errors import InputError
from causal_tasks.kernels import Floats

DATES = "holds dates or times"
_FREE_TEXT = "holds ids or free text"
_SAMPLE = 2000
_MANY_NUMBERS = 10


@dataclass(frozen=True, eq=False)
class Column:
    """A column as its distinct `labels`, and per row the place of its label, or -1 if empty.

    If it holds numbers, `numbers` has one for each label. If it is no variable, `flaw` says why.
    """

    places: NDArray[np.integer[Any]]
    labels: Sequence[State] = ()
    numbers: Floats | None = None
    marks: frozenset[str] = frozenset()
    unit: str = ""
    flaw: str = ""

    def spread(self, per_label: Floats, out: Floats) -> None:
        """Write each row's value to `out`."""
        np.append(per_label, np.nan).take(self.places, out=out, mode="wrap")


def read_column(name: str, cells: "pd.Series[Any]", decimal: str | None, forced: str) -> Column:
    """Interpret a column. `forced` is the type that the user gave it, if any."""
    nothing = np.empty(0, dtype=np.int64)
    declared = isinstance(cells.dtype, pd.CategoricalDtype)
    if not forced and not declared:
        if cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype):
            return Column(nothing, flaw=DATES)
        # Listing millions of distinct ids would take as long as reading the file.
        if len(cells) > 25 * _SAMPLE:
            sample = set(map(str, cells.iloc[:: len(cells) // _SAMPLE].dropna()))
            if 2 * len(sample) > _SAMPLE and not any(map(looks_numeric, sample)):
                return Column(nothing, flaw=_flaw(list(sample), _SAMPLE))
    try:
        places, found = _factorize(cells)
    except (TypeError, pa.ArrowNotImplementedError):
        return Column(nothing, flaw="holds lists or records")
    if declared and all(isinstance(label, int | float) for label in found):
        numbers = np.array(found, dtype=float) if forced == "continuous" else None
        return _limited(name, Column(places, found, numbers), forced)
    labels = [_tidy(str(label)) for label in found]
    column = Column(places, labels)
    if forced == "continuous" or not declared:
        column = _with_numbers(name, column, labels, decimal, forced)
    if column.numbers is None and not forced:
        flaw = _flaw([label for label in labels if label not in MARKS], len(places))
        column = replace(column, flaw=flaw)
    return _limited(name, column, forced)


def states_of(column: Column, marks: frozenset[str]) -> tuple[tuple[State, ...], Floats]:
    """The sorted states, and each label's number among them. `marks` count as missing."""
    missing = BLANKS | (marks - {"None", "none", "NONE"})
    spellings: dict[State, State] = {}
    for label in sorted(set(column.labels) - missing):
        spellings.setdefault(identity(label), label)
    if spellings.keys() <= {"true", "false"}:
        spellings = {word: word == "true" for word in ("false", "true") if word in spellings}
    numbers = {identity: number for number, identity in enumerate(spellings)}
    codes = [np.nan if label in missing else numbers[identity(label)] for label in column.labels]
    return tuple(spellings.values()), np.array(codes, dtype=float)


def too_many_states(name: str, count: int) -> InputError:
    return InputError(
        f"Column {name!r} has {count:,} distinct values, and a category may have {MAX_STATES}. "
        "Group its values, or do not name it as categorical."
    )


def _factorize(cells: "pd.Series[Any]") -> tuple[NDArray[np.integer[Any]], list[Any]]:
    array = cells.array
    if not isinstance(array, pd.Categorical):
        places, found = array.factorize()
        return places.astype(np.int32), found.tolist()
    places, labels = array.codes, array.categories.tolist()
    if np.bincount(places[:_SAMPLE].astype(int) + 1, minlength=len(labels) + 1)[1:].all():
        return places, labels
    used = array.remove_unused_categories()
    return used.codes, used.categories.tolist()


def _tidy(label: str) -> str:
    if not label.isascii():
        label = unicodedata.normalize("NFC", label).replace("\N{NO-BREAK SPACE}", " ")
    return label.strip().strip("\0")


def identity(label: State) -> State:
    """Male, male and male. are one state, but the genotypes Aa and aa are two."""
    if not isinstance(label, str):
        return label
    if not label.isascii():
        label = unicodedata.normalize("NFKC", label)
    folded = label.lower()
    is_word = len(set(filter(str.isalpha, folded))) > 2 or folded == "no"
    usual_case = label in (folded, label.upper(), label.title(), label.capitalize())
    return folded.removesuffix(".") if is_word and usual_case else label


def _with_numbers(
    name: str, column: Column, labels: list[str], decimal: str | None, forced: str
) -> Column:
    sample = [label for label in labels[:_SAMPLE] if label not in MARKS]
    if forced != "continuous" and 2 * sum(bool(looks_numeric(text)) for text in sample) <= len(
        sample
    ):
        return column
    try:
        read = read_numbers(name, pa.array(labels, pa.string()), decimal)
    except InputError:
        if forced == "categorical":
            return column
        raise
    others = np.flatnonzero(~read.valid)
    words = [at for at in others if labels[at] not in MARKS]
    count = len(labels) - len(others)
    # A few labels such as 2wd and 4wd are states.
    if not words and (not read.unit or count > _MANY_NUMBERS or forced == "continuous"):
        marks = frozenset(labels[at] for at in others)
        return replace(column, numbers=read.values, marks=marks, unit=read.unit)
    if not words or forced == "categorical":
        return column
    is_slip = 50 * np.isin(column.places, words).sum() <= len(column.places)
    if forced or is_slip or count > _MANY_NUMBERS * len(words):
        row = np.argmax(column.places == words[0]) + 1
        raise InputError(
            f"Column {name!r} should hold numbers, but row {row:,} of the data has "
            f"{labels[words[0]][:60]!r}. Correct or empty such cells, "
            "exclude the column, or name it as categorical."
        )
    return column


def _flaw(labels: Sequence[str], rows: int) -> str:
    sample = labels[:50]
    if sum(bool(is_date(label)) for label in sample) > 0.8 * len(sample):
        return DATES
    return _FREE_TEXT if len(labels) > max(rows / 2, 4) else ""


def _limited(name: str, column: Column, forced: str) -> Column:
    if column.flaw or column.numbers is not None or len(column.labels) <= MAX_STATES:
        return column
    if forced:
        raise too_many_states(name, len(column.labels))
    return replace(column, flaw=f"has more than the {MAX_STATES} states that a category may have")
