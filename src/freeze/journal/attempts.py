"""Makes one call: within its time limit, and again after a passing fault where that is safe."""

import inspect
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from freeze.tools import Tool
from freeze.waiting import Overdue, awaited, in_place, in_thread

FIRST_PAUSE, LONGEST_PAUSE = 0.2, 10.0
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
# Client libraries share no base class for these faults, but they name them alike.
_PASSING_NAMES = (
    *("ChunkedEncodingError", "ConnectError", "ConnectionError", "Disconnected", "gaierror"),
    *("IncompleteRead", "NetworkError", "RemoteProtocolError", "Timeout"),
)


@dataclass(frozen=True)
class Outcome:
    """`unsure` says that some try failed in a way that the other side may not have noticed."""

    result: Any = None
    error: Exception | None = None
    unsure: bool = False


def attempt(tool: Tool, work: Callable[[], Any], fallback_limit: float | None = None) -> Outcome:
    """Do the tool's work. `fallback_limit` holds if the tool has no `timeout` of its own."""
    repeatable = tool.effect == "read" or tool.takes_idempotency_key
    for tries in range(1 + (tool.retries if repeatable else 0)):
        if tries:
            time.sleep(min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE) * random.uniform(0.5, 1))
        try:
            return Outcome(_limited(tool, work, fallback_limit))
        except Overdue:
            limit = tool.timeout or fallback_limit
            error: Exception = TimeoutError(f"{tool.name} did not answer within {limit:g} s.")
            if tool.timeout is None:  # that was all the time there is
                break
        except Exception as raised:
            error = raised
            if not is_passing(error):
                return Outcome(error=error, unsure=tries > 0)
    return Outcome(error=error, unsure=True)


def is_passing(error: BaseException | None, depth: int = 5) -> bool:
    """Whether a connection broke or a server was in trouble, as opposed to refusing the call."""
    if error is None or not depth:
        return False
    holders = (error, getattr(error, "response", None))
    statuses = [getattr(it, name, None) for it in holders for name in ("status_code", "status")]
    return (
        any(word in kind.__name__ for kind in type(error).__mro__ for word in _PASSING_NAMES)
        or any(type(status) is int and status in _PASSING_STATUSES for status in statuses)
        or is_passing(error.__cause__ or error.__context__, depth - 1)
    )


def _limited(tool: Tool, work: Callable[[], Any], fallback_limit: float | None) -> Any:
    if tool.timeout is not None:
        outcome = in_thread(work, tool.timeout)
    else:
        outcome = work() if fallback_limit is None else in_place(work, fallback_limit)
    limit = tool.timeout or fallback_limit
    return awaited(outcome, limit) if inspect.isawaitable(outcome) else outcome
