"""A logged run as a trace of a task, whose tools say what the log's text stood for."""

import json
import reprlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from freeze.adapters.logs import failures, inference, templates
from freeze.adapters.logs.results import result_of
from freeze.adapters.logs.runs import LogError, LoggedCall, LoggedRun
from freeze.adapters.traces import blank_trace, code_for, concluded
from freeze.errors import ArgumentError, CodecError, InputError
from freeze.journal.secrets import holds_secret, redact
from freeze.tools import Task, Tool, ask_user, by_name
from freeze.tools.arguments import checked
from freeze.tools.foreign.described import python_name
from freeze.tools.task import altered
from freeze.tools.tool import IDEMPOTENCY_KEY
from freeze.trace import IN_DOUBT, Call, Step, Trace


def to_trace(run: LoggedRun, task: Task, *, answered: bool = True) -> Trace:
    """Unless `answered`, the model's last words are not the run's answer. Raises LogError."""
    if lack := run.lack():
        raise LogError(lack)
    inputs = inputs_of(run, task.template)
    if run.is_conversation and ask_user.name not in by_name(task.tools):
        task = altered(task, tools=(*task.tools, ask_user))
    tools, answer = by_name(task.tools), run.last_words if answered else None
    steps = []
    try:
        task.check_inputs(inputs)
        for turn in run.turns:
            calls = tuple(_call(each, tools, task) for each in turn.calls)
            made = [call for call in calls if not call.error]
            code = code_for(made, *[answer] * (turn is run.turns[-1]))
            printed = "\n".join(call.error or str(call.result) for call in calls)
            reply, code = redact([turn.text, code], task.secrets)
            steps.append(Step(reply, code, printed, None, calls))
    except (CodecError, InputError) as error:
        raise LogError(f"cannot be recorded. {error}") from None
    if not answered:
        task = altered(task, answer=None, answer_checks=())
    trace = concluded(task, replace(blank_trace(task, inputs, ""), steps=tuple(steps)), answer)
    if run.succeeded is False:
        return replace(trace, status="rejected", error="The log does not say that it succeeded.")
    return trace


def inputs_of(run: LoggedRun, template: str) -> dict[str, str]:
    """The template may begin with the run's system prompt. Raises LogError."""
    try:
        return templates.read(template, run.request)
    except LogError:
        with suppress(LogError):
            return templates.read(template, _joined(run.system, run.request))
        raise


def template_for(runs: Sequence[LoggedRun], *, or_whole: bool = False) -> str:
    """The runs' policy, and then their request. Raises LogError.

    With `or_whole`, and for conversations, a request in the user's own words is one slot.
    """
    passed = [*map(passed_values, runs)]
    or_whole = or_whole or 2 * sum(run.is_conversation for run in runs) > len(runs)
    infer = inference.infer_or_whole if or_whole else inference.infer
    policy = next(filter(None, (run.policy for run in runs)), "")
    if (policy or or_whole) and len({run.system for run in runs}) > 1:  # it holds an input
        return infer([_joined(run.system, run.request) for run in runs], passed)
    return _joined(templates.fixed(policy), infer([run.request for run in runs], passed))


def _joined(system: str, request: str) -> str:
    return f"{system}\n\n{request}".strip()


def passed_values(run: LoggedRun) -> inference.Arguments:
    """Each text or number that the run gave to a tool, with its parameter's name."""
    return {
        str(value): name
        for call in run.calls[::-1]
        if not call.is_question
        for name, value in (arguments_of(call) or {}).items()
        if type(value) in (str, int, float) and str(value).strip()
    }


def _call(logged: LoggedCall, tools: dict[str, Tool], task: Task) -> Call:
    name, given = python_name(logged.tool), arguments_of(logged)
    said = redact(logged.result, task.secrets)
    if logged.is_question:  # whatever the user said, it is neither data nor an error
        return Call(name, redact(logged.arguments, task.secrets), said)
    failure = f"ToolError: {said}"
    try:
        if name not in tools:
            raise ArgumentError(f"the task has no such tool. It has: {', '.join(tools) or 'none'}.")
        if given is None:
            raise ArgumentError("its arguments are missing, or are not a JSON object.")
        arguments = checked(tools[name], tools[name].bind((), given)).asked
    except ArgumentError as error:
        if failures.reads_as_error(logged):  # it was refused then, as it would be now
            return Call(name, {}, error=failure)
        reason = redact(str(error), task.secrets)
        raise LogError(f"has a call to {logged.tool} that does not fit: {reason}") from None
    result = result_of(tools[name], logged.result)
    if failures.has_failed(logged, tools[name], result):
        if tools[name].effect == "write" and failures.was_cut_off(logged):
            failure = f"{failure} {IN_DOUBT}"
        return Call(name, redact(arguments, task.secrets), error=failure)
    if holds_secret(arguments, task.secrets):
        raise LogError(f"gives a secret to {name}, as no graph may. Let the tool read it itself.")
    if result is ...:
        raise LogError(
            f"has a result that is not what {name} says it returns: {reprlib.repr(said)}. Log "
            "results whole and as JSON, or mend the tool's return type."
        )
    return Call(name, arguments, redact(result, task.secrets))


def arguments_of(call: LoggedCall) -> dict[str, Any] | None:
    given = call.arguments
    if isinstance(given, str):
        try:
            given = json.loads(given or "{}")
        except (RecursionError, ValueError):
            return None
    if not isinstance(given, dict):
        return None
    return {python_name(name): it for name, it in given.items() if name != IDEMPOTENCY_KEY}
