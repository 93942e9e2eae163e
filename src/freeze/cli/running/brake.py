"""Lets the work under way end after Ctrl-C or SIGTERM."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from freeze.batch.pool import Brake
from freeze.cli.exits import INTERRUPTED

_ECHO = 0.25  # seconds in which a wrapper, such as `timeout`, may pass the same signal on again


@contextmanager
def braking_on_signals(notice: str) -> Iterator[Brake]:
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
