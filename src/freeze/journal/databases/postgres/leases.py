"""One holder for each name: a row that its holder renews, and that another may take once stale."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

from psycopg.errors import NoDataFound

from freeze.errors import Busy, StoreError
from freeze.journal.databases.postgres.server import Server
from freeze.journal.databases.protocol import MOST_DEFERRED, Change
from freeze.system import settings
from freeze.system.deadlines import halted

TABLE = """
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    epoch TEXT NOT NULL UNIQUE, -- new for each holder
    machine TEXT,
    process INTEGER NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL,
    commits BIGINT NOT NULL DEFAULT 0,
    contested BOOLEAN NOT NULL DEFAULT FALSE -- taken from a holder that may still live
)
"""
_EXPIRY = "now() + make_interval(secs => ?)"
# Its last two parameters are the epochs that it may replace: a dead holder's, and our own, whose
# reply may have been lost.
_TAKE = f"""
INSERT INTO leases AS held (name, epoch, machine, process, expires_at)
VALUES (?, ?, ?, ?, {_EXPIRY})
ON CONFLICT (name) DO UPDATE SET
    (epoch, machine, process, expires_at, commits) =
    (excluded.epoch, excluded.machine, excluded.process, excluded.expires_at, 0),
    contested = held.contested OR held.epoch NOT IN (?, excluded.epoch)
WHERE held.expires_at < now() OR held.epoch IN (?, excluded.epoch)
RETURNING contested
"""
# Opens every commit. It fails if the lease is another's, or if this commit has already been made.
_FENCE = """
DO $$ BEGIN
    UPDATE leases SET commits = commits + 1 WHERE epoch = ? AND commits = ?;
    IF NOT FOUND THEN RAISE no_data_found; END IF;
END $$
"""


class Lease:
    def __init__(self, server: Server, name: str, patience: float | None = None) -> None:
        self._deadline = None if patience is None else time.monotonic() + patience
        self.contested = False
        self._server = server
        self._name = name
        self._seconds = settings.lease_seconds()
        self._epoch = uuid.uuid4().hex
        self._commits = 0
        self._deferred: list[Change] = []
        self._fault: BaseException | None = None
        self._mutex = threading.RLock()
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        dead, pause = "", 0.01
        while not (taken := self._take(dead)):
            if halted():
                raise StoreError(f"Stopped while waiting for another process to end {self._name}.")
            if not (dead := self._dead_holder()):
                if self._deadline and time.monotonic() > self._deadline:
                    raise Busy(self._name)
                time.sleep(pause := min(pause * 2, 0.5))
        [(self.contested,)] = taken
        threading.Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if not self._fault:
                self.commit()
        finally:
            self._ended.set()
            # A contested lease that never committed is left to expire, so the next holder knows.
            with suppress(StoreError):
                release = "DELETE FROM leases WHERE epoch = ? AND (commits > 0 OR NOT contested)"
                self._server.send((release, [self._epoch]), once=bool(self._fault))

    def defer(self, *changes: Change) -> None:
        with self._mutex:
            self._deferred += changes
            if len(self._deferred) >= MOST_DEFERRED:
                self.commit()

    def commit(self) -> None:
        with self._mutex, self._until_a_fault():
            if not self._deferred:
                return
            fence = (_FENCE, [self._epoch, self._commits])
            try:
                self._server.send(fence, *self._deferred, expecting=(NoDataFound,))
            except NoDataFound:
                made = "SELECT 1 FROM leases WHERE epoch = ? AND commits = ?"
                if not self._server.send((made, [self._epoch, self._commits + 1])):
                    raise StoreError(
                        f"This process has lost run {self._name}: another may take over after "
                        f"{self._seconds:g} s of silence. `freeze runs show` tells where it stands."
                    ) from None
            self._commits += 1
            self._deferred.clear()

    def query(self, statement: Change) -> list[Any]:
        with self._mutex, self._until_a_fault():
            self.commit()
            return self._server.send(statement)

    @contextmanager
    def _until_a_fault(self) -> Iterator[None]:
        """After a commit whose fate is unknown, no later one could be told apart from it."""
        if self._fault:
            raise self._fault
        try:
            yield
        except BaseException as fault:
            self._fault = fault
            raise

    def _take(self, dead: str) -> list[Any]:
        holder = [self._name, self._epoch, _machine(), os.getpid(), self._seconds]
        return self._server.send((_TAKE, [*holder, dead, dead]))

    def _dead_holder(self) -> str:
        """The holder's epoch, if it was a process of this machine and is gone."""
        holders = "SELECT epoch, process FROM leases WHERE name = ? AND machine = ?"
        for epoch, process in self._server.send((holders, [self._name, _machine()])):
            try:
                os.kill(process, 0)
            except ProcessLookupError:
                return str(epoch)
            except PermissionError:
                pass
        return ""

    def _keep_renewing(self) -> None:
        renew = f"UPDATE leases SET expires_at = {_EXPIRY} WHERE epoch = ?"
        while not self._ended.wait(self._seconds / 4):
            with suppress(StoreError):
                self._server.send((renew, [self._seconds, self._epoch]))


@cache
def _machine() -> str | None:
    """What processes share if they can see each other's ids. Only Linux tells."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return None
