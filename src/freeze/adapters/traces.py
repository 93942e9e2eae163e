"""The parts of a trace that are alike, whichever other agent made the run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from freeze.agent.loop import checked
from freeze.agent.step import vetted
from freeze.errors import CodecError
from freeze.journal.secrets import redact
from freeze.tools import Task
from freeze.trace import Call, Trace
from freeze.values import carried


def blank_trace(task: Task, inputs: Mapping[str, Any], model: str) -> Trace:
    return Trace(
        task=task.template,
        inputs=carried(dict(inputs)),
        tools=tuple(tool.spec for tool in task.tools),
        steps=(),
        status="failed",
        model=model,
        sensitive=task.sensitive,
    )


def concluded(task: Task, trace: Trace, answer: Any) -> Trace:
    """The trace with its answer: done, unless one of the task's checks rejects it."""
    try:
        output = redact(carried(answer), task.secrets)
    except CodecError:
        reason = f"The answer, a {type(answer).__name__}, cannot be recorded. Give plain data."
        return replace(trace, status="failed", error=reason)
    typed, fault = vetted(task, output)
    if fault:
        return replace(trace, status="rejected", output=output, error=fault)
    return checked(task, replace(trace, status="done", output=typed))


def code_for(calls: Iterable[Call], *answer: Any) -> str:
    """What a code agent would have written to make these calls, and to give the answer if any."""
    lines = [
        f"print({call.tool}({', '.join(f'{name}={it!r}' for name, it in call.arguments.items())}))"
        for call in calls
    ]
    return "\n".join([*lines, *(f"final_answer({it!r})" for it in answer)])
