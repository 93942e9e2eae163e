"""An approver may change a call's arguments. The run's code never learns of that.

So whatever the code goes on to write or answer, if it may rest on an old value, is put to a person.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from freeze.errors import ArgumentError, CodecError, InputError
from freeze.journal.history import History, Visit
from freeze.journal.records import ANSWER, Entry, Question
from freeze.tools import Task, Tool, is_built_in
from freeze.tools.arguments import as_kept, checked, in_full
from freeze.tools.rules import verdict
from freeze.trace import Trace
from freeze.values import as_rows, plain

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


def outdating(history: History, value: Any) -> str | None:
    """In words, an edit that this value may not have kept up with.

    Any number may come from a changed one. Anything else must hold what was changed.
    """
    for question in history.edits:
        now = list(_leaves(as_rows(value)))
        for name, new in (question.edits or {}).items():
            old = question.arguments.get(name)
            gone = {*_leaves(old)} - {*_leaves(new)} or {*_leaves(new)} - {*_leaves(old)}
            if any(_may_rest_on(part, each) for part in now for each in gone):
                return (
                    f"{question.answered_by} changed the {name} of {question.tool} "
                    f"from {_spelt(old)} to {_spelt(new)}"
                )
    return None


def confirmed(history: History, output: Any) -> Any:
    """The run's answer, by a person's word if an edit may have outdated it. Raises Stopped."""
    if not (edit := outdating(history, output)):
        return output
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


def _may_rest_on(part: Any, old: Any) -> bool:
    if type(old) not in _NUMBERS:
        return part == old or (isinstance(part, str) and str(old).casefold() in part.casefold())
    # In a text, its digits are enough: it may be rounded, or have a mark between thousands.
    whole = str(old).lstrip("-").partition(".")[0]
    return type(part) in _NUMBERS or whole in "".join(filter(str.isdigit, str(part)))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple | set | frozenset):
        parts = dict.values(value) if isinstance(value, dict) else value
        yield from (leaf for part in parts for leaf in _leaves(part))
    elif value not in (None, ""):
        yield value


def _schema(output: Any) -> dict[str, Any]:
    kinds = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
    kind = {"type": kinds.get(type(plain(as_rows(output))), "string")}
    return {"type": "object", "properties": {"answer": {"anyOf": [kind]}}, "required": ["answer"]}


def _spelt(value: Any) -> str:
    return str(value) if type(value) in _NUMBERS else repr(plain(value))
