"""What hosted back ends share: a thread that makes a transport of an SDK's blocking stream."""

import queue
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.util import find_spec

from freeze.errors import DefinitionError, ExecutorError
from freeze.executor.backends import boot
from freeze.executor.backends.base import Backend, Transport, WorkerLost

_LARGEST_WRITE = 1 << 20
_MOST_CHUNKS_WAITING = 1000
_SHORTEST_LIFETIME = 300


@dataclass(frozen=True)
class Started:
    """A command in a sandbox. `output` gives stdout and stderr in pairs, until the command ends."""

    image: str
    send: Callable[[bytes], object]
    output: Iterable[tuple[str | None, str | None]]


@dataclass(frozen=True, kw_only=True)
class Hosted(Backend):
    """A sandbox at a provider, which ends it after `lifetime` seconds even if the host has died."""

    lifetime: int = 3600

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.lifetime, int) or self.lifetime < _SHORTEST_LIFETIME:
            raise DefinitionError(
                f"lifetime is {self.lifetime!r}. Give whole seconds, {_SHORTEST_LIFETIME} or more."
            )

    @property
    @abstractmethod
    def sdk(self) -> str:
        """The name of the provider's package, and of freeze's extra that installs it."""

    @abstractmethod
    def start(self, command: list[str], environment: dict[str, str], undo: ExitStack) -> Started:
        """Make a sandbox, put its ending on `undo`, and start the command in it."""

    def connect(self) -> Transport:
        if find_spec(self.sdk) is None:
            raise ExecutorError(
                f"This executor needs the {self.sdk} package. Install freeze with its "
                f'"{self.sdk}" extra, or run `pip install {self.sdk}`.'
            )
        command, environment = boot.remote_command(self.memory_mb), boot.remote_environment()
        try:
            with ExitStack() as undo:
                return _Relay(self.start(command, environment, undo), undo.pop_all())
        except Exception as error:  # each SDK has errors of its own, and lets its client's through
            raise ExecutorError(
                f"{self.sdk} did not start a sandbox. Check your credentials and the image's "
                f"name.\n{type(error).__name__}: {error}"
            ) from error


class _Relay:
    latency = 2.0

    def __init__(self, started: Started, undo: ExitStack) -> None:
        self.image: str | None = started.image
        self.greeting = boot.sources()
        self._started, self._undo = started, undo
        self._chunks: queue.Queue[bytes] = queue.Queue(_MOST_CHUNKS_WAITING)
        self._errors, self._closed = "", False
        threading.Thread(target=self._pump, daemon=True).start()

    def write(self, data: bytes, deadline: float) -> None:
        try:
            for at in range(0, len(data), _LARGEST_WRITE):
                self._started.send(data[at : at + _LARGEST_WRITE])
        except Exception as error:
            self._complain(f"\n{error}")
            raise WorkerLost from error

    def read(self, deadline: float) -> bytes:
        with suppress(queue.Empty):
            if chunk := self._chunks.get(timeout=max(0.0, deadline - time.monotonic())):
                return chunk
        raise WorkerLost

    def complaint(self) -> str:
        return self._errors

    def close(self) -> None:
        self._closed = True
        with suppress(Exception):  # the run's result must not be lost; the lifetime will end it
            self._undo.close()

    def _pump(self) -> None:
        try:
            for output, errors in self._started.output:
                self._complain(errors or "")
                if output:
                    self._put(output.encode(errors="replace"))
        except Exception as error:
            self._complain(f"\n{error}")
        self._put(b"")

    def _put(self, chunk: bytes) -> None:
        while not self._closed:
            with suppress(queue.Full):
                return self._chunks.put(chunk, timeout=1)
        return None

    def _complain(self, text: str) -> None:
        self._errors = (self._errors + text)[-1000:]
