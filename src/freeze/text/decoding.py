"""A user's file as text. A code page is chardet's guess, and a close call is left to the user."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from freeze.errors import InputError
from freeze.text.wording import option

_CHUNK = 2**16
_USUAL = "cp1252"
_WINDOWS = [f"cp{page}" for page in range(1250, 1258)]
# What spreadsheets and editors save. Among all that chardet knows, a few rows match too many.
_SAVED_AS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *_WINDOWS,
    *("cp850", "cp852", "cp866", "cp874", "iso8859-2", "iso8859-5", "koi8-r", "mac-roman"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "euc_jis_2004"),
)
_CONTROL = re.compile("[\x80-\x9f]")  # what the ISO pages make of Windows' letters
_TIED, _CLOSE = 0.9, 0.6  # as shares of the best guess's confidence


def read_text(path: Path) -> str:
    """A small file, for which no encoding can be given. Raises InputError or OSError."""
    data = io.BytesIO(path.read_bytes())
    try:
        encoding = encoding_of(path, data)
    except InputError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    with as_text(data, encoding) as text:
        return text.read()


def as_text(data: IO[bytes], encoding: str) -> IO[str]:
    """From its start, without a byte order mark. Closing the text closes `data`."""
    data.seek(0)
    text = io.TextIOWrapper(data, encoding)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def encoding_of(
    path: Path,
    data: IO[bytes],
    stated: str | None = None,
    note: Callable[[str], object] = lambda _: None,
) -> str:
    """An encoding in which all of `data` can be read. `note` is told of a guessed code page."""
    if stated:
        try:
            "".encode(stated)
        except LookupError:
            raise InputError(
                f"There is no encoding {stated!r}. Give one such as utf-8, cp1252 or shift_jis."
            ) from None
    elif not _first_fault(data, "utf-8"):
        return "utf-8"
    encoding = stated or _guess(path, data, note)
    if line := _first_fault(data, encoding):
        raise InputError(
            f"{path}, line {line} is not text in the encoding {encoding}. Save all of the file as "
            f"UTF-8, or name its encoding with {option('encoding')}."
        )
    return encoding


def _guess(path: Path, data: IO[bytes], note: Callable[[str], object]) -> str:
    import chardet

    sample = _sample(data)
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_SAVED_AS, compat_names=False
    )
    scores = {it["encoding"]: it["confidence"] for it in guesses if it["encoding"]}
    scores = {it: scores[it] for it in scores if not _CONTROL.search(sample.decode(it, "replace"))}
    if not scores:
        raise InputError(f"{path} is not text that freeze can read. Save it again, in UTF-8.")
    best = max(scores, key=scores.__getitem__)
    if best.startswith("utf"):
        return best
    close = [name for name, score in scores.items() if score >= _CLOSE * scores[best]]
    if sample.decode(best, "replace") == sample.decode(_USUAL, "replace"):
        # Most such files are what they seem, so only another Windows page that ties casts doubt.
        tied = [it for it in close if it in _WINDOWS and scores[it] >= _TIED * scores[best]]
        turkish = [it for it in close if it == "cp1254"]  # it differs only in Icelandic letters
        best, close = _USUAL, [_USUAL, *tied, *turkish]
    lines = [line for line in sample.splitlines() if not line.isascii()] or [sample]
    if len(sample.decode(best, "replace")) == len(sample) and any(map(_is_utf8, lines)):
        raise InputError(
            f"Part of {path} is UTF-8, and line {_first_fault(data, 'utf-8')} is not. Save all of "
            "it as UTF-8."
        )
    close.sort(key=lambda name: name != _USUAL)  # of those that agree, the first is named
    for line in lines:
        readings = {line.decode(name, "replace")[:200]: name for name in reversed(close)}
        if len(readings) > 1:
            choices = [f"\n  {option('encoding', name)}: {it!r}" for it, name in readings.items()]
            raise InputError(
                f"{path} is not UTF-8, and its encoding is in doubt. Save it as UTF-8, or give the "
                f"one that reads right:{''.join(sorted(choices)[:6])}"
            )
    note(
        f"Reading {path} as {best}, with lines like {lines[0].decode(best, 'replace')[:80]!r}. "
        f"For another encoding, give {option('encoding')}."
    )
    return best


def _sample(data: IO[bytes]) -> bytes:
    """The first line, and those that tell encodings apart, however late they come."""
    start = next(_chunks(data))
    if b"\0" in start:  # wide characters, or no text at all
        return start
    first = start.splitlines(keepends=True)[0]
    data.seek(0)
    sample = bytearray(first[:200] if first.isascii() else b"")
    while len(sample) < _CHUNK and (lines := data.readline(16 * _CHUNK)):
        sample += b"".join(it for it in lines.splitlines(keepends=True) if not it.isascii())
    return bytes(sample)


def _first_fault(data: IO[bytes], encoding: str) -> int | None:
    """The first line that cannot be decoded, or that holds a NUL, as no text does."""
    line = 1
    try:
        for text in codecs.iterdecode(_chunks(data), encoding):
            before, nul, _ = text.partition("\0")
            line += before.count("\n")
            if nul:
                return line
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    except UnicodeError:
        return line
    return None


def _is_utf8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line


def _chunks(data: IO[bytes]) -> Iterator[bytes]:
    data.seek(0)
    return iter(partial(data.read, _CHUNK), b"")
