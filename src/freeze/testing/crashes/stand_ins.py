"""The world of one recording, as the tools of a process that may be killed."""

import dataclasses
import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn

from freeze.errors import ToolRefusal
from freeze.journal.records import Entry, Question
from freeze.testing.crashes.log import Log
from freeze.testing.recording import Recording
from freeze.testing.tape import Tape
from freeze.tools import Tool, is_built_in
from freeze.tools.tool import IDEMPOTENCY_KEY
from freeze.trace import Call, spell_call
from freeze.values import carried, plain


class World:
    """Answers calls from a tape, and keeps each write's effect in the log as a service would.

    A call is known by its place on the tape. `order` has those that this process has met.
    """

    def __init__(
        self,
        recording: Recording,
        tools: Mapping[str, Tool],
        log: Log,
        boundary: Callable[[str], None],
    ) -> None:
        self._tools, self._log, self._boundary = tools, log, boundary
        self._calls = recording.calls
        validated = [
            dataclasses.replace(call, arguments=self._validated(call.tool, call.arguments))
            for call in self._calls
        ]
        self._tape = Tape(validated, {name: tool.spec for name, tool in tools.items()})
        self.order = self._tape.given

    def skip(self, entries: Iterable[Entry]) -> None:
        """Move past the calls that an earlier process finished: a read may change over time."""
        for entry in entries:
            self._tape.answer(entry.tool, self._as_got(entry.tool, entry.arguments))

    def call(self, name: str, arguments: Mapping[str, Any], key: str | None) -> Any:
        if is_built_in(name) and self._tape.is_read(name):
            call = self._tape.answer(name, arguments) or self._lack(name, arguments)
        else:
            call = self._calls[place := self._meet(name, arguments)]
        if not self._tape.is_read(name):
            self._boundary(f"just before {_show(call)}")
            seen = key is not None and any(key == used for _, used in self._log.read("effect"))
            if call.error is None and not seen:
                self._log.add("effect", [place, key])
            self._boundary(f"during {_show(call)}")
        if call.error is not None:
            raise ToolRefusal.parse(call.error)
        return plain(call.result)

    def reply_to(self, message: Question) -> str:
        """A user gives theirs again for as long as the run shows the message."""
        place = self._meet(message.tool, message.arguments)
        if [place, None] not in map(list, self._log.read("effect")):
            self._log.add("effect", [place, None])
        return str(self._calls[place].result)

    def last_write(self) -> str | None:
        """The call just made, if it was a write."""
        call = self._calls[self.order[-1]] if self.order else None
        return _show(call) if call and not self._tape.is_read(call.tool) else None

    def look_up(self, name: str, arguments: Mapping[str, Any]) -> tuple[Call, bool]:
        """A write that was cut off, and whether it took effect."""
        places = self._places(name, arguments)
        place = next((one for one in places if one not in self.order), places[-1])
        if happened := any(place == made for made, _ in self._log.read("effect")):
            self._meet(name, arguments)
        return self._calls[place], happened

    def wrong_writes(self, *, ended: bool) -> Iterator[str]:
        """The writes that happened more than once, and if the run has ended, never."""
        made = Counter(place for place, _ in self._log.read("effect"))
        for place, call in enumerate(self._calls):
            if made[place] > 1:
                yield f"{_show(call)} happened {made[place]} times."
            elif ended and not (made[place] or call.error or self._tape.is_read(call.tool)):
                yield f"{_show(call)} never happened."

    def _meet(self, name: str, arguments: Mapping[str, Any]) -> int:
        """The tape gives a write once. A service would take it again, so this does too."""
        if not self._tape.answer(name, self._as_got(name, arguments)):
            self.order.append(self._places(name, arguments)[-1])
        return self.order[-1]

    def _places(self, name: str, arguments: Mapping[str, Any]) -> list[int]:
        places = self._tape.places(name, self._as_got(name, arguments))
        return places or self._lack(name, arguments)

    def _lack(self, name: str, arguments: Mapping[str, Any]) -> NoReturn:
        lack = f"The recording has no call {spell_call(name, dict(arguments))}."
        self._log.add("fault", lack)  # as well as raised, since a node may catch it
        raise AssertionError(lack)

    def _validated(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A recording's arguments, as the tool would get them."""
        return self._as_got(
            name, arguments if is_built_in(name) else self._tools[name].validate(arguments)
        )

    def _as_got(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if is_built_in(name):
            return dict(arguments)
        tool = self._tools[name]
        defaults = tool.with_defaults({})
        given = {key: it for key, it in arguments.items() if it is not defaults.get(key, ...)}
        return {**defaults, **plain(carried(given))}


def stand_in(real: Tool, world: Callable[[], World]) -> Tool:
    """A tool that is keyed, reconciled and approved as the real one is, and does not call it."""
    signature = inspect.signature(real.function)

    @functools.wraps(real.function)
    def function(*args: Any, **kwargs: Any) -> Any:
        arguments = signature.bind(*args, **kwargs).arguments
        key = arguments.pop(IDEMPOTENCY_KEY, None)
        return world().call(real.name, arguments, key)

    def reconcile(idempotency_key: str, **arguments: Any) -> Any:
        call, happened = world().look_up(real.name, arguments)
        if not happened:
            return None
        return True if call.result is None else plain(call.result)

    tool = dataclasses.replace(
        real, function=function, reconcile=real.reconcile and reconcile, undo=None, timeout=None
    )
    tool.name = real.name
    return tool


def _show(call: Call) -> str:
    return spell_call(call.tool, call.arguments)
