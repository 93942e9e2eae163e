"""A tool's `concurrency`, held across all the runs and threads of a process."""

import inspect
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakValueDictionary

_HELD: ContextVar[tuple["Limit", ...]] = ContextVar("held", default=())
_LIMITS: WeakValueDictionary[Hashable, "Limit"] = WeakValueDictionary()
_LOCK = threading.Lock()


class Limit:
    def __init__(self, function: object, most: int) -> None:
        self._function = function  # so that no other object takes its id
        self._slots = threading.Semaphore(most)
        self._not_before = 0.0

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Wait until a call may begin. A call from within the same tool uses its caller's slot."""
        if self in (held := _HELD.get()):
            yield
            return
        with self._slots:
            while (left := self._not_before - time.monotonic()) > 0:
                time.sleep(left)
            token = _HELD.set((*held, self))
            try:
                yield
            finally:
                _HELD.reset(token)

    def hold_off(self, seconds: float) -> None:
        """Let no call begin for so long."""
        with _LOCK:
            self._not_before = max(self._not_before, time.monotonic() + seconds)


def limit_of(function: Callable[..., Any], most: int) -> Limit:
    """One for all the tools that are made of a function, or of one object's method."""
    inner = inspect.unwrap(function)
    owner, code = getattr(inner, "__self__", None), getattr(inner, "__func__", inner)
    with _LOCK:
        return _LIMITS.setdefault((id(owner), id(code), most), Limit(inner, most))
