"""Puts values into rows and takes them out. A long one is stored once, under its hash."""

import hashlib
import json
from collections.abc import Sized
from typing import Any, NamedTuple, Self

from freeze.journal.databases.protocol import Change, Database
from freeze.journal.store.schema import VALUE_COLUMNS
from freeze.values import decode, encode

_LONGEST_INLINE = 256
# A member this long gets its own blob, so that passing it to many calls does not copy it.
_LONGEST_MEMBER = 4096
_BLOB = "#"  # no JSON starts with this
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)  # the codec has checked


class Value(NamedTuple):
    """Marks a statement's parameter as a value for the codec."""

    content: object


class Cell(NamedTuple):
    """A `Value` that is encoded already: what stands in its row, and the blobs behind that."""

    text: str
    blobs: list[Change]

    @classmethod
    def of(cls, content: object) -> Self:
        blobs: list[Change] = []
        return cls(_cell(encode(content), blobs), blobs)


class Tables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.query = database.query

    def change(self, statement: str, *parameters: object) -> None:
        """Have a statement run at the next commit, together with the blobs that it refers to."""
        blobs: list[Change] = []
        cells = []
        for each in parameters:
            if type(each) is Value:
                each = "null" if each.content is None else _cell(encode(each.content), blobs)
            elif type(each) is Cell:
                blobs += each.blobs
                each = each.text
            cells.append(each)
        self._database.defer(*blobs, (statement, cells))

    def value(self, cell: str) -> Any:
        return None if cell == "null" else decode(self._data(cell))

    def drop_unused_blobs(self) -> None:
        cells = " UNION ".join(
            f"SELECT {column} FROM {table} WHERE substr({column}, 1, 1) = '{_BLOB}'"
            for table, columns in VALUE_COLUMNS.items()
            for column in columns
        )
        unused_blobs = (
            f"WITH RECURSIVE used (hash) AS ({cells}"
            " UNION SELECT part FROM blob_parts JOIN used ON whole = used.hash)"
            " DELETE FROM blobs WHERE hash IN (SELECT hash FROM blobs EXCEPT SELECT hash FROM used)"
        )
        parts = "DELETE FROM blob_parts WHERE NOT EXISTS (SELECT 1 FROM blobs WHERE hash = whole)"
        # Another writer may be about to refer to a blob that looks unused.
        self._database.defer(*self._database.freezing("blobs"), (unused_blobs, ()), (parts, ()))

    def _data(self, cell: str) -> Any:
        if cell.startswith(_BLOB):
            [(cell,)] = self.query("SELECT body FROM blobs WHERE hash = ?", cell)
        data = json.loads(cell)
        if isinstance(data, dict) and data.keys() == {"$members"}:
            return {name: self._data(member) for name, member in data["$members"]}
        return data


def marks(values: Sized) -> str:
    """A parameter for each, as `IN (...)` takes them."""
    return ", ".join("?" * len(values))


def dumps(data: Any) -> str:
    return _COMPACT.encode(data)


def _cell(data: Any, blobs: list[Change], body: str = "") -> str:
    """What stands for encoded data in a row. The blobs that it needs are added to `blobs`."""
    body = body or dumps(data)
    if len(body) <= _LONGEST_INLINE:
        return body
    name = _BLOB + hashlib.sha256(body.encode()).hexdigest()
    members = data.items() if isinstance(data, dict) and len(body) > _LONGEST_MEMBER else ()
    bodies = {key: dumps(member) for key, member in members}
    if any(len(each) > _LONGEST_MEMBER for each in bodies.values()):
        cells = [[key, _cell(member, blobs, bodies[key])] for key, member in members]
        body = dumps({"$members": cells})  # the codec never gives this tag
        link = "INSERT INTO blob_parts VALUES (?, ?) ON CONFLICT DO NOTHING"
        blobs += [(link, (name, cell)) for _, cell in cells if cell.startswith(_BLOB)]
    blobs.append(("INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO NOTHING", (name, body)))
    return name
