"""What each button of a card asks of the service."""

from typing import Any

from freeze.errors import InputError
from freeze.journal.records import Run
from freeze.serve.inbox.cards import Card
from freeze.serve.inbox.fields import Misread, Posted, changes
from freeze.serve.refusals import Conflict

_WAIT = 3  # seconds in which most runs reach their next stop; the page follows the others


async def carry_out(card: Card, posted: Posted, by: str) -> Run:
    """`card` is the run as it stands. Raises unless that is what the person saw."""
    service, run = card.service, card.run
    if first(posted, "card") != card.id:
        raise Conflict("The run is no longer as you saw it.")
    number = run.question.number if run.question and card.is_open else None
    match first(posted, "do"), number:
        case "approve", int():
            return await service.approve(run.id, number, by, _WAIT, None)
        case "edit", int():
            if not (arguments := changes(card.fields, posted)):
                raise InputError("You have changed nothing. Change a value, or go back.")
            return await service.approve(run.id, number, by, _WAIT, arguments)
        case "reject", int():
            reason = first(posted, "reason").replace("\r\n", "\n")
            return await service.reject(run.id, number, by, reason)
        case "answer", int():
            return await service.answer(run.id, number, by, _WAIT, _answer(card, posted))
        case "reply", int():
            text = first(posted, "text").replace("\r\n", "\n")
            return await service.reply(run.id, number, by, _WAIT, text)
        case "cancel", _:
            return await service.cancel(run.id, number, by, _WAIT, undo="undo" in posted)
        case "resume", _:
            return await service.resume(run.id, _WAIT)
    raise InputError("That cannot be done with this run.")


def first(posted: Posted, name: str) -> str:
    return next(iter(posted.get(name, ())), "")


def _answer(card: Card, posted: Posted) -> dict[str, Any]:
    if card.kind == "doubt":
        if (happened := first(posted, "happened")) not in ("yes", "no"):
            raise Misread({"happened": "Say whether it happened."})
        return {"happened": happened == "yes"} | changes(card.fields * (happened == "yes"), posted)
    given = changes(card.fields, posted)
    given = {it.name: it.value for it in card.fields if not it.is_new} | given
    # What is left blank stays out, and is refused if it is needed.
    for one in (it for it in card.fields if it.is_new):
        if f"{one.key}.none" in posted:
            if given.setdefault(one.name, None) is not None:
                raise Misread({one.key: "Give a value or tick the box, but not both."})
        elif one.kind in ("several", "lines"):
            given.setdefault(one.name, [])
        elif one.kind != "choice" and given.get(one.name) is None:
            given.pop(one.name, None)
    if not given:
        raise InputError("Choose or fill in your answer first.")
    return given
