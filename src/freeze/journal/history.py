"""A run's journal: a node that runs again is given its earlier results, and repeats no write."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, Literal, NoReturn

from freeze.journal.records import CallId, Entry, Status, Stopped
from freeze.journal.sqlite import StoreError
from freeze.journal.store import Store
from freeze.tools import Tool
from freeze.trace import Call
from freeze.values import digest


class History:
    """What a run had journalled when its present owner took it up."""

    def __init__(self, store: Store, run_id: str) -> None:
        self.store = store
        self.run_id = run_id
        self.entries = {entry.id: entry for entry in store.entries(run_id)}
        self._last = max((entry.position for entry in self.entries.values()), default=-1)
        self.positions = count(self._last + 1)
        self.stopped: Stopped | None = None

    def stop(self, status: Status, reason: str) -> NoReturn:
        """Stop for good: if a bare `except` swallows this, the next call raises it again."""
        self.stopped = self.stopped or Stopped(status, reason)
        raise self.stopped

    def check(self) -> None:
        if self.stopped:
            raise self.stopped

    def may_try_again(self, entry: Entry) -> bool:
        """A read that raised is made again, unless later calls were built on its failure."""
        return entry.kind == "read" and entry.error is not None and entry.position == self._last


class Visit:
    """The calls of one visit to one node, in order. It is the gate's `Journal`."""

    _entry: Entry  # the call in hand

    def __init__(self, history: History, node: str, visit: int) -> None:
        self._history = history
        self._store = history.store
        self._next = CallId(history.run_id, node, visit, 0)

    def recall(self, tool: Tool, arguments: dict[str, Any]) -> Call | None:
        entry = self._advance(tool.effect, tool.name, arguments)
        if entry.state == "finished" and not self._history.may_try_again(entry):
            return Call(tool.name, arguments, entry.result, entry.error)
        if entry.state == "started" and entry.kind == "write" and not tool.takes_idempotency_key:
            self._ask(
                "doubt",
                "in_doubt",
                f"The run was cut off during {_show(entry)}, which may or may not have happened. "
                "The tool takes no idempotency_key, so the call is not made again.",
            )
        return None

    def begin(self, *, needs_approval: bool) -> str:
        entry = self._entry
        was_asked = entry.state == "asked" and entry.id in self._history.entries
        with self._storing():
            if needs_approval or was_asked:
                self._await_approval()
            if entry.kind == "write":
                self._store.put_entry(replace(entry, state="started"))
                self._store.commit()
        return digest(list(entry.id))[:32]

    def finish(self, call: Call) -> None:
        with self._storing():
            self._store.put_entry(
                replace(self._entry, state="finished", result=call.result, error=call.error)
            )
            if self._entry.kind == "write":
                self._store.commit()

    def recall_decision(self, name: str, arguments: dict[str, Any]) -> dict[str, Any] | None:
        """Move to the next call, a decision, and give its answer if it has one."""
        answer: dict[str, Any] | None = self._advance("decision", name, arguments).result
        return answer

    def park_decision(self, reason: str) -> NoReturn:
        self._ask("decision", "needs_model", reason)

    def finish_decision(self, answer: dict[str, Any]) -> None:
        with self._storing():
            self._store.put_entry(replace(self._entry, state="finished", result=answer))
            self._store.put_answer(self._entry.id, "decision", answer)
            self._store.commit()

    def close(self) -> None:
        """The node has returned: it must have made every write that it made before."""
        self._history.check()
        while entry := self._history.entries.get(self._next):
            if entry.kind == "write":
                self._diverged(f"it no longer calls {_show(entry)}")
            self._step()

    def _step(self) -> CallId:
        taken, self._next = self._next, self._next._replace(ordinal=self._next.ordinal + 1)
        return taken

    def _advance(
        self, kind: Literal["read", "write", "decision"], name: str, arguments: dict[str, Any]
    ) -> Entry:
        self._history.check()
        asked = Entry(self._step(), 0, kind, name, digest(arguments), arguments, "asked")
        earlier = self._history.entries.get(asked.id)
        if earlier and (earlier.tool, earlier.digest) != (name, asked.digest):
            self._diverged(f"it now calls {_show(asked)} where it called {_show(earlier)}")
        self._entry = earlier or replace(asked, position=next(self._history.positions))
        return self._entry

    def _await_approval(self) -> None:
        approved = self._store.answer(self._entry, "approval")
        if approved is None:
            self._ask("approval", "waiting", f"{_show(self._entry)} needs approval.")
        if not approved:
            self._history.stop("rejected", f"{_show(self._entry)} was rejected.")

    def _ask(self, kind: str, status: Status, reason: str) -> NoReturn:
        with self._storing():
            self._store.put_entry(self._entry)
            self._store.ask(self._entry, kind)
        self._history.stop(status, reason)

    def _diverged(self, how: str) -> NoReturn:
        self._history.stop(
            "failed",
            f"The node {self._next.node} diverged from its journal: {how}. A node must make the "
            "same calls each time it runs: sort sets, and get the time or random values by a tool.",
        )

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:  # no node may catch this and go on with no journal
            self._history.stop("failed", str(error))


_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 200


def _show(entry: Entry) -> str:
    arguments = ", ".join(f"{name}={_BRIEF.repr(each)}" for name, each in entry.arguments.items())
    return f"{entry.tool}({arguments})"
