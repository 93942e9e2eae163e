"""One judgement, put to a model and journalled."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from freeze.errors import ModelUnavailable
from freeze.journal.history import finished
from freeze.journal.records import Entry, Offer, Stopped
from freeze.model import Message, ask, judging, model_name
from freeze.runtime.answers import Answer, Form, Unusable
from freeze.runtime.nodes import TURN, VISIT, Turn, current
from freeze.runtime.state import field_names
from freeze.tools import render
from freeze.values import plain

A = TypeVar("A", bound=Answer)
ATTEMPTS = 3


class Misanswered(Stopped):
    """A person's answer does not fit the decision. The run stays as it was."""


def decide(
    answer: type[A],
    question: str,
    *,
    evidence: Mapping[str, Any],
    options: Mapping[str, Iterable[Any]] | None = None,
    examples: Iterable[judging.Example] = (),
) -> A:
    """Ask the run's model. `options` limits fields to the members of a current collection.

    It returns only with a value for every field that is needed. Otherwise the run stops.
    """
    turn, visit = current(TURN), current(VISIT)
    fields = field_names(answer)
    if strays := sorted(set(options or ()) - fields.keys()):
        turn.history.stop("failed", f"{answer.__name__} has no field {strays[0]} to give options.")
    form = Form(answer, options or {})
    if empty := form.without_options():
        turn.history.surprise(f'"{question}" There is no {empty[0]} to choose from.')
    asked = {"question": question, "evidence": dict(evidence), "options": form.options}
    entry = visit.advance("decision", form.name, asked)
    if turn.offer and turn.offer.call == entry.id:
        entry = _keep(turn, entry, _offered(turn, form, turn.offer), turn.offer.by)
    elif entry.state != "finished":
        task = render(turn.folder.manifest.task, turn.run.inputs)
        chat = judging.messages(task, question, form.schema(), examples, evidence)
        try:
            entry = _keep(turn, entry, *_ask(turn, form, chat))
        except Exception as error:  # even from a user's own model: no node may catch it and guess
            raised = f"The model raised {type(error).__name__}: {error}"
            reason = f'"{question}" {error if isinstance(error, ModelUnavailable) else raised}'
            turn.history.park(entry, "decision", reason, text=question, schema=form.schema())
    if declined := form.declined(entry.result):
        turn.history.ask(entry, "decision", question, form.schema())  # a person may know better
        turn.history.surprise(f'"{question}" The answer for {declined[0]} was "none of these".')
    return answer.model_construct(**{fields[name]: it for name, it in plain(entry.result).items()})


def _keep(turn: Turn, entry: Entry, values: dict[str, Any], by: str) -> Entry:
    turn.history.answer(values, by)
    return turn.history.record(finished(entry, values), commit=True)


def _offered(turn: Turn, form: Form, offer: Offer) -> dict[str, Any]:
    try:
        return form.read(judging.as_json(offer.answer))
    except Unusable as fault:
        turn.history.stopped = Misanswered("needs_model", f"That answer cannot be used: {fault}.")
        raise turn.history.stopped from None


def _ask(turn: Turn, form: Form, chat: list[Message]) -> tuple[dict[str, Any], str]:
    """The answer, and the name of the model that gave it."""
    model = turn.bindings.models.get(form.name, turn.bindings.model)
    if model is None:
        raise ModelUnavailable("This needs a model. Resume the run with one.")
    given = chat[0]["content"] + chat[-1]["content"]  # all but the examples
    for _ in range(ATTEMPTS):
        turn.history.allow_model_call()
        reply = ask(model, chat, form.schema(), turn.bindings.model_timeout)
        turn.history.count_model_call(reply)
        try:
            answer = form.read(reply.text or "")
            if turn.bindings.real_data:
                _refuse_pseudonyms(answer, turn.folder.manifest.pseudonyms, given)
            return answer, model_name(model)
        except Unusable as unusable:
            fault = str(unusable)
        chat = chat + judging.correction(reply.text or "", fault)
    raise ModelUnavailable(f"No usable answer came in {ATTEMPTS} tries: {fault}.")


def _refuse_pseudonyms(answer: dict[str, Any], pseudonyms: list[str], given: str) -> None:
    """A model may copy a made-up name or address from the examples into a real write."""
    said = re.sub(r"\\[nrt]", " ", judging.as_json(answer))
    for fake in (one for one in pseudonyms if one in said):
        word = rf"(?<![^\W_]){re.escape(fake)}(?![^\W_])"
        if re.search(word, said) and not re.search(word, given, re.IGNORECASE):
            raise Unusable(f"{fake!r} is from an example, and is not in the last evidence")
