"""How any guard stops a run."""

from typing import Any, TypeVar

T = TypeVar("T")


class GuardTripped(BaseException):
    """The run met something new. Not an `Exception`, so that no handler in a node hides it."""


def expect(condition: object, what: str) -> None:
    """Stop unless the condition holds."""
    if not condition:
        raise GuardTripped(f"expected {what}")


def agreed(value: T, *rivals: object, on: str) -> T:
    """A value that the recorded runs explain in several ways, if those ways agree here too."""
    wanted = f"every rule that fits the runs to agree on {'the ' * (on == 'answer')}{on}"
    for rival in rivals:
        expect(rival == value, f"{wanted}, but got {brief(value)} and {brief(rival)}")
    return value


def native(value: Any) -> Any:
    """One of numpy's numbers or flags as Python's, and anything else as it is."""
    return value.item() if getattr(type(value), "ndim", None) and value.ndim == 0 else value


def brief(value: object) -> str:
    text = repr(native(value))
    return text if len(text) <= 120 else f"{text[:117]}..."
