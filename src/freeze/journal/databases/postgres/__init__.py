"""What is particular to PostgreSQL. A holder's changes commit only while its lease is its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from psycopg import errors

from freeze.journal.databases.postgres.leases import TABLE, Lease
from freeze.journal.databases.postgres.server import SCHEMA, Server
from freeze.journal.databases.protocol import Change

_MADE_BY_ANOTHER = (
    *(errors.DuplicateObject, errors.DuplicateSchema),
    *(errors.DuplicateTable, errors.UniqueViolation),
)


class Postgres:
    def __init__(self, url: str, name: str) -> None:
        self.name = name
        folder = os.environ.get("FREEZE_VERSIONS") or ".freeze/versions"
        self.versions: Path | None = Path(folder).expanduser().resolve()
        self._server = Server(url, name)
        self._held: ContextVar[Lease | None] = ContextVar("lease", default=None)
        self._make_leases()

    def tables(self) -> set[str]:
        rows = self.query("SELECT tablename FROM pg_tables WHERE schemaname = ?", SCHEMA)
        return {name for (name,) in rows} - {"leases"}

    def prepare(self) -> None:
        pass

    def defer(self, *changes: Change) -> None:
        if lease := self._held.get():
            lease.defer(*changes)
        else:  # with no lease to count commits, a change must be safe to make twice
            self._server.send(*changes)

    def commit(self) -> None:
        if lease := self._held.get():
            lease.commit()

    def query(self, statement: str, *parameters: object) -> list[Any]:
        if lease := self._held.get():
            return lease.query((statement, parameters))
        return self._server.send((statement, parameters))

    @contextmanager
    def lock(self, name: str, patience: float | None = None) -> Iterator[bool]:
        with Lease(self._server, name, patience) as lease:
            outer = self._held.set(lease)
            try:
                yield lease.contested
            finally:
                self._held.reset(outer)

    def freezing(self, table: str) -> list[Change]:
        return [(f"LOCK TABLE {table} IN EXCLUSIVE MODE", ())]

    def shrink(self) -> None:
        pass  # autovacuum does

    def _make_leases(self) -> None:
        """The one table that no lease can guard. Only what is missing takes a privilege."""
        [(schema, table)] = self.query("SELECT to_regnamespace(?), to_regclass('leases')", SCHEMA)
        missing = [f"CREATE SCHEMA {SCHEMA}"] * (not schema) + [TABLE] * (not table)
        if missing:
            with suppress(*_MADE_BY_ANOTHER):
                self._server.send(*((each, ()) for each in missing), expecting=_MADE_BY_ANOTHER)
