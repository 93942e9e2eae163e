"""Rollback. A fork made before each step holds the heap, and takes over if the step goes wrong."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_TAKE_OVER, _DISMISSED = b"take over\n", b"dismissed\n"
_now = time.monotonic  # the real one


class Spare:
    """A paused copy of this process, which wakes when it is told to or when this process ends."""

    def __init__(self, report_death: Callable[[int, bool], None]) -> None:
        self._report_death = report_death
        self._leaving: list[int] = []

    def make(self) -> None:
        """Returns at once in this process, and again in the copy if it takes over."""
        random = sys.modules.get("random")
        state = random.getstate() if random else None
        while True:  # a copy that takes over needs a spare of its own
            notes, self._notes = os.pipe()
            self._pid = os.fork()
            if self._pid:
                os.close(notes)
                return
            os.close(self._notes)
            self._leaving = []
            self._stand_by(notes)
            if random:  # a fork reseeds it
                random.setstate(state)

    def owe(self, seq: int, seconds: float) -> None:
        """Should this process die, the copy tells the host, and whether its time had run out."""
        self._note(b"%d %f\n" % (seq, _now() + seconds))

    def take_over(self) -> NoReturn:
        """End this process, whose step is over and reported."""
        self._note(_TAKE_OVER)
        os._exit(0)

    def dismiss(self) -> None:
        """Freeing a large heap takes as long as forking it, so the copy is reaped a step later."""
        self._note(_DISMISSED)
        os.close(self._notes)
        for pid in self._leaving:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)
        self._leaving = [self._pid]

    def _note(self, note: bytes) -> None:
        with suppress(BrokenPipeError):
            os.write(self._notes, note)

    def _stand_by(self, notes: int) -> None:
        owed = b""
        with os.fdopen(notes, "rb") as pipe:
            for note in pipe:
                if note == _DISMISSED:
                    os._exit(0)
                if note == _TAKE_OVER:
                    return
                owed = note
        if owed:
            seq, expiry = owed.split()
            self._report_death(int(seq), _now() >= float(expiry))
