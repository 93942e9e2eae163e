"""The one store, and all of its SQL. Changes are durable at the next `commit`."""

import os
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

from freeze.journal.sqlite import SQLite, StoreError
from freeze.journal.store.calls import Calls
from freeze.journal.store.checkpoints import Checkpoints
from freeze.journal.store.runs import Runs
from freeze.journal.store.schema import bring_up_to_date
from freeze.journal.store.tables import Tables

DEFAULT_PATH = Path(".freeze/runs.db")
IN_MEMORY = ":memory:"


class Store:
    """Runs, their journals and their checkpoints. `versions` is the folder for their code."""

    def __init__(self, location: str | os.PathLike[str] = DEFAULT_PATH) -> None:
        name = os.fspath(location)
        if "://" in name:
            scheme = name.partition("://")[0]  # the rest may hold a password
            raise StoreError(f"A {scheme}:// store is not supported. Give a SQLite file's path.")
        self._database = SQLite(None if name == IN_MEMORY else Path(name).expanduser())
        bring_up_to_date(self._database)
        tables = Tables(self._database)
        self.calls = Calls(tables)
        self.runs = Runs(tables, self.calls, self._database.name)
        self.checkpoints = Checkpoints(tables)
        self.versions = self._database.versions

    def commit(self) -> None:
        self._database.commit()

    def own(self, run_id: str) -> AbstractContextManager[None]:
        """Wait to be the run's one owner."""
        return self._database.lock(run_id)

    def prune(self, before: datetime) -> int:
        count = self.runs.prune(before)
        self._database.shrink()
        return count
