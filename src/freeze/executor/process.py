"""The local transport: a worker on this machine, reached through pipes."""

import os
import selectors
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from freeze.errors import ExecutorError

_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from freeze.executor.supervisor import supervise; supervise(int(sys.argv[2]))"
)
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
_INHERITED = ("TZ", "LD_LIBRARY_PATH", "PYTHONHOME")


class WorkerLost(Exception):
    """The worker and its spare are gone, or are no longer following the protocol."""


class LocalProcess:
    def __init__(self) -> None:
        if not hasattr(os, "fork"):
            raise ExecutorError("Exploring needs Linux or macOS. On Windows, use WSL.")
        packages = str(Path(__file__).parents[2])
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        # The kernel closes this pipe however the host ends, and the supervisor then ends the rest.
        far_end, self._lifeline = os.pipe()
        worker_reads, self._requests = os.pipe()
        self._replies, worker_writes = os.pipe()
        try:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-s", "-S", "-P", "-c", _BOOT, packages, str(far_end)],
                stdin=worker_reads,
                stdout=worker_writes,
                pass_fds=[far_end],
                cwd="/",
                env=_ENVIRONMENT | inherited,
                start_new_session=True,
            )
        except OSError as error:
            _close(self._lifeline, self._requests, self._replies)
            raise ExecutorError(
                f"Cannot start {sys.executable} to run the agent's code: {error.strerror}. "
                "Check that it exists and that this user may start more processes."
            ) from None
        finally:
            _close(far_end, worker_reads, worker_writes)
        os.set_blocking(self._requests, False)
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()

    def write(self, data: bytes, deadline: float) -> None:
        rest = memoryview(data)
        while rest:
            _wait(self._requests, selectors.EVENT_WRITE, deadline)
            try:
                rest = rest[os.write(self._requests, rest) :]
            except BrokenPipeError:
                raise WorkerLost from None

    def read_line(self, deadline: float) -> bytes:
        while not self._lines:
            _wait(self._replies, selectors.EVENT_READ, deadline)
            chunk = os.read(self._replies, 1 << 16)
            if not chunk:
                raise WorkerLost
            self._partial += chunk
            if b"\n" in chunk:
                *lines, self._partial = self._partial.split(b"\n")
                self._lines.extend(bytes(line) for line in lines if line)
        return self._lines.popleft()

    def close(self) -> None:
        with suppress(BrokenPipeError):  # closing is not enough if a fork of the host has a copy
            os.write(self._lifeline, b".")
        _close(self._lifeline, self._requests, self._replies)
        try:
            self._supervisor.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._supervisor.kill()
            self._supervisor.wait()


def _wait(descriptor: int, event: int, deadline: float) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(descriptor, event)
        if not selector.select(deadline - time.monotonic()):
            raise WorkerLost


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
