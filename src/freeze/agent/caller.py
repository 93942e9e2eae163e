"""Carries out a reply that names its calls in JSON. No code of the model's runs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, Self

from freeze.agent import images
from freeze.agent.call_schema import reply_schema
from freeze.agent.managed import Managed
from freeze.agent.settings import Settings
from freeze.agent.step import FINAL_ANSWER, LiveStep, reply_of
from freeze.errors import ArgumentError, CodecError
from freeze.executor.host import Outcome
from freeze.journal.records import Entry
from freeze.model import judging
from freeze.model.fences import json_in
from freeze.model.replies import Unusable, whole
from freeze.tools import Task, by_name, is_ask_user
from freeze.tools.rules import verdict
from freeze.trace import Call, spell_call
from freeze.values import as_rows, encode

_FORM = '{"thought": "...", "calls": [{"tool": "name", "arguments": {...}}]}'

Request = tuple[str, dict[str, Any]]


class Caller:
    """Neighbouring reads are made at once. Writes are made in order, and none after a failure."""

    def __init__(self, settings: Settings, task: Task) -> None:
        self._task, self._tools, self._width = task, by_name(task.tools), settings.parallel_calls
        self.schema = reply_schema(task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def versions(self) -> dict[str, str]:
        return {"agent": "tool-calling"}

    def act(self, live: LiveStep, reply: Entry) -> Outcome:
        try:
            requests = self._requests(whole(reply_of(reply)))
        except Unusable as reason:
            return live.settle(Outcome(f"NoCall: No call was made, since {reason}."))
        live.code = "\n".join(map(_as_code, requests))
        calls: list[Call] = []
        for batch in self._batches(requests):
            calls += self._make(live, batch)
            if failed := next((call for call in calls if call.error), None):
                unmade = ", ".join(name for name, _ in requests[len(calls) :])
                error = f"{failed.error}" + f"\nSo these were not called: {unmade}." * bool(unmade)
                return live.settle(Outcome(error, _printed(calls)))
        answered = calls[-1].tool == FINAL_ANSWER
        answer = calls.pop().result if answered else None
        return live.settle(Outcome(None, _printed(calls), answered, answer))

    def _requests(self, reply: str) -> list[Request]:
        requests = [request for value in json_in(reply) for request in _requests_in(value)]
        if not requests:
            raise Unusable(f"the reply names none. Write {_FORM}, and finish with final_answer")
        for number, (name, arguments) in enumerate(requests, 1):
            if name == FINAL_ANSWER and (number < len(requests) or set(arguments) != {"answer"}):
                raise Unusable('final_answer must come last, with the one argument "answer"')
            if name in self._tools and is_ask_user(self._tools[name]) and number < len(requests):
                raise Unusable(f"{name} must come last, so that you see the reply before you act")
            if name != FINAL_ANSWER and name not in self._tools:
                raise Unusable(f"there is no tool {name!r}. There are: {', '.join(self._tools)}")
            if not all(key.isidentifier() for key in arguments):
                raise Unusable(f"an argument of {name} has no parameter's name")
        try:
            encode(requests)
        except CodecError as error:
            raise Unusable(f"its arguments are past a limit. {error}".rstrip(".")) from None
        return requests

    def _batches(self, requests: list[Request]) -> Iterator[list[Request]]:
        for independent, group in groupby(requests, self._is_independent):
            some, width = list(group), self._width if independent else 1
            yield from (some[start : start + width] for start in range(0, len(some), width))

    def _is_independent(self, request: Request) -> bool:
        """A read that needs nobody's word: a run can wait on only one question."""
        name, arguments = request
        tool = self._tools.get(name)
        if tool is None or tool.effect == "write" or isinstance(tool.function, Managed):
            return False
        try:
            given = tool.validate(tool.bind((), arguments))
        except ArgumentError:
            return True
        return verdict(tool, given, self._task.policy) == "allow"

    def _make(self, live: LiveStep, batch: list[Request]) -> list[Call]:
        if len(batch) > 1:
            return live.read_at_once(batch)
        [(name, arguments)] = batch
        if name == FINAL_ANSWER:
            return [live.vet(arguments["answer"])]
        return [live.call(name, [], arguments, None)]


def _requests_in(data: Any) -> Iterator[Request]:
    """In our form, or in one that providers have trained their models on."""
    match data:
        case {"calls": list(calls)} | {"tool_calls": list(calls)} | [*calls]:
            for each in calls:
                if not (found := list(_requests_in(each))):
                    raise Unusable(f"one of its calls has no tool. Write {_FORM}")
                yield from found
        case {"function": dict(inner)}:
            yield from _requests_in(inner)
        case {"tool": str(name), **rest} | {"name": str(name), **rest}:
            keys = [key for key in ("arguments", "parameters", "args", "input") if key in rest]
            arguments = rest[keys[0]] if keys else {}
            if isinstance(arguments, str):
                with suppress(RecursionError, ValueError):
                    arguments = json.loads(arguments)
            # Arguments left beside the name must not be dropped, and the defaults used instead.
            strays = not keys and rest.keys() - {"thought", "id", "type"}
            if strays or not isinstance(arguments, dict):
                raise Unusable(f'{name} needs an object of "arguments". Write {_FORM}')
            yield name, arguments


def _as_code(request: Request) -> str:
    """The call as a code agent would have typed it, for the compiler. It is never run."""
    name, arguments = request
    if name == FINAL_ANSWER:
        return f"{name}({arguments['answer']!r})"
    return f"print({name}({', '.join(f'{key}={it!r}' for key, it in arguments.items())}))"


def _printed(calls: list[Call]) -> str:
    def outcome(call: Call) -> str:
        return call.error or judging.as_json(images.labelled(as_rows(call.result)))

    return "".join(f"{spell_call(it.tool, it.arguments)} -> {outcome(it)}\n" for it in calls)
