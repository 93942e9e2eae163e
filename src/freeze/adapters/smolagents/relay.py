"""Passes a smolagents agent's tool calls through freeze's gate, and keeps them."""

import functools
import inspect
import threading
from dataclasses import replace
from typing import Any

from freeze.agent.repeats import Repeats
from freeze.executor.worker.namespace import exception_for
from freeze.journal.gate import Confirm, CutOff, Gate, Manner
from freeze.journal.history import History, Visit
from freeze.journal.records import AGENT
from freeze.tools import Task, Tool, by_name
from freeze.tools.task import altered
from freeze.trace import Call
from freeze.values import as_rows, encode


class Relay:
    """The agent gets a tool's own result or exception, unless a secret had to be taken out."""

    def __init__(self, task: Task, history: History, confirm: Confirm | None) -> None:
        watched = altered(task, tools=map(self._watched, task.tools))
        self._gate = Gate(watched, Visit(history, AGENT, 1), Manner(False, confirm))
        self._history, self._has_secrets = history, bool(task.secrets)
        self._turns = threading.Lock()  # a ToolCallingAgent makes calls from several threads
        self._tools, self._repeats = by_name(task.tools), Repeats()
        self._calls: list[Call] = []
        self._own: list[Any] = []

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        with self._turns:
            self._history.check()
            self._own, tool = [], self._tools.get(name)
            if tool and (in_doubt := self._repeats.answer(tool, list(args), kwargs)):
                return self._outcome(in_doubt)
            try:
                self._calls.append(call := self._gate.call(name, args, kwargs))
            except CutOff as cut:
                self._calls.append(cut.call)
                raise
            if tool:
                self._repeats.note(tool, call)
            return self._outcome(call, *self._own[-1:])

    def take_calls(self) -> tuple[Call, ...]:
        with self._turns:
            calls, self._calls = self._calls, []
        return tuple(calls)

    def _outcome(self, call: Call, own: Any = ...) -> Any:
        if isinstance(own, Exception) and call.error == f"{type(own).__name__}: {own}":
            raise own
        answered = own is not ... and call.took_effect and not inspect.isawaitable(own)
        if answered and not (self._has_secrets and (call.error or _differ(own, call.result))):
            return own
        if call.error:
            raise exception_for(call.error)
        return call.result if self._has_secrets else as_rows(call.result)

    def _watched(self, tool: Tool) -> Tool:
        @functools.wraps(tool.function)
        def function(*args: Any, **kwargs: Any) -> Any:
            own = self._own  # of this call, even if it ends after its time is up
            try:
                own.append(tool.function(*args, **kwargs))
            except Exception as error:
                own.append(error)
                raise
            return own[-1]

        return replace(tool, function=function)


class StandIn:
    """Looks to the agent, and in its prompt, like one of its tools or managed agents."""

    is_initialized = True

    def __init__(self, original: Any, relay: Relay) -> None:
        self._original = original
        self.forward = functools.partial(relay.call, original.name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from smolagents import Tool

        return Tool.__call__(self, *args, **kwargs)


def _differ(own: Any, recorded: Any) -> bool:
    return bool(encode(own) != encode(recorded))
