"""A stored run as a timeline, from its journal, its questions and its checkpoints."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import groupby

from freeze.journal.records import ANSWER, UNDO, Entry, Question, Run
from freeze.journal.store import Store
from freeze.runtime import GraphError, Manifest
from freeze.runtime.folder import versions
from freeze.text.wording import counted
from freeze.trace import Call
from freeze.web.timeline import Deed, Moment, Timeline, code_and_words

_AWAITED = {
    "approval": "approval",
    "decision": "an answer",
    "doubt": "word of whether it happened",
    "message": "the user's reply",
}


def of_run(store: Store, run: Run) -> Timeline:
    folder = manifest = None
    with suppress(GraphError):  # the journal tells its story without the graph too
        manifest = Manifest.read(folder := versions.home_of(run, store))
    facts = (
        counted(run.model_calls, "model call"),
        f"graph {run.graph}",
        f"key {run.key}" if run.key else "",
        f"began {_time(run.created_at)}",
    )
    task = manifest.task if manifest else ""
    begun_with = store.runs.terms(run.id).settings.get("sensitive")  # by an agent
    marks = manifest.sensitive if manifest else begun_with
    ending = run.status, run.output, run.reason, marks
    moments = tuple(_moments(store, run))
    return Timeline("run", run.id, task, run.inputs, facts, moments, *ending, folder)


def _moments(store: Store, run: Run) -> Iterator[Moment]:
    entries, questions = store.calls.entries(run.id), store.calls.questions(run.id)
    pending, journalled = _nodes_done(store, run), {entry.id.node for entry in entries}
    surprise = run.surprise
    for (node, visit), group in groupby(entries, lambda entry: (entry.id.node, entry.id.visit)):
        passed = pending.index(node) if node in pending else len(pending)
        yield from (Moment(name, node=name) for name in pending[:passed] if name not in journalled)
        pending = pending[passed:]
        own = list(group)
        deeds = tuple(deed_of(it, questions) for it in own if it.kind not in ("reply", "step"))
        if own[0].id.is_an_agents:
            if surprise:
                yield Moment("Handed to the agent", surprise=surprise)
            surprise = None
            replies = (
                one.result["text"]
                for one in own
                if one.tool == "model" and one.kind == "reply" and one.result
            )
            code, said = code_and_words(next(replies, ""))
            yield Moment(f"The agent's step {visit}", deeds, said=said, code=code)
        elif node == ANSWER:
            yield Moment("The answer, after an edit", deeds)
        elif node == UNDO:
            yield Moment("Taking back a write", deeds)
        else:
            yield Moment(node, deeds, node)
    yield from (Moment(name, node=name) for name in pending if name not in journalled)


def _nodes_done(store: Store, run: Run) -> list[str]:
    """In order, with those that made no call, of which the journal knows nothing."""
    for _, _, body in store.checkpoints.find(run.id, "", None):
        seen = body["checkpoint"]["versions_seen"]
        nodes = (name for name in seen if seen[name] and not name.startswith("__"))
        return sorted(nodes, key=lambda name: max(seen[name].values()))
    return []


def deed_of(entry: Entry, questions: list[Question]) -> Deed:
    notes = [_note(one) for one in questions if one.call == entry.id]
    if entry.changes_things and entry.state != "finished":
        was_sent = entry.state == "started"
        notes.append("It may or may not have happened." if was_sent else "It has not been made.")
    call = replace(entry.call, arguments=entry.arguments)
    if entry.kind == "decision":
        evidence = entry.arguments.get("evidence", {})
        call = Call(
            entry.arguments.get("question", entry.tool), evidence, entry.result, entry.error
        )
    kind = "message" if entry.call.is_message else entry.kind
    return Deed(kind, call, entry.state == "finished", tuple(notes))


def _note(question: Question) -> str:
    if question.answered_at is None:
        return f"Waiting for {_AWAITED[question.kind]} since {_time(question.asked_at)}."
    said = (
        f"{question.outcome.capitalize()} by {question.answered_by}, {_time(question.answered_at)}."
    )
    olds = (f"{name} was {question.arguments.get(name)}" for name in question.edits or ())
    return f"{said} Before their edit, {', '.join(olds)}." if question.edits else said


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"
