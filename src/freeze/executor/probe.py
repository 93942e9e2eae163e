"""What this machine gives, found by trying."""

import os
from functools import cache
from pathlib import Path

from freeze.errors import ExecutorError
from freeze.executor.backends.local import Local
from freeze.executor.host import Executor


@cache
def confinement_problem() -> str | None:
    """Why a local worker cannot be confined here, or None if it can."""
    try:
        with Executor([], {}, backend=Local(confinement="preferred")) as executor:
            return executor.unconfined
    except ExecutorError as error:
        return str(error)


def grant_problem(folder: Path) -> str | None:
    """Why this folder cannot be granted to a confined worker, or None if it can."""
    try:
        with Executor([], {}, backend=Local(read=[folder], confinement="preferred")):
            return None
    except ExecutorError as error:
        return str(error)


def can_watch() -> bool:
    """Whether the supervisor can count the worker's processes and see their memory."""
    return Path(f"/proc/self/task/{os.getpid()}/children").exists()
