"""A tool at work for a task: its span, and its error in words that hold no secret."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from freeze.errors import Refused, ToolError
from freeze.journal.gate.attempts import Outcome, attempt
from freeze.journal.secrets import redact
from freeze.system import telemetry
from freeze.tools import Task, Tool

CALLERS_TASK: ContextVar[Task] = ContextVar("task")  # while one of its tools is at work


def make(
    task: Task,
    tool: Tool,
    work: Callable[[], Any],
    time_limit: float | None,
    notes: dict[str, str] | None = None,
) -> Outcome:
    names = {"gen_ai.tool.name": tool.name, "freeze.tool.effect": tool.effect}
    outer = CALLERS_TASK.set(task)
    try:
        with telemetry.span("execute_tool", tool.name, names | (notes or {})) as span:
            outcome = attempt(tool, work, time_limit)
            if outcome.error is not None:
                span.fail(type(outcome.error).__name__)
            return outcome
    finally:
        CALLERS_TASK.reset(outer)


def describe(error: Exception, task: Task) -> str:
    if isinstance(error, Refused) and error.args and isinstance(error.args[0], Exception):
        error = error.args[0]
    text = str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"
    return str(redact(text, task.secrets))
