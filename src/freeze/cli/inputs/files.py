"""Opens a file or a pipe of inputs as text, and picks its reader."""

import codecs
import io
import os
import re
import stat
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

from freeze.cli.inputs.objects import json_rows
from freeze.cli.inputs.rows import Row
from freeze.cli.inputs.tables import table_rows
from freeze.errors import InputError
from freeze.limits import INPUT_FILE_BYTES, MB

_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_CHUNK = 2**16
_UTF8_AS_CP1252 = re.compile(
    rb"\xc3[\x80-\xbf]|\xe2[\x80-\x82][\x80-\xbf]"
)  # accents, quotes, euros


def read_rows(path: Path, names: Collection[str]) -> Iterator[Row]:
    """Every row of the file. A column that is one of `names`, however spelt, gets that name."""
    with tempfile.TemporaryFile() as copy:  # a pipe can be read only once
        try:
            _copy(path, copy)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        encoding = _encoding(path, copy)
        if encoding == "cp1252":
            _refuse_mixture(path, copy)
        copy.seek(0)
        with io.TextIOWrapper(copy, encoding) as text:
            reader = json_rows if _is_json(path, text) else table_rows
            text.seek(0)
            yield from reader(path, text, names)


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


def _encoding(path: Path, data: IO[bytes]) -> str:
    data.seek(0)
    start = data.read(4)
    marked = [name for mark, name in _MARKED_ENCODINGS.items() if start.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        data.seek(0)
        chunks = iter(lambda: data.read(_CHUNK), b"")
        try:
            if not any("\0" in text for text in codecs.iterdecode(chunks, encoding)):
                return encoding
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path} is not text that freeze can read. Save it as CSV or JSON, in UTF-8.")


def _refuse_mixture(path: Path, data: IO[bytes]) -> None:
    """One stray byte in UTF-8 must not garble every accent in the file."""
    data.seek(0)
    line = 1
    while chunk := data.read(_CHUNK):
        if found := _UTF8_AS_CP1252.search(chunk):
            line += chunk.count(b"\n", 0, found.start())
            raise InputError(
                f"{path}, line {line} is UTF-8, and another part of the file is not. Save all of "
                "it as UTF-8."
            )
        line += chunk.count(b"\n")


def _is_json(path: Path, text: IO[str]) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return False
    return suffix in (".json", ".jsonl", ".ndjson") or text.read(_CHUNK).lstrip()[:1] in ("[", "{")
