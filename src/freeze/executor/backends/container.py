"""A worker in a Podman or Docker container."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from freeze.errors import DefinitionError, ExecutorError
from freeze.executor.backends import boot
from freeze.executor.backends.base import PYTHON_IMAGE, OnThisMachine, Transport
from freeze.executor.backends.pipes import Pipes
from freeze.executor.protocol import Message

ENGINES = ("podman", "docker")
_ISOLATION = (
    *("--network=none", "--read-only", "--tmpfs=/tmp", "--cap-drop=ALL"),
    *("--security-opt=no-new-privileges", "--pids-limit=512", "--log-driver=none"),
)
_ENGINE_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class Container(OnThisMachine):
    """Runs the code in a new container, with no network and a read-only file system.

    `image` must already be on this machine, with python3 and any packages that the code imports.
    `engine` is by default podman, or else docker. `options` are added to its `run` command.
    `read` and `write` grant folders, which keep their paths.
    """

    image: str = PYTHON_IMAGE
    engine: str | None = None
    options: Sequence[str] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.options, str):
            raise DefinitionError(f"options= takes a list. Write options={self.options.split()}.")
        for folder in (*self.readable, *self.writable):
            if ":" in folder:
                raise DefinitionError(f"A container cannot mount {folder}. Rename it without ':'.")

    def connect(self) -> Transport:
        names = [self.engine] if self.engine else ENGINES
        engine = next(filter(None, map(shutil.which, names)), None)
        if engine is None:
            raise ExecutorError(
                f"Cannot find {' or '.join(names)}. Install it, or use another executor."
            )
        engine = str(Path(engine).absolute())
        return _Running(engine, self._image_id(engine), self._flags(engine), self.memory_mb)

    def grants(self, imports: Sequence[str]) -> Message:
        return super().grants(imports) | {"temporary": "/tmp"}  # the container's own

    def _image_id(self, engine: str) -> str:
        found = _ask(engine, "image", "inspect", "--format={{.Id}}", "--", self.image)
        if found.returncode:
            name = Path(engine).name
            raise ExecutorError(
                f"{name} cannot find the image {self.image}. Check that {name} works, and run "
                f"`{name} pull {self.image}`.\n{found.stderr}".strip()
            )
        return found.stdout.strip().removeprefix("sha256:")

    def _flags(self, engine: str) -> list[str]:
        # Files that the code writes are to belong to this user.
        if Path(engine).name.startswith("podman"):
            own = ["--http-proxy=false", *(["--userns=keep-id"] if os.getuid() else [])]
        else:
            own = [f"--user={os.getuid()}:{os.getgid()}"]
        return [
            *_ISOLATION,
            *own,
            f"--memory={2 * self.memory_mb + 64}m",  # the worker, its spare and their supervisor
            *(f"--env={name}={value}" for name, value in boot.remote_environment().items()),
            *(f"--volume={folder}:{folder}:ro" for folder in self.readable),
            *(f"--volume={folder}:{folder}:rw" for folder in self.writable),
            *self.options,
        ]


class _Running(Pipes):
    latency = 0.05

    def __init__(self, engine: str, image: str, flags: list[str], memory_mb: int) -> None:
        self._engine, self._name = engine, f"freeze-{uuid.uuid4().hex[:12]}"
        self.image, self.greeting = image, boot.sources()
        python, *arguments = boot.remote_command(memory_mb)
        run = ["run", "--interactive", "--rm", f"--name={self._name}", f"--entrypoint={python}"]
        super().__init__([engine, *run, *flags, image, *arguments], None)

    def _ask_to_end(self) -> None:
        """Its input is closed, which is enough. A signal could leave a container half made."""

    def _force_to_end(self) -> None:
        try:
            _ask(self._engine, "rm", "--force", self._name)
        finally:
            super()._force_to_end()


def _ask(engine: str, *words: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [engine, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_ENGINE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ExecutorError(f"{engine} does not answer. Check that it works.\n{error}") from None
