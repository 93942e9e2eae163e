"""A plain node's `time.sleep`, which a replay skips. Other code keeps the real one."""

import time
from collections.abc import Mapping
from contextvars import ContextVar
from types import ModuleType
from typing import Any

SKIPPED: ContextVar[bool] = ContextVar("skipped", default=False)


def sleep(seconds: float) -> None:
    time.sleep(min(seconds, 0) if SKIPPED.get() else seconds)


class _Time(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return sleep if name == "sleep" else getattr(time, name)


def skippable(names: Mapping[str, Any]) -> dict[str, Any]:
    """Stand-ins for those of a module's names that are `time` or its `sleep`."""
    return {
        name: _Time("time") if it is time else sleep
        for name, it in names.items()
        if it is time or it is time.sleep
    }
