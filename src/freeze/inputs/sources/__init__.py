"""Opens a file, a pipe, a frame or a list of inputs, and picks its reader."""

import os
import stat
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from freeze.errors import InputError
from freeze.inputs.rows import Row, Rows, Spelling
from freeze.inputs.sources.delimited import delimited_rows
from freeze.inputs.sources.objects import json_rows, parquet_rows, python_rows
from freeze.inputs.sources.workbooks import workbook_rows
from freeze.limits import INPUT_FILE_BYTES, MB
from freeze.text.decoding import as_text, encoding_of
from freeze.text.wording import option

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Any  # the last, for frames

_CHUNK = 2**16
_ZIP, _PARQUET, _OLD_OFFICE = b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"


@contextmanager
def opened(
    source: Source | None, names: Collection[str], spelling: Spelling, note: Callable[[str], object]
) -> Iterator[Rows]:
    """Its rows. A column that is one of `names`, however spelt, gets that name."""
    if not isinstance(source, Path):
        rows = [Row("--input", {})] if source is None else list(python_rows(source, names))
        yield lambda: rows
        return
    with tempfile.NamedTemporaryFile() as copy:  # a pipe can be read only once
        try:
            _copy(source, copy)
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
        yield _reader(source, copy, names, spelling, note)


def _reader(
    path: Path,
    copy: IO[bytes],
    names: Collection[str],
    spelling: Spelling,
    note: Callable[[str], object],
) -> Rows:
    """By the content first, since exports are often misnamed and a pipe has no name."""
    copy.seek(0)
    start, data = copy.read(8), Path(copy.name)
    if start.startswith(_ZIP):
        return partial(workbook_rows, path, data, names, spelling.sheet)
    if start.startswith(_OLD_OFFICE):
        raise InputError(
            f"{path} is an .xls workbook, or one with a password. Save it as .xlsx, without one."
        )
    if spelling.sheet:
        raise InputError(f"{path} is not a workbook. Leave out {option('sheet')}.")
    if start.startswith(_PARQUET):
        return partial(parquet_rows, path, data, names)
    encoding = encoding_of(path, copy, spelling.encoding, note)

    def reopen() -> IO[str]:
        return as_text(data.open("rb"), encoding)

    return partial(json_rows if _is_json(path, reopen) else delimited_rows, path, reopen, names)


def _copy(path: Path, copy: IO[bytes]) -> None:
    with os.fdopen(os.dup(0), "rb") if str(path) == "-" else path.open("rb") as source:
        before = os.fstat(source.fileno())
        while chunk := source.read(_CHUNK):
            copy.write(chunk)
            if max(before.st_size, copy.tell()) > INPUT_FILE_BYTES:
                raise InputError(
                    f"{path} is over the limit of {INPUT_FILE_BYTES // MB:,} MB for "
                    "a file of inputs. Split it."
                )
        after = os.fstat(source.fileno())
    changed = (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
    if changed and stat.S_ISREG(after.st_mode):
        raise InputError(f"{path} changed while it was read. Wait until it is written whole.")


def _is_json(path: Path, reopen: Callable[[], IO[str]]) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        return "json" in suffix
    with reopen() as text:
        return text.read(_CHUNK).lstrip()[:1] in ("[", "{")
