"""The threads that carry runs on, behind the requests that ask for it."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any

from freeze.journal.records import Run
from freeze.system.deadlines import HALT

log = logging.getLogger("freeze.serve")
Work = Callable[[], Run]


class _Halt(threading.Event):
    """Set for one run, or for all when the server stops."""

    def __init__(self, stopping: threading.Event) -> None:
        super().__init__()
        self._stopping = stopping

    def is_set(self) -> bool:
        return super().is_set() or self._stopping.is_set()


class Carrier:
    """Has at most one piece of work in hand for each run.

    Its threads are daemons, since the end of the process is as safe for a run as a kill is.
    """

    def __init__(self, slots: int) -> None:
        self.stopping = threading.Event()
        self._context = copy_context()  # it says where confined nodes run
        self._context.run(HALT.set, self.stopping)
        self._in_hand: dict[str, Future[Run]] = {}
        self._halts: dict[str, _Halt] = {}
        self._mutex = threading.Lock()
        self._line: SimpleQueue[tuple[str, Work, Future[Run]]] = SimpleQueue()
        for _ in range(slots):
            self._spawn(self._work_off_the_line)

    def in_hand(self, run_id: str) -> Future[Run] | None:
        return self._in_hand.get(run_id)

    def take(self, run_id: str, work: Work, *, at_once: bool = False) -> Future[Run] | None:
        """Do it when a slot is free, or `at_once`. Gives None if the run is in hand already."""
        with self._mutex:
            if run_id in self._in_hand:
                return None
            outcome = self._in_hand[run_id] = _uncancellable()
            self._halts[run_id] = _Halt(self.stopping)
        if at_once:
            self._spawn(self._do, run_id, work, outcome)
        else:
            self._line.put((run_id, work, outcome))
        return outcome

    def aside(self, work: Work) -> Future[Run]:
        """Do it at once, even if its run is in hand."""
        self._spawn(self._do, None, work, outcome := _uncancellable())
        return outcome

    @contextmanager
    def halting(self, run_id: str) -> Iterator[None]:
        """Meanwhile, the work in hand for this run makes no further call."""
        halt = self._halts.get(run_id, threading.Event())
        halt.set()
        try:
            yield
        finally:
            halt.clear()

    def repeat(self, chore: Callable[[], object], seconds: float, woken: threading.Event) -> None:
        """Do it now, and again after so long or when `woken`, whatever it raises."""

        def keep_on() -> None:
            while not self.stopping.is_set():
                woken.clear()
                try:
                    chore()
                except Exception as error:
                    log.warning("To be tried again: %s", error)
                woken.wait(seconds)

        self._spawn(keep_on)

    def stop(self, seconds: float) -> None:
        """Each run ends the call that it is in, and is left for the next start."""
        self.stopping.set()
        wait(list(self._in_hand.values()), seconds)

    def _work_off_the_line(self) -> None:
        while True:
            self._do(*self._line.get())

    def _do(self, run_id: str | None, work: Work, outcome: Future[Run]) -> None:
        try:
            try:
                HALT.set(self._halts[run_id] if run_id else self.stopping)
                run = work()
            finally:
                if run_id:
                    del self._halts[run_id], self._in_hand[run_id]
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(run)

    def _spawn(self, function: Callable[..., None], *arguments: Any) -> None:
        run = self._context.copy().run
        threading.Thread(target=run, args=(function, *arguments), daemon=True).start()


def _uncancellable() -> Future[Run]:
    """A caller who stops waiting must not stop the run."""
    future: Future[Run] = Future()
    future.set_running_or_notify_cancel()
    return future
