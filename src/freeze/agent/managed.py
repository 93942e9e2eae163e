"""An agent as another's tool."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from freeze.agent.settings import Settings
from freeze.errors import DefinitionError, ToolError, ToolRefusal
from freeze.journal.gate import NOT_MINE_TO_SAY
from freeze.journal.gate.making import CALLERS_TASK
from freeze.tools import Budget, Task, Tool
from freeze.tools.rules import Verdict, plainly
from freeze.tools.task import altered
from freeze.trace import UNANSWERED, UNAPPROVED, Call, Trace, spell_call, writes_of

Run = Callable[[Settings, Task, Mapping[str, Any]], Trace]


class Managed:
    """The function of such a tool. Called directly, as by a graph, it makes a run of its own.

    An agent does not call it, but works it into its own run, with `under`.
    """

    def __init__(
        self,
        name: str,
        description: str,
        settings: Settings,
        task: Task,
        run: Run,
    ) -> None:
        if task.budget != Budget():
            raise DefinitionError(
                f"{name} spends its caller's budget. Move budget= to the calling task."
            )
        self.__name__ = self.__qualname__ = name
        self.__doc__ = description
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(slot, kind) for slot in task.slots],
            return_annotation=inspect.Signature.empty if task.answer is None else task.answer,
        )
        self.task, self._settings = task, settings
        self._run: Run | None = run

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._run is None:
            return None
        inputs = self.__signature__.bind(*args, **kwargs).arguments
        settings, task = self._settings, self.task
        if caller := CALLERS_TASK.get(None):
            settings, task = self.under(caller, replace(settings, confirm=None))
        call = call_of(self.__name__, inputs, trace := self._run(settings, task, inputs))
        calls, error = list(_calls(trace)), call.error
        unmet = (it for it in calls if it.in_doubt or it.error in (UNAPPROVED, UNANSWERED))
        if undone := next(unmet, None):
            error = f"AgentError: Its call to {undone.tool} failed. {undone.error}"
        if error:
            wrote = any(writes_of(trace)) or any(it.in_doubt for it in calls)
            raise (ToolError if wrote else ToolRefusal).parse(error)
        return call.result

    def doorway(self, tool: Tool, caller: Task) -> Task:
        """The caller's task, with a tool that does nothing in this one's place.

        The gate checks the call and applies its rules, and leaves the work to be journalled call
        by call. As one write, a run that was cut off would be in doubt as a whole.
        """
        idle, policy = copy(self), caller.policy
        idle._run = None
        door = Tool(idle, "read", approve=tool.approve)
        return altered(caller, tools=[door], policy=policy and (lambda _, it: policy(tool, it)))

    def under(self, caller: Task, settings: Settings) -> tuple[Settings, Task]:
        """Its settings and task, with the caller's safeguards added to its own."""
        own, callers = self._settings, settings.confirm
        caller_allows = False  # the call in hand: the gate asks `policy`, and then `confirm`

        def policy(tool: Tool, arguments: dict[str, Any]) -> Verdict:
            nonlocal caller_allows
            caller_allows = False
            theirs = caller.policy(tool, arguments) if caller.policy else "allow"
            caller_allows = theirs == "allow"
            said = {theirs, self.task.policy(tool, arguments) if self.task.policy else "allow"}
            return "deny" if "deny" in said else "ask" if said - {"allow"} else "allow"

        def confirm(tool: Tool, arguments: dict[str, Any]) -> Any:
            assert own.confirm
            theirs = callers(tool, arguments) if callers else NOT_MINE_TO_SAY
            if theirs is not NOT_MINE_TO_SAY:
                return plainly(theirs) and own.confirm(tool, arguments)
            return plainly(own.confirm(tool, arguments)) and (caller_allows or NOT_MINE_TO_SAY)

        both = callers if own.confirm in (None, callers) else confirm
        user, dry_run = own.user or settings.user, own.dry_run or settings.dry_run
        return (
            replace(own, confirm=both, user=user, dry_run=dry_run),
            altered(self.task, policy=policy, secrets={*caller.secrets, *self.task.secrets}),
        )


def call_of(name: str, arguments: dict[str, Any], trace: Trace) -> Call:
    if trace.status in ("done", "dry_run"):
        return Call(name, arguments, trace.output, trace=trace)
    error = f"AgentError: {name} did not finish its task. {trace.error}"
    if writes := ", ".join(spell_call(it.tool, it.arguments) for it in writes_of(trace)):
        error += f" These of its writes stand: {writes}."
    return Call(name, arguments, error=error, trace=trace)


def _calls(trace: Trace) -> Iterator[Call]:
    for call in (call for step in trace.steps for call in step.calls):
        yield from _calls(call.trace) if call.trace else [call]


def every_tool(task: Task) -> dict[str, Tool]:
    """The task's tools and those of its managed agents, by name, as a journal has them."""
    found: dict[str, Tool] = {}
    for tool in _tools_under(task):
        first = found.setdefault(tool.name, tool)
        if (first.undo, first.reconcile) != (tool.undo, tool.reconcile):
            raise DefinitionError(
                f"Two tools are named {tool.name}, among those of the task and its managed agents, "
                "and they differ in undo= or reconcile=. Rename one, or give both the same."
            )
    return found


def _tools_under(task: Task) -> Iterator[Tool]:
    for tool in task.tools:
        yield tool
        if isinstance(tool.function, Managed):
            yield from _tools_under(tool.function.task)
