"""Waiting on code that is not ours: deadlines, coroutines, and being told to stop."""

import os
import signal
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import cache, partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_CALLERS_LOOP: ContextVar[Any] = ContextVar("loop", default=None)
HALT: ContextVar[threading.Event] = ContextVar("halt")
_THIS_THREADS = threading.local()
_IDLE: list[SimpleQueue[Callable[[], object]]] = []
_LINGERING = 1.0
if hasattr(os, "register_at_fork"):  # a child has none of these threads
    os.register_at_fork(after_in_child=_IDLE.clear)


class Overdue(BaseException):
    """Time is up. Not an `Exception`, so that no handler in the late code hides it."""


def in_thread(work: Callable[[], T], seconds: float) -> T:
    """Raise Overdue on time, whatever the work does. It is left behind, and may yet finish."""
    return _result(start(work), seconds)


def in_place(work: Callable[[], T], seconds: float) -> T:
    """Like `in_thread`, but where a signal can interrupt it the work stays on this thread,
    which objects such as a SQLite connection insist on."""
    if threading.current_thread() is not threading.main_thread():
        return _by_companion(work, seconds)
    due, repeats = signal.getitimer(signal.ITIMER_REAL)
    if 0 < due < seconds and not repeats:  # somebody else's limit comes first
        return work()

    def ring(*_: object) -> None:
        raise Overdue

    began, handler = time.monotonic(), signal.signal(signal.SIGALRM, ring)
    left, interval = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if left:  # somebody else's alarm
            signal.setitimer(
                signal.ITIMER_REAL, max(left + began - time.monotonic(), 1e-3), interval
            )


def at_once(works: Iterable[Callable[[], T]]) -> list[T]:
    """Do each on a thread of its own. What one raises comes out once all have ended."""
    futures = [start(work) for work in works]
    wait(futures)
    return [future.result() for future in futures]


def awaited(pending: Awaitable[T], seconds: float | None = None) -> T:
    """The result, from the loop of whoever called `off_the_loop`, or else from our own."""
    future = _start_on(_CALLERS_LOOP.get() or _own_loop(), pending)
    try:
        return _result(future, seconds)
    finally:
        future.cancel()


def start_on_own_loop(pending: Awaitable[T]) -> Future[T]:
    """For a connection that must outlive any caller's loop."""
    return _start_on(_own_loop(), pending)


async def off_the_loop(work: Callable[[], T]) -> T:
    """Do blocking work on a thread of its own. Cancelling this sets the work's `HALT`."""
    import asyncio

    loop, halt = asyncio.get_running_loop(), threading.Event()

    def attached() -> T:
        _CALLERS_LOOP.set(loop)
        HALT.set(halt)
        return work()

    try:
        return await asyncio.wrap_future(start(attached))
    finally:
        halt.set()


def halted() -> bool:
    return (halt := HALT.get(None)) is not None and halt.is_set()


def _in_daemon(job: Callable[[], object]) -> None:
    """A daemon, unlike a pool's thread, lets the process exit while the work hangs."""
    try:
        jobs = _IDLE.pop()
    except IndexError:
        threading.Thread(target=_work_off, args=[jobs := SimpleQueue()], daemon=True).start()
    jobs.put(job)


def _work_off(jobs: SimpleQueue[Callable[[], object]]) -> None:
    """It lingers a little for another job, since starting a thread takes longer than many do."""
    while True:
        try:
            job = jobs.get(timeout=_LINGERING)
        except Empty:
            with suppress(ValueError):  # it has just been taken
                return _IDLE.remove(jobs)
        else:
            job()
            del job
            _IDLE.append(jobs)


class _Companion:
    """A thread that works for one other, and ends with it. What tools keep per thread lasts."""

    def __init__(self) -> None:
        jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self.take = jobs.put
        weakref.finalize(self, jobs.put, None)

        def serve() -> None:
            while job := jobs.get():
                job()
                del job  # else its result would live until the next

        threading.Thread(target=serve, daemon=True).start()


def _by_companion(work: Callable[[], T], seconds: float) -> T:
    companion = vars(_THIS_THREADS).pop("companion", None) or _Companion()
    future = start(work, companion.take)
    if wait([future], seconds).done:  # else it is left behind with the work
        _THIS_THREADS.companion = companion
    return _result(future, 0)


def start(
    work: Callable[[], T], on: Callable[[Callable[[], object]], None] = _in_daemon
) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    on(partial(copy_context().run, settle, future, work))
    return future


def settle(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def _start_on(loop: Any, pending: Awaitable[T]) -> Future[T]:
    import asyncio

    async def result() -> T:
        return await pending

    return asyncio.run_coroutine_threadsafe(result(), loop)


def _result(future: Future[T], seconds: float | None) -> T:
    if not wait([future], seconds).done:
        raise Overdue
    return future.result()


@cache
def _own_loop() -> Any:
    """One loop for the process, since an async client stays tied to the first that it meets."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
