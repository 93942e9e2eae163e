"""One judgement, put to a model and journalled."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from freeze.errors import ModelUnavailable
from freeze.model import Message
from freeze.runtime import prompt
from freeze.runtime.answers import Answer, Form, Unusable
from freeze.runtime.nodes import TURN, VISIT, Turn, current
from freeze.runtime.state import field_names
from freeze.values import plain

A = TypeVar("A", bound=Answer)
ATTEMPTS = 3


def decide(
    answer: type[A],
    question: str,
    *,
    evidence: Mapping[str, Any],
    options: Mapping[str, Iterable[Any]] | None = None,
    examples: Iterable[prompt.Example] = (),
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
        turn.history.stop("needs_model", f'"{question}" There is no {empty[0]} to choose from.')
    values = visit.recall_decision(form.name, {"evidence": dict(evidence), "options": form.options})
    if values is None:
        chat = prompt.messages(turn.task, question, form.schema(), examples, evidence)
        try:
            values = _ask(turn, form, chat)
        except ModelUnavailable as error:
            visit.park_decision(f'"{question}" {error}')
        except Exception as error:  # from a user's own model; no node may catch this and guess
            visit.park_decision(f'"{question}" The model raised {type(error).__name__}: {error}')
        visit.finish_decision(values)
    if declined := form.declined(values):
        reason = f'"{question}" The model answered "none of these" for {declined[0]}.'
        turn.history.stop("needs_model", reason)
    return answer.model_construct(**{fields[name]: it for name, it in plain(values).items()})


def _ask(turn: Turn, form: Form, chat: list[Message]) -> dict[str, Any]:
    if turn.model is None:
        raise ModelUnavailable("This needs a model. Resume the run with one.")
    for _ in range(ATTEMPTS):
        reply = turn.model.complete(chat, schema=form.schema()).text or ""
        turn.history.store.count_model_call(turn.history.run_id)
        try:
            return form.read(reply)
        except Unusable as unusable:
            fault = str(unusable)
        chat = chat + prompt.correction(reply, fault)
    raise ModelUnavailable(f"No usable answer came in {ATTEMPTS} tries: {fault}.")
