"""Makes one call: within its time limit, and again after a fault where that is safe."""

import inspect
import math
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from freeze.errors import NeverMade
from freeze.system import settings
from freeze.system.deadlines import Overdue, awaited, halted, in_place, in_thread
from freeze.tools import Tool, is_built_in
from freeze.tools.built_in import files
from freeze.tools.calls import faults
from freeze.tools.calls.changes import Changes
from freeze.tools.calls.threads import is_tied_to_this_thread

FIRST_PAUSE, LONGEST_PAUSE = 0.2, 10.0
# How often, and for how many seconds in all, one call waits because a server tells it to.
MOST_WAITS, PATIENCE = 10, 300.0


@dataclass(frozen=True)
class Outcome:
    """`unsure` says that some try may have taken effect, and `passing` that a later one may."""

    result: Any = None
    error: Exception | None = None
    unsure: bool = False
    passing: bool = False


def attempt(tool: Tool, work: Callable[[], Any], fallback_limit: float | None = None) -> Outcome:
    """Do the tool's work. `fallback_limit`, or else the default, holds if it has no `timeout`."""
    limit = tool.timeout or fallback_limit or settings.tool_seconds()
    pauses, unsure = _Pauses(tool.retries), False
    while True:
        changes = Changes()
        try:
            is_watched = tool.effect == "write" and not is_built_in(tool.name)
            watched = partial(changes.during, work) if is_watched else work
            return Outcome(_in_a_slot(tool, watched, limit))
        except Overdue:
            error: Exception = TimeoutError(f"{tool.name} did not answer within {limit:g} s.")
            if tool.timeout is None:  # that was all the time there is
                return Outcome(error=error, unsure=True, passing=True)
        except Exception as raised:
            error = raised
        if is_built_in(tool.name):
            refused = files.changed_nothing(error)
        else:
            refused = faults.is_refused(error, after_a_change=changes.seen)
        passing = faults.is_passing(error)
        unsure = not isinstance(error, NeverMade) and (unsure or not refused)
        again = passing if refused or tool.effect == "read" else tool.takes_idempotency_key
        if not (again and pauses.wait_after(error)):
            return Outcome(error=error, unsure=unsure, passing=passing)


class _Pauses:
    """The waits between one call's tries. One that the server asks for uses up no retry."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._own = 0
        self._told: list[float] = []

    def wait_after(self, error: Exception) -> bool:
        """Whether there is to be another try. If so, its time has come."""
        if self._retries and (told := faults.told_to_wait(error)) is not None:
            self._told.append(seconds := max(told, FIRST_PAUSE))
            allowed = len(self._told) <= MOST_WAITS and sum(self._told) <= PATIENCE
        else:
            seconds = min(FIRST_PAUSE * 2**self._own, LONGEST_PAUSE) * random.uniform(0.5, 1)
            self._own += 1
            allowed = self._own <= self._retries
        if allowed:
            time.sleep(seconds)
        return allowed and not halted()


def _in_a_slot(tool: Tool, work: Callable[[], Any], seconds: float) -> Any:
    """The wait for a slot is no part of the call's time."""
    if not tool.limit:
        return _limited(tool, work, seconds)
    with tool.limit.slot():
        try:
            return _limited(tool, work, seconds)
        except Exception as error:
            if (told := faults.told_to_wait(error)) and told <= PATIENCE:
                tool.limit.hold_off(told)  # the server means every call, and not this one alone
            raise


def _limited(tool: Tool, work: Callable[[], Any], limit: float) -> Any:
    # Off the main thread, a limit takes another thread, which no default may force on a tool.
    would_move = not tool.timeout and threading.current_thread() is not threading.main_thread()
    if limit == math.inf or (would_move and is_tied_to_this_thread(tool.function)):
        return awaited(outcome) if inspect.isawaitable(outcome := work()) else outcome
    outcome = (in_thread if tool.timeout else in_place)(work, limit)
    return awaited(outcome, limit) if inspect.isawaitable(outcome) else outcome
