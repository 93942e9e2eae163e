"""Results as an Excel workbook."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from typing import IO, Any

from freeze.batch.formats.rows import Write, as_table_row, as_text
from freeze.errors import InputError
from freeze.inputs import Jobs

# What XML cannot hold is written as _x001B_, and so the start of any text that looks like that.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS, _CELL_TEXT, _CELL_DIGITS = 2**20 - 1, 2**15 - 1, 15
_CUT = " [cut off: a cell holds no more]"


@contextmanager
def writer(file: IO[bytes], jobs: Jobs) -> Iterator[Write]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(jobs) > _SHEET_ROWS:
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows at most. Write the results as CSV.")
    book = Workbook(write_only=True)

    def cell(value: Any) -> Any:
        if _fits_a_cell(value):
            return value
        text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", as_text(value))
        if len(text) > _CELL_TEXT:
            text = text[: _CELL_TEXT - len(_CUT)] + _CUT
        made = WriteOnlyCell(book.worksheets[0], text)
        made.data_type = "s"  # else a leading = would make it a formula
        return made

    def write(run: Mapping[str, Any]) -> None:
        row = as_table_row(run, jobs.names)
        if not book.worksheets:
            sheet = book.create_sheet("Results")
            sheet.freeze_panes = "A2"
            for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[: len(row)]:
                sheet.column_dimensions[letter].width = 20  # a date that is too wide shows as ###
            sheet.append(list(map(cell, row)))
        book.worksheets[0].append(list(map(cell, row.values())))

    try:
        yield write
    finally:
        if book.worksheets:
            book.save(file)


def _fits_a_cell(value: Any) -> bool:
    """Whether a spreadsheet holds it as it is. It would drop a long id's last digits."""
    if type(value) in (int, Decimal):
        return Decimal(value).is_finite() and len(Decimal(value).as_tuple().digits) <= _CELL_DIGITS
    if isinstance(value, date):
        return value.year >= 1900 and not getattr(value, "tzinfo", None)
    return value is None or type(value) is bool or (type(value) is float and math.isfinite(value))


def records(file: IO[bytes]) -> Iterator[Any]:
    from openpyxl import load_workbook

    for sheet in load_workbook(file, read_only=True).worksheets:
        yield from sheet.values
