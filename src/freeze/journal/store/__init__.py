"""The one store, and all of its SQL. Changes are durable at the next `commit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from freeze.journal.databases.location import IN_MEMORY, Location, open_database
from freeze.journal.store.calls import Calls
from freeze.journal.store.checkpoints import Checkpoints
from freeze.journal.store.classified import Classified
from freeze.journal.store.learning import Learning
from freeze.journal.store.queues import Queues
from freeze.journal.store.runs import Runs
from freeze.journal.store.schema import bring_up_to_date
from freeze.journal.store.served import Served
from freeze.journal.store.tables import Tables
from freeze.journal.store.tokens import Tokens

__all__ = ["IN_MEMORY", "Store"]


class Store:
    """Runs, their journals and their checkpoints. `versions` is the folder for their code."""

    def __init__(self, location: Location = None) -> None:
        self._database = open_database(location)
        bring_up_to_date(self._database)
        tables = Tables(self._database)
        self.calls = Calls(tables)
        self.runs = Runs(tables, self.calls, self._database.name)
        self.classified = Classified(tables)
        self.queues = Queues(tables)
        self.checkpoints = Checkpoints(tables)
        self.served = Served(tables)
        self.learning = Learning(tables)
        self.tokens = Tokens(tables)
        self.name = self._database.name
        self.versions = self._database.versions

    def commit(self) -> None:
        self._database.commit()

    @contextmanager
    def own(self, run_id: str, patience: float | None = None) -> Iterator[None]:
        """Wait to be the run's one owner. Raises Busy after `patience` seconds."""
        with self._database.lock(run_id, patience) as contested:
            if contested:
                self.calls.doubt_sender(run_id)
            yield

    def prune(self, before: datetime) -> int:
        count = self.runs.prune(before)
        self._database.shrink()
        return count
