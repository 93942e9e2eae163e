"""The history of a recorded run. It is never resumed, so no time is spent on storing it."""

import uuid
from functools import cache

from freeze.journal.history import History
from freeze.journal.history.meter import Meter
from freeze.journal.records import Entry
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Reply
from freeze.tools import Budget


@cache
def _empty_store() -> Store:
    return Store(IN_MEMORY)


class Unstored(History):
    def __init__(self, budget: Budget) -> None:
        super().__init__(_empty_store(), uuid.uuid4().hex, Meter(budget))

    def record(self, entry: Entry, *, commit: bool) -> Entry:
        return entry

    def answer(self, answer: object, by: str) -> None:
        pass

    def count_model_call(self, reply: Reply) -> None:
        self.meter.add(reply)
        if reason := self.meter.cannot_measure(reply):
            self.stop("failed", reason)
