"""The second pass over a large table: what all its rows add up to, and its rarest rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causal_tasks.data.coding import Coding
from causal_tasks.data.moments import Moments, moments_of
from causal_tasks.data.raw import Source
from causal_tasks.data.sampling import Draw
from causal_tasks.data.table import Table
from causal_tasks.data.tally import Tally
from causal_tasks.kernels import Floats, Ints

# Enough for a test to see a strong link, and too few to tilt the sample.
RARE_ROWS = 20


@dataclass(frozen=True, eq=False)
class Totals:
    """`moments` are those of the complete rows, less the reducer's centres.

    `rare` holds, for a column and one of its rare states, some rows as (lot, number, cells).
    """

    moments: Moments
    tallies: tuple[Tally, ...]
    rare: dict[tuple[int, int], list[tuple[int, int, Floats]]]

    def merge(self, later: "Totals") -> "Totals":
        rare = {
            key: sorted(self.rare.get(key, []) + later.rare.get(key, []))[:RARE_ROWS]
            for key in self.rare | later.rare
        }
        tallies = tuple(map(Tally.merge, self.tallies, later.tallies))
        return Totals(self.moments.merge(later.moments), tallies, rare)


class Reducer:
    """Turns a chunk of raw rows into `Totals`, given the typed sample and its even part."""

    def __init__(self, source: Source, typed: Table, even: Table, draw: Draw) -> None:
        self._draw = draw
        self._codings = [
            Coding.learn(source.frame[name], cells, source.decimal, is_category=bool(states))
            for name, cells, states in zip(typed.names, typed.values, typed.states, strict=True)
        ]
        self._empty = list(map(Tally.fitting, typed.values, typed.states))
        self._centres = np.array([tally.centre for tally in self._empty])
        self._rare_states: list[tuple[int, int]] = []
        self._nearly_constant: dict[int, float] = {}
        for at, (cells, states) in enumerate(zip(even.values, even.states, strict=True)):
            present = cells[~np.isnan(cells)]
            if states:
                counts = np.bincount(present.astype(int), minlength=len(states))
                self._rare_states += [
                    (at, int(code)) for code in np.flatnonzero(counts < RARE_ROWS)
                ]
            elif len(present) < RARE_ROWS:
                self._nearly_constant[at] = np.nan
            elif np.count_nonzero(present != (usual := np.median(present))) < RARE_ROWS:
                self._nearly_constant[at] = float(usual)

    def __call__(self, chunk: pd.DataFrame) -> Totals:
        start = int(chunk.index[0])
        values = np.empty((len(self._codings), len(chunk)))
        for coding, cells in zip(self._codings, values, strict=True):
            coding.apply(chunk[coding.name], cells)
        tallies = tuple(
            empty.of(cells, start) for empty, cells in zip(self._empty, values, strict=True)
        )
        rare = {}
        for key, places in self._rare_places(values):
            lots = self._draw.lots(start + places)
            rare[key] = [
                (int(lots[at]), start + int(places[at]), values[:, places[at]].copy())
                for at in np.argsort(lots)[:RARE_ROWS]
            ]
        if any(tally.present < len(chunk) for tally in tallies):
            values = values.compress(~np.isnan(values).any(axis=0), axis=1)
        # Near zero, the chunks' means keep the digits that merging them needs.
        values -= self._centres[:, None]
        return Totals(moments_of(values), tallies, rare)

    def moments(self, totals: Totals) -> Moments:
        return replace(totals.moments, mean=totals.moments.mean + self._centres)

    def _rare_places(self, values: Floats) -> Iterator[tuple[tuple[int, int], Ints]]:
        for at, code in self._rare_states:
            yield (at, code), np.flatnonzero(values[at] == code)
        for at, usual in self._nearly_constant.items():
            yield (at, 0), np.flatnonzero((values[at] != usual) & ~np.isnan(values[at]))
