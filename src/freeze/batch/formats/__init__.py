"""A batch's results as CSV, a workbook, Parquet or JSON. In each, users' text stays text."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any

from freeze.batch.formats import parquet, text, workbook
from freeze.batch.formats.rows import Write
from freeze.inputs import Jobs


@dataclass(frozen=True)
class Format:
    """`records` reads a file back, in pieces that are equal if its results are."""

    writer: Callable[[IO[bytes], Jobs], AbstractContextManager[Write]]
    records: Callable[[IO[bytes]], Iterable[Any]]


FORMATS = {
    ".csv": Format(text.csv_writer, iter),
    ".xlsx": Format(workbook.writer, workbook.records),
    ".parquet": Format(parquet.writer, parquet.records),
    ".json": Format(text.json_writer, text.json_records),
    ".jsonl": Format(text.json_lines_writer, iter),
}
