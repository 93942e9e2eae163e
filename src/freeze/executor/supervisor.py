"""The worker's first process. It runs no agent code, so it is always free to end the others."""

import os
import select
import signal
import sys
from contextlib import suppress

from freeze.executor.worker import Worker

_PR_SET_CHILD_SUBREAPER = 36


def supervise(lifeline: int) -> None:
    """Start the worker, and end it and its spares once `lifeline` is written to or closed."""
    _adopt_orphans()
    inherited, lifeline = lifeline, os.dup(lifeline)  # select() needs a low number
    os.close(inherited)
    all_gone, held_by_workers = os.pipe()
    group = os.fork()
    if group == 0:
        os.setpgid(0, 0)
        os.close(lifeline)
        Worker().serve()
    with suppress(OSError):  # both sides set the group, since either may run first
        os.setpgid(group, group)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps
    for descriptor in (0, 1, held_by_workers):
        os.close(descriptor)

    ready, _, _ = select.select([lifeline, all_gone], [], [])
    if all_gone not in ready:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _adopt_orphans() -> None:
    """A spare outlives its parent, and in a container nobody else may be there to reap it."""
    if sys.platform == "linux":
        with suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
