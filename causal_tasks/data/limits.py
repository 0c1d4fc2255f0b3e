"""How large an input may be. Each limit is checked before the memory is spent."""

from causal_tasks.errors import InputError

MAX_COLUMNS = 200_000
MAX_VARIABLES = 25_000
MAX_ROWS = 200_000_000
MAX_CELLS = 2_000_000_000
MAX_STATES = 250
MAX_BYTES = 32 * 2**30
MAX_EXPANSION = 250
FREE_EXPANSION = 100 * 2**20
FREE_CELL_BYTES = 64
MAX_SHEET_CELLS = 50_000_000
MIN_ROWS = 10
# Partitioned data of more cells are not loaded, but reduced to totals and a sample.
LOADED_CELLS = 50_000_000
SAMPLE_CELLS = 10_000_000
SAMPLE_ROWS = (20_000, 500_000)
# Beyond this, a matrix of correlations for each partition would outweigh the rows.
MAX_REDUCED_COLUMNS = 4_000


def rows_to_hold(rows: int, columns: int) -> int:
    """How many rows of a partitioned table to bring into memory: all, or a sample."""
    if rows * columns <= LOADED_CELLS or columns > MAX_REDUCED_COLUMNS:
        check_shape(rows, columns)
        return rows
    least, most = SAMPLE_ROWS
    return min(rows, max(least, min(SAMPLE_CELLS // columns, most)))


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has about {count:,} {what}, and the limit is {limit:,}. "
                "Use a part of it."
            )


def check_unpacked(size: int, packed: int, cells: int = 0) -> None:
    """Refuse `size` bytes that came out of a file of `packed` bytes, if they are too many.

    Parquet can pack a sound table of few states much tighter, so its `cells` count too.
    """
    limit = min(MAX_BYTES, max(FREE_EXPANSION, MAX_EXPANSION * packed, FREE_CELL_BYTES * cells))
    if size > limit:
        raise InputError(
            f"It holds more than {limit / 2**20:,.0f} MB once unpacked, which is the limit for "
            "a file of its size. Save it as a plain CSV file, or use a part of it."
        )
