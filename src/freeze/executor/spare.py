"""Rollback. A fork made before each step holds the heap, and takes over if the step goes wrong."""

import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

_OWED, _SETTLED = b"?", b"."


class Spare:
    """A paused copy of this process, which wakes when this process ends."""

    def __init__(self, report_death: Callable[[int], None]) -> None:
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
            last = _last_note(notes)
            if random:  # a fork reseeds it
                random.setstate(state)
            if last.startswith(_OWED):
                report_death(int(last.removeprefix(_OWED)))

    def owe(self, seq: int) -> None:
        """Should this process die from now on, the copy tells the host, under this number."""
        os.write(self._notes, b"%s%d\n" % (_OWED, seq))

    def take_over(self) -> NoReturn:
        """End this process, whose step is over and reported."""
        os.write(self._notes, _SETTLED)
        os._exit(0)

    def discard(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._notes)


def _last_note(notes: int) -> bytes:
    """Blocks until the other end of the pipe is gone."""
    last = b""
    with os.fdopen(notes, "rb") as pipe:
        for line in pipe:
            last = line
    return last
