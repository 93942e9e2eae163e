"""What every back end provides."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, Self

from freeze.errors import DefinitionError
from freeze.executor.backends.packages import third_party
from freeze.executor.protocol import Message

Folders = Sequence[str | os.PathLike[str]]

PYTHON_IMAGE = "docker.io/library/python:{}.{}-slim".format(*sys.version_info)
_LEAST_MEMORY_MB = 64


class WorkerLost(Exception):
    """The worker and its spare are gone, or are no longer following the protocol."""


class Transport(Protocol):
    """A started worker's standard streams. Deadlines are times on `time.monotonic`."""

    image: str | None  # the id of what it was started from
    greeting: bytes  # what it must be sent before the first message
    latency: float  # the most seconds that a message and its answer should spend on the way

    def write(self, data: bytes, deadline: float) -> None:
        """Send all of it, or raise WorkerLost."""

    def read(self, deadline: float) -> bytes:
        """The next bytes, or raise WorkerLost."""

    def complaint(self) -> str:
        """The end of what it wrote to stderr."""

    def close(self) -> None:
        """End the worker, and all that it started."""


@dataclass(frozen=True, kw_only=True)
class Backend(ABC):
    """The settings of a place to run the agent's code. One object may serve many runs at once."""

    memory_mb: int = 4096

    def __post_init__(self) -> None:
        if not isinstance(self.memory_mb, int) or not _LEAST_MEMORY_MB <= self.memory_mb < 1 << 30:
            raise DefinitionError(
                f"The memory limit is {self.memory_mb!r}. Give whole megabytes, "
                f"{_LEAST_MEMORY_MB} or more."
            )

    @property
    def readable(self) -> tuple[str, ...]:
        """The granted folders that the code may only read."""
        return ()

    @property
    def writable(self) -> tuple[str, ...]:
        """The granted folders that the code may read and write."""
        return ()

    def granted(self, read: Folders, write: Folders = ()) -> Self:
        """These settings, with just these folders if this back end can be granted any."""
        return self

    @abstractmethod
    def connect(self) -> Transport:
        """Start a worker, or raise ExecutorError."""

    def grants(self, imports: Sequence[str]) -> Message:
        """What the worker is to allow itself."""
        files = bool(self.readable or self.writable)
        scratch = files or bool(third_party(imports))  # a library may need temporary files
        nothing: Message = {"path": [], "modules": {}, "confine": None, "temporary": None}
        return nothing | {"files": files, "scratch": scratch}

    def admit(self, *, unconfined: str | None) -> None:  # noqa: B027
        """Raise ExecutorError if a worker that is unconfined, for this reason, may not be used."""

    def advice(self) -> str:
        """What to check when the worker does not start."""
        return "Check that the image has CPython 3.11 or later as python3."


@dataclass(frozen=True, kw_only=True)
class OnThisMachine(Backend):
    """A back end that can be granted this machine's folders."""

    read: Folders = ()
    write: Folders = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("read", "write"):  # now, since the working folder may change
            object.__setattr__(self, name, _resolved(name, getattr(self, name)))
        for folder in self.readable:
            if outer := next(
                (each for each in self.write if Path(folder).is_relative_to(each)), ""
            ):
                raise DefinitionError(
                    f"{folder} cannot be read-only, since all of {outer} may be written. "
                    "Grant folders that lie apart."
                )
        for folder in self.writable:
            try:
                Path(folder).mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise DefinitionError(
                    f"Cannot make the folder {folder} for the agent's code: {error.strerror}."
                ) from None

    @property
    def readable(self) -> tuple[str, ...]:
        return tuple(map(str, self.read))

    @property
    def writable(self) -> tuple[str, ...]:
        return tuple(map(str, self.write))

    def granted(self, read: Folders, write: Folders = ()) -> Self:
        return replace(self, read=read, write=write)


def _resolved(setting: str, folders: Folders | os.PathLike[str]) -> tuple[str, ...]:
    if isinstance(folders, str | os.PathLike):
        raise DefinitionError(f"{setting}= takes a list. Write {setting}=[{str(folders)!r}].")
    paths = []
    for folder in folders:
        path = Path(folder).expanduser().resolve()
        may_be_made = setting == "write" and not path.exists()
        if folder == "" or not (may_be_made or path.is_dir()):
            raise DefinitionError(
                f"Cannot grant {str(folder)!r} to the agent's code: it is not a folder. "
                "Name one that exists."
            )
        paths.append(str(path))
    return tuple(dict.fromkeys(paths))
