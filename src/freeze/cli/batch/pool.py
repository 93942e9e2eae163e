"""Does several jobs at once, in bounded memory, and lets those under way end after Ctrl-C."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from freeze.cli.exits import INTERRUPTED

T = TypeVar("T")
R = TypeVar("R")

_AHEAD = 32  # jobs for each worker, so that one slow job does not hold up the others
_ECHO = 0.25  # seconds in which a wrapper, such as `timeout`, may pass the same signal on again
_STOPPING = "Stopping once the runs under way have ended. Ctrl-C again cuts them off."


@dataclass
class Brake:
    """Once it is on, no job starts."""

    on: bool = False


@contextmanager
def braking_on_signals(notice: str = _STOPPING) -> Iterator[Brake]:
    """Ctrl-C or SIGTERM puts the brake on, and is raised at the end. A second one exits at once."""
    brake = Brake()
    first: float | None = None

    def handle(*_: object) -> None:
        nonlocal first
        if first is None:
            first, brake.on = time.monotonic(), True
            _write(f"\n{notice}\n".encode())
        elif time.monotonic() - first > _ECHO:
            _write(b"\x1b[?25h\n" if os.isatty(2) else b"")  # the progress bar hid the cursor
            os._exit(INTERRUPTED)  # as safe as a kill, and no thread can hold it up

    heeded = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield brake
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if first is not None:
        raise KeyboardInterrupt


def _write(text: bytes) -> None:
    """Not through the console, which the signal may have interrupted."""
    with suppress(OSError):
        os.write(2, text)


def in_order(
    work: Callable[[T], R], jobs: Iterable[T], workers: int, brake: Brake
) -> Generator[R, None, None]:
    """Each job's result. If one raises, the results of those under way come first."""
    if workers == 1:  # on this thread, for tools that are bound to it
        yield from (work(job) for job in _until(brake, jobs))
        return
    faults: list[BaseException] = []

    def attempt(job: T) -> list[R]:
        try:
            return [] if brake.on else [work(job)]
        except BaseException as fault:
            brake.on = True
            faults.append(fault)
            return []

    pending: deque[Future[list[R]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for job in _until(brake, jobs):
                pending.append(pool.submit(attempt, job))
                while pending and (pending[0].done() or len(pending) > workers * _AHEAD):
                    yield from _awaited(pending.popleft())
            while pending:
                yield from _awaited(pending.popleft())
        finally:
            brake.on = True
    if faults:
        raise faults[0]


def _until(brake: Brake, jobs: Iterable[T]) -> Iterator[T]:
    for job in jobs:
        if brake.on:
            return
        yield job


def _awaited(future: Future[R]) -> R:
    while True:  # a signal that reaches another thread is handled only when this one wakes
        with suppress(TimeoutError):
            return future.result(timeout=0.05)
