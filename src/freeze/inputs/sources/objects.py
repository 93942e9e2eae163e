"""Rows whose values have names and types already: from JSON, Parquet, a frame or a list."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from ctypes import c_float
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from freeze.errors import CodecError, InputError
from freeze.inputs.rows import Row, named
from freeze.limits import INPUT_ROW_TEXT
from freeze.system.extras import require
from freeze.text.json_stream import json_values
from freeze.values import carried, plain
from freeze.values.frames import from_pandas

_ARROW = ("pyarrow", "pyarrow.parquet")
_ROWS_AT_ONCE = 256


def json_rows(path: Path, reopen: Callable[[], IO[str]], names: Collection[str]) -> Iterator[Row]:
    hooks: dict[str, Any] = {"parse_float": exact_number, "parse_constant": exact_number}
    with reopen() as text:
        for where, value in json_values(
            path, text, longest=INPUT_ROW_TEXT, unlisted=True, object_pairs_hook=_object, **hooks
        ):
            if not isinstance(value, dict):
                raise InputError(f'{where} is not an object. Write each run as {{"name": value}}.')
            yield Row(where, named(where, value.items(), names))


def parquet_rows(path: Path, data: Path, names: Collection[str]) -> Iterator[Row]:
    arrow, parquet = (require("parquet", "Reading Parquet", it) for it in _ARROW)
    try:
        with parquet.ParquetFile(data, pre_buffer=False, buffer_size=2**16) as file:
            rows = (row for part in file.iter_batches(_ROWS_AT_ONCE) for row in part.to_pylist())
            narrow = _narrow_columns(file.schema_arrow)
            for number, row in enumerate(rows, 1):
                yield _row(f"{path}, row {number}", row, names, narrow)
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is cut off or is not Parquet ({error}). Save it again.") from None


def python_rows(rows: Any, names: Collection[str]) -> Iterator[Row]:
    """From a frame of pandas or Polars, a table of Arrow, or any mappings."""
    narrow = _narrow_columns(rows.schema if hasattr(type(rows), "schema") else rows)
    listed = getattr(type(rows), "to_dicts", None) or getattr(type(rows), "to_pylist", from_pandas)
    if isinstance(rows := listed(rows), Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"Give a frame, a file or a list of dicts, not a {type(rows).__name__}.")
    for position, row in enumerate(rows):
        where = f"The row at position {position}"
        if not isinstance(row, Mapping):
            raise InputError(f"{where} is a {type(row).__name__}. Give a dict for each run.")
        yield _row(where, row, names, narrow)


def _narrow_columns(table: Any) -> set[Any]:
    """Those of 32-bit floats, in a frame of pandas or a schema of Arrow or Polars."""
    kinds: Iterable[tuple[Any, Any]] = ()
    if hasattr(type(table), "types"):
        kinds = zip(table.names, table.types, strict=True)
    elif isinstance(table, Mapping):
        kinds = table.items()
    elif hasattr(type(table), "iterrows"):
        kinds = table.dtypes.items()
    return {name for name, kind in kinds if str(kind).lower() in ("float", "float32")}


def _as_typed(number: float) -> float:
    """The shortest decimal with the same 32 bits: 19.99, and not 19.989999771118164."""
    shorter = (float(f"{number:.{digits}g}") for digits in range(6, 10))
    return next((it for it in shorter if c_float(it).value == number), number)


def _row(
    where: str, given: Mapping[Any, Any], names: Collection[str], narrow: Collection[Any]
) -> Row:
    """Only what a run gets need be a value that freeze can carry."""
    cells = (
        (str(name), _as_typed(it) if name in narrow and type(it) is float else it)
        for name, it in given.items()
    )
    values = named(where, cells, names)
    try:
        return Row(where, {it: _plain(values[it]) if it in names else None for it in values})
    except CodecError as error:
        raise InputError(f"{where}: {error}") from None


def _plain(value: Any) -> Any:
    value = plain(carried(value))
    if not isinstance(value, float):
        return value
    # In a frame NaN is a gap, and one gap turns a column of whole numbers into floats.
    return (
        None if math.isnan(value) else int(value) if value % 1 == 0 and abs(value) < 1e15 else value
    )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"an object has {name!r} twice")
        found[name] = value
    return found


def exact_number(text: str) -> float | Decimal:
    """A float, unless the text has digits that no float was ever printed with."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    printed = {Decimal(repr(number)), Decimal(f"{number:.17g}")}
    return number if Decimal(text) in printed else Decimal(text)
