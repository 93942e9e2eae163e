"""What the code meets outside its tools: the clock, chance and granted files."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from freeze.executor.protocol import Message
from freeze.executor.worker import readings
from freeze.executor.worker.patches import Patch, Patches, without_system_types
from freeze.executor.worker.recorded import Recorded

_CHANGES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate")


class Outside:
    """`ask` calls a built-in tool, and `here` gives the place in the code of the call in hand."""

    def __init__(self, ask: Callable[..., Any], here: Callable[[], Any]) -> None:
        self._ask, self._here = ask, here
        self.readings = Recorded(ask)
        self._files: Any = None
        self._copies: Any = None
        self._temporary: str | None = None
        readings.install(self.readings)
        os.register_at_fork(after_in_child=self.end)  # only one process may speak to the host

    def set_up(
        self, base: str, scratch: str | None, temporary: str | None, recorded: Message | None
    ) -> None:
        """`temporary` is the system's folder for such files, if this worker alone has it."""
        self._temporary = temporary or scratch
        with suppress(OSError):  # on another machine
            os.chdir(base)
        if scratch:
            os.mkdir(scratch, 0o700)
            os.environ["TMPDIR"] = scratch
        patches: dict[str, Patch] = {"mimetypes": without_system_types}
        if recorded:
            self.readings.replaying = recorded["replaying"]
            patches |= dict.fromkeys(("random", "numpy.random"), self.readings.patch_generator)
        if recorded and scratch and (recorded["read"] or recorded["write"]):
            from freeze.executor.worker.files import copies, functions, places

            granted = places.Places(base, scratch=scratch, **recorded)
            self._copies = copies.Copies(granted, scratch, self._ask, self._here)
            self._files = functions.Functions(self._copies)
            self._files.install()
            self.readings.on_sleep = self._copies.forget
            patches |= {"shutil": self._files.patch_shutil, "sqlite3": self._files.patch_sqlite}
        Patches(patches).install()

    def forbid_changes(self, scratch: str) -> None:
        """For a replay that no kernel confines. It stops a slip, and not an attack."""

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in _CHANGES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
                path = (
                    args[0] if isinstance(args[0], int) else os.path.abspath(os.fsdecode(args[0]))
                )
                if isinstance(path, str) and not path.startswith((scratch, os.devnull)):
                    raise PermissionError(f"A replay changes no file, such as {path}")

        sys.addaudithook(hook)

    def begin(self, step: Message) -> None:
        self.readings.begin(step["readings"])
        self.readings.refresh()
        self.readings.on = step["asks_clock"]
        if self._files:
            self._files.on = True

    def save(self, *, ending: bool) -> None:
        """Before a tool is called or the step ends, the files that it wrote are put in place."""
        self.readings.refresh()
        if self._copies:
            self._copies.save(open_too=ending)

    def discard(self) -> list[str]:
        """The files that a failed step had staged."""
        return self._copies.discard() if self._copies else []

    def temporary_files(self) -> set[str]:
        return set(_paths_in(self._temporary)) if self._temporary else set()

    def remove_temporary_files(self, but: set[str]) -> None:
        for path in self.temporary_files() - but:
            try:
                os.unlink(path)
            except OSError:
                import shutil

                shutil.rmtree(path, ignore_errors=True)

    def reset(self) -> bool:
        """Forget a step that has ended. False if something of it would last."""
        return self.readings.reset() and not (self._copies and self._copies.staged)

    def end(self) -> None:
        self.readings.on = False
        if self._files:
            self._files.on = False


def _paths_in(folder: str) -> Iterator[str]:
    """At any depth, but not in a mount, which is somebody else's."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry.path
            if entry.is_dir(follow_symlinks=False) and not os.path.ismount(entry.path):
                yield from _paths_in(entry.path)
