"""Checked rows, kept on disk: what runs is what was checked, and memory stays flat."""

import hashlib
import json
import sqlite3
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal
from pathlib import Path
from typing import Any

from freeze.errors import InputError
from freeze.inputs.rows import Row
from freeze.values import decode, digest, encode

NUMBERS = (int, float, Decimal)
FROM_PYTHON = "The data"  # the source of rows that are in no file; lists of batches store it

_SCHEMA = """
CREATE TABLE jobs (place TEXT, inputs TEXT, key TEXT, content TEXT, nth INTEGER, repeats_key);
CREATE INDEX by_key ON jobs (key);
CREATE INDEX by_content ON jobs (content, nth);
"""


@dataclass(frozen=True)
class Job:
    """One row. `content` is a digest of its inputs, and it is the `nth` row to have them.

    `as_written` has the text of any input that was spelt anew, as "12,50" is as "12.50". That text
    is what the row is known by, so that no choice of spelling makes it another row.
    """

    where: str
    inputs: dict[str, Any]
    as_written: dict[str, Any]
    key: str | None
    content: str
    nth: int
    repeats_key: bool


class Jobs:
    """The jobs from `source`, with the `names` of their inputs and of their `key`.

    `source` is a file, `FROM_PYTHON`, or None for one run's inputs alone.
    """

    def __init__(self, source: Path | str | None, names: list[str], key: str | None) -> None:
        self.source, self.names, self.key = source, names, key
        self._length, self._cells = 0, hashlib.sha256()
        self._db = sqlite3.connect("", check_same_thread=False)  # a private, temporary file
        weakref.finalize(self, self._db.close)
        self._db.executescript(_SCHEMA)

    def add(
        self, row: Row, inputs: dict[str, Any], as_written: dict[str, Any], key: str | None
    ) -> None:
        """Raises InputError if an earlier row has this key and other inputs."""
        text = json.dumps([encode(inputs), encode(as_written)])
        content = content_of(inputs | as_written)
        first = self._db.execute("SELECT place, content FROM jobs WHERE key = ?", [key]).fetchone()
        if first and first[1] != content:
            raise InputError(
                f"The key {key!r} has other inputs at {json.loads(first[0])}. Mend one of them."
            )
        [(nth,)] = self._db.execute(
            "SELECT coalesce(max(nth), 0) + 1 FROM jobs WHERE content = ?", [content]
        )
        # The place as JSON too, since a file's name need not be valid UTF-8.
        job = (json.dumps(row.where), text, key, content, nth, first is not None)
        self._db.execute("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?)", job)
        self._cells.update(json.dumps(row.values, default=repr, skipkeys=True).encode())
        self._length += 1

    @property
    def file(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def cells(self) -> str:
        """A digest of the rows as they were written, before they had types."""
        return self._cells.hexdigest()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Job]:
        for where, inputs, *identity in self._db.execute("SELECT * FROM jobs ORDER BY rowid"):
            given, as_written = map(decode, json.loads(inputs))
            yield Job(json.loads(where), given, as_written, *identity)


def content_of(inputs: dict[str, Any]) -> str:
    """A digest that stays the same when a spreadsheet saves 12.50 again as 12.5."""
    return digest({name: _by_worth(value) for name, value in inputs.items()})[:24]


def _by_worth(value: Any) -> Any:
    if type(value) not in NUMBERS:
        return value
    number = Decimal(str(value))
    return number.normalize(Context(prec=len(number.as_tuple().digits) or 1))
