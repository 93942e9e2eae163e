"""Rows from JSON: a list of objects, or objects one after another, read one at a time."""

import json
import math
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any

from freeze.cli.inputs.rows import Row, named, too_long
from freeze.errors import InputError
from freeze.limits import INPUT_ROW_TEXT, VALUE_DEPTH

_CHUNK = 2**14


def json_rows(path: Path, text: IO[str], names: Collection[str]) -> Iterator[Row]:
    cursor = _Cursor(path, text)
    while cursor.peek():
        for where in _items(cursor) if cursor.take("[") else [cursor.where]:
            if cursor.peek() not in ("{", ""):
                raise InputError(f'{where} is not an object. Write each run as {{"name": value}}.')
            yield Row(where, named(where, cursor.object().items(), names))


def _items(cursor: "_Cursor") -> Iterator[str]:
    """Stops before each item of a list, and says where that is."""
    for number in count(1):
        if cursor.take("]"):
            return
        if number > 1 and not cursor.take(","):
            raise cursor.invalid("a list needs a comma or its closing bracket")
        if cursor.peek() == "]":
            raise cursor.invalid("a list ends with a comma")
        yield f"{cursor.where}, item {number}"


class _Cursor:
    """A place in a file, with only the text just ahead of it in memory."""

    def __init__(self, path: Path, text: IO[str]) -> None:
        self._path, self._text = path, text
        self._ahead, self._line = "", 1
        self._decoder = json.JSONDecoder(
            object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite
        )

    @property
    def where(self) -> str:
        return f"{self._path}, line {self._line}"

    def peek(self) -> str:
        """Move past any space, and give the next character, or nothing at the end."""
        while True:
            self._advance(len(self._ahead) - len(self._ahead.lstrip()))
            if self._ahead or not self._read_on():
                return self._ahead[:1]

    def take(self, mark: str) -> bool:
        if found := self.peek() == mark:
            self._advance(1)
        return found

    def object(self) -> dict[str, Any]:
        while True:
            try:
                found, end = self._decoder.raw_decode(self._ahead)
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault before the last line is not for want of text.
                if "\n" not in self._ahead[error.pos :] and self._read_on():
                    continue
                self._advance(error.pos)
                raise self.invalid(
                    error.msg.removesuffix(" at").removesuffix(" starting")
                ) from None
            except RecursionError:
                raise InputError(
                    f"{self.where} is nested more than {VALUE_DEPTH} deep. Use flatter data."
                ) from None
            except ValueError as error:
                raise self.invalid(str(error)) from None
            self._advance(end)
            return dict(found)

    def invalid(self, cause: str) -> InputError:
        return InputError(f"{self.where} is not valid JSON: {cause}. Mend it there.")

    def _advance(self, length: int) -> None:
        self._line += self._ahead.count("\n", 0, length)
        self._ahead = self._ahead[length:]

    def _read_on(self) -> bool:
        room = INPUT_ROW_TEXT - len(self._ahead)
        if room <= 0:
            raise too_long(self.where)
        more = self._text.read(min(room, max(_CHUNK, len(self._ahead))))
        self._ahead += more
        return bool(more)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"an object has {name!r} twice")
        found[name] = value
    return found


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number
