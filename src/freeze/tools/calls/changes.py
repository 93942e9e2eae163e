"""Notices that a tool has changed something, so that a later request's refusal is not its own.

A 4xx, a broken constraint or a refused connection speaks for one request, and the error shows
nothing of those before it. Clients share no hook for that, so this looks at what functions return.
"""

import dis
import inspect
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

from freeze.tools.calls.faults import field_of, may_have_changed

_COMMITS = {"commit", "_commit_gen", "sendmail"}  # the second ends a transaction of psycopg's
_STATEMENTS = {"execute", "executemany", "executescript"}
_MOST_RETURNS = 1_000_000  # watching slows a tool, so one that computes much is soon left alone

_CURRENT: ContextVar["Changes | None"] = ContextVar("changes", default=None)
_THIS_THREADS = threading.local()


class Changes:
    """Those of one try. Where it cannot be watched, it counts as having made some."""

    def __init__(self) -> None:
        self.seen = False
        self._returns = 0

    def during(self, work: Callable[[], Any]) -> Any:
        with self._watching():
            outcome = work()
        return self._awaiting(outcome) if inspect.isawaitable(outcome) else outcome

    async def _awaiting(self, pending: Awaitable[Any]) -> Any:
        with self._watching():
            return await pending

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Several tools may share a thread, as coroutines or one inside another."""
        watched = vars(_THIS_THREADS).setdefault("watched", set())
        token = _CURRENT.set(self)
        try:
            if sys.getprofile() in (None, _on_event):
                watched.add(self)
                sys.setprofile(_on_event)
            else:
                self.seen = True
            yield
        finally:
            self._leave_alone()
            _CURRENT.reset(token)

    def _leave_alone(self) -> None:
        _THIS_THREADS.watched.discard(self)
        if not _THIS_THREADS.watched and sys.getprofile() is _on_event:
            sys.setprofile(None)


def _on_event(frame: FrameType, event: str, value: Any) -> None:
    if event not in ("return", "c_return") or not (changes := _CURRENT.get()) or changes.seen:
        return
    changes._returns += 1
    is_change = _by_python(frame, value) if event == "return" else _by_extension(value)
    if is_change or changes._returns > _MOST_RETURNS:
        changes.seen = True
        changes._leave_alone()


def _by_python(frame: FrameType, result: Any) -> bool:
    code = frame.f_code
    if code.co_name in _COMMITS or code.co_name in _STATEMENTS:
        # The event is the same for a function that raises or yields.
        if not dis.opname[code.co_code[frame.f_lasti]].startswith("RETURN"):
            return False
        if code.co_name in _COMMITS or _has_committed(result):
            return True
    return type(result).__name__.endswith("Response") and may_have_changed(result)


def _by_extension(method: Any) -> bool:
    if (name := method.__name__) == "__exit__":  # `with connection:` commits
        return hasattr(method.__self__, "commit")
    return name in _COMMITS or (name in _STATEMENTS and _has_committed(method.__self__))


def _has_committed(cursor: Any) -> bool:
    """Whether its statement was no query, and ran outside any transaction."""
    if (connection := field_of(cursor, "connection")) is None:
        connection = cursor
    if field_of(cursor, "description") is not None:
        return False
    if field_of(connection, "in_transaction") is False:  # SQLite's
        return field_of(connection, "isolation_level") is None
    return field_of(connection, "autocommit") is True
