"""Rollback. A fork made before each step holds the heap, and takes over if the step goes wrong.

Freeing a large heap takes as long as forking it, and slows a fork that runs beside it. So the
process that is no longer needed stays until the next spare is made, and nobody waits for its end.
"""

import _thread
import mmap
import os
import select
import struct
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NoReturn

_TAKE_OVER, _DISMISSED = b"take over", b"dismissed\n"
_OWED = struct.Struct("qd")  # the number of a message, and when the time to answer it runs out
_MOST_UNREAPED = 4  # they count towards the limit on processes
_now = time.monotonic  # the real one


class Spare:
    """A paused copy of this process, which wakes when it is told to or when this process ends."""

    def __init__(self, woken: Callable[[int, bool, bool], None]) -> None:
        """`woken` is told what was owed, whether this process died, and whether it was late."""
        self._woken = woken
        self._notes: int | None = None  # this end of the pipe to the other process
        self._children: list[int] = []
        self._owed = mmap.mmap(-1, _OWED.size)  # shared, since a note would wake the copy each time

    def make(self) -> None:
        """Returns at once in this process, and again in the copy if it takes over."""
        random = sys.modules.get("random")
        state = random.getstate() if random else None
        while True:  # a copy that takes over needs a spare of its own
            self.owe(0, 0)
            reading, writing = os.pipe()
            child = os.fork()
            if self._notes is not None:
                os.close(self._notes)  # which lets the last one go
            os.close(reading if child else writing)
            self._notes = writing if child else reading
            if child:
                self._children.append(child)
                return
            self._children = []
            self._stand_by(reading)
            if random:  # a fork reseeds it
                random.setstate(state)

    def owe(self, seq: int, seconds: float) -> None:
        """Should this process die, the copy tells the host, and whether its time had run out."""
        _OWED.pack_into(self._owed, 0, seq, _now() + seconds)

    def take_over(self, modules: Iterable[str] = ()) -> NoReturn:
        """End this process, whose step is over and reported. The copy imports these modules."""
        try:
            self._note(b"%s %s\n" % (_TAKE_OVER, " ".join(modules).encode()))
            if self._notes is not None and not _thread._count():  # threads would go on working
                closed = select.poll()
                closed.register(self._notes, 0)
                closed.poll(1000)
        finally:
            os._exit(0)

    def dismiss(self) -> None:
        """The copy is out of date, and is never to take over."""
        self._note(_DISMISSED)
        self._children = [child for child in self._children if not _reaped(child)]
        if len(self._children) > _MOST_UNREAPED:
            # A fork that the code made may be holding its pipe open, so this cannot wait for ever.
            time_up = _now() + 1
            while not _reaped(self._children[0]) and _now() < time_up:
                select.select([], [], [], 0.001)

    def _note(self, note: bytes) -> None:
        assert self._notes is not None
        with suppress(BrokenPipeError):
            os.write(self._notes, note)

    def _stand_by(self, notes: int) -> None:
        with open(notes, "rb", closefd=False) as pipe:
            note = pipe.readline()
            if note == _DISMISSED:
                pipe.read()
                os._exit(0)
        for name in note.removeprefix(_TAKE_OVER).split():
            with suppress(Exception):
                __import__(name.decode())
        seq, expiry = _OWED.unpack(self._owed)
        self._woken(seq, not note, _now() >= expiry)


def _reaped(child: int) -> bool:
    try:
        return os.waitpid(child, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True
