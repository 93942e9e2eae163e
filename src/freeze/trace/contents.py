"""Whether two files say the same. CSV, JSON and workbooks are compared by their cells."""

import csv
import gzip
import io
import json
import math
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from hashlib import sha256
from pathlib import PurePath
from typing import Any

from freeze.tools.built_in.files import Content, as_bytes

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]\d{1,3})?")  # "007" is a name
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


Hash = dict[str, str]  # what a recording may keep in place of a written file's content


def same_content(path: str, ours: Content | Hash, theirs: Content | Hash) -> bool:
    if ours == theirs:
        return True
    if isinstance(ours, dict) or isinstance(theirs, dict):
        return hash_of(path, ours) == hash_of(path, theirs)
    suffix = PurePath(path).suffix.lower()
    try:
        a, b = (_cells(suffix, as_bytes(each)) for each in (ours, theirs))
    except Exception:  # each reader has errors of its own for a file that is not what it is named
        return False
    return a.keys() == b.keys() and all(_same_cell(a[place], b[place]) for place in a)


def hash_of(path: str, content: Content | Hash) -> Hash:
    if isinstance(content, dict):
        return content
    try:
        cells = _cells(PurePath(path).suffix.lower(), as_bytes(content))
    except Exception:
        cells = _cells("", as_bytes(content))
    spelt = repr([(place, _rounded(cell)) for place, cell in cells.items()])
    return {"sha256": sha256(spelt.encode()).hexdigest()}


def _rounded(cell: Any) -> Any:
    if type(cell) not in (float, Decimal) or not math.isfinite(cell):
        return cell
    return int(cell) if cell == int(cell) else float(f"{cell:.12g}")


def _cells(suffix: str, content: bytes) -> dict[Any, Any]:
    if suffix in _DELIMITERS:
        text = content.decode("utf-8-sig", "surrogateescape")
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=_DELIMITERS[suffix])
        return {
            (row, column): _read(cell)
            for row, cells in enumerate(rows)
            for column, cell in enumerate(cells)
        }
    if suffix in (".xlsx", ".xlsm"):
        return _workbook(content)
    if suffix in (".json", ".jsonl"):
        texts = content.splitlines() if suffix == ".jsonl" else [content]
        return dict(_leaves([json.loads(text) for text in texts], ()))
    if suffix == ".gz":  # archives hold the time at which they were made
        return {"whole": gzip.decompress(content)}
    if suffix == ".zip":
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    return {"whole": content}


def _leaves(data: Any, path: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    parts = sorted(data.items()) if isinstance(data, dict) else []
    parts = list(enumerate(data)) if isinstance(data, list) else parts
    yield from [] if parts else [(path, data)]
    for key, part in parts:
        yield from _leaves(part, (*path, key))


def _workbook(content: bytes) -> dict[Any, Any]:
    from importlib import import_module

    book = import_module("openpyxl").load_workbook(io.BytesIO(content), read_only=True)
    return {"sheets": book.sheetnames} | {
        (sheet.title, row, column): cell
        for sheet in book.worksheets
        for row, cells in enumerate(sheet.iter_rows(values_only=True))
        for column, cell in enumerate(cells)
        if cell not in (None, "")
    }


def _read(cell: str) -> Any:
    return Decimal(cell) if _NUMBER.fullmatch(cell) else cell


def _same_cell(a: Any, b: Any) -> bool:
    """Whole numbers may be ids, so they have no float noise."""
    if a != b and all(type(it) in (int, float, Decimal) for it in (a, b)):
        return (a != int(a) or b != int(b)) and math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-9)
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)
