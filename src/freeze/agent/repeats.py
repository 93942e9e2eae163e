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
    """

    def __init__(self, settled: Iterable[Made] = ()) -> None:
        self._settled = list(settled)
        self._stranded: list[Made] = []

    def note(self, tool: Tool, call: Call) -> None:
        if call.in_doubt:
            self._settled.append((tool, call))

    def strand(self, calls: Iterable[Made]) -> None:
        """These were made, or answered from here, for work that has failed."""
        self._stranded[:0] = [
            (tool, call)
            for tool, call in calls
            if tool.effect == "write" and call.took_effect and (tool, call) not in self._settled
        ]

    def answer(self, tool: Tool, args: list[Any], kwargs: dict[str, Any]) -> Call | None:
        earlier = [call for its, call in (*self._settled, *self._stranded) if its is tool]
        if not earlier:
            return None
        try:
            wanted = tool.with_defaults(decode(encode(tool.validate(tool.bind(args, kwargs)))))
        except (ArgumentError, CodecError):
            return None  # the gate refuses it, and records why
        found = next((it for it in earlier if tool.with_defaults(it.arguments) == wanted), None)
        if found and (tool, found) in self._stranded:
            self._stranded.remove((tool, found))
        return found
