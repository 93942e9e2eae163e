"""What the store asks of a database. Statements mark their parameters with `?`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

Change = tuple[str, Sequence[object]]  # a statement and its parameters
MOST_DEFERRED = 1000


class Database(Protocol):
    """Changes wait in memory for the next commit, so that no row is locked while a tool works."""

    name: str  # for messages: it holds no password
    versions: Path | None  # the folder for the code that runs began on

    def tables(self) -> set[str]: ...

    def prepare(self) -> None:
        """Get an empty database ready for its tables."""

    def defer(self, *changes: Change) -> None:
        """Have these made by the next commit, all or none."""

    def commit(self) -> None: ...

    def query(self, statement: str, *parameters: object) -> list[Any]:
        """Commit, then read."""

    def lock(self, name: str, patience: float | None = None) -> AbstractContextManager[bool]:
        """Wait to be the only holder of this name. Gives whether the last one may still live.

        Raises Busy once `patience` seconds have passed.
        """

    def freezing(self, table: str) -> list[Change]:
        """What keeps other writers out of a table until the commit."""

    def shrink(self) -> None:
        """Give back the space of deleted rows."""
