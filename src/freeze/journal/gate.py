"""The one gate that every tool call passes, whether an agent or a frozen node makes it."""

import inspect
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from freeze.errors import ArgumentError, CodecError, ToolError
from freeze.journal.secrets import redact
from freeze.tools import Tool, by_name
from freeze.trace import Call
from freeze.values import decode, encode

Confirm = Callable[[Tool, dict[str, Any]], bool]


class CutOff(KeyboardInterrupt):
    """Ctrl-C, while a tool was at work on this call."""

    def __init__(self, call: Call) -> None:
        super().__init__(f"Interrupted during a call to {call.tool}.")
        self.call = call


class Journal(Protocol):
    """A durable record of calls. Any of its methods may stop the run by raising."""

    def recall(self, tool: Tool, arguments: dict[str, Any]) -> Call | None:
        """Move to the next call, and give its outcome if it was made before."""

    def begin(self, *, needs_approval: bool) -> str:
        """Record the intent to make that call, and give its idempotency key."""

    def finish(self, call: Call) -> None:
        """Record its outcome."""


class Gate:
    """Checks, approves, journals and makes calls.

    `confirm` is asked about every write, and every call that its tool wants approved. Without it,
    the journal asks for the approval; with neither, such a call is refused.
    """

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]],
        *,
        secrets: Iterable[str] = (),
        confirm: Confirm | None = None,
        journal: Journal | None = None,
    ) -> None:
        self._tools = by_name(tools)
        self._secrets = tuple(secrets)
        self._confirm = confirm
        self._journal = journal

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        """Make one call. A refusal or a tool's exception is the result's `error`."""
        if name not in self._tools:
            return Call(name, {}, error=f"NameError: There is no tool named {name!r}.")
        tool = self._tools[name]
        arguments: dict[str, Any] = {}
        try:
            bound = tool.bind(args, kwargs)
            arguments = _carried(bound)
            validated = tool.validate(_carried(bound))  # a copy: tools may change their arguments
            arguments = _carried(validated)
        except (ArgumentError, CodecError) as error:
            return Call(name, arguments, error=self._describe(error))

        if self._journal and (earlier := self._journal.recall(tool, arguments)):
            return earlier
        needs_approval = _needs_approval(tool, validated)
        if self._confirm and (needs_approval or tool.effect == "write"):
            if not self._confirm(tool, _carried(arguments)):
                return Call(name, arguments, error="Declined: The user declined this call.")
            needs_approval = False
        if not self._journal:
            if needs_approval:
                return Call(name, arguments, error="Declined: Nobody is here to approve this call.")
            return self._invoke(tool, validated, arguments, uuid.uuid4().hex)

        key = self._journal.begin(needs_approval=needs_approval)
        call = self._invoke(tool, validated, arguments, key)
        self._journal.finish(call)
        return call

    def _invoke(
        self, tool: Tool, validated: dict[str, Any], arguments: dict[str, Any], key: str
    ) -> Call:
        try:
            result = tool.invoke(validated, idempotency_key=key)
        except KeyboardInterrupt as interrupt:
            doubt = "KeyboardInterrupt: The call was cut off, and may or may not have taken effect."
            raise CutOff(Call(tool.name, arguments, error=doubt)) from interrupt
        except Exception as error:
            return Call(tool.name, arguments, error=self._describe(error))
        try:
            return Call(tool.name, arguments, redact(_carried(result), self._secrets))
        except CodecError:
            # Without the value: a shortened repr could hold a part of a secret.
            lost = (
                f"CodecError: The call was made, but its result, a {type(result).__name__}, cannot "
                "be recorded. The tool must return plain data, dataclasses or pydantic models."
            )
            return Call(tool.name, arguments, error=lost)

    def _describe(self, error: Exception) -> str:
        text = str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"
        return str(redact(text, self._secrets))


def _carried(value: Any) -> Any:
    return decode(encode(value))


def _needs_approval(tool: Tool, arguments: dict[str, Any]) -> bool:
    if isinstance(tool.approve, bool):
        return tool.approve
    every = {name: each.default for name, each in tool.signature.parameters.items()} | arguments
    try:
        wanted = inspect.signature(tool.approve).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in wanted.values()):
            every = {name: value for name, value in every.items() if name in wanted}
        return bool(tool.approve(**every))
    except Exception:
        return True  # a rule that cannot be evaluated waves nothing through
