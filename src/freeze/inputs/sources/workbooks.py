"""Rows from a sheet of an Excel workbook, read a line at a time."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from freeze.errors import InputError
from freeze.inputs.rows import Row, name_for
from freeze.inputs.sources.tables import LINES_ABOVE_HEADER, names_among, table_rows
from freeze.limits import INPUT_FILE_BYTES, MB
from freeze.text.wording import option

_DIGITS = 15  # what a spreadsheet keeps of a number, and shows; the rest is noise
_PADDED = re.compile("00+(-0+)*")  # the formats that show 7 as 007, or as 00000-0007
_NOT_WORKED_OUT = object()


def workbook_rows(
    path: Path, data: Path, names: Collection[str], title: str | None
) -> Iterator[Row]:
    with _opened(path, data, formulas=False) as book, _opened(path, data, formulas=True) as source:
        sheet = _chosen(path, book, names, title)
        place = f"{path}, sheet {sheet.title!r}" if len(book.worksheets) > 1 else str(path)
        lines = enumerate(_lines(source[sheet.title], sheet), 1)
        below = islice(lines, -_header_of(sheet, names)[1], None)
        for row in table_rows(((f"{place}, row {n}", cells) for n, cells in below), names):
            if lacking := [name for name in names if row.values.get(name) is _NOT_WORKED_OUT]:
                raise InputError(
                    f"{row.where}: {lacking[0]!r} is a formula that was saved without its value. "
                    "Open the workbook in a spreadsheet program, and save it again."
                )
            values = {name: it if name in names else None for name, it in row.values.items()}
            yield Row(row.where, values, from_spreadsheet=True)


@contextmanager
def _opened(path: Path, data: Path, *, formulas: bool) -> Iterator[Any]:
    import openpyxl

    try:
        with data.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and such that it skips
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > INPUT_FILE_BYTES:
                raise InputError(f"{path} unpacks to over {INPUT_FILE_BYTES // MB:,} MB. Split it.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=not formulas)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state too few rows
            yield book
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InputError(
            f"{path} is damaged, or is not an .xlsx workbook ({error}). Save it as .xlsx or CSV."
        ) from None


def _chosen(path: Path, book: Any, names: Collection[str], title: str | None) -> Any:
    """The sheet that was named, or else the one whose header has the most of `names`."""
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if title:
        if (title := name_for(title, sheets)) not in sheets:
            raise InputError(f"{path} has no sheet {title!r}. It has: {', '.join(sheets)}.")
        return sheets[title]
    shown = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible"]
    fits = {title: _header_of(sheets[title], names)[0] for title in shown}
    best = [title for title in shown if fits[title] == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        raise InputError(
            f"The sheets {' and '.join(map(repr, best))} of {path} have the same inputs. Name the "
            f"one to read with {option('sheet')}."
        )
    return sheets[best[0]]


def _header_of(sheet: Any, names: Collection[str]) -> tuple[int, int]:
    """How many of `names` it has, and its index, negated so that the first of equals is best."""
    lines = enumerate(islice(sheet.values, LINES_ABOVE_HEADER))
    return max(((names_among(cells, names), -n) for n, cells in lines), default=(0, 0))


def _lines(sheet: Any, worked_out: Any) -> Iterator[list[Any]]:
    """The values of formulas take a second reading of the sheet, which begins at the first."""
    results = enumerate(worked_out.rows)
    for number, cells in enumerate(sheet.rows):
        if any(cell.data_type == "f" for cell in cells):
            saved = next(line for place, line in results if place == number)
            yield [
                _NOT_WORKED_OUT
                if cell.data_type == "f" and it.value is None and it.data_type == "n"
                else _content(it)
                for cell, it in zip(cells, saved, strict=True)
            ]
        else:
            yield list(map(_content, cells))


def _content(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "").replace("\r\n", "\n").strip()
    if isinstance(value, datetime):
        shows_time = value.time() != time() or "h" in cell.number_format.lower()
        return value if shows_time else value.date()
    if type(value) not in (int, float):
        return value
    if abs(value) >= 10**_DIGITS:
        return f"{value:.{_DIGITS - 1}E}"  # as CSV has a number that lost digits
    number = float(f"{value:.{_DIGITS}g}")
    if not number.is_integer():
        return number
    padded = _PADDED.fullmatch(re.sub(r'[\\"]', "", cell.number_format))
    return _in_form(int(number), padded[0]) if padded else int(number)


def _in_form(number: int, form: str) -> str:
    text = str(number).zfill(form.count("0"))
    for place in (len(form) - 1 - at for at in reversed(range(len(form))) if form[at] == "-"):
        text = f"{text[:-place]}-{text[-place:]}"
    return text
