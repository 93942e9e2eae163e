"""Stand-ins for a model: one that replays fixed replies, and one that has none."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from freeze.errors import DefinitionError, ModelUnavailable
from freeze.model.protocol import Message, Reply


class ScriptedModel:
    """Gives its replies in order, whatever it is asked."""

    name = "scripted"

    def __init__(self, replies: Iterable[str | Reply]) -> None:
        if isinstance(replies, str):
            raise DefinitionError("ScriptedModel takes a list of replies: ScriptedModel([text]).")
        self._replies = iter([each if isinstance(each, Reply) else Reply(each) for each in replies])

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        reply = next(self._replies, None)
        if reply is None:
            raise ModelUnavailable("The scripted model has no reply left. Give it more replies.")
        return reply


class NoModel:
    """For an agent that was given none. Its replies so far are in the journal, so an approved call
    is made all the same."""

    def complete(self, messages: object, *, schema: object = None) -> NoReturn:
        raise ModelUnavailable("This needs a model. Resume the run with one.")
