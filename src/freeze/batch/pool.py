"""Does several jobs at once, in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_AHEAD = 32  # jobs for each worker, so that one slow job does not hold up the others


@dataclass
class Brake:
    """Once it is on, no job starts."""

    on: bool = False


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
