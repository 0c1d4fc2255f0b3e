"""A table of sensors or an array of frames, as rows of numbers, and back."""

import os
import zipfile
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import fsspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causal_tasks.data import ColumnNames, Data, describe_source, load, read_frame
from causal_tasks.data.limits import check_unpacked
from causal_tasks.data.numeric import sentinels_in
from causal_tasks.errors import InputError, listed
from causal_tasks.notes import Note

Observed = pd.DataFrame | NDArray[Any]
"""A table, or frames with the shape (rows, height, width) or (rows, height, width, channels)."""

MOST_CELLS_IN_FRAME = 256 * 256 * 4


@dataclass(frozen=True)
class Layout:
    """What an observation is: the `columns` of a table, or else a frame of this `shape`."""

    columns: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()
    dtype: str = "float64"
    darkest: float = 0
    brightest: float = 0

    def rows_of(self, observed: Observed) -> NDArray[Any]:
        """New observations, which must be like those that were learnt from."""
        if self.shape:
            return self._pixels_of(observed)
        if not isinstance(observed, pd.DataFrame):
            raise InputError("The model was learnt from a table, and cannot take frames.")
        names = ColumnNames(observed.columns.tolist())
        found = {column: names.match(column) for column in self.columns}
        if absent := [column for column, name in found.items() if name is None]:
            raise InputError(f"The rows lack {listed(absent)}, which the model was learnt from.")
        rows = np.empty((len(observed), len(found)))
        for name, cells in zip(found.values(), rows.T, strict=True):
            try:
                cells[:] = observed[name].to_numpy(float, na_value=np.nan)
            except (TypeError, ValueError):
                raise InputError(f"The column {name!r} must hold numbers.") from None
            cells[np.isinf(cells)] = np.nan
            cells[np.isin(cells, sentinels_in(cells))] = np.nan
        return rows

    def observed(self, rows: NDArray[np.float64], index: "pd.Index[Any]") -> Observed:
        """The inverse of `rows_of`. Pixels stay within the range that was seen."""
        if not self.shape:
            return pd.DataFrame(rows, index, list(self.columns))
        pixels = rows.clip(self.darkest, self.brightest).reshape(-1, *self.shape)
        return (pixels if np.dtype(self.dtype).kind == "f" else pixels.round()).astype(self.dtype)

    def _pixels_of(self, observed: Observed) -> NDArray[Any]:
        frames = np.asarray(observed)
        frames = frames[None] if frames.shape == self.shape else frames
        if frames.shape[1:] != self.shape:
            raise InputError(
                f"The model takes frames of shape {self.shape}, and these have {frames.shape[1:]}."
            )
        if (frames.dtype.kind == "f") != (np.dtype(self.dtype).kind == "f") and not (
            self.brightest / 100 < np.nanmax(frames) < self.brightest * 100
        ):
            raise InputError(
                f"The model takes pixels from {self.darkest:g} to {self.brightest:g}, and these "
                f"reach {np.nanmax(frames):g}. Scale them alike."
            )
        return frames.reshape(len(frames), -1)


def open_observed(source: Data) -> tuple[Observed, tuple[Note, ...]]:
    """Frames come from an array, a .npy file or a .npz file of one array. All else is a table."""
    if isinstance(source, str | os.PathLike) and describe_source(source).lower().endswith(
        (".npy", ".npz")
    ):
        source = _read_array(os.fspath(source))
    if not isinstance(source, np.ndarray) or source.ndim < 3:
        return read_frame(source)
    if source.ndim > 4 or source.dtype.kind not in "buif":
        raise InputError(
            "Frames must be numbers with the shape (rows, height, width) or (rows, height, width, "
            f"channels). These are {source.dtype} with the shape {source.shape}."
        )
    if not 0 < (cells := prod(source.shape[1:])) <= MOST_CELLS_IN_FRAME:
        raise InputError(
            f"Each frame has {cells:,} values, and the limit is {MOST_CELLS_IN_FRAME:,}. "
            "Scale the frames to about 64 by 64."
        )
    return source, ()


def sensors_of(observed: Observed) -> tuple[NDArray[Any], Layout, tuple[Note, ...], bool]:
    """The rows to learn from, their layout, what was set aside, and whether the newest is first."""
    if not isinstance(observed, pd.DataFrame):
        darkest, brightest = float(np.nanmin(observed)), float(np.nanmax(observed))
        if not np.isfinite([darkest, brightest]).all() or darkest == brightest:
            raise InputError("The frames must vary, and hold no infinite value.")
        layout = Layout((), observed.shape[1:], observed.dtype.name, darkest, brightest)
        return observed.reshape(len(observed), -1), layout, (), False
    dataset = load(observed)
    table, notes = dataset.table, dataset.notes
    kinds = zip(table.names, table.states, strict=True)
    if words := [name for name, states in kinds if states and isinstance(states[0], str)]:
        message = f"Not a sensor, since it holds words: {listed(words)}."
        notes += (Note("set-aside", message, tuple(words)),)
    layout = Layout(tuple(name for name in table.names if name not in words))
    if not layout.columns:
        raise InputError("The observations have no column of numbers that varies.")
    rows = layout.rows_of(observed)
    if (is_glitch := _glitches(rows)).any():
        rows[is_glitch] = np.nan
        names = tuple(layout.columns[at] for at in np.flatnonzero(is_glitch.any(axis=0)))
        message = f"Lone spikes count as missing: {is_glitch.sum():,} cells of {listed(names)}."
        notes += (Note("missing", message, names),)
    return rows, layout, notes, table.newest_first


def _glitches(rows: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cells far outside their column, which the other sensors of their row do not bear out."""
    low, high = np.nanquantile(rows[:: 1 + len(rows) // 20_000], [0.01, 0.99], axis=0)
    reach = np.where(high > low, 2 * (high - low), np.inf)
    is_wild: NDArray[np.bool_] = (rows < low - reach) | (rows > high + reach)
    is_wild &= is_wild.sum(axis=1, keepdims=True) <= max(2, rows.shape[1] // 10)
    return is_wild


def _read_array(location: str) -> NDArray[Any]:
    """A local .npy file is mapped, so that frames need not fit in memory."""
    try:
        if "://" not in location and location.lower().endswith(".npy"):
            return np.asarray(np.load(Path(location).expanduser(), mmap_mode="r"))
        with fsspec.open(location) as file:
            stored = np.load(file)
            if isinstance(stored, np.ndarray):
                return stored
            if len(stored.files) != 1:
                raise InputError(f"It holds {listed(stored.files)}. Save the frames alone.")
            entry = stored.zip.infolist()[0]
            check_unpacked(entry.file_size, entry.compress_size)
            return np.asarray(stored[stored.files[0]])
    except FileNotFoundError:
        problem = "There is no such file."
    except InputError as error:
        problem = str(error)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        problem = "It is damaged, or is not an array of numbers that NumPy saved."
    raise InputError(f"Cannot read {describe_source(location)!r}. {problem}")
