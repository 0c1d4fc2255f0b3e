"""Reading a spreadsheet, by way of the text reader, which knows titles, totals and spellings."""

import csv
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from causal_tasks.data.delimited import read_delimited
from causal_tasks.data.limits import MAX_SHEET_CELLS, check_unpacked
from causal_tasks.data.raw import Source
from causal_tasks.errors import InputError, listed
from causal_tasks.notes import Note

_SHARED_TEXTS = re.compile(r"sharedStrings\.xml$", re.IGNORECASE)
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,9})(\d{1,12})"[^<>/]*>')
_TEXT_CELL = re.compile(rb' t="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,12})')


def read_workbook(path: Path, scratch: Path) -> Source:
    """Read the visible sheet that has most cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(path):
        _check_size(path)
    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as workbook,
        ):
            names = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
            sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError as error:
        raise InputError(f"The workbook is damaged or has a password ({error}).") from None
    text = scratch / "sheet"
    with text.open("w", encoding="utf-8-sig", newline="") as lines:
        rows = sheet.iter_rows() if sheet.height else ()
        csv.writer(lines, delimiter="\t").writerows(map(_spell, row) for row in rows)
    source = read_delimited(text, "\t")
    if len(names) == 1:
        return source
    message = f"Read sheet {sheet.name!r}, the largest of {listed(names)}."
    return replace(source, notes=(Note("reading", message), *source.notes))


def _spell(cell: object) -> object:
    if not isinstance(cell, float):
        return cell
    if cell.is_integer():
        return int(cell)
    # A fourth decimal keeps a true number from looking like thousands.
    return f"{cell:.4f}" if round(cell, 3) == cell else cell


def _check_size(path: Path) -> None:
    """A sheet is held as a full rectangle, with a copy of a shared text in each of its cells.

    So one stray cell far away can fill the memory. The size that a sheet declares is no guide:
    some programs leave it out, and Excel counts cells that only have a format.
    """
    packed = path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(part.file_size for part in archive.infolist()), packed)
        names = archive.namelist()
        shared = b"".join(archive.read(name) for name in names if _SHARED_TEXTS.search(name))
        lengths = [len(text) for text in re.split(rb"[/:]si>(?=\s*<(?:\w+:)?si>)", shared)]
        for name in names:
            sheet = archive.read(name)  # which also proves that the part is no larger than it says
            letters, row = b"", 0
            for cell in _FILLED_CELL.finditer(sheet):
                if (len(cell[1]), cell[1]) > (len(letters), letters):
                    letters = cell[1]
                row = max(row, int(cell[2]))
            width = sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))
            if width * row > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet reaches to cell {letters.decode()}{row}, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save as CSV."
                )
            numbers = (int(cell[1]) for cell in _TEXT_CELL.finditer(sheet))
            check_unpacked(sum(lengths[at] for at in numbers if at < len(lengths)), packed)
