"""A graph's decision: answered by a classifier, a model or a person, and journalled."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from freeze.errors import ModelUnavailable
from freeze.executor.worker.kinds import built
from freeze.guards import GuardTripped
from freeze.journal.history import finished
from freeze.journal.records import Entry, Offer, Stopped
from freeze.model import Message, Reply, ask, asks_twice, concurrency_of, judging, model_name
from freeze.model.forms import Form
from freeze.model.judgement import Judgement
from freeze.model.replies import Unusable
from freeze.runtime.declarations.answers import Answer
from freeze.runtime.declarations.state import field_names
from freeze.runtime.nodes import TURN, VISIT, Turn, current
from freeze.runtime.nodes.classifying import LocalAnswer
from freeze.runtime.nodes.scouts import SCOUT, GivenUp, Scout
from freeze.values import digest, plain

A = TypeVar("A", bound=Answer)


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
    if scout := SCOUT.get():
        judgement = _judgement(turn, question, Form(answer, options or {}), evidence, examples)
        return _built(answer, _foreseen(turn, scout, judgement))
    fields = field_names(answer)
    if strays := sorted(set(options or ()) - fields.keys()):
        turn.history.stop("failed", f"{answer.__name__} has no field {strays[0]} to give options.")
    form = Form(answer, options or {})
    about = re.split(r"(?<=[.?]) (?=[A-Z])", question)[0]  # so that a list of runs shows the cause
    if empty := form.without_options():
        turn.history.surprise(f'"{about}" There is no {empty[0]} to choose from.')
    asked = {"question": question, "evidence": dict(evidence), "options": form.options}
    entry = visit.advance("decision", form.name, asked)
    if turn.offer and turn.offer.call == entry.id:
        entry = _keep(turn, entry, _offered(turn, form, turn.offer), turn.offer.by)
    elif entry.state != "finished":
        judgement = _judgement(turn, question, form, evidence, examples)
        try:
            entry = _keep(turn, entry, *_judged(turn, entry, judgement))
        except Exception as error:  # even from a user's own model: no node may catch it and guess
            raised = f"The model raised {type(error).__name__}: {error}"
            reason = f'"{about}" {error if isinstance(error, ModelUnavailable) else raised}'
            turn.history.park(entry, "decision", reason, text=question, schema=form.schema())
    if declined := form.declined(entry.result):
        turn.history.ask(entry, "decision", question, form.schema())  # a person may know better
        turn.history.surprise(f'"{about}" The answer for {declined[0]} was "none of these".')
    return _built(answer, entry.result)


def _judgement(
    turn: Turn,
    question: str,
    form: Form,
    evidence: Mapping[str, Any],
    examples: Iterable[judging.Example],
) -> Judgement:
    manifest = turn.folder.manifest
    return Judgement(
        *(manifest.task, turn.run.inputs, question, form, evidence, list(examples)),
        tools=manifest.tools,
        pseudonyms=manifest.pseudonyms if turn.bindings.real_data else (),
    )


def _built(answer: type[A], given: dict[str, Any]) -> A:
    fields = field_names(answer)
    values = {fields[name]: it for name, it in plain(given).items()}
    kinds = {own: field.annotation for own, field in answer.model_fields.items()}
    return answer.model_construct(**{own: built(kinds[own], it) for own, it in values.items()})


def _keep(turn: Turn, entry: Entry, values: dict[str, Any], by: str) -> Entry:
    turn.history.answer(values, by)
    return turn.history.record(finished(entry, values), commit=True)


def _offered(turn: Turn, form: Form, offer: Offer) -> dict[str, Any]:
    try:
        return form.read(judging.as_json(offer.answer))
    except Unusable as fault:
        turn.history.stopped = Misanswered("needs_model", f"That answer cannot be used: {fault}.")
        raise turn.history.stopped from None


def _judged(turn: Turn, entry: Entry, judgement: Judgement) -> tuple[dict[str, Any], str]:
    """The answer, and who gave it. What is noted here commits together with it."""
    local = LocalAnswer.to(judgement, turn, entry)
    if local and not local.is_audited:
        local.note_given()
        return local.values, "its classifier"
    answer, by = _ask(turn, judgement)
    if local:
        local.note_audit(answer)
    return answer, by


def _foreseen(turn: Turn, scout: Scout, judgement: Judgement) -> dict[str, Any]:
    """Not under a budget, which calls that are under way at once could overrun."""
    form, bindings = judgement.form, turn.bindings
    model, budget = bindings.models.get(form.name, bindings.model), bindings.task.budget
    is_rationed = (budget.model_calls, budget.tokens, budget.cost) != (None, None, None)
    if model is None or concurrency_of(model) < 2 or is_rationed:
        raise GivenUp
    if form.name in turn.folder.classifiers or form.without_options():
        raise GivenUp

    def reply_to(chat: list[Message], schema: dict[str, Any]) -> Reply:
        asking = partial(ask, model, chat, schema, bindings.model_timeout)
        return scout.reply(digest([chat, schema]), asking)

    answer = judgement.answer(reply_to, twice=asks_twice(model))
    if form.declined(answer):
        raise GuardTripped("The run stops at this answer.")
    return answer


def _ask(turn: Turn, judgement: Judgement) -> tuple[dict[str, Any], str]:
    model = turn.bindings.models.get(judgement.form.name, turn.bindings.model)
    if model is None:
        raise ModelUnavailable("This needs a model. Resume the run with one.")

    def reply_to(chat: list[Message], schema: dict[str, Any]) -> Reply:
        ready = current(VISIT).ready
        if ready and (request := ready.take(digest([chat, schema]))):  # it has been counted
            early: Reply = request.result()
            return early
        turn.history.allow_model_call()
        reply = ask(model, chat, schema, turn.bindings.model_timeout)
        turn.history.count_model_call(reply)
        return reply

    turn.bindings.on_asking(judgement)
    answer = judgement.answer(reply_to, twice=asks_twice(model))
    turn.bindings.on_judged(judgement, answer)
    return answer, model_name(model)
