"""The limits that rlimits cannot keep: RLIMIT_DATA ignores shared memory, and RLIMIT_NPROC root."""

import os
import signal
from contextlib import suppress

PROCESS_LIMIT = 32
THREAD_LIMIT = 256


def enforce_limits(memory: int) -> bool:
    """Kill each descendant that holds too much memory. False if there are too many of them."""
    processes = threads = 0
    pending = _children(os.getpid(), [str(os.getpid())])
    while pending:
        pid = pending.pop()
        with suppress(OSError):  # it has just ended
            tasks = os.listdir(f"/proc/{pid}/task")
            processes, threads = processes + 1, threads + len(tasks)
            if processes > PROCESS_LIMIT or threads > THREAD_LIMIT:
                return False
            pending += _children(pid, tasks)
            if _resident(pid) > memory:
                os.kill(pid, signal.SIGKILL)
    return True


def _children(pid: int, tasks: list[str]) -> list[int]:
    return [int(child) for task in tasks for child in _words(f"/proc/{pid}/task/{task}/children")]


def _resident(pid: int) -> int:
    """Bytes in memory, leaving out mapped files, which the kernel can drop."""
    words = _words(f"/proc/{pid}/status")
    kinds = [kind for kind in (b"RssAnon:", b"RssShmem:") if kind in words]
    return sum(int(words[words.index(kind) + 1]) for kind in kinds) << 10


def _words(path: str) -> list[bytes]:
    try:
        with open(path, "rb") as file:
            return file.read().split()
    except OSError:
        return []
