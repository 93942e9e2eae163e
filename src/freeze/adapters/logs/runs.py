"""A logged run, whatever its format was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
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
    is_question: bool = False  # made of what the model said and the user replied


@dataclass
class Turn:
    """One reply of the model."""

    text: str = ""
    calls: list[LoggedCall] = field(default_factory=list)
    is_whole: bool = True


@dataclass
class LoggedRun:
    """`fault` says why the run cannot be used, as the rest of a sentence about it.

    `succeeded` is None, and `tokens` and `cost` are 0, where the log does not say.
    """

    where: str
    system: str = ""
    request: str = ""
    turns: list[Turn] = field(default_factory=list)
    fault: str | None = None
    succeeded: bool | None = None
    tokens: int = 0
    cost: float = 0.0
    position: int = 0  # among the runs that were read with it

    @property
    def calls(self) -> list[LoggedCall]:
        return [call for turn in self.turns for call in turn.calls]

    @property
    def is_conversation(self) -> bool:
        return any(call.is_question for call in self.calls)

    @property
    def policy(self) -> str:
        """The system prompt, unless it is one sentence, which only says who the agent is."""
        is_more = self.is_conversation or re.search(r"[.!?:]\s+\S|\n", self.system)
        return self.system if is_more else ""

    @property
    def last_words(self) -> str | None:
        """The model's, unless it ended with a call."""
        last = self.turns[-1]
        return last.text if all(call.is_question for call in last.calls) else None

    def lack(self) -> str | None:
        """What the run lacks for compiling, whichever task it is of."""
        if self.fault:
            return self.fault
        if not self.request:
            return "has no request: no message from the user."
        if unanswered := [call.tool for call in self.calls if call.result is ...]:
            return f"has no result for its call to {unanswered[0]}."
        # A user or a tool may have the last word, but only a verdict shows that it was the last.
        if not self.turns or (self.turns[-1].calls and self.succeeded is None):
            return "has no last reply from the model, so it may not have finished."
        if not self.turns[-1].is_whole:
            return "has a last reply that is cut off, or is a refusal, so it did not finish."
        return None

    def _history(self) -> Iterator[int]:
        """A hash of all that had happened, after the request and after each thing since."""
        events: list[object] = [self.request]
        for turn in self.turns:
            events += [turn.text] * (not turn.calls)
            for call in turn.calls:
                if call.is_question:
                    events += [call.arguments["message"], call.result]
                else:  # with no id, it cannot be known for the same call
                    events.append((call.id or id(call), call.tool, str(call.arguments)))
        return accumulate(events, lambda before, event: hash((before, event)), initial=0)


def without_starts(runs: list[LoggedRun]) -> list[LoggedRun]:
    """A log of each request to a model holds every run several times, ever longer."""
    histories = [[*run._history()] for run in runs]
    passed = {moment for history in histories for moment in history[:-1]}
    return [
        run
        for run, history in zip(runs, histories, strict=True)
        if run.fault or run.succeeded is False or history[-1] not in passed
    ]
