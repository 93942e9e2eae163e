"""A logged run, whatever its format was."""

from dataclasses import dataclass, field
from typing import Any

from freeze.errors import FreezeError


class LogError(FreezeError):
    """A log cannot be read, or a run in it lacks what compiling needs."""


@dataclass
class LoggedCall:
    """`arguments` and `result` are as logged: mostly text. A result of `...` is missing."""

    id: str | None
    tool: str
    arguments: Any
    result: Any = ...
    failed: bool = False


@dataclass
class Turn:
    """One reply of the model."""

    text: str = ""
    calls: list[LoggedCall] = field(default_factory=list)
    is_whole: bool = True


@dataclass
class LoggedRun:
    """`fault` says why the run cannot be used, as the rest of a sentence about it."""

    where: str
    system: str = ""
    request: str = ""
    turns: list[Turn] = field(default_factory=list)
    fault: str | None = None

    @property
    def calls(self) -> list[LoggedCall]:
        return [call for turn in self.turns for call in turn.calls]

    def lack(self) -> str | None:
        """What the run lacks for compiling, whichever task it is of."""
        if self.fault:
            return self.fault
        if not self.request:
            return "has no request: no message from the user."
        if unanswered := [call.tool for call in self.calls if call.result is ...]:
            return f"has no result for its call to {unanswered[0]}."
        if not self.turns or self.turns[-1].calls:
            return "has no last reply from the model, so it may not have finished."
        if not self.turns[-1].is_whole:
            return "has a last reply that is cut off, or is a refusal, so it did not finish."
        return None

    def is_start_of(self, other: "LoggedRun") -> bool:
        """A log of each request to a model holds every run several times, ever longer."""
        ours, theirs = ([(call.id, call.tool) for call in it.calls] for it in (self, other))
        unfinished = not self.turns or bool(self.turns[-1].calls)
        return (
            unfinished
            and not self.fault
            and len(self.turns) < len(other.turns)
            and ours == theirs[: len(ours)]
            and all(id for id, _ in ours)
        )
