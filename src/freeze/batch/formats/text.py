"""Results as JSON, JSON Lines and CSV."""

import codecs
import csv
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from freeze.batch.formats.rows import Write, as_table_row, as_text
from freeze.inputs import Jobs
from freeze.text.plain_json import jsonable

_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SIGNS = "-=+@\uff0d\uff1d\uff0b\uff20"
# A spreadsheet that splits on semicolons or tabs also starts a cell after one, or on a new line.
_FORMULA = re.compile(rf"(^|[;\t\r\n])((?:[^\S\t\r\n]|[\"\x00\ufeff])*+[{_SIGNS}])")


@contextmanager
def json_lines_writer(file: IO[bytes], jobs: Jobs) -> Iterator[Write]:
    def write(run: Mapping[str, Any]) -> None:
        file.write(f"{json.dumps(jsonable(run))}\n".encode())
        file.flush()

    yield write


@contextmanager
def json_writer(file: IO[bytes], jobs: Jobs) -> Iterator[Write]:
    """A list, with a line for each item."""
    try:
        yield lambda run: file.write(
            f"{',' if file.tell() else '['}\n{json.dumps(jsonable(run))}".encode()
        )
    finally:
        file.write(b"\n]\n" if file.tell() else b"")


def json_records(file: IO[bytes]) -> Iterator[bytes]:
    return (line.rstrip(b",\n") for line in file if line != b"]\n")


@contextmanager
def csv_writer(file: IO[bytes], jobs: Jobs) -> Iterator[Write]:
    table = csv.writer(codecs.getwriter("utf-8")(file))

    def cell(value: Any) -> str:
        return text if _NUMBER.fullmatch(text := as_text(value)) else _FORMULA.sub(r"\1'\2", text)

    def write(run: Mapping[str, Any]) -> None:
        row = as_table_row(run, jobs.names)
        if not file.tell():
            file.write(codecs.BOM_UTF8)  # without it, Excel does not read UTF-8
            table.writerow(map(cell, row))
        table.writerow(map(cell, row.values()))
        file.flush()

    yield write
