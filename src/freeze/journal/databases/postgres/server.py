"""Sends statements to the server, again if the connection breaks.

Each transaction is one message. So a client that is frozen holds no lock, and nothing lives in the
session, which PgBouncer's transaction mode would lose.
"""

import atexit
import json
import logging
import os
import re
import time
from functools import cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from freeze.errors import StoreError
from freeze.journal.databases.protocol import Change
from freeze.system import settings

SCHEMA = "freeze_store"

_DEFAULTS = {
    "application_name": "freeze",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
_MOST_CONNECTIONS = 8
# SQLSTATE classes: the connection, a deadlock or other rollback, and a shutdown. Then a server
# that is full, and one that a failover has left read-only.
_PASSING = ("08", "40", "57P", "53300", "25006")
# Text that PostgreSQL cannot hold is stored as this mark, then JSON.
_ESCAPED = "\x1b"
_NEEDS_ESCAPE = re.compile("[\0\x1b\ud800-\udfff]")

logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())  # we report what lasts


class Server:
    def __init__(self, url: str, name: str) -> None:
        self.name = name
        self._url = url
        self._patience = settings.store_patience()
        self._pool()

    def send(
        self, *changes: Change, expecting: tuple[type[Exception], ...] = (), once: bool = False
    ) -> list[Any]:
        """Run these in one transaction, and give the last one's rows.

        An error that the caller is `expecting` is raised as it is, and any other as StoreError.
        """
        give_up, pause = time.monotonic() + self._patience, 0.01
        while True:
            try:
                return self._try(changes)
            except expecting:
                raise
            except psycopg.Error as error:
                if once or not _is_passing(error) or time.monotonic() > give_up:
                    raise _explained(self.name, error) from None
            time.sleep(pause)
            pause = min(pause * 2, 0.5)

    def _try(self, changes: tuple[Change, ...]) -> list[Any]:
        with self._pool().connection(timeout=2) as connection:
            cursor = psycopg.ClientCursor(connection)
            statements = [
                cursor.mogrify(text.replace("%", "%%").replace("?", "%s"), [*map(_stored, values)])
                for text, values in changes
            ]
            try:
                cursor.execute("\n;".join([f"SET LOCAL search_path = {SCHEMA}", *statements]))
            except psycopg.errors.ReadOnlySqlTransaction:
                connection.close()  # a new one may reach the new primary
                raise
            while cursor.nextset():
                pass
            return [tuple(map(_read, row)) for row in cursor] if cursor.description else []

    def _pool(self) -> ConnectionPool:
        return _pool(self._url, self.name, os.getpid())


@cache
def _pool(url: str, name: str, process: int) -> ConnectionPool:
    """One for each process, since a forked child must not use its parent's connections."""
    options: dict[str, Any] = _DEFAULTS | _parsed(url) | {"client_encoding": "utf8"}
    options |= {"autocommit": True, "prepare_threshold": None}
    try:
        psycopg.connect(**options).close()  # the pool would only time out, and hide the cause
    except psycopg.Error as error:
        raise _explained(name, error) from None
    pool: ConnectionPool = ConnectionPool(
        kwargs=options, min_size=1, max_size=_MOST_CONNECTIONS, reconnect_timeout=1, open=True
    )

    @atexit.register
    def close() -> None:
        if os.getpid() == process:
            pool.close(timeout=1)

    return pool


def _parsed(url: str) -> dict[str, Any]:
    """libpq's own messages quote the URL, or take a piece of the password for the host."""
    try:
        options = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        options = {}
    if not options or any("@" in str(options.get(it)) for it in ("host", "port", "dbname")):
        raise StoreError(
            "The store's URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any of @ / % and spaces in the password percent-encoded."
        )
    return options


def _is_passing(error: psycopg.Error) -> bool:
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError)
    return error.sqlstate.startswith(_PASSING)


def _explained(name: str, error: psycopg.Error) -> StoreError:
    # Not the whole message, which quotes the statement and so the run's data.
    cause = error.diag.message_primary or str(error).partition("\n")[0]
    cause = "no connection" if isinstance(error, PoolTimeout) else " ".join(cause.split())
    check = (
        "that the server is up and in reach, and the URL's user, password and database"
        if _is_passing(error)
        else f"that this user may create and write the schema {SCHEMA}, and the server's log"
    )
    return StoreError(f"Cannot use the store {name}: {cause}. Check {check}.")


def _stored(value: object) -> object:
    unfit = isinstance(value, str) and _NEEDS_ESCAPE.search(value)
    return _ESCAPED + json.dumps(value) if unfit else value


def _read(cell: object) -> object:
    return json.loads(cell[1:]) if isinstance(cell, str) and cell.startswith(_ESCAPED) else cell
