"""What is particular to SQLite: a private file, batched commits, and a file lock for each run."""

import fcntl
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from freeze.errors import Busy, StoreError
from freeze.journal.databases.protocol import MOST_DEFERRED, Change
from freeze.system.private_files import make_private


class SQLite:
    """With no path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.name = str(path or ":memory:")
        self.versions = Path(f"{path.resolve()}-versions") if path else None
        self._locks = Path(f"{path.resolve()}-locks") if path else None
        self._mutex = threading.RLock()
        self._unheld: list[Change] = []
        self._held: ContextVar[list[Change]] = ContextVar("deferred")
        with self._explained():
            if path:
                make_private(path.parent)
                if not path.exists():
                    path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                self.name, timeout=60, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._connection.close)
            self._connection.execute("PRAGMA synchronous = FULL")

    def tables(self) -> set[str]:
        return {name for (name,) in self.query("SELECT name FROM sqlite_master")}

    def prepare(self) -> None:
        """Make an empty database private, and readable during a write."""
        with self._explained():
            if self._locks:
                Path(self.name).chmod(0o600)
            self._connection.execute("PRAGMA journal_mode = WAL")

    def shrink(self) -> None:
        """Give back the space of deleted rows, and leave none of their text in the file."""
        self.query("VACUUM")
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def defer(self, *changes: Change) -> None:
        with self._mutex:
            (deferred := self._deferred).extend(changes)
            if len(deferred) >= MOST_DEFERRED:
                self.commit()

    def commit(self) -> None:
        with self._mutex:
            if not self._deferred:
                return
            with self._explained(), self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                for statement, parameters in self._deferred:
                    self._connection.execute(statement, parameters)
            self._deferred.clear()

    def query(self, statement: str, *parameters: object) -> list[Any]:
        with self._mutex, self._explained():
            self.commit()
            return self._connection.execute(statement, parameters).fetchall()

    @contextmanager
    def lock(self, name: str, patience: float | None = None) -> Iterator[bool]:
        """What a holder cannot commit is dropped: later, it would overwrite the next one's work."""
        self.commit()  # the holder must see what came before
        with self._flock(self._locks / name, patience) if self._locks else nullcontext():
            outer = self._held.set([])
            try:
                yield False  # a holder lets go only by ending or dying
            finally:
                try:
                    self.commit()
                finally:
                    self._held.reset(outer)

    def freezing(self, table: str) -> list[Change]:
        return []  # there is one writer at a time

    @property
    def _deferred(self) -> list[Change]:
        return self._held.get(self._unheld)

    @contextmanager
    def _flock(self, path: Path, patience: float | None) -> Iterator[None]:
        deadline = None if patience is None else time.monotonic() + patience
        while True:
            with self._explained():
                if not path.parent.is_dir():
                    path.parent.mkdir(mode=0o700, exist_ok=True)
                descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
            try:
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | (fcntl.LOCK_NB if deadline else 0))
                except BlockingIOError:
                    if deadline and time.monotonic() > deadline:
                        raise Busy(path.name) from None
                    time.sleep(0.02)
                    continue
                # The holder before us removed its file: a lock on that file excludes nobody.
                if os.fstat(descriptor).st_nlink:
                    try:
                        yield
                    finally:
                        path.unlink(missing_ok=True)
                    return
            finally:
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child may share the descriptor
                os.close(descriptor)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"Cannot use the store {self.name}: {error}. "
                "Check that it is a freeze store that you may write to, or name another."
            ) from error
