"""The default back end: a process on this machine, confined by the kernel."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from freeze.errors import DefinitionError, ExecutorError
from freeze.executor.backends import boot, packages
from freeze.executor.backends.base import OnThisMachine, Transport
from freeze.executor.backends.pipes import Pipes
from freeze.executor.protocol import Message


@dataclass(frozen=True, kw_only=True)
class Local(OnThisMachine):
    """Runs the code on this machine, with no network, no other programs and none of its files.

    `read` and `write` grant folders. Where the kernel cannot confine the code, "required" refuses
    to run it and "preferred" runs it anyway. With "off", the code has all of your user's rights.
    """

    confinement: Literal["required", "preferred", "off"] = "required"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.confinement not in ("required", "preferred", "off"):
            raise DefinitionError(
                f'confinement is {self.confinement!r}. Give "required", "preferred" or "off".'
            )

    def connect(self) -> Transport:
        if not hasattr(os, "fork"):
            raise ExecutorError("Exploring needs Linux or macOS. On Windows, use WSL.")
        return Pipes(boot.local_command(self.memory_mb), boot.local_environment())

    def grants(self, imports: Sequence[str]) -> Message:
        names = packages.third_party(imports)
        # Where the system has no time zones, zoneinfo reads them from tzdata.
        modules = packages.locate([*names, "tzdata"])
        read = [*self.readable, *(packages.installed() if names else ())]
        for file, folders in modules.values():
            read += folders or [str(file)]
        confine = None if self.confinement == "off" else {"read": read, "write": self.writable}
        found = {"path": packages.search_path(), "modules": modules, "confine": confine}
        return super().grants(imports) | found

    def admit(self, *, unconfined: str | None) -> None:
        if unconfined and self.confinement == "required":
            raise ExecutorError(
                f"This machine cannot confine the agent's code: {unconfined}. Run it in a "
                "container, with --executor container or executor=Container(). Or, to give it "
                'all of your rights, pass --unconfined or executor=Local(confinement="off").'
            )

    def advice(self) -> str:
        return (
            f"Check that {sys.executable} is CPython 3.11 or later, and that the inputs fit in "
            f"{self.memory_mb} MB."
        )
