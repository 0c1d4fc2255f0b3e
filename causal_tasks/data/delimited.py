"""Reading CSV and its relatives. Arrow parses what it can; a slower path takes the rest."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from causal_tasks.data.layout import SPACES, Layout, Row, find_layout, split_rows
from causal_tasks.data.limits import check_shape
from causal_tasks.data.spelling import BLANKS, MARKS, decimal_mark, is_plain, looks_numeric
from causal_tasks.errors import InputError
from causal_tasks.notes import Note

_HEAD_BYTES = 2**16
_HEAD_LINES = 40
_LONGEST_HEAD = 2**25
_SAMPLE_LINES = 250
_BATCH_CELLS = 2**20
_ENCODINGS = "cp1252 cp1250 cp1251 cp932 gb18030 cp949"
_WESTERN = "cp1252"
_FOREIGN_WORD = re.compile(rb"[A-z]{0,20}[\x80-\xff][@-\xff]*")
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")
_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average)\b.{0,12}", re.IGNORECASE)
_SEPARATOR_NAMES = {";": "semicolons", "|": "bars", SPACES: "spaces"}


@dataclass(frozen=True, eq=False)
class Source:
    """A frame whose text is still to be interpreted, with the conventions of its file.

    `marks` are the texts that stood for a missing number in the columns already converted.
    """

    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    decimal: str | None = None
    marks: frozenset[str] = frozenset()

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Source":
        """A frame from elsewhere. As in a file, numbers in text share their decimal mark."""
        places = [at for at, dtype in enumerate(frame.dtypes.tolist()) if _is_text(dtype)]
        cells = frame.iloc[:_HEAD_LINES, places].to_numpy().ravel() if places else ()
        return cls(frame, decimal=decimal_mark({cell for cell in cells if isinstance(cell, str)}))


def _is_text(dtype: object) -> bool:
    return isinstance(dtype, pd.StringDtype | pd.ArrowDtype) or dtype == "object"


def read_delimited(path: Path, separator: str | None = None) -> Source:
    head, size = _read_head(path), path.stat().st_size
    encoding = _encoding_of(head, is_whole=len(head) == size)
    text = codecs.getincrementaldecoder(encoding)("replace").decode(head)
    if 50 * len(_CONTROL.findall(text)) > len(text):
        raise InputError("It is not a table in CSV, TSV, Parquet or Excel format.")
    lines = list(islice(io.StringIO(text, newline=None), _SAMPLE_LINES))
    layout = find_layout(lines, separator)
    line_bytes = len(head) // max(head.count(b"\n"), head.count(b"\r"), 1) + 1
    check_shape(size // line_bytes, len(layout.sample))
    decimal = decimal_mark(cell for cells in layout.sample for cell in cells[:_HEAD_LINES])
    if layout.separator == "," and separator is None:
        decimal = decimal or "."
    types = [_column_type(cells, decimal) for cells in layout.sample]
    numeric = (cells for cells, kind in zip(layout.sample, types, strict=True) if kind == "double")
    marks = MARKS.intersection(cell for cells in numeric for cell in cells)

    table = None
    # Arrow takes a quote after a space for part of the text.
    if layout.separator != SPACES and f'{layout.separator} "' not in text:
        with suppress(pa.ArrowInvalid, UnicodeError):
            table = _parse(path, encoding, layout, types, decimal, line_bytes)
    if table is None or _hides_marks(table, marks):
        content = path.read_bytes()
        encoding = _encoding_of(content, is_whole=True)  # a plain head may have hidden it
        table = _parse_by_row(content, encoding, layout)
    table = _without_empty_rows(table)
    rows = table.num_rows
    table = _without_foot(table)
    notes = _describe(layout, encoding, decimal, rows - table.num_rows)
    frame = _named(table, layout.header).to_pandas()
    return Source(frame, tuple(Note("reading", note) for note in notes), decimal, marks)


def _read_head(path: Path) -> bytes:
    """The first lines of a file."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        while max(head.count(b"\n"), head.count(b"\r")) < _HEAD_LINES and len(head) < _LONGEST_HEAD:
            if not (more := file.read(len(head))):
                break
            head += more
        if not file.read(1):
            return head
    end = max(head.rfind(b"\n"), head.rfind(b"\r"))
    if end < 0:
        raise InputError(f"Its first line is longer than the limit of {_LONGEST_HEAD >> 20} MB.")
    return head[:end]


def _encoding_of(content: bytes, *, is_whole: bool) -> str:
    """Unicode if the bytes allow it, and otherwise the likeliest Windows code page."""
    with suppress(UnicodeError):
        encoding = json.detect_encoding(content)
        codecs.getincrementaldecoder(encoding)().decode(content, is_whole)
        return encoding
    from charset_normalizer import from_bytes

    # Digits would drown the few words that tell one encoding from another.
    words = b" ".join(word[0] for word in islice(_FOREIGN_WORD.finditer(content), 500))
    plausible = [
        name
        for match in from_bytes(words, cp_isolation=_ENCODINGS.split())
        for name in match.could_be_from_charset
    ]
    return plausible[0] if plausible and _WESTERN not in plausible else _WESTERN


def _column_type(cells: Row, decimal: str | None) -> pa.DataType:
    present = set(cells) - MARKS
    # Until the decimal mark is known, only whole numbers are beyond doubt.
    if all(is_plain[decimal or "."](cell) and (decimal or "." not in cell) for cell in present):
        return pa.float64()
    repeats = 2 * len(present) < len(cells)
    return _CATEGORY if repeats and not any(map(looks_numeric, present)) else pa.string()


def _parse(
    path: Path,
    encoding: str,
    layout: Layout,
    types: list[pa.DataType],
    decimal: str | None,
    line_bytes: int,
) -> pa.Table:
    """With the types given, Arrow need not keep the whole text in case it must revise them."""
    names = [str(column) for column in range(len(types))]
    with pa.OSFile(str(path)) as file:
        return pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=layout.first_line,
                encoding=encoding.removesuffix("-sig"),  # Arrow skips the mark itself
                block_size=min(max(2**20, 200 * line_bytes), _LONGEST_HEAD),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=any("\n" in cell for cells in layout.sample for cell in cells),
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=sorted(MARKS),
                decimal_point=decimal or ".",
            ),
        )


def _hides_marks(table: pa.Table, known: frozenset[str]) -> bool:
    """Whether a category holds a mark such as NA, and the numbers may have held it too."""
    if not any(column.null_count for column in table.columns):
        return False
    doubtful = pa.array(MARKS - BLANKS - known - {"None"}, pa.string())
    return any(
        pc.is_in(chunk.dictionary, doubtful).true_count
        for column in table.columns
        if column.type == _CATEGORY
        for chunk in column.chunks
    )


def _parse_by_row(content: bytes, encoding: str, layout: Layout) -> pa.Table:
    """Every cell as text."""
    lines = io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")
    rows = _even_rows(split_rows(lines, layout.separator), layout)
    schema = pa.schema((str(column), pa.string()) for column in range(len(layout.sample)))
    batches = []
    while batch := list(islice(rows, _BATCH_CELLS // len(schema))):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
    return pa.Table.from_batches(batches, schema)


def _even_rows(rows: Iterable[tuple[int, Row]], layout: Layout) -> Iterator[Row]:
    """The rows of data. Only remarks below them, or comments, may have another length."""
    width = len(layout.sample)
    remark = None
    for line, row in rows:
        if line <= layout.first_line or not any(row) or row == layout.header:
            continue
        if len(row) >= width and not any(row[width:]):
            if remark:
                raise remark
            yield row[:width]
        elif not row[0].startswith("#"):
            remark = remark or InputError(
                f"Line {line:,} has {len(row):,} cells, where the others have {width:,}. "
                "Look there for a missing or stray separator or quote."
            )
            if len(row) > 1 and any(map(looks_numeric, row)):
                raise remark


def _blanks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.is_null() if column.type == "double" else pc.equal(column, "")


def _without_empty_rows(table: pa.Table) -> pa.Table:
    empty = pa.scalar(True)
    for column in table.columns:
        empty = pc.and_(empty, _blanks(column))
        if not pc.any(empty).as_py():
            return table
    return table.filter(pc.invert(empty))


def _without_foot(table: pa.Table) -> pa.Table:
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


def _named(table: pa.Table, header: Row | None) -> pa.Table:
    """Give the columns their names, and drop those with neither a name nor a value."""
    if header is None:
        return table.rename_columns([f"x{column}" for column in range(table.num_columns)])
    kept = [at for at, name in enumerate(header) if name or not pc.all(_blanks(table[at])).as_py()]
    return table.select(kept).rename_columns([header[at] or f"Unnamed: {at}" for at in kept])


def _describe(layout: Layout, encoding: str, decimal: str | None, foot: int) -> Iterator[str]:
    if not encoding.startswith("utf"):
        yield f"The text was read as {encoding}. If names look wrong, save the file as UTF-8."
    if layout.separator in _SEPARATOR_NAMES:
        yield f"The cells are separated by {_SEPARATOR_NAMES[layout.separator]}."
    if decimal == ",":
        yield "The numbers have a decimal comma."
    if layout.header is None:
        yield "The file has no header, so its columns are named x0, x1 and so on."
    if layout.skipped:
        yield f"Skipped {layout.skipped} row(s) of titles or units above the data."
    if foot:
        yield f"Skipped {foot} row(s) of totals or remarks below the data."
