"""A read that is made before the run reaches it, from any thread."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from freeze.errors import CodecError
from freeze.journal.gate.attempts import Outcome
from freeze.journal.gate.making import describe, make
from freeze.journal.secrets import holds_secret, redact
from freeze.tools import Task, Tool
from freeze.tools.arguments import checked, copied, in_full
from freeze.tools.rules import verdict
from freeze.trace import Call
from freeze.values import carried, digest


@dataclass(frozen=True)
class EarlyRead:
    task: Task
    tool: Tool
    values: dict[str, Any]

    @classmethod
    def of(
        cls, task: Task, tool: Tool, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Self | None:
        """None unless it is a read that needs nobody's leave. Raises ArgumentError, CodecError."""
        bound = carried(tool.bind(args, kwargs))
        if tool.effect != "read" or tool.takes_idempotency_key or holds_secret(bound, task.secrets):
            return None
        values = checked(tool, bound).values
        is_allowed = verdict(tool, copied(values), task.policy) == "allow"
        return cls(task, tool, values) if is_allowed else None

    @property
    def may_overlap(self) -> bool:
        return (self.tool.concurrency or 1) > 1

    def key(self, writes: int) -> Hashable:
        """Its outcome serves a run that has made so many writes, and no more."""
        return self.tool.name, digest(in_full(self.tool, self.values)), writes

    def make(self, before_each_try: Callable[[], object]) -> Outcome:
        def work() -> Any:
            before_each_try()
            return self.tool.invoke(copied(self.values), idempotency_key="")

        outcome = make(self.task, self.tool, work, time_limit=None)
        with suppress(CodecError):  # a copy, since the tool may go on to change its own
            return replace(outcome, result=carried(outcome.result))
        return outcome

    def as_call(self, outcome: Outcome) -> Call:
        """The outcome as code would get it."""
        error = None if outcome.error is None else describe(outcome.error, self.task)
        return Call(self.tool.name, {}, redact(carried(outcome.result), self.task.secrets), error)
