"""Tells a graph that met something new from one that is broken."""

from pathlib import Path

from freeze.errors import ToolError
from freeze.guards import GuardTripped
from freeze.journal.history import History
from freeze.journal.records import Stopped, Surprise
from freeze.runtime.folder import place_of

GUARD_TRIPPED = "A guard tripped"
_DATA_ERRORS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    FileNotFoundError,
    LookupError,
    StopIteration,
    TypeError,
    UnboundLocalError,  # a search loop that found nothing
    ValueError,
)


def as_stop(error: BaseException, folder: Path, history: History) -> Stopped:
    if history.stopped:
        return history.stopped
    if isinstance(error.__cause__, StopIteration):  # Python wraps one that leaves a generator
        error = error.__cause__
    place = place_of(error, folder)
    if outage := history.outage:  # an agent could do no better, and would learn nothing
        return Stopped("failed", f"The tool {outage.tool} is out of reach: {outage.error}")
    if isinstance(error, GuardTripped):
        return Surprise(f"{GUARD_TRIPPED} at {place}: {error}.")
    if isinstance(error, ToolError):
        culprit = getattr(error, "__notes__", ["A tool failed"])[0]
        return Surprise(f"{culprit} at {place}: {error.type_name}: {error.message}")
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if place and isinstance(error, _DATA_ERRORS):
        return Surprise(f"The graph met data that it cannot handle at {place}: {cause}")
    return Stopped("failed", f"The graph broke at {place}: {cause}" if place else cause)
