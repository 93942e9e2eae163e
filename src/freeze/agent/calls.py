"""One run's tool calls, and the guard against making a failed step's writes twice."""

from collections.abc import Mapping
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
    whole step again. So each write of a failed step answers one identical later call.
    """

    def __init__(self, tools: Mapping[str, Tool], gate: Gate) -> None:
        self._tools = tools
        self._gate = gate
        self._stranded: list[Call] = []
        self._made: list[Call] = []
        self._repeated: list[Call] = []

    def call(self, name: str, args: list[Any], kwargs: dict[str, Any], place: Place | None) -> Call:
        if earlier := self._take_stranded(self._tools[name], args, kwargs):
            self._repeated.append(earlier)
            return earlier
        try:
            self._made.append(replace(self._gate.call(name, args, kwargs), place=place))
        except CutOff as cut:
            self._made.append(replace(cut.call, place=place))
            raise
        return self._made[-1]

    def end_step(self, *, failed: bool) -> tuple[tuple[Call, ...], tuple[Call, ...]]:
        """The step's calls, and the earlier writes that answered it."""
        made, repeated = tuple(self._made), tuple(self._repeated)
        self._made, self._repeated = [], []
        if failed:
            self._stranded = [*repeated, *self._stranded, *filter(self._wrote, made)]
        return made, repeated

    def _wrote(self, call: Call) -> bool:
        """A write whose result could not be recorded has an error, but was made all the same."""
        made = call.error is None or call.error.startswith(CodecError.__name__)
        return made and self._tools[call.tool].effect == "write"

    def _take_stranded(self, tool: Tool, args: list[Any], kwargs: dict[str, Any]) -> Call | None:
        if not any(call.tool == tool.name for call in self._stranded):
            return None
        defaults = {name: each.default for name, each in tool.signature.parameters.items()}
        try:
            wanted = defaults | decode(encode(tool.validate(tool.bind(args, kwargs))))
        except (ArgumentError, CodecError):
            return None  # the gate refuses it, and records why
        for index, call in enumerate(self._stranded):
            if call.tool == tool.name and defaults | call.arguments == wanted:
                return self._stranded.pop(index)
        return None
