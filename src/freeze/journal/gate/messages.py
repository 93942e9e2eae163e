"""A message to the run's user. It is sent by opening a question, so it is sent once."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

from freeze.errors import CodecError, InputError
from freeze.journal.history import History, finished
from freeze.journal.records import Entry
from freeze.journal.secrets import redact, refuse_secret
from freeze.system.deadlines import awaited
from freeze.trace import UNANSWERED
from freeze.values import encode

User = Callable[[str], Any]  # from a message to the reply, or to None if there is none yet
_ON_THE_SPOT = "the user"


def converse(
    history: History, entry: Entry, user: User | None, secrets: Collection[str], *, can_wait: bool
) -> Entry:
    """The entry with the reply, if a `user` is at hand to give one. Otherwise the run waits."""
    text = entry.arguments["message"]
    if user and not history.was_sent(entry):
        if can_wait:  # first, so that a run which is killed meanwhile does not send it again
            history.ask(entry, "message", text)
            history.commit()
        if (reply := _heard(history, user, text, secrets)) is not None:
            entry = history.record(finished(entry, reply), commit=False)
            history.answer(reply, _ON_THE_SPOT)
            history.commit()
            return entry
    if can_wait:
        history.park(entry, "message", f"It asks the user: {text}", text=text)
    return history.record(finished(entry, error=UNANSWERED), commit=False)


def checked_reply(reply: object, secrets: Collection[str] = ()) -> str:
    """Raises InputError."""
    if not isinstance(reply, str):
        raise InputError(f"A reply is the user's words as text, not a {type(reply).__name__}.")
    if not reply.strip():
        raise InputError("The reply is blank. Give the user's words.")
    try:
        encode(reply)
    except CodecError as error:
        raise InputError(f"The reply cannot be recorded. {error}") from None
    refuse_secret("reply", reply, secrets)
    return str(reply)


def _heard(history: History, user: User, text: str, secrets: Collection[str]) -> str | None:
    try:
        reply = user(text)
        reply = awaited(reply) if inspect.isawaitable(reply) else reply
        return None if reply is None else checked_reply(redact(reply, secrets))
    except Exception as error:  # no handler in the run's code may take it for a reply
        fault = redact(f"{type(error).__name__}: {error}", secrets)
        history.stop("failed", f"The function that asks the user failed: {fault}")
