"""Times that an operator may set in the environment. docs/deployment.md lists them."""

import math
import os
from contextlib import suppress

from freeze.errors import InputError


def lease_seconds() -> float:
    """How long a run's owner may be silent before another takes over."""
    return _seconds("FREEZE_LEASE_SECONDS", 30)


def store_patience() -> float:
    """How long a store that was in reach is tried again."""
    return _seconds("FREEZE_STORE_PATIENCE", 60)


def tool_seconds() -> float:
    """How long a tool that has no `timeout` may take over one call."""
    return _seconds("FREEZE_TOOL_SECONDS", 600)


def _seconds(variable: str, default: float) -> float:
    text = os.environ.get(variable) or default
    with suppress(ValueError):
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    raise InputError(f"{variable} is {text!r}. Set it to a number of seconds, above 0.")
