"""The guard against making a write twice."""

from collections.abc import Iterable
from typing import Any

from freeze.errors import ArgumentError, CodecError
from freeze.tools import Tool
from freeze.trace import Call
from freeze.values import decode, encode

Made = tuple[Tool, Call]


class Repeats:
    """Answers a write from the record of an earlier one.

    Variables roll back after a failed step, but the world does not, and a model usually types the
    whole step again. So each write of a failed step answers one identical later call. A write that
    is in doubt, or was `settled` before the agent began, answers every one.

    A stranded write is overtaken once a later step makes another, which may have undone it.
    """

    def __init__(self, settled: Iterable[Made] = ()) -> None:
        self._settled = list(settled)
        self._stranded: list[Made] = []
        self._overtaken: list[Call] = []

    def note(self, tool: Tool, call: Call) -> None:
        if call.in_doubt:
            self._settled.append((tool, call))
        if tool.effect == "write" and call.took_effect and not call.trace:
            self._overtaken = [earlier for _, earlier in self._stranded]

    def is_settled(self, call: Call) -> bool:
        return any(call is each for _, each in self._settled)

    def was_overtaken(self, call: Call) -> bool:
        return any(call is each for each in self._overtaken)

    def strand(self, calls: Iterable[Made]) -> None:
        """These were made, or answered from here, for work that has failed."""
        self._stranded[:0] = [
            (tool, call)
            for tool, call in calls
            if tool.effect == "write" and call.took_effect and not self.is_settled(call)
        ]

    def answer(self, tool: Tool, args: list[Any], kwargs: dict[str, Any]) -> Call | None:
        # By function, since a managed agent and its caller may each have made a tool of it.
        earlier = [
            it for it in (*self._settled, *self._stranded) if it[0].function == tool.function
        ]
        if not earlier:
            return None
        try:
            wanted = tool.with_defaults(decode(encode(tool.validate(tool.bind(args, kwargs)))))
        except (ArgumentError, CodecError):
            return None  # the gate refuses it, and records why
        found = next((it for it in earlier if tool.with_defaults(it[1].arguments) == wanted), None)
        if found in self._stranded:
            self._stranded.remove(found)
        return found[1] if found else None
