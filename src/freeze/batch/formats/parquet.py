"""Results as Parquet."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

from freeze.batch.formats.rows import Write, as_table_row, as_text
from freeze.inputs import Jobs
from freeze.system.extras import require
from freeze.values import decode, encode

_ARROW = ("pyarrow", "pyarrow.parquet")
_ROWS_AT_ONCE, _PARQUET_DIGITS = 1000, 38


@contextmanager
def writer(file: IO[bytes], jobs: Jobs) -> Iterator[Write]:
    """The rows wait on disk, since a column's type is known only after the last."""
    arrow, parquet = (require("parquet", "Writing Parquet", it) for it in _ARROW)
    kinds: dict[str, set[Any]] = defaultdict(set)

    def write(run: Mapping[str, Any]) -> None:
        row = as_table_row(run, jobs.names)
        for name, value in row.items():
            kinds[name].add(_kind_of(value))
        print(json.dumps([encode(value) for value in row.values()]), file=waiting)

    with TemporaryFile("w+") as waiting:
        try:
            yield write
        finally:
            waiting.seek(0)
            schema = arrow.schema({name: _arrow_type(arrow, it) for name, it in kinds.items()})
            if kinds:
                with parquet.ParquetWriter(file, schema) as table:
                    while rows := list(map(json.loads, islice(waiting, _ROWS_AT_ONCE))):
                        columns = zip(zip(*rows, strict=True), schema.types, strict=True)
                        cells = [_arrow_cells(arrow, *each) for each in columns]
                        table.write_table(arrow.table(cells, schema=schema))


def _kind_of(value: Any) -> Any:
    """Its type, or `str` for what is written as text. For a Decimal, its number of places."""
    if type(value) is Decimal and value.is_finite():
        places = max(0, -int(value.as_tuple().exponent))
        return places if max(places, value.adjusted() + 1) <= _PARQUET_DIGITS // 2 else str
    if (type(value) is int and abs(value) > 2**53) or getattr(value, "tzinfo", None):
        return str
    return None if value is None else type(value)


def _arrow_type(arrow: Any, kinds: set[Any]) -> Any:
    kinds = kinds - {None}
    places = {kind for kind in kinds if isinstance(kind, int)}
    if places and kinds - places <= {int}:
        return arrow.decimal128(_PARQUET_DIGITS, max(places))
    names = {bool: "bool", int: "int64", float: "double", date: "date32", datetime: "timestamp[us]"}
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else str
    return arrow.type_for_alias(names.get(kind, "string"))


def _arrow_cells(arrow: Any, encoded: Iterable[Any], kind: Any) -> list[Any]:
    textual = kind == arrow.string()
    return [as_text(it) if textual and it is not None else it for it in map(decode, encoded)]


def records(file: IO[bytes]) -> Iterator[Any]:
    for part in require("parquet", "Reading Parquet", _ARROW[1]).ParquetFile(file).iter_batches():
        yield from part.to_pylist()
