"""Rows from CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from freeze.errors import InputError
from freeze.inputs.rows import Row
from freeze.inputs.sources.tables import LINES_ABOVE_HEADER, names_among, table_rows
from freeze.limits import INPUT_ROW_TEXT
from freeze.text.json_stream import too_long

_DELIMITERS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep the zeros of 007 from a spreadsheet


def delimited_rows(
    path: Path, reopen: Callable[[], IO[str]], names: Collection[str]
) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # the default is less than some documents; rows have a limit
    with reopen() as text:
        above, delimiter = _find_header(_Lines(path, text), names, path.suffix.lower() == ".tsv")
    with reopen() as text:
        yield from table_rows(_records(_Lines(path, text), above, delimiter), names, delimiter)


class _Lines:
    """A file's lines, held to the limit for one row."""

    def __init__(self, path: Path, text: IO[str]) -> None:
        self._path, self._text, self._number = path, text, 0
        self.begin_row()

    def begin_row(self) -> None:
        self.where = f"{self._path}, line {self._number + 1}"
        self._room = INPUT_ROW_TEXT

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(self._room + 1):
            self._number += 1
            self._room -= len(line)
            if self._room < 0:
                raise too_long(self.where, INPUT_ROW_TEXT)
            yield line

    def each_alone(self, most: int) -> Iterator[str]:
        for line in islice(self, most):
            yield line
            self.begin_row()


def _records(lines: _Lines, above: int, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    for _ in lines.each_alone(above):
        pass
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            if cells != ["```"]:  # the end of a table that was pasted from Markdown
                yield lines.where, [_content(cell.strip()) for cell in cells]
            lines.begin_row()
    except csv.Error as error:
        raise InputError(f"{lines.where} is not valid CSV: {error}. Check its quotes.") from None


def _content(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell


def _find_header(lines: _Lines, names: Collection[str], tabs: bool) -> tuple[int, str]:
    """The first line that has the most of `names`, and the delimiter that splits it best."""
    usual = "\t" if tabs else ","

    def fit(number: int, line: str, delimiter: str) -> tuple[int, int, int]:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return names_among(cells, names), -number, len(cells)

    candidates = (
        (number, line, delimiter)
        for number, line in enumerate(lines.each_alone(LINES_ABOVE_HEADER))
        if line.strip()
        for delimiter in usual + _DELIMITERS
    )
    above, _, delimiter = max(candidates, key=lambda each: fit(*each), default=(0, "", usual))
    return above, delimiter
