"""A run's journal: code that runs again is given its earlier results, and repeats no write."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NoReturn, Self

from freeze.errors import StoreError
from freeze.journal.history.foreseen import Foreseen
from freeze.journal.history.meter import Meter
from freeze.journal.records import (
    AGENT,
    CallId,
    Entry,
    Kind,
    QuestionKind,
    Run,
    Status,
    Stopped,
    Surprise,
)
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Reply
from freeze.system.deadlines import halted
from freeze.tools import Budget
from freeze.trace import spell_call
from freeze.values import digest

_FIRST_ASIDE = -100  # the built-in tools' calls count down from here
_PARKED_AS: dict[QuestionKind, Status] = {
    "approval": "waiting",
    "decision": "needs_model",
    "doubt": "in_doubt",
    "message": "waiting",
}


class History:
    """What a run has journalled and used, in the hands of its present owner."""

    def __init__(self, store: Store, run_id: str, meter: Meter) -> None:
        self.store = store
        self.run_id = run_id
        self.meter = meter
        self.entries = {entry.id: entry for entry in store.calls.entries(run_id)}
        self.stopped: Stopped | None = None
        self.outage: Entry | None = None  # the last read that failed for a passing reason
        self._last = max((entry.position for entry in self.entries.values()), default=-1)
        self._positions = count(self._last + 1)
        asked = store.calls.questions(run_id) if self.entries else []
        self._approvals = {each.call: each.answer for each in asked if each.kind == "approval"}
        self._sent = {each.call for each in asked if each.kind == "message"}
        self._has_asked = bool(asked)
        self.edits = [each for each in asked if each.edits]
        self._vouched_for = {
            it.call for it in asked if it.kind == "doubt" and it.answer and it.answer["happened"]
        }
        meter.writes = sum(e.changes_things and e.state != "planned" for e in self.entries.values())

    @classmethod
    def of(cls, store: Store, run: Run, budget: Budget) -> Self:
        return cls(store, run.id, Meter(budget, run.model_calls, run.tokens, run.cost))

    @classmethod
    def in_memory(cls, budget: Budget) -> Self:
        import uuid

        return cls(Store(IN_MEMORY), uuid.uuid4().hex, Meter(budget))

    @property
    def is_with_agent(self) -> bool:
        return any(call.node == AGENT for call in self.entries)

    @property
    def unsettled(self) -> list[Entry]:
        """The writes with an intent and no result."""
        return [entry for entry in self.entries.values() if entry.state == "started"]

    def stop(self, status: Status, reason: str) -> NoReturn:
        """Stop for good: if a bare `except` swallows this, the next call raises it again."""
        self.stopped = self.stopped or Stopped(status, reason)
        raise self.stopped

    def surprise(self, reason: str) -> NoReturn:
        self.stopped = self.stopped or Surprise(reason)
        raise self.stopped

    def check(self) -> None:
        if self.stopped:
            raise self.stopped

    def plan(self, call: CallId, kind: Kind, name: str, arguments: dict[str, Any]) -> Entry:
        return Entry(
            call, next(self._positions), kind, name, digest(arguments), arguments, "planned"
        )

    def record(self, entry: Entry, *, commit: bool) -> Entry:
        with self._storing():
            self.store.calls.put(entry)
            if commit:
                self.store.commit()
        self.entries[entry.id] = entry
        return entry

    def commit(self) -> None:
        with self._storing():
            self.store.commit()

    def may_try_again(self, entry: Entry) -> bool:
        """A read that raised is made again, unless later calls were built on its failure."""
        return entry.kind == "read" and entry.error is not None and entry.position == self._last

    def was_put_up_for_approval(self, entry: Entry) -> bool:
        return entry.id in self._approvals

    def is_approved(self, entry: Entry) -> bool:
        return self._approvals.get(entry.id) is True

    def was_sent(self, message: Entry) -> bool:
        return message.id in self._sent

    def is_vouched_for(self, entry: Entry) -> bool:
        """Whether a doubt about this write was answered: it happened."""
        return entry.id in self._vouched_for

    def ask(
        self, entry: Entry, kind: QuestionKind, text: str | None = None, schema: Any = None
    ) -> None:
        self.record(entry, commit=False)
        self._has_asked = True
        with self._storing():
            self.store.calls.ask(entry, kind, text, schema)

    def answer(self, answer: object, by: str) -> None:
        if self._has_asked:
            with self._storing():
                self.store.calls.answer(self.run_id, answer, by)

    def park(self, entry: Entry, kind: QuestionKind, reason: str, **form: Any) -> NoReturn:
        """Stop, until somebody answers a question about this call."""
        self.ask(entry, kind, **form)
        self.stop(_PARKED_AS[kind], reason)

    def allow_model_call(self) -> None:
        if reason := self.meter.against_model_call():
            self.stop("failed", reason)

    def count_model_call(self, reply: Reply) -> None:
        meter = self.meter
        meter.add(reply)
        with self._storing():
            self.store.runs.set_usage(self.run_id, meter.model_calls, meter.tokens, meter.cost)
        if reason := meter.cannot_measure(reply):
            self.stop("failed", reason)

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:  # no node may catch this and go on with no journal
            self.stop("failed", str(error))


class Visit:
    """The calls of one visit to one node, or of one step of the agent, in order."""

    def __init__(self, history: History, node: str, visit: int, first: int = 0) -> None:
        self.history = history
        self.node = node
        self._next = CallId(history.run_id, node, visit, first)
        self._aside = CallId(history.run_id, node, visit, _FIRST_ASIDE)
        self._earlier: dict[tuple[str, str], deque[Entry]] = defaultdict(deque)
        self.ready = Foreseen()

    @property
    def is_replaying(self) -> bool:
        """Whether the journal has the next call."""
        return self._next in self.history.entries

    def advance(
        self, kind: Kind, name: str, arguments: dict[str, Any], values: Any = None
    ) -> Entry:
        """Move to the next call, and give its entry: the journal's, if it has been here before.

        `values` are the arguments after their validators, by which older journals know a call.
        """
        self._check()
        call = self._step()
        if not (earlier := self.history.entries.get(call)):
            return self.history.plan(call, kind, name, arguments)
        spellings = (arguments, values) if values and earlier.asked is None else (arguments,)
        if earlier.tool != name or earlier.digest not in map(digest, spellings):
            self._diverged(
                f"it now calls {spell_call(name, arguments)} where it called {show(earlier)}"
            )
        return earlier

    def aside(self, kind: Kind, name: str, arguments: dict[str, Any]) -> Entry:
        """As `advance`, for a built-in tool, whose calls are counted apart and never diverge.

        Libraries make them too, and not always alike. So an entry is known by its subject alone: a
        file that is written again may hold another time of day.
        """
        self._check()
        while True:
            call = self._aside
            if not (entry := self.history.entries.get(call)):
                break
            self._earlier[_subject(entry.tool, entry.arguments)].append(entry)
            self._aside = call._replace(ordinal=call.ordinal - 1)
        if earlier := self._earlier[_subject(name, arguments)]:
            return earlier.popleft()
        self._aside = call._replace(ordinal=call.ordinal - 1)
        return self.history.plan(call, kind, name, arguments)

    def _check(self) -> None:
        self.history.check()
        if halted():
            self.history.stop("running", "The run was interrupted between two calls.")

    def close(self) -> None:
        """The code has ended: it must have made every write that it made before."""
        self.history.check()
        while entry := self.history.entries.get(self._step()):
            if entry.kind == "write":
                self._diverged(f"it no longer calls {show(entry)}")

    def _step(self) -> CallId:
        taken = self._next
        self._next = CallId(*taken[:3], taken.ordinal + 1)
        return taken

    def _diverged(self, how: str) -> NoReturn:
        self.history.stop(
            "failed",
            f"The node {self._next.node} diverged from its journal: {how}. A node must make the "
            "same calls each time it runs: sort sets, and get the time or random values by a tool.",
        )


def _subject(name: str, arguments: dict[str, Any]) -> tuple[str, str]:
    return name, str(arguments.get("path", arguments.get("by")))


def finished(entry: Entry, result: Any = None, error: str | None = None) -> Entry:
    call = (entry.id, entry.position, entry.kind, entry.tool, entry.digest, entry.arguments)
    return Entry(*call, "finished", result, error, entry.asked)


def show(entry: Entry) -> str:
    return spell_call(entry.tool, entry.arguments)
