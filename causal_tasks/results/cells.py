"""CSV that a spreadsheet shows as it was meant: no name runs as a formula, or is garbled."""

import codecs
import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def as_cell(name: str) -> str:
    """The name, with a leading apostrophe if a spreadsheet would run it."""
    return f"'{name}" if _FORMULA.match(name) else name


def from_cell(cell: str) -> str:
    """The name without that apostrophe, or without stray spaces if it has none."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell.strip()


def for_spreadsheet(content: bytes) -> bytes:
    """Excel needs the byte-order mark to read other scripts. Plain files go without."""
    return content if content.isascii() else codecs.BOM_UTF8 + content


def table_csv(table: "pd.DataFrame") -> bytes:
    """A table of numbers and names, without its index."""
    import pyarrow as pa
    import pyarrow.csv

    columns = [
        pa.array(column.map(as_cell) if column.dtype == "str" else column)
        for _, column in table.items()
    ]
    content = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns, names=list(map(as_cell, table.columns))), content)
    return for_spreadsheet(content.getvalue())
