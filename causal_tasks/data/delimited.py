"""Reading CSV and its relatives. Arrow parses what it can; a slower path takes the rest."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from math import inf
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from causal_tasks.data.layout import SPACES, Layout, Row, find_layout, split_rows
from causal_tasks.data.limits import check_shape
from causal_tasks.data.raw import Source
from causal_tasks.data.spelling import BLANKS, MARKS, decimal_mark, is_plain, looks_numeric
from causal_tasks.data.trimming import named, without_empty_rows, without_foot
from causal_tasks.errors import InputError
from causal_tasks.notes import Note

_HEAD_BYTES = 2**16
_HEAD_LINES = 40
_LONGEST_HEAD = 2**25
_SAMPLE_LINES = 250
_BATCH_CELLS = 2**20
_CODE_PAGES = ("cp1252", "cp1251", "cp932", "gb18030", "cp949")
_FOREIGN_WORD = re.compile(rb"[A-z]{0,20}[\x80-\xff][@-\xff]*")
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}|[\x81-\x9f][\x80-\xff]{2}")
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")
_NO_TABLE = "It is not a table in CSV, TSV, Parquet or Excel format."
_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_SEPARATOR_NAMES = {";": "semicolons", "|": "bars", SPACES: "spaces"}


def read_delimited(path: Path, separator: str | None = None) -> Source:
    head, size = _read_head(path), path.stat().st_size
    text, encoding = _decoded(head)
    if 50 * len(_CONTROL.findall(text)) > len(text):
        raise InputError(_NO_TABLE)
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

    table, remarks = None, 0
    # Arrow takes a quote after a space for part of the text.
    if layout.separator != SPACES and f'{layout.separator} "' not in text:
        with suppress(pa.ArrowInvalid, UnicodeError):
            table = _parse(path, encoding, layout, types, decimal, line_bytes)
    if table is None or _hides_marks(table, marks):
        text, encoding = _decoded(path.read_bytes())  # a plain head may have hidden the encoding
        table, remarks = _parse_by_row(text, layout)
    table = without_empty_rows(table)
    rows = table.num_rows
    table = without_foot(table)
    notes = _describe(layout, encoding, decimal, remarks + rows - table.num_rows)
    frame = named(table, layout.header).to_pandas()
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
    return head[: end + end % 2]  # UTF-16 has two bytes to a letter


def _decoded(content: bytes) -> tuple[str, str]:
    """The text, and its encoding: Unicode if that is valid, and else the likeliest code page.

    Digits would drown a table's few words, so only those beyond ASCII are judged.
    """
    unicode = json.detect_encoding(content).removesuffix("-sig").replace("-", "_")
    words = b" ".join(_FOREIGN_WORD.findall(content)[:500]) if unicode == "utf_8" else content
    ranked = from_bytes(words, cp_isolation=[unicode, *_CODE_PAGES], threshold=inf)
    valid = [name for match in ranked for name in match.could_be_from_charset]
    preferred = [unicode] if _OTHER_SCRIPT.search(words) else [unicode, "cp1252"]
    if not (names := [name for name in (*preferred, *valid) if name in valid]):
        raise InputError(f"{_NO_TABLE} If it is text, save it as UTF-8.")
    return content.decode(names[0], "replace").removeprefix("\ufeff"), codecs.lookup(names[0]).name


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
                encoding=encoding,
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


def _parse_by_row(text: str, layout: Layout) -> tuple[pa.Table, int]:
    """Every cell as text, and how many lines of remarks were skipped."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    skipped: list[int] = []
    rows = _even_rows(split_rows(lines, layout.separator), layout, skipped)
    schema = pa.schema((str(column), pa.string()) for column in range(len(layout.sample)))
    batches = []
    while batch := list(islice(rows, _BATCH_CELLS // len(schema))):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
    return pa.Table.from_batches(batches, schema), len(skipped)


def _even_rows(
    rows: Iterable[tuple[int, Row]], layout: Layout, skipped: list[int]
) -> Iterator[Row]:
    """The rows of data. Remarks below them, and comments, have their lines put in `skipped`."""
    width = len(layout.sample)
    remark = None
    for line, row in rows:
        if line <= layout.first_line or not any(row) or row == layout.header:
            continue
        if len(row) >= width and not any(row[width:]):
            if remark:
                raise remark
            yield row[:width]
            continue
        skipped.append(line)
        if not row[0].startswith("#"):
            remark = remark or InputError(
                f"Line {line:,} has {len(row):,} cells, where the others have {width:,}. "
                "Look there for a missing or stray separator or quote."
            )
            if len(row) > 1 and any(map(looks_numeric, row)):
                raise remark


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
        yield f"Skipped {foot} row(s) of totals, remarks or comments."
