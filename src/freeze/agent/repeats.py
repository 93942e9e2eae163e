"""The guard against making a write twice."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from freeze.errors import ArgumentError, CodecError
from freeze.text.spellings import figures
from freeze.tools import Tool
from freeze.tools.arguments import Arguments, checked, in_full
from freeze.trace import Call

Made = tuple[Tool, Call]


class Repeats:
    """Answers a write from the record of an earlier one.

    Variables roll back after a failed step, but the world does not, and a model usually types the
    whole step again. So each write of a failed step answers one identical later call. A write that
    is in doubt answers every one, and one that was `settled` before the agent began, one a step.

    A stranded write is overtaken once a later step makes another, which may have undone it.
    """

    def __init__(self, settled: Iterable[Made] = ()) -> None:
        self._settled = list(settled)
        self._stranded: list[Made] = []
        self._overtaken: list[Call] = []

    def note(self, tool: Tool, call: Call) -> None:
        if call.in_doubt:
            self._settled.append((tool, call))
        if tool.effect == "write" and call.took_effect and not (call.trace or call.is_message):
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

    def answer(
        self, tool: Tool, args: list[Any], kwargs: dict[str, Any], used: Iterable[Made] = ()
    ) -> Call | None:
        """`used` have answered a call of this step already."""
        spent = {id(call) for _, call in used if not call.in_doubt}
        # By function, since a managed agent and its caller may each have made a tool of it.
        earlier = [
            it
            for it in (*self._settled, *self._stranded)
            if it[0].function == tool.function and id(it[1]) not in spent
        ]
        if not earlier:
            return None
        try:
            wanted = checked(tool, tool.bind(args, kwargs))
        except (ArgumentError, CodecError):
            return None  # the gate refuses it, and records why
        found = next((it for it in earlier if _is_same(tool, it[1], wanted)), None)
        if found in self._stranded:
            self._stranded.remove(found)
        return found[1] if found else None


def _reworded(old: object, new: object) -> bool:
    """Whether these are two phrases, of which one has all of the other's numbers."""
    if not (isinstance(old, str | None) and isinstance(new, str | None)):
        return False
    texts = (old or "", new or "")
    before, after = map(figures, texts)
    return any(" " in text for text in texts) and (before <= after or after <= before)


def _is_same(tool: Tool, earlier: Call, wanted: Arguments) -> bool:
    """Asked for alike, or made alike by the tool's validators. No rewording gets past a doubt."""
    then, now = tool.with_defaults(earlier.arguments), tool.with_defaults(wanted.asked)
    changed = [(it, now.get(name)) for name, it in then.items() if it != now.get(name)]
    if not changed:
        return True
    if earlier.in_doubt and len(changed) < len(then) and all(_reworded(*it) for it in changed):
        return True
    if not any(map(tool.transforms, wanted.asked)):
        return False
    with suppress(ArgumentError, CodecError):
        return in_full(tool, tool.validate(earlier.arguments)) == in_full(tool, wanted.values)
    return False
