"""An approver may change a call's arguments. The run's code never learns of that.

So what the code goes on to write or answer is put to a person: it may rest on an old value.
"""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import Any

from freeze.errors import ArgumentError, CodecError, InputError
from freeze.journal.history import History, Visit
from freeze.journal.records import ANSWER, UNDO, Entry, Question
from freeze.tools import Task, Tool, is_built_in
from freeze.tools.arguments import as_kept, checked, in_full
from freeze.tools.rules import verdict
from freeze.trace import Trace
from freeze.values import as_rows, digest, leaves, plain

_NUMBERS = (int, float, Decimal)


def edited(
    entry: Entry, given: Mapping[str, Any], tool: Tool | None, task: Task
) -> tuple[Entry, dict[str, Any]]:
    """The call with these arguments, and those of them that are changes. Raises InputError."""
    if tool is None or is_built_in(entry.tool):
        raise InputError(f"A call to {entry.tool} cannot be edited. Approve it, or reject it.")
    try:
        asked, values = checked(tool, tool.bind((), entry.call.arguments | {**given}))
        made = in_full(tool, values)
    except (ArgumentError, CodecError) as error:
        raise InputError(f"Nothing was approved. {error}") from None
    changes = {
        name: asked[name]
        for name in given
        if name not in entry.arguments or plain(made[name]) != plain(entry.arguments[name])
    }
    arguments = entry.arguments | {name: made[name] for name in changes}
    if verdict(tool, as_kept(tool, values, arguments), task.policy) == "deny":
        raise InputError("Nothing was approved. The task's policy denies the edited call.")
    return replace(entry, arguments=arguments, asked=entry.call.arguments), changes


def values_of(history: History, tool: Tool, entry: Entry) -> dict[str, Any]:
    """A journalled call's arguments, as its tool takes them."""
    edit = next((it.edits for it in history.edits if it.call == entry.id), None) or {}
    return as_kept(tool, tool.validate(entry.call.arguments | edit), entry.arguments)


def outdating(history: History, write: Entry) -> str | None:
    """In words, the edits that this write may not have kept up with.

    Code can make anything of a value, and can branch on it. So a write is only spared if a person
    has let its tool be called since, and it passes on values that the run was given.
    """
    if not history.edits or write.id.node == UNDO:  # an undo is given the call as it was made
        return None
    since = history.entries[history.edits[-1].call].position
    entries = history.entries.values()
    seen = [it for it in entries if it.position >= since and history.is_approved(it)]
    if any(it.tool == write.tool for it in seen) and _was_given(history, write.arguments, seen):
        return None
    return _in_words(history.edits)


def confirmed(history: History, output: Any) -> Any:
    """The run's answer, by a person's word if a call was edited. Raises Stopped."""
    if not history.edits or output is None:
        return output
    edit = _in_words(history.edits)
    text = f"{edit}, and the run worked out its answer without that. What is the answer?"
    asked = {"question": text, "evidence": {"answer": output}, "options": {}}
    entry = Visit(history, ANSWER, 0).advance("decision", "Answer", asked)
    if entry.state != "finished":
        history.ask(entry, "decision", text, _schema(output))
        history.stop("waiting", text)
    return entry.result["answer"]


def as_answer(question: Question, answer: Mapping[str, Any]) -> dict[str, Any]:
    """What a person gave to `confirmed`, in the type of the run's own answer."""
    from pydantic import PydanticUserError, TypeAdapter, ValidationError

    own = question.arguments["evidence"]["answer"]
    kind = type(plain(as_rows(own)))
    if answer.keys() == {"answer"}:
        for each in (int, Decimal) if kind is int else (kind,):
            try:
                return {"answer": TypeAdapter(each).validate_python(answer["answer"])}
            except (PydanticUserError, ValidationError):
                continue
    raise InputError(f"Give the one field `answer`, with a value like {_spelt(own)}.")


def set_aside_if_edited(history: History, trace: Trace) -> Trace:
    """The trace's code did not do what was wanted, so the compiler must not learn from it."""
    if not history.edits or trace.status != "done":
        return trace
    by = history.edits[0].answered_by or "An approver"
    return trace.reviewed(accept=False, by=by, reason="a call had to be edited")


def _was_given(history: History, arguments: Mapping[str, Any], seen: list[Entry]) -> bool:
    """Whether each value is an input, was approved, or came of a call that had no old value."""
    olds = {
        leaf
        for question in history.edits
        for name, new in (question.edits or {}).items()
        for leaf in _values_in(question.arguments.get(name)) - _values_in(new)
    }
    sources = chain(
        [history.store.runs.get(history.run_id).inputs, *(it.arguments for it in seen)],
        (
            it.result
            for it in history.entries.values()
            if it.kind in ("read", "write", "decision")
            and olds.isdisjoint(_values_in(it.arguments))
        ),
    )
    unknown = _values_in(arguments)
    if not olds.isdisjoint(unknown):
        return False
    return any(not (unknown := unknown - _values_in(source)) for source in sources)


def _in_words(edits: list[Question]) -> str:
    return ", and ".join(
        f"{question.answered_by} changed the {name} of {question.tool} "
        f"from {_spelt(question.arguments.get(name))} to {_spelt(new)}"
        for question in edits
        for name, new in (question.edits or {}).items()
    )


def _values_in(value: Any) -> set[Hashable]:
    return {it if isinstance(it, Hashable) else digest(it) for it in leaves(as_rows(value))}


def _schema(output: Any) -> dict[str, Any]:
    kinds = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
    kind = {"type": kinds.get(type(plain(as_rows(output))), "string")}
    return {"type": "object", "properties": {"answer": {"anyOf": [kind]}}, "required": ["answer"]}


def _spelt(value: Any) -> str:
    return str(value) if type(value) in _NUMBERS else repr(plain(value))
