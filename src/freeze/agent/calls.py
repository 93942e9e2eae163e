"""One run's tool calls, and the guard against making a write twice."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from freeze.errors import ArgumentError, CodecError
from freeze.journal.gate import CutOff, Gate
from freeze.tools import Tool
from freeze.trace import Call, Place
from freeze.values import decode, encode


class CallLog:
    """Passes each call to the gate and keeps it for the step's record.

    Variables roll back after a failed step, but the world does not, and a model usually types the
    whole step again. So each write of a failed step answers one identical later call. A write that
    is in doubt, or was `settled` before the agent began, answers every one.
    """

    def __init__(self, tools: Mapping[str, Tool], settled: Iterable[Call] = ()) -> None:
        self._tools = tools
        self._settled = list(settled)
        self._stranded: list[Call] = []
        self._made: list[Call] = []
        self._repeated: list[Call] = []

    def call(
        self, gate: Gate, name: str, args: list[Any], kwargs: dict[str, Any], place: Place | None
    ) -> Call:
        if earlier := self._earlier(self._tools[name], args, kwargs):
            self._repeated.append(earlier)
            return earlier
        try:
            self._made.append(call := replace(gate.call(name, args, kwargs), place=place))
        except CutOff as cut:
            self._made.append(replace(cut.call, place=place))
            raise
        if call.in_doubt:
            self._settled.append(call)
        return call

    def end_step(self, *, failed: bool) -> tuple[tuple[Call, ...], tuple[Call, ...]]:
        """The step's calls, and the earlier writes that answered it."""
        made, repeated = tuple(self._made), tuple(self._repeated)
        self._made, self._repeated = [], []
        if failed:
            again = [call for call in repeated if call not in self._settled]
            self._stranded = [*again, *self._stranded, *filter(self._wrote, made)]
        return made, repeated

    def _wrote(self, call: Call) -> bool:
        return call.took_effect and self._tools[call.tool].effect == "write"

    def _earlier(self, tool: Tool, args: list[Any], kwargs: dict[str, Any]) -> Call | None:
        candidates = [call for call in (*self._settled, *self._stranded) if call.tool == tool.name]
        if not candidates:
            return None
        try:
            wanted = tool.with_defaults(decode(encode(tool.validate(tool.bind(args, kwargs)))))
        except (ArgumentError, CodecError):
            return None  # the gate refuses it, and records why
        found = next((c for c in candidates if tool.with_defaults(c.arguments) == wanted), None)
        if found in self._stranded:
            self._stranded.remove(found)
        return found
