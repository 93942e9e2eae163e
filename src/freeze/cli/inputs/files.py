"""Rows of named values from a CSV, TSV, JSON or JSON Lines file."""

import codecs
import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freeze.errors import InputError

_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_LONGEST_CELL = 2**31 - 1  # the csv module stops at 128 KB, less than some documents


@dataclass(frozen=True)
class Row:
    """One run's values, and where they stand. An empty cell is None."""

    where: str
    values: dict[str, Any]
    semicolons: bool = False  # such files mostly come from places that write 1.234,5


def read_rows(path: Path, names: Collection[str]) -> list[Row]:
    """Every row of the file. A column that is one of `names`, however spelt, gets that name."""
    text = _read_text(path)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or (
        path.suffix.lower() not in (".csv", ".tsv") and text.lstrip().startswith(("[", "{"))
    ):
        rows = list(_json_rows(path, text, names))
    else:
        rows = list(_table_rows(path, text, names))
    if not rows:
        raise InputError(f"{path} has no rows of inputs. Add one for each run.")
    return rows


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    marked = [name for mark, name in _MARKED_ENCODINGS.items() if data.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return io.StringIO(text, newline=None).read()
    raise InputError(f"{path} is not text that freeze can read. Save it as CSV or JSON, in UTF-8.")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _named(where: str, pairs: list[tuple[str, Any]], names: Collection[str]) -> dict[str, Any]:
    spellings = {_plain(name): name for name in names}
    values: dict[str, Any] = {}
    for given, value in pairs:
        name = given if given in names else spellings.get(_plain(given), given)
        if name in values and name in names:
            raise InputError(f"{where} gives {name!r} twice. Remove or rename one of them.")
        values[name] = value
    return values


def _json_rows(path: Path, text: str, names: Collection[str]) -> Iterator[Row]:
    """A list of objects, or objects one after another."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_refuse_constant)
    start, position, line = re.compile(r"\S"), 0, 1
    while found := start.search(text, position):
        line += text.count("\n", position, found.start())
        try:
            value, position = decoder.raw_decode(text, found.start())
        except (RecursionError, ValueError) as error:
            raise InputError(f"{path} is not valid JSON: {error}. Mend it there.") from None
        if isinstance(value, list):
            items = [(f"{path}, item {number}", item) for number, item in enumerate(value, 1)]
        else:
            items = [(f"{path}, line {line}", value)]
        for where, item in items:
            if not isinstance(item, dict):
                raise InputError(f'{where} is not an object. Write each run as {{"name": value}}.')
            yield Row(where, _named(where, list(item.items()), names))
        line += text.count("\n", found.start(), position)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"an object has {name!r} twice")
        found[name] = value
    return found


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _table_rows(path: Path, text: str, names: Collection[str]) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_CELL)
    lines = io.StringIO(text).readlines()
    above, delimiter = _find_header(lines, names, "\t" if path.suffix.lower() == ".tsv" else ",")
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    while True:
        where = f"{path}, line {above + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f"{where} is not valid CSV: {error}. Check its quotes.") from None
        if not any(cells) or cells == header:
            continue
        if not header:
            header = cells
            continue
        cells += [""] * (len(header) - len(cells))
        pairs = list(zip(header, cells, strict=False))
        if any(cells[len(header) :]) or (not header[-1] and pairs[-1][1]):
            raise InputError(
                f"{where} has more cells than the header. Put quotes around any value that holds "
                f"{delimiter!r}."
            )
        values = _named(where, [(name, cell or None) for name, cell in pairs if name], names)
        yield Row(where, values, semicolons=delimiter == ";")


def _find_header(lines: list[str], names: Collection[str], usual: str) -> tuple[int, str]:
    """The first line that has the most of `names`, and the delimiter that splits it best."""
    wanted = set(map(_plain, names))

    def fit(candidate: tuple[int, str]) -> tuple[int, int, int]:
        number, delimiter = candidate
        cells = next(csv.reader([lines[number]], delimiter=delimiter, skipinitialspace=True))
        return len(wanted & set(map(_plain, cells))), -number, len(cells)

    numbers = [number for number, line in enumerate(lines[:_LINES_ABOVE_HEADER]) if line.strip()]
    candidates = [(number, delimiter) for number in numbers for delimiter in usual + _DELIMITERS]
    return max(candidates, key=fit, default=(0, usual))
