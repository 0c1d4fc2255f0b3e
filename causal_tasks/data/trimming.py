"""Taking from a parsed file what is no data: empty rows and columns, totals and remarks."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from causal_tasks.data.layout import Row
from causal_tasks.data.spelling import is_plain, looks_numeric

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average)\b.{0,12}", re.IGNORECASE)


def without_empty_rows(table: pa.Table) -> pa.Table:
    empty = pa.scalar(True)
    for column in table.columns:
        empty = pc.and_(empty, _blanks(column))
        if not pc.any(empty).as_py():
            return table
    return table.filter(pc.invert(empty))


def without_foot(table: pa.Table) -> pa.Table:
    """Drop totals and remarks from below the data."""
    for _ in range(min(5, table.num_rows - 3)):
        last = [column[-1].as_py() for column in table.columns]
        filled = [column for column, cell in enumerate(last) if cell not in (None, "")]
        label = last[filled[0]]
        is_label = (
            isinstance(label, str)
            and (_TOTAL.fullmatch(label) or (filled == [0] and len(last) > 2))
            and not looks_numeric(label)
            and pc.sum(pc.equal(table.column(filled[0]), label)).as_py() == 1
        )
        if not is_label and sum(_ends_in_sum(table.column(at)) for at in filled[-3:]) < 2:
            break
        table = table.slice(0, table.num_rows - 1)
    return table


def _ends_in_sum(column: pa.ChunkedArray) -> bool:
    if not is_plain["."](str(column[-1].as_py())):
        return False
    try:
        numbers = column.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    last, above = numbers[-1].as_py(), numbers[:-1]
    is_sum = abs((pc.sum(above).as_py() or 0) - last) < 1e-4 * abs(last)
    return bool(is_sum and pc.index(above, last).as_py() < 0)


def named(table: pa.Table, header: Row | None) -> pa.Table:
    """Give the columns their names, and drop those with neither a name nor a value."""
    if header is None:
        return table.rename_columns([f"x{column}" for column in range(table.num_columns)])
    kept = [at for at, name in enumerate(header) if name or not pc.all(_blanks(table[at])).as_py()]
    return table.select(kept).rename_columns([header[at] or f"Unnamed: {at}" for at in kept])


def _blanks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.is_null() if column.type == "double" else pc.equal(column, "")
