"""JSON values one after another, each given to Python's decoder, with the line that it starts on.

Streaming parsers know no line numbers, and refuse the NaN that Python's own logs have.
"""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any

from freeze.errors import InputError
from freeze.limits import MB, VALUE_DEPTH

_CHUNK = 2**14


def json_values(
    path: Path, text: IO[str], *, longest: int, unlisted: bool = False, **hooks: Any
) -> Iterator[tuple[str, Any]]:
    """Each value, after where it stands. If `unlisted`, an outermost list gives its items.

    Only one value is in memory, of at most `longest` characters. `hooks` are `json.JSONDecoder`'s.
    """
    cursor = _Cursor(path, text, longest, json.JSONDecoder(**hooks))
    while cursor.peek():
        for where in _items(cursor) if unlisted and cursor.take("[") else [cursor.where]:
            yield where, cursor.value()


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

    def __init__(self, path: Path, text: IO[str], longest: int, decoder: json.JSONDecoder) -> None:
        self._path, self._text, self._longest, self._decoder = path, text, longest, decoder
        self._ahead, self._line = "", 1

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

    def value(self) -> Any:
        while True:
            try:
                found, end = self._decoder.raw_decode(self._ahead)
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault before the last line is not for want of text.
                if "\n" not in self._ahead[error.pos :] and self._read_on():
                    continue
                self._advance(error.pos)
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                raise self.invalid(f"{cause}, at {self._ahead[:20]!r}") from None
            except RecursionError:
                raise InputError(
                    f"{self.where} is too deep: more than {VALUE_DEPTH} deep. Use flatter data."
                ) from None
            except ValueError as error:
                raise self.invalid(str(error)) from None
            self._advance(end)
            return found

    def invalid(self, cause: str) -> InputError:
        return InputError(f"{self.where} is cut off or is not valid JSON: {cause}. Mend it there.")

    def _advance(self, length: int) -> None:
        self._line += self._ahead.count("\n", 0, length)
        self._ahead = self._ahead[length:]

    def _read_on(self) -> bool:
        room = self._longest - len(self._ahead)
        if room <= 0:
            raise too_long(self.where, self._longest)
        more = self._text.read(min(room, max(_CHUNK, len(self._ahead))))
        self._ahead += more
        return bool(more)


def too_long(where: str, limit: int) -> InputError:
    return InputError(
        f"{where} is over the limit of {limit // MB} MB for a row. Close any quote or bracket "
        "that is left open, or pass a large value as a file's path."
    )
